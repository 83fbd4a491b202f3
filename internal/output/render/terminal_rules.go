package render

import (
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Rules lists the rules by group, or explains the only one.
func (v View) Rules(r *report.Rules) string {
	if len(r.Rules) == 1 {
		return v.explain(r.Rules[0])
	}
	width := widest(r.Rules, func(listed report.Rule) string { return listed.ID })
	var out strings.Builder
	for _, group := range runs(r.Rules, func(a, b report.Rule) bool { return a.Group == b.Group }) {
		out.WriteString(v.Bold(group[0].Group) + "\n")
		for _, listed := range group {
			lead := "  " + tty.Pad(listed.ID, width) + " " + tty.Pad(v.Severity(listed.Severity), len("critical")) + " "
			out.WriteString(v.Wrap(lead, strings.Repeat(" ", tty.Width(lead)), listed.Summary))
		}
		out.WriteString("\n")
	}
	return out.String() + v.Next("", "mcpvet rules ID explains one")
}

func (v View) explain(r report.Rule) string {
	plain := func(text string) string { return strings.ReplaceAll(text, "`", "") }
	return v.Wrap("", "  ", v.Severity(r.Severity)+"  "+v.Bold(r.ID)+"  "+r.Summary) + "\n" +
		v.Table([]tty.Column{{}, {Min: 20}}, [][]string{
			{v.Dim("Fires on"), plain(r.Fires)}, {v.Dim("Quiet on"), plain(r.Quiet)},
			{v.Dim("Why"), plain(r.Why)}, {v.Dim("Remedy"), plain(r.Advice)},
		})
}
