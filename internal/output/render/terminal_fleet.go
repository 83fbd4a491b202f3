package render

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Without --verbose, a merged report's length does not grow with the fleet.
const (
	fleetRows = 20
	// graveNames is how many machines a finding names that would fail the command, and askedNames an answer.
	graveNames, askedNames = 20, 100
)

// fleet shows a merged report: the totals and the worst packages, then the answers, or else all that there is.
func (v View) fleet(r *report.Report) string {
	line := func(text string) string { return v.Wrap("", "  ", secret.Printable(text)) }
	summary := v.Wrap("", "", v.Bold(Summary(r.Findings, r.Hidden)))
	totals := line(Overview(r)) + summary + line(machineTally(r)) + join(answers(r), "", line) + v.LeftOut(r)
	rolls := join(rollCall(r), "\n", func(list roll) string {
		return v.section(list.title, v.detail(upTo(list.machines, askedNames, v.Verbose)))
	})
	var whole string
	if v.Verbose || len(r.Packages) > 0 || r.Since == nil && r.Expected == nil {
		whole = paragraphs(v.machineTable(r), v.usageTable(r), v.sharedFindings(r), v.hiddenList(r.Policies, r.Hidden), summary+v.fleetStep(r.Findings))
	} else if len(r.Findings) > 0 {
		whole = v.Next("", "--verbose adds each finding, with its machines")
	}
	return paragraphs(totals, v.section("Worst packages", v.worstTable(r)), rolls, join(byChange(r), "\n", v.changeList), whole)
}

// fleetStep says how the machines are cured. Their fix knows only their own advisories and policy.
func (v View) fleetStep(findings []report.Finding) string {
	isNew := func(f report.Finding) bool { return f.New }
	isRefusedHere := func(f report.Finding) bool { return isOfNamedPolicy(f) && !f.Fixable }
	switch fixable := countBy(findings, isFixable)[true]; {
	case slices.ContainsFunc(findings, isNew):
		return v.Next("", "for what is new since the scan, run on its machines mcpvet advisories update, with any --from that you used here, and then mcpvet fix")
	case slices.ContainsFunc(findings, isRefusedHere):
		return v.Next("", "once a machine has this policy, mcpvet fix there pins or switches off what it refuses")
	case fixable > 0:
		return v.Next("", fmt.Sprintf("mcpvet fix, run on each machine and in each project, can fix %d of them", fixable))
	}
	return ""
}

// first cuts a list short, and gives the line that says so.
func first[T any](v View, items []T, most int) (shown []T, rest string) {
	if v.Verbose || len(items) <= most+1 {
		return items, ""
	}
	return items[:most], v.Dim(fmt.Sprintf("and %d more; --verbose lists them", len(items)-most)) + "\n"
}

func (v View) worstTable(r *report.Report) string {
	worst, rest := first(v, worstUses(r), worstShown)
	return join(worst, "", func(u *use) string {
		lead := tty.Pad(v.Severity(u.severity), len("critical  "))
		about := " on " + tty.Count(len(u.machines), "machine") + ": " + strings.Join(u.rules, ", ")
		return v.Wrap(lead, strings.Repeat(" ", tty.Width(lead)), secret.Printable(clip(u.title(), 120))+v.Dim(about))
	}) + rest
}

func (v View) changeList(alike []change) string {
	shown, rest := first(v, alike, worstShown)
	return v.section(alike[0].heading(), join(shown, "", func(c change) string {
		text := secret.Printable(c.what)
		if c.severity > 0 {
			text = v.Severity(c.severity) + "  " + text
		}
		return v.Wrap("  ", "    ", text+v.Dim("  on "+secret.Printable(some(c.machines, v.Verbose))))
	})+rest)
}

