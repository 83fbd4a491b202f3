package edit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/change"
	"github.com/mcpvet/mcpvet/internal/client"
	"github.com/mcpvet/mcpvet/internal/inventory"
	"github.com/mcpvet/mcpvet/internal/rule"
)

// Outcome is what a fix does to each finding.
type Outcome struct {
	Fixed []rule.Finding
	Left  []Left
	// Unfinished is set where a look-up failed, so that trying again may fix more.
	Unfinished bool
}

// Left is a finding that stays, and why.
type Left struct {
	rule.Finding
	Reason string
}

// Fix applies the remedies of the given rules, or of all. It tries them on a scratch plan first, and leaves out any
// that would bring up a new finding.
func (e *Editor) Fix(ctx context.Context, pinner *Pinner, rules []string) (Outcome, error) {
	f := fixer{pinner: pinner, rules: rules, reasons: map[findingKey]string{}}
	first, err := e.scan()
	if err != nil {
		return Outcome{}, err
	}
	before := first.Findings
	const trials = 4
	for range trials {
		scratch, err := change.New(ctx, e.machine, "")
		if err != nil {
			return Outcome{}, err
		}
		after, err := f.run(ctx, New(e.machine, e.options, e.policy, scratch))
		if err != nil {
			return Outcome{}, err
		}
		if !f.withdrawCauses(before, after) {
			break
		}
	}
	after, err := f.run(ctx, e)
	return f.outcome(before, after), err
}

// findingKey knows a finding again after its file was edited.
type findingKey struct {
	rule, file, project, name, subject string
}

func keyOf(f rule.Finding) findingKey {
	return findingKey{f.Rule.ID, f.File, f.Project, f.Name, f.Subject}
}

type fixer struct {
	pinner *Pinner
	rules  []string
	// reasons says why a remedy is not applied.
	reasons    map[findingKey]string
	applied    []rule.Finding
	unfinished bool
}

// run applies one remedy to each entry and scans again, as each may change what the next must do.
func (f *fixer) run(ctx context.Context, e *Editor) ([]rule.Finding, error) {
	f.applied = nil
	tried := map[findingKey]int{}
	for {
		result, err := e.scan()
		if err != nil {
			return nil, err
		}
		inv, findings := result.Inventory, result.Findings
		due := f.due(findings, tried)
		if len(due) == 0 {
			return findings, nil
		}
		f.prefetch(ctx, inv, due)
		confirmed := map[*inventory.File]bool{}
		for _, finding := range due {
			if file := finding.Server.File; !confirmed[file] {
				if err := e.confirm(file); err != nil {
					return nil, err
				}
				confirmed[file] = true
			}
		}
		for _, finding := range due {
			tried[keyOf(finding)]++
			if err := f.apply(ctx, e, inv, finding); err != nil {
				f.reasons[keyOf(finding)] = strings.ReplaceAll(err.Error(), "\n", " ")
				f.unfinished = f.unfinished || errors.Is(err, ErrUnverified)
				continue
			}
			f.applied = append(f.applied, finding)
		}
	}
}

// due picks the worst finding of each entry that has a remedy left to try.
func (f *fixer) due(findings []rule.Finding, tried map[findingKey]int) []rule.Finding {
	// Several arguments of one entry can share a key.
	const attempts = 3
	var due []rule.Finding
	taken := map[*inventory.Server]bool{}
	for _, finding := range findings {
		key := keyOf(finding)
		if f.selects(finding) && finding.Fixable() && !taken[finding.Server] && f.reasons[key] == "" && tried[key] < attempts {
			taken[finding.Server] = true
			due = append(due, finding)
		}
	}
	slices.SortFunc(due, func(a, b rule.Finding) int { return lastFirst(a.Server, b.Server) })
	return due
}

func (f *fixer) selects(finding rule.Finding) bool {
	return len(f.rules) == 0 || slices.Contains(f.rules, finding.Rule.ID)
}

func (f *fixer) apply(ctx context.Context, e *Editor, inv *inventory.Inventory, finding rule.Finding) error {
	source, edits := finding.Server.Source, finding.Edits
	if finding.EditsIn != "" {
		source = &client.Source{Place: &client.Place{}, File: finding.EditsIn}
	}
	if finding.Repin != nil {
		var err error
		if edits, err = f.repin(ctx, e, inv, finding); err != nil {
			return err
		}
	}
	if err := e.apply(source, edits...); err != nil {
		return err
	}
	if finding.Rule.EvenIfOff {
		e.note(finding.Name + ": " + aftercare(finding))
	}
	return nil
}

func aftercare(finding rule.Finding) string {
	if finding.Rule.ID == "known-malicious-package" {
		return "if it ever ran, rotate every credential that it could read"
	}
	return "rotate the secret, as it has been in a file; the backup of this change holds it too"
}

// withdrawCauses rules out the remedies of each entry that a new finding is about. Malware goes whatever it uncovers.
func (f *fixer) withdrawCauses(before, after []rule.Finding) (withdrawn bool) {
	known := keysOf(before)
	for _, fresh := range after {
		if known[keyOf(fresh)] || fresh.Rule.ID == "config-drift" && driftedBefore(before, fresh) {
			continue
		}
		for _, cause := range f.applied {
			if cause.Rule.ID != "known-malicious-package" && involves(fresh, cause.Server) {
				f.reasons[keyOf(cause)] = fmt.Sprintf("the remedy would bring up %s: %s", fresh.Rule.ID, fresh.Message)
				withdrawn = true
			}
		}
	}
	return withdrawn
}

// driftedBefore reports whether a drift is an old one that is now placed on another copy.
func driftedBefore(before []rule.Finding, drift rule.Finding) bool {
	return slices.ContainsFunc(before, func(old rule.Finding) bool {
		return old.Rule == drift.Rule && old.Subject == drift.Subject && involves(old, drift.Server)
	})
}

func involves(finding rule.Finding, s *inventory.Server) bool {
	same := func(other *inventory.Server) bool {
		return other != nil && other.File.File == s.File.File && other.Project == s.Project && other.Name == s.Name
	}
	return same(finding.Server) || slices.ContainsFunc(finding.Related, func(r rule.Related) bool { return same(r.Server) })
}

func keysOf(findings []rule.Finding) map[findingKey]bool {
	keys := make(map[findingKey]bool, len(findings))
	for _, finding := range findings {
		keys[keyOf(finding)] = true
	}
	return keys
}

func (f *fixer) outcome(before, after []rule.Finding) Outcome {
	outcome := Outcome{Unfinished: f.unfinished}
	remaining := keysOf(after)
	for _, finding := range before {
		if !remaining[keyOf(finding)] && (finding.Rule.ID != "config-drift" || !driftedBefore(after, finding)) {
			outcome.Fixed = append(outcome.Fixed, finding)
		}
	}
	for _, finding := range after {
		if f.selects(finding) {
			outcome.Left = append(outcome.Left, Left{finding, f.whyLeft(finding)})
		}
	}
	return outcome
}

func (f *fixer) whyLeft(finding rule.Finding) string {
	switch id := finding.Rule.ID; {
	case f.reasons[keyOf(finding)] != "":
		return f.reasons[keyOf(finding)]
	case finding.Server != nil && foreign(finding.Server) != "":
		return foreign(finding.Server)
	case id == "hardcoded-secret" || id == "sensitive-env-inline":
		return "no variable that this client can read holds the same value; " + finding.Remedy
	case id == "config-drift":
		return "which copy is right is your choice; " + finding.Remedy
	}
	return "it needs your hand: " + cmp.Or(finding.Rule.SharedRemedy, finding.Remedy)
}
