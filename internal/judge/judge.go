// Package judge is the one way from facts to findings that are shown: the rules, then the policy, then the baseline.
// It also says whether a server may be started, installed or spread. Every command asks here, so all of them agree.
package judge

import (
	"errors"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/judge/policy"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Judge holds what findings are judged by. Without a policy and a baseline, the rules alone decide.
type Judge struct {
	Machine  host.Machine
	Policy   policy.Layers
	Baseline Baseline
	// Label names the machine in each row.
	Label string
	// Unread says why a policy that was found is not applied.
	Unread string
}

// Open reads the chosen policies, and the baseline if one is named. A fault in either is a host.Mistake.
func Open(m host.Machine, choice policy.Choice, baseline string) (j Judge, err error) {
	j.Machine = m
	if baseline != "" {
		j.Baseline, err = readBaseline(m.Abs(baseline))
		if err != nil {
			return j, host.Mistakef("cannot use the baseline: %v", err)
		}
	}
	j.Policy, err = policy.OpenLayers(m, choice)
	if mistake, ok := errors.AsType[*policy.Error](err); ok {
		mistake.File = m.Display(mistake.File)
		if mistake.OfMachine {
			return j, host.Mistakef("%v\nthis is the machine's policy, and nothing goes without it: have its owner correct it", mistake)
		}
		return j, host.Mistakef("%v\ncorrect the policy, or pass --no-policy to go without one", mistake)
	}
	return j, err
}

// OpenUntrusted is Open for work on the user's own servers, which a checkout's broken policy must not stop.
func OpenUntrusted(m host.Machine, choice policy.Choice, baseline string) (Judge, error) {
	j, unread := Open(m, choice, baseline)
	if unread == nil {
		return j, unread
	}
	choice.WithoutFound = true
	j, err := Open(m, choice, baseline)
	cause, _, _ := strings.Cut(unread.Error(), "\n")
	j.Unread = "the project's policy is not applied: " + cause
	return j, err
}

// Verdict is what became of some findings.
type Verdict struct {
	// Findings stay in sight, with the severities that the policy wants. Rows are the same for a report.
	Findings []rule.Finding
	Rows     []report.Finding
	Hidden   report.Hidden
	// Policies lists the files that were applied.
	Policies []string
	// Notes are for stderr: parts of the policy that had no effect, and malware that the baseline hid.
	Notes []string
}

// Scan judges an inventory by the rules of every scan and by the policy's lists.
func (j Judge) Scan(facts *rule.Facts) *Verdict {
	facts.IsDenied = func(s *inventory.Server) bool { return len(j.AgainstEntry(s)) > 0 }
	findings := rule.Scan(facts)
	for _, s := range facts.Servers {
		findings = append(findings, j.violations(s, facts.CanCheck(s))...)
	}
	return j.Decide(findings, facts.Files...)
}

// Decide passes findings through the policy and the baseline. files are those that they may lie in.
func (j Judge) Decide(findings []rule.Finding, files ...*inventory.File) *Verdict {
	v := &Verdict{Policies: j.Policy.Files()}
	v.note(j.Unread)
	rule.Sort(findings)
	// Fingerprints are made before anything is hidden, so that hiding one finding renames no other.
	rows := Rows(j.Machine, findings)
	v.Findings, v.Rows = make([]rule.Finding, 0, len(findings)), rows[:0]
	places := j.placesOf(files)
	for i, f := range findings {
		row := rows[i]
		row.Machine = j.Label
		if f.Acceptable != "" {
			row.Accept = policy.Acceptance(j.Machine.Display(j.policyFor(f)), f.Name, f.Acceptable)
		}
		if j.Keep(v, &row, func(p *policy.Policy) policy.Where { return places.locate(p, f) }) {
			f.Severity = row.Severity
			row.Fixable = row.Fixable || isEnforced(f)
			v.Findings, v.Rows = append(v.Findings, f), append(v.Rows, row)
		}
	}
	v.Sort()
	return v
}

// Keep gives one row the severity that the policy wants, and reports whether it stays in sight.
// The verdict keeps account of what does not.
func (j Judge) Keep(v *Verdict, row *report.Finding, locate func(*policy.Policy) policy.Where) bool {
	ruled := j.Policy.Decide(*row, locate, j.Machine.Now())
	for _, note := range ruled.Notes {
		v.note(note)
	}
	row.Severity = ruled.Severity
	r, hiddenFor := rule.ByID(row.Rule), ruled.HiddenFor
	// The lock is its findings' baseline. Another would hide each later change to the same tool.
	if hiddenFor == "" && (ruled.Held || r.Is(rule.Locked) || !j.Baseline.holds(*row)) {
		return true
	}
	if r.Is(rule.Malware) {
		v.note("the baseline hides malware in " + string(row.Server) + "; remove that entry all the same")
	}
	v.Hidden.Add(*row, hiddenFor)
	return false
}

// Add takes in the verdict on another project. Sort follows the last.
func (v *Verdict) Add(other *Verdict) {
	v.Findings, v.Rows = append(v.Findings, other.Findings...), append(v.Rows, other.Rows...)
	v.Policies = append(v.Policies, other.Policies...)
	v.Hidden.Join(other.Hidden)
	for _, note := range other.Notes {
		v.note(note)
	}
}

// Sort puts the worst findings first.
func (v *Verdict) Sort() {
	rule.Sort(v.Findings)
	report.SortFindings(v.Rows)
	slices.Sort(v.Policies)
	v.Policies = slices.Compact(v.Policies)
}

// Judged is the verdict as a part of a document about probes.
func (v *Verdict) Judged() report.Judged {
	return report.Judged{Findings: report.List(v.Rows), Policies: v.Policies, Hidden: v.Hidden, Notes: v.Notes}
}

func (v *Verdict) note(text string) {
	if text != "" && !slices.Contains(v.Notes, text) {
		v.Notes = append(v.Notes, text)
	}
}