func (v View) machineTable(r *report.Report) string {
	if len(r.Machines) == 0 {
		return ""
	}
	if !v.Verbose {
		oldest := slices.MinFunc(r.Machines, func(a, b report.Origin) int { return a.GeneratedAt.Compare(b.GeneratedAt) })
		return v.Wrap("", "", v.Dim("oldest scan: "+secret.Printable(oldest.Machine)+", on "+oldest.GeneratedAt.Format(time.DateOnly)))
	}
	rows := each(r.Machines, func(o report.Origin) []string { return printable(originRow(o)...) })
	return v.Table([]tty.Column{{Title: "MACHINE", Min: 20}, {Title: "SCANNED"}, {Title: "MCPVET", Min: 12}, {Title: "PROJECT", Min: 20}}, rows)
}

func (v View) usageTable(r *report.Report) string {
	if len(r.Packages) > 0 {
		shown, rest := first(v, mostUsed(usage(r)), fleetRows)
		return join(shown, "", func(u *use) string {
			title := v.Bold(secret.Printable(u.title())) + " on " + tty.Count(len(u.machines), "machine")
			return v.Wrap("", "  ", title) + v.detail(upTo(u.machines, askedNames, v.Verbose))
		}) + rest
	}
	things := runs(usage(r), func(a, b *use) bool { return a.runs == b.runs })
	machines := func(versions []*use) []string {
		return lists.SortedSet(slices.Concat(each(versions, func(u *use) []string { return u.machines })...))
	}
	if !v.Verbose && len(things) > fleetRows+1 {
		counts := map[string]int{}
		for _, versions := range things {
			counts[versions[0].runs] = len(machines(versions))
		}
		slices.SortStableFunc(things, func(a, b []*use) int { return counts[b[0].runs] - counts[a[0].runs] })
	}
	shown, rest := first(v, things, fleetRows)
	var rows [][]string
	for _, versions := range shown {
		runs := versions[0].runs
		if !v.Verbose && len(versions) > blockLines {
			versions = []*use{{version: tty.Count(len(versions), "version"), machines: machines(versions)}}
		}
		for _, u := range versions {
			names := strings.Join(u.machines, ", ")
			if !v.Verbose && len(u.machines) > blockLines {
				names = tty.Count(len(u.machines), "machine")
			}
			rows, runs = append(rows, printable(runs, u.version, names)), ""
		}
	}
	forRuns := max(8, min(43, v.Columns()-12-16-4))
	return v.tableIfAny([]tty.Column{{Title: "RUNS", Min: forRuns}, {Title: "VERSION", Min: 12}, {Title: "MACHINES", Min: 16}}, rows) + rest
}

func (v View) sharedFindings(r *report.Report) string {
	origins := originsOf(r)
	return join(byKind(shared(r.Findings)), "\n", func(kind [][]report.Finding) string {
		f, most := kind[0][0], 2
		if f.Severity >= report.High {
			most = blockLines
		}
		shown, _ := first(v, kind, most)
		text := join(shown, "\n", func(group []report.Finding) string { return v.sharedBlock(group, origins) })
		if others := slices.Concat(kind[len(shown):]...); len(others) > 0 {
			more := fmt.Sprintf("%d more on %s; --verbose lists them", len(others), tty.Count(len(machinesOf(others)), "machine"))
			text += "\n" + v.Wrap("", "  ", v.title(others, more))
		}
		return text
	})
}

func (v View) sharedBlock(group []report.Finding, origins origins) string {
	f := group[0]
	block := v.Wrap("", "  ", v.title(group, secret.Printable(string(f.Server))+v.Yellow(novelty(f)))) + v.detail(f.Message)
	shown, names := group, blockLines
	if !v.Verbose {
		shown = group[:min(blockLines, len(group))]
	}
	if f.Severity >= report.High {
		names = graveNames
	}
	block += join(origins.places(shown), "", v.detail)
	if rest := machinesOf(group[len(shown):]); len(rest) > 0 {
		block += v.detail("more on " + upTo(rest, names, false))
	}
	return block + v.Next("  ", f.Remedy)
}
