package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// worstShown is how many of the worst packages a merged report opens with.
const worstShown = 10

func changeKinds() []string {
	return []string{report.FindingFound, report.FindingMended, report.EntryAdded, report.EntryRemoved, report.EntryMoved}
}

// answers gives one line for each question that a merge was asked.
func answers(r *report.Report) (lines []string) {
	if len(r.Packages) > 0 {
		have := countBy(r.Servers, func(s report.Server) string { return s.Machine })
		unread := slices.DeleteFunc(slices.Clone(r.Files), func(file report.File) bool { return file.Status == "ok" })
		line := fmt.Sprintf("asked for %s: on %d of %s", strings.Join(r.Packages, ", "), len(have), tty.Count(len(originsOf(r)), "machine"))
		if len(unread) > 0 {
			line += ", and perhaps in " + tty.Count(len(unread), "file") + " that could not be read"
		}
		lines = append(lines, line)
	}
	if since := r.Since; since != nil {
		counts := countBy(since.Changes, func(d report.Difference) string { return d.Kind })
		part := func(noun string, kinds ...string) string {
			return noun + " " + cmp.Or(tally(counts, kinds...), "unchanged")
		}
		lines = append(lines, "since "+since.GeneratedAt.Format(time.DateOnly)+": "+part("entries", changeKinds()[2:]...)+"; "+part("findings", changeKinds()[:2]...))
	}
	if expected := r.Expected; expected != nil {
		lines = append(lines, fmt.Sprintf("silent: %d of %s", len(expected.Silent), tty.Count(expected.Machines, "expected machine")))
	}
	return lines
}

// Verdict is the counts of a report's findings and its answers, in one line.
func Verdict(r *report.Report) string {
	return strings.Join(append([]string{Summary(r.Findings, r.Hidden)}, answers(r)...), " · ")
}

// sentence makes one of a line that starts with a word of ours.
func sentence(line string) string { return strings.ToUpper(line[:1]) + line[1:] + "." }

func differences(r *report.Report) []report.Difference {
	if r.Since == nil {
		return nil
	}
	return r.Since.Changes
}

func silent(r *report.Report) []report.Silent {
	if r.Expected == nil {
		return nil
	}
	return r.Expected.Silent
}

// A roll is the machines that have come or stayed away in one way.
type roll struct {
	title    string
	machines []string
}

func rollCall(r *report.Report) []roll {
	rolls := []roll{{"Silent", each(silent(r), func(s report.Silent) string {
		if s.LastScan == nil {
			return s.Machine
		}
		return s.Machine + " (last on " + s.LastScan.Format(time.DateOnly) + ")"
	})}}
	if r.Expected != nil {
		rolls = append(rolls, roll{"Reporting, and not on the list", r.Expected.Unlisted})
	}
	if r.Since != nil {
		named := countBy(silent(r), func(s report.Silent) string { return strings.ToLower(s.Machine) })
		left := slices.DeleteFunc(slices.Clone(r.Since.Left), func(machine string) bool { return named[strings.ToLower(machine)] > 0 })
		rolls = append(rolls, roll{"No longer reporting", left}, roll{"Reporting for the first time", r.Since.Joined})
	}
	return slices.DeleteFunc(rolls, func(list roll) bool { return len(list.machines) == 0 })
}

// A change is one difference, on however many machines.
type change struct {
	kind, what string
	severity   report.Severity
	machines   []string
}

// grade is "" for a change to an entry.
func (c change) grade() string {
	if c.severity == 0 {
		return ""
	}
	return c.severity.String()
}

func describe(d report.Difference) string {
	from, to := string(d.From), string(d.To)
	switch {
	case d.MayBeHidden:
		return lists.JoinFilled(" in ", d.Rule, string(d.Server)) + " (or now hidden there)"
	case d.Rule != "":
		return lists.JoinFilled(" in ", d.Rule, string(d.Server))
	}
	// Where only the version has moved, the package is named once.
	if words := strings.Split(from, " "); len(words) == 3 || len(words) == 4 && words[3] == "(unpinned)" {
		to = strings.TrimPrefix(to, words[0]+" "+words[1]+" ")
	}
	return string(d.Server) + ": " + lists.JoinFilled(" → ", from, to)
}

// changesOf groups the differences, by kind and with the worst and most widespread first.
func changesOf(r *report.Report) []change {
	origins := originsOf(r)
	what := func(d report.Difference) string { return origins.atHome(d.Machine, describe(d)) }
	groups := lists.GroupBy(differences(r), func(d report.Difference) [3]any { return [3]any{d.Kind, d.Severity, what(d)} })
	changes := each(groups, func(alike []report.Difference) change {
		machines := lists.SortedSet(each(alike, func(d report.Difference) string { return who(d.Machine, d.User) }))
		return change{alike[0].Kind, what(alike[0]), alike[0].Severity, machines}
	})
	kinds := changeKinds()
	slices.SortFunc(changes, func(a, b change) int {
		return cmp.Or(
			slices.Index(kinds, a.kind)-slices.Index(kinds, b.kind), cmp.Compare(b.severity, a.severity),
			len(b.machines)-len(a.machines), strings.Compare(a.what, b.what),
		)
	})
	return changes
}

func byChange(r *report.Report) [][]change {
	return runs(changesOf(r), func(a, b change) bool { return a.kind == b.kind })
}

func (c change) heading() string {
	switch c.kind {
	case report.FindingFound:
		return "New findings"
	case report.FindingMended:
		return "Findings mended"
	}
	return "Entries " + c.kind
}
