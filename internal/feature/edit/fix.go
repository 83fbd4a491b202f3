package edit

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/change"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// Fix applies the remedies of the given rules, or of all. It tries them on a scratch plan first, and leaves out any
// that would bring up a new finding.
func (e *Editor) Fix(ctx context.Context, pinner *Pinner, rules []string) (Outcome, error) {
	f := fixer{pinner: pinner, rules: rules, reasons: map[findingKey]string{}}
	inv, before := e.scan()
	f.ignored = slices.DeleteFunc(slices.Clone(inv.Servers), func(s *inventory.Server) bool { return !s.Ignored })
	// Each trial but the last rules out a remedy, so they come to an end.
	for {
		scratch, err := change.New(ctx, e.machine, "")
		if err != nil {
			return Outcome{}, err
		}
		after, err := f.run(ctx, New(e.judge, e.options, scratch))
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
	reasons map[findingKey]string
	// suspects holds, for a finding that came up during a run, the remedies of the round before.
	suspects   map[findingKey][]rule.Finding
	unfinished bool
	// ignored lists the entries that stood where their client never looks.
	ignored []*inventory.Server
}

// run applies one remedy to each entry and scans again, as each may change what the next must do.
func (f *fixer) run(ctx context.Context, e *Editor) ([]rule.Finding, error) {
	f.suspects = map[findingKey][]rule.Finding{}
	tried := map[findingKey]int{}
	var known map[findingKey]bool
	var due []rule.Finding
	for {
		inv, findings := e.scan()
		for _, finding := range findings {
			if !known[keyOf(finding)] {
				f.suspects[keyOf(finding)] = slices.DeleteFunc(slices.Clone(due), f.isLeft)
			}
		}
		known = keysOf(findings)
		due = f.due(findings, tried)
		if len(due) == 0 {
			return findings, nil
		}
		for _, finding := range due {
			tried[keyOf(finding)]++
		}
		if err := f.round(ctx, e, inv, due); err != nil {
			return nil, err
		}
	}
}

// remedy is the edits that mend one finding.
type remedy struct {
	finding rule.Finding
	source  *client.Source
	edits   []document.Edit
}

func (f *fixer) round(ctx context.Context, e *Editor, inv *inventory.Inventory, due []rule.Finding) error {
	f.prefetch(ctx, inv, due)
	var sources []*client.Source
	bySource := map[*client.Source][]remedy{}
	for _, file := range inv.Files {
		own := slices.DeleteFunc(slices.Clone(due), func(finding rule.Finding) bool {
			return finding.Server != nil && finding.Server.File != file || finding.Server == nil && finding.File != file.File
		})
		if len(own) == 0 {
			continue
		}
		if err := e.confirm(file); err != nil {
			return err
		}
		for _, finding := range own {
			r := remedy{finding, file.Source, finding.Edits}
			if finding.EditsIn != "" {
				r.source = settingsFile(finding.EditsIn)
			}
			if finding.Repin != nil {
				edits, err := f.repin(ctx, e, inv, finding)
				if err != nil {
					f.leave(finding, err)
					continue
				}
				r.edits = edits
			}
			if bySource[r.source] == nil {
				sources = append(sources, r.source)
			}
			bySource[r.source] = append(bySource[r.source], r)
		}
	}
	for _, source := range sources {
		f.apply(e, bySource[source])
	}
	return nil
}

// apply makes one file's remedies together, as each call parses the file, and one by one only to find one that fails.
func (f *fixer) apply(e *Editor, remedies []remedy) {
	var edits []document.Edit
	for _, r := range remedies {
		edits = append(edits, r.edits...)
	}
	err := e.apply(remedies[0].source, edits...)
	for _, r := range remedies {
		switch {
		case err != nil && len(remedies) > 1:
			f.apply(e, []remedy{r})
		case err != nil:
			f.leave(r.finding, err)
		case r.finding.Rule.Is(rule.Malware | rule.Secret):
			e.note(r.finding.Name + ": " + aftercare(r.finding))
		}
	}
}

func (f *fixer) leave(finding rule.Finding, err error) {
	f.reasons[keyOf(finding)] = strings.ReplaceAll(err.Error(), "\n", " ")
	f.unfinished = f.unfinished || errors.Is(err, ErrUnverified)
}

func (f *fixer) isLeft(finding rule.Finding) bool { return f.reasons[keyOf(finding)] != "" }

// due picks the worst finding of each entry and of each file that has a remedy left to try.
func (f *fixer) due(findings []rule.Finding, tried map[findingKey]int) []rule.Finding {
	// Several arguments of one entry can share a key.
	const attempts = 3
	var due []rule.Finding
	for _, finding := range findings {
		key := keyOf(finding)
		if f.selects(finding) && finding.Fixable() && !f.isLeft(finding) && tried[key] < attempts && !slices.ContainsFunc(due, func(other rule.Finding) bool { return samePlace(other, finding) }) {
			due = append(due, finding)
		}
	}
	// Removing an item of a list, or moving a whole section, must not move an entry that is still to come.
	turn := func(finding rule.Finding) int {
		if finding.Server == nil {
			return 0
		}
		return finding.Pos.Line
	}
	slices.SortStableFunc(due, func(a, b rule.Finding) int {
		return cmp.Or(strings.Compare(a.File, b.File), cmp.Compare(turn(b), turn(a)), cmp.Compare(b.Pos.Column, a.Pos.Column))
	})
	return due
}

func samePlace(a, b rule.Finding) bool {
	if a.Server == nil || b.Server == nil {
		return a.Server == b.Server && inventory.SameFile(a.File, b.File)
	}
	return sameEntry(a.Server, b.Server)
}

func (f *fixer) selects(finding rule.Finding) bool {
	return len(f.rules) == 0 || slices.Contains(f.rules, finding.Rule.ID)
}
