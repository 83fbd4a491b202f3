package edit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// A turn is a kind of remedy. Each waits for those before it, so that an entry is mended before it moves,
// and all the copies of a package are in their places when it gets its one version.
type turn int

const (
	editing turn = iota
	moving
	pinning
	never
)

func turnOf(finding rule.Finding) turn {
	switch {
	case finding.Rule.Is(rule.Drift) && len(finding.Edits) == 0:
		return pinning
	case !finding.Fixable():
		return never
	case finding.Repin != nil:
		return pinning
	case finding.Relocates:
		return moving
	}
	return editing
}

const declined = "you left it out"

// due picks the findings of the next round: those of the first turn that has a remedy left to try.
func (f *fixer) due(e *Editor, findings []rule.Finding, tried map[findingKey]int) []rule.Finding {
	// Several arguments of one entry can share a key.
	const attempts = 3
	var turns [never + 1][]rule.Finding
	for _, finding := range findings {
		switch turn := turnOf(finding); {
		case !f.selects(finding) || f.isLeft(finding) || tried[f.keyOf(finding)] >= attempts:
		case turn == editing && e.declines(e.wordsFor(finding)):
			f.reasons[f.keyOf(finding)] = declined
		default:
			turns[turn] = append(turns[turn], finding)
		}
	}
	switch {
	case len(turns[editing]) > 0:
		return f.compatible(turns[editing])
	case len(turns[moving]) > 0:
		return turns[moving][:1]
	}
	return turns[pinning]
}

// compatible keeps the worst finding of each entry and of each file, and with it those of its rule that mend other
// values of that entry.
func (f *fixer) compatible(findings []rule.Finding) []rule.Finding {
	var due []rule.Finding
	for _, rivals := range lists.GroupBy(findings, f.textOf) {
		worst := rivals[0]
		due = append(due, worst)
		claimed := map[string]bool{}
		if !claimValues(claimed, worst) {
			continue
		}
		for _, other := range rivals[1:] {
			if other.Rule == worst.Rule && claimValues(claimed, other) {
				due = append(due, other)
			}
		}
	}
	// Removing an item of a list, or moving a whole section, must not move an entry that is still to come.
	line := func(finding rule.Finding) int {
		if finding.Server == nil {
			return 0
		}
		return finding.Pos.Line
	}
	slices.SortStableFunc(due, func(a, b rule.Finding) int {
		return cmp.Or(strings.Compare(a.File, b.File), cmp.Compare(line(b), line(a)), cmp.Compare(b.Pos.Column, a.Pos.Column))
	})
	return due
}

// claimValues takes the variables, headers and arguments that a remedy edits, unless it edits more or one is taken.
func claimValues(claimed map[string]bool, finding rule.Finding) bool {
	if finding.Server == nil || finding.EditsIn != "" {
		return false
	}
	// A value lies under a key of the entry, and has a name or a number there.
	depth := len(finding.Server.Route) + 2
	var values []string
	for _, route := range document.Claims(finding.Edits...) {
		if len(route) < depth || claimed[routeKey(route[:depth])] {
			return false
		}
		values = append(values, routeKey(route[:depth]))
	}
	for _, value := range values {
		claimed[value] = true
	}
	return true
}

func routeKey(route document.Route) string { return strings.Join(route, "\x00") }

func entryKey(s *inventory.Server) string { return s.File.File + "\x00" + routeKey(s.Route) }

// wordsFor says what the edits of a finding do. They must be the same when the change is planned again.
func (e *Editor) wordsFor(finding rule.Finding) string {
	subject, words := finding.Name, cmp.Or(entryRemedies[finding.Rule.ID], finding.ByHand())
	switch {
	case finding.Rule.Is(rule.Malware):
		words = "remove this malware"
	case finding.Successor != "":
		words = "refer to " + finding.Successor + ", which holds another value in your shell, and drop the old secret"
	case finding.Rule.Is(rule.Secret) && finding.Server == nil:
		subject, words = e.machine.Display(finding.File), "write "+document.Redacted+" in place of a comment's secret"
	case finding.Rule.Is(rule.Secret):
		words = "write a reference in place of the secret"
	case finding.Server == nil:
		subject, words = e.machine.Display(finding.File), cmp.Or(fileRemedies[finding.Rule.ID], finding.Remedy)
		if finding.Caution != "" {
			words += " (" + finding.Caution + ")"
		}
	}
	return subject + ": " + words
}

var fileRemedies = map[string]string{"ignored-config": "move its servers under the key that is read"}

// entryRemedies sum up the remedies of which an entry can have many, each in its client's own syntax.
var entryRemedies = map[string]string{
	"unexpanded-variable":  "respell its variables, so that they get their values",
	"invalid-entry":        "correct its keys and types, so that it loads",
	"ignored-config":       "put its settings under the keys that are read",
	"ineffective-disable":  "switch it off in a way that is obeyed",
	"missing-command":      "write the full path of what it starts",
	"unsplit-argument":     "split an argument into its words",
	"wrong-launcher":       "start it with the launcher that has its package",
	"dropped-variable":     "pass its variables on to the container",
	"auto-approve":         "take away the approval of all its tools",
	"insecure-transport":   "reach it over TLS",
	"privileged-container": "take away its container's hold on the host",
}
