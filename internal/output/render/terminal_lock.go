package render

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Lock shows a review of the servers against their locks, and what came of it.
func (v View) Lock(p *report.Probe) string { return paragraphs(v.LockReview(p), v.ProbeClosing(p)) }

// LockReview is what a person reads before approving: the servers, then each one that has changed.
func (v View) LockReview(p *report.Probe) string {
	listed := distinctServers(p, report.ProbeOK)
	names := each(lists.GroupBy(listed, probedName), func(copies []report.ProbedServer) string {
		tools := lists.SortedSet(each(copies, func(s report.ProbedServer) string { return strconv.Itoa(*s.Tools) }))
		return secret.Printable(copies[0].Name) + " (" + strings.Join(tools, "/") + ")"
	})
	overview := ""
	if len(names) > 0 {
		overview = v.Wrap(v.Dim("servers (tools)")+"  ", "  ", strings.Join(names, ", "))
	}
	return paragraphs(overview, v.notes(listed), v.troubles(p))
}

// changesAndFindings has one block for each changed server, with its findings, and one for each other problem.
func (v View) changesAndFindings(p *report.Probe) string {
	type block struct {
		severity report.Severity
		text     string
	}
	var blocks []block
	others := slices.Clone(p.Findings)
	changed := slices.DeleteFunc(distinctServers(p, report.ProbeOK), func(s report.ProbedServer) bool { return len(s.Changes) == 0 })
	for _, copies := range lists.GroupBy(changed, probedName) {
		isOwn := func(f report.Finding) bool { return string(f.Server) == copies[0].Name }
		own := slices.DeleteFunc(slices.Clone(others), func(f report.Finding) bool { return !isOwn(f) })
		others = slices.DeleteFunc(others, isOwn)
		b := block{text: join(copies, "", func(s report.ProbedServer) string { return v.changes(p, s) })}
		// A change is shown in full, in place of its finding.
		faults := slices.DeleteFunc(slices.Clone(own), func(f report.Finding) bool { return rule.ByID(f.Rule).Is(rule.Locked) && f.Policy == nil })
		for line := range strings.Lines(v.indented().Findings(faults)) {
			b.text += strings.TrimRight("  "+line, " ")
		}
		if len(own) > 0 {
			b.severity = own[0].Severity
		}
		// Hostile text is worse than a mere difference of the same severity.
		if len(faults) > 0 && faults[0].Severity >= report.High {
			b.severity = faults[0].Severity + 1
		}
		blocks = append(blocks, b)
	}
	for _, other := range problemsOf(others) {
		blocks = append(blocks, block{other.severity(), v.block(other)})
	}
	slices.SortStableFunc(blocks, func(a, b block) int { return cmp.Compare(a.severity, b.severity) })
	return join(blocks, "\n", func(b block) string { return b.text })
}

// indented is the view for text that will stand two columns in.
func (v View) indented() View {
	v.Width = v.Columns() - 2
	return v
}

func (v View) changes(p *report.Probe, s report.ProbedServer) string {
	var out strings.Builder
	out.WriteString(v.Wrap("", "  ", v.Bold(probedLabel(p.Servers, s))+" against its lock:"))
	for _, change := range s.Changes {
		paint := v.Red
		if change.Kind == "added" {
			paint = v.Yellow
		}
		lead := "  " + paint(tty.Pad("tool-"+change.Kind, 12)) + "  "
		out.WriteString(v.Wrap(lead, "    ", secret.Printable(string(cmp.Or(change.Tool, "(instructions)")))))
		for _, detail := range change.Details {
			out.WriteString(v.Wrap("    ", "      ", secret.Printable(detail)))
		}
	}
	return out.String()
}
