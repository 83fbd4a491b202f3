package scan

import (
	"slices"

	"github.com/mcpvet/mcpvet/internal/judge/policy"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Sieve passes a report's findings through a policy and a baseline, and keeps account of what they hide.
type Sieve struct {
	Report   *report.Report
	Baseline Baseline
	// Notes are for stderr, each once: ignores that had no effect, and malware that the baseline hid.
	Notes []string
}

// Keep gives the finding the severity that the policy wants, and reports whether it stays in sight.
// The caller says in about where the finding lies.
func (s *Sieve) Keep(f *report.Finding, p *policy.Policy, about policy.Finding) bool {
	about.Rule, about.Severity, about.Server, about.Client = f.Rule, f.Severity, string(f.Server), string(f.Client)
	about.Fingerprint = f.Fingerprint
	decision := p.Decide(about, s.Report.GeneratedAt)
	s.note(decision.Note)
	f.Severity = decision.Severity
	if decision.HiddenFor == "" && !s.Baseline.holds(*f) {
		return true
	}
	if f.Rule == "known-malicious-package" {
		s.note("the baseline hides malware in " + string(f.Server) + "; remove that entry all the same")
	}
	s.Report.Hidden.Add(*f, decision.HiddenFor)
	return false
}

func (s *Sieve) note(text string) {
	if text != "" && !slices.Contains(s.Notes, text) {
		s.Notes = append(s.Notes, text)
	}
}
