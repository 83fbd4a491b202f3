package render

import (
	"fmt"
	"path/filepath"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Wrapping shows the new wrapper and what to do with it, or else the list of gaps.
func (v View) Wrapping(w *report.Wrapping) string {
	if s := w.Wrapper; s != nil {
		dir := v.Path(s.Dir)
		if dir[0] == '~' {
			// In quotes, a shell would not expand it.
			dir = s.Dir
		}
		out := v.Wrap("", "", secret.Printable(fmt.Sprintf("Wrote %s with %s, and put %s in your catalog (%g, %s).",
			dir, tty.Count(s.Tools, "tool"), s.Name, s.Score, s.Classification)))
		for _, step := range [][]string{
			{"npm", "install", "--ignore-scripts", "--prefix", dir},
			{"mcpvet", "smoke", "--sandbox", "--", "node", filepath.Join(dir, "server.js")},
			{"mcpvet", "install", s.Name},
		} {
			out += v.Cyan("→") + " " + secret.Printable(launch.Join(step)) + "\n"
		}
		return out
	}
	if len(w.Gaps) == 0 {
		return "No CLI or API is on the list.\n" + v.Next("", "mcpvet wrap NAME --note TEXT adds one")
	}
	var rows [][]string
	for _, gap := range w.Gaps {
		generated := "no"
		if gap.Generated {
			generated = "yes"
		}
		rows = append(rows, printable(gap.Name, gap.CLIOrAPI, generated, gap.Notes))
	}
	return v.Table([]tty.Column{{Title: "NAME"}, {Title: "CLI OR API", Min: 30}, {Title: "WRAPPER"}, {Title: "NOTES", Min: 20}}, rows)
}
