package merge

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/feature/scan"
	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/judge/policy"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

type rejudge struct {
	policy *policy.Policy
	sieve  scan.Sieve
	// advised keeps each package's advisories, since most machines run the same few things,
	// and each look-up decodes its records and compares their versions.
	advised map[launch.Package][]rule.Finding
}

// findings gives a machine's own findings, and those that it would get today.
func (j *rejudge) findings(s *machineScan) []report.Finding {
	m := host.Machine{Home: string(s.origin.Home), Project: string(s.origin.Project)}
	owners := s.Owners()
	had, off := make([][]int, len(s.Servers)), make([]bool, len(s.Findings))
	for i, f := range s.Findings {
		if f.Server != "" && len(owners[i]) > 0 {
			had[owners[i][0]], off[i] = append(had[owners[i][0]], i), !s.Servers[owners[i][0]].Enabled
		}
	}
	var fresh []rule.Finding
	var entries []int
	for i, row := range s.Servers {
		for _, f := range j.verdict(row) {
			f.Name, f.Client, f.File, f.Project = row.Name, row.Client, row.File, string(row.Project)
			f.Pos = document.Pos{Line: int(row.Line), Column: int(row.Column)}
			if !row.Enabled && !f.Rule.EvenIfOff {
				f.Severity = min(f.Severity, rule.Low)
			}
			fresh, entries = append(fresh, f), append(entries, i)
		}
	}
	// The same release knows the same advisories, so one that such a report lacks is one that it hid.
	hid := s.origin.Version == j.sieve.Report.Version && s.origin.Hidden.Total > 0
	confirmed := map[int]bool{}
	for n, f := range judge.Rows(m, fresh) {
		f.Machine = s.origin.Machine
		at := slices.IndexFunc(had[entries[n]], func(i int) bool { return sameProblem(s.Findings[i], f, fresh[n].Subject) })
		if at < 0 {
			f.New = f.Rule != rule.PolicyViolation.ID && !hid
			confirmed[len(s.Findings)] = true
			s.Findings, off = append(s.Findings, f), append(off, !s.Servers[entries[n]].Enabled)
			continue
		}
		old := &s.Findings[had[entries[n]][at]]
		confirmed[had[entries[n]][at]] = true
		switch {
		case f.Rule == rule.PolicyViolation.ID:
			old.Message, old.Remedy = f.Message, f.Remedy
			if j.policy.Named {
				old.Severity = f.Severity
			}
		case namesMore(f.Message, old.Message):
			// Another advisory on a package that was flagged already is news too.
			old.Severity, old.Message, old.Remedy, old.New = max(old.Severity, f.Severity), f.Message, f.Remedy, true
		}
	}
	kept := s.Findings[:0]
	for i, f := range s.Findings {
		// A named policy takes the place of the one that the machine had.
		if f.Rule == rule.PolicyViolation.ID && !confirmed[i] && j.policy != nil && j.policy.Named {
			continue
		}
		if j.sieve.Keep(&f, j.policy, policy.Finding{File: host.Portable(m.Project, m.Home, string(f.File)), Off: off[i]}) {
			kept = append(kept, f)
		}
	}
	return kept
}

// sameProblem falls back on the text, since a fingerprint is made of paths, which another system spells in its own way.
func sameProblem(old, fresh report.Finding, subject string) bool {
	_, name, _ := strings.Cut(subject, ":")
	return old.Rule == fresh.Rule && (old.Fingerprint == fresh.Fingerprint || old.Message == fresh.Message ||
		fresh.Rule != rule.PolicyViolation.ID && strings.Contains(old.Message, name))
}

// namesMore reports whether a message names an advisory, such as CVE-2025-6514, that an earlier one does not.
func namesMore(message, earlier string) bool {
	return slices.ContainsFunc(strings.Fields(message), func(word string) bool {
		word = strings.TrimRight(word, ",.:")
		source, _, isID := strings.Cut(word, "-")
		return isID && slices.Contains([]string{"CVE", "GHSA", "PYSEC", "MAL", "GO"}, source) && !strings.Contains(earlier, word)
	})
}

// verdict is what the advisories and the policy say of an entry, wherever it stands.
func (j *rejudge) verdict(row report.Server) (found []rule.Finding) {
	packages := inventory.RowPackages(row)
	for _, pkg := range packages {
		if _, known := j.advised[pkg]; !known {
			j.advised[pkg] = advisories(pkg)
		}
		found = append(found, j.advised[pkg]...)
	}
	subject := policy.Server{URL: string(row.URL), Packages: packages}
	if row.IsLocal() {
		subject = policy.Server{Command: string(row.Command), Args: row.Args, Packages: packages}
	}
	for _, f := range j.policy.Judge(subject) {
		found = append(found, rule.PolicyViolation.Complete(f))
	}
	return found
}

// advisories runs the scan's own two rules on a stand-in entry that downloads just this package.
func advisories(pkg launch.Package) []rule.Finding {
	source := &client.Source{Client: &client.Client{}}
	entry := &inventory.Server{
		Entry: &client.Entry{Source: source, Node: &document.Node{}}, Client: source.Client, File: &inventory.File{Source: source},
		Launch: launch.Launch{Package: &pkg},
	}
	facts := &rule.Facts{Inventory: &inventory.Inventory{Servers: []*inventory.Server{entry}}}
	findings := rule.Run(facts, []*rule.Rule{rule.ByID("known-malicious-package"), rule.ByID("known-vulnerable-package")})
	for i := range findings {
		// Without the stand-in nothing is fixable, which is so: the machine's own mcpvet does not know of it.
		findings[i].Server = nil
	}
	return findings
}
