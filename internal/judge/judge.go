// Package judge is the one way from facts to findings that are shown: the rules, then the policy, then the baseline.
// It also says whether a server may be started, installed or spread. Every command asks here, so all of them agree.
package judge

import (
	"cmp"
	"errors"
	"path/filepath"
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
	Policy   *policy.Policy
	Baseline Baseline
	// Label names the machine in each row.
	Label string
	// Unread says why a policy that was found is not applied.
	Unread string
}

// Open reads the chosen policy, and the baseline if one is named. A fault in either is a host.Mistake.
func Open(m host.Machine, choice policy.Choice, baseline string) (j Judge, err error) {
	j.Machine = m
	if baseline != "" {
		j.Baseline, err = readBaseline(m.Abs(baseline))
		if err != nil {
			return j, host.Mistakef("cannot use the baseline: %v", err)
		}
	}
	j.Policy, err = policy.Open(m, choice)
	if mistake, ok := errors.AsType[*policy.Error](err); ok {
		mistake.File = m.Display(mistake.File)
		return j, host.Mistakef("%v\ncorrect the policy, or pass --no-policy to go without one", mistake)
	}
	return j, err
}

// OpenUntrusted is Open for work on the user's own servers, which a checkout's broken policy must not stop.
func OpenUntrusted(m host.Machine, choice policy.Choice, baseline string) (Judge, error) {
	j, unread := Open(m, choice, baseline)
	if unread == nil || choice.File != "" {
		return j, unread
	}
	j, err := Open(m, policy.Choice{None: true}, baseline)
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
	findings := rule.Scan(facts)
	for _, s := range facts.Servers {
		findings = append(findings, j.violations(s, facts.CanCheck(s))...)
	}
	return j.Decide(findings, facts.Files...)
}

// Decide passes findings through the policy and the baseline. files are those that they may lie in.
func (j Judge) Decide(findings []rule.Finding, files ...*inventory.File) *Verdict {
	v := &Verdict{}
	v.note(j.Unread)
	if j.Policy != nil {
		v.Policies = []string{j.Policy.File}
	}
	rule.Sort(findings)
	// Fingerprints are made before anything is hidden, so that hiding one finding renames no other.
	rows := Rows(j.Machine, findings)
	v.Rows = rows[:0]
	locate := j.locator(files)
	for i, f := range findings {
		row := rows[i]
		row.Machine = j.Label
		if j.Keep(v, &row, locate(f)) {
			f.Severity = row.Severity
			v.Findings, v.Rows = append(v.Findings, f), append(v.Rows, row)
		}
	}
	v.Sort()
	return v
}

// Keep gives one row the severity that the policy wants, and reports whether it stays in sight.
// The verdict keeps account of what does not.
func (j Judge) Keep(v *Verdict, row *report.Finding, where policy.Where) bool {
	decision := j.Policy.Decide(*row, where, j.Machine.Now())
	v.note(decision.Note)
	row.Severity = decision.Severity
	r := rule.ByID(row.Rule)
	// The lock is its findings' baseline. Another would hide each later change to the same tool.
	if decision.HiddenFor == "" && (r.Is(rule.Locked) || !j.Baseline.holds(*row)) {
		return true
	}
	if r.Is(rule.Malware) {
		v.note("the baseline hides malware in " + string(row.Server) + "; remove that entry all the same")
	}
	v.Hidden.Add(*row, decision.HiddenFor)
	return false
}

// locator says where findings lie, as the policy sees it.
func (j Judge) locator(files []*inventory.File) func(rule.Finding) policy.Where {
	m := j.Machine
	if j.Policy == nil {
		return func(rule.Finding) policy.Where { return policy.Where{} }
	}
	root := m.Project
	if !j.Policy.Named {
		root = filepath.Dir(j.Policy.File)
	}
	cameWithPolicy := map[string]bool{}
	for _, file := range files {
		_, inside := host.Within(root, file.File)
		cameWithPolicy[file.File] = inside && !file.AtHome && cmp.Or(file.Project, m.Home) != m.Home
	}
	return func(f rule.Finding) policy.Where {
		where := policy.Where{File: host.Portable(root, m.Home, f.File), InCheckout: cameWithPolicy[f.File]}
		if f.File == "" {
			// A policy may make an exception to its own lists for a target.
			where.InCheckout = f.Rule.Is(rule.Team)
		}
		if s := f.Server; s != nil {
			where.Off, where.InCheckout = !s.Enabled(), where.InCheckout && cameWithPolicy[s.File.File]
		}
		for _, related := range f.Related {
			where.InCheckout = where.InCheckout && cameWithPolicy[related.Server.File.File]
		}
		return where
	}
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
