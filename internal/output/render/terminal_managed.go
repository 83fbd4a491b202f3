package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Compilation shows what the clients cannot enforce, then the entries that the lists would affect or miss.
func (v View) Compilation(p *report.Policy) string {
	c := p.Compiled
	with := func(effect string, permitted ...bool) []report.Effect {
		return slices.DeleteFunc(slices.Clone(c.Entries), func(e report.Effect) bool { return e.Effect != effect || !slices.Contains(permitted, e.Permitted) })
	}
	refused, lost, missed := with(report.Stops, false), with(report.Stops, true), with(report.Runs, false)
	unjudged := slices.DeleteFunc(with(report.Runs, true), func(e report.Effect) bool { return e.Reason == "" })
	summary := fmt.Sprintf("Would write %d files", len(c.Files))
	next := "mcpvet policy compile -o DIR writes them"
	if c.Dir != "" {
		summary = fmt.Sprintf("Wrote %d files to %s", len(c.Files), v.Where(string(c.Dir), 0))
		next = "copy the contents of its linux, macos or windows folder to the root of each machine's disk, as the administrator's"
	}
	files := ""
	if v.Verbose {
		files = join(c.Files, "", func(file report.ManagedFile) string { return v.detail(file.Path) })
	}
	if len(missed) > 0 {
		next += "; mcpvet fix switches off what no list stops"
	}
	return paragraphs(
		v.section("Compiled from", join(p.Layers, "", func(l report.PolicyLayer) string { return "  " + v.Where(l.File, 0) + "\n" })),
		v.section("Files", files),
		v.section("What the clients cannot enforce", v.limits(c.Clients)),
		v.section("Would stop, as the policy refuses them", v.effects(refused)),
		v.section("May stop", v.effects(with(report.Depends, true, false))),
		v.section("Would stop, although the policy permits them", v.effects(lost)),
		v.section("Would still run, although the policy refuses them", v.effects(missed)),
		v.section("Would run, and could not be judged in full", v.effects(unjudged)),
		v.Wrap("", "", v.Bold(lists.JoinFilled(" · ", summary, fmt.Sprintf("%d would stop", entriesIn(refused)+entriesIn(lost)),
			counted(entriesIn(lost), "of them permitted"), counted(entriesIn(missed), "refused would still run"),
			counted(entriesIn(unjudged), "not judged in full"))))+v.Next("", next),
	)
}

func entriesIn(effects []report.Effect) (n int) {
	for _, e := range effects {
		n += len(e.Machines)
	}
	return n
}

// limits says each once, for all the clients that have it.
func (v View) limits(clients []report.ClientLimits) string {
	type limit struct{ client, text string }
	var all []limit
	for _, c := range clients {
		for _, text := range c.Limits {
			all = append(all, limit{c.Name, text})
		}
	}
	merged := each(lists.GroupBy(all, func(l limit) string { return l.text }), func(same []limit) limit {
		return limit{join(same, ", ", func(l limit) string { return l.client }), same[0].text}
	})
	return join(lists.GroupBy(merged, func(l limit) string { return l.client }), "", func(own []limit) string {
		return v.detail(own[0].client + ": " + join(own, " ", func(l limit) string { return l.text }))
	})
}

// effects has one block for each name and reason, the commonest first.
func (v View) effects(effects []report.Effect) string {
	const most = 15
	blocks := lists.GroupBy(effects, func(e report.Effect) [2]string { return [2]string{e.Name, string(e.Reason)} })
	slices.SortStableFunc(blocks, func(a, b []report.Effect) int { return cmp.Compare(entriesIn(b), entriesIn(a)) })
	more := ""
	if !v.Verbose && len(blocks) > most {
		blocks, more = blocks[:most], v.detail(fmt.Sprintf("and %d more, which --verbose shows", len(blocks)-most))
	}
	return join(blocks, "", func(alike []report.Effect) string {
		clients := lists.SortedSet(each(alike, func(e report.Effect) string { return e.Client }))
		machines := lists.SortedSet(slices.Concat(each(alike, func(e report.Effect) []string { return e.Machines })...))
		where := machines[0]
		if len(machines) > 1 {
			where = tty.Count(len(machines), "machine")
		}
		title := v.Bold(secret.Printable(alike[0].Name)) + "  " + secret.Printable(strings.Join(clients, " ")+", on "+where)
		return v.Wrap("  ", "    ", title) + v.Wrap("    ", "    ", secret.Printable(string(alike[0].Reason)))
	}) + more
}
