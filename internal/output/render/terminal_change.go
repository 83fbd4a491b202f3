package render

import (
	"strconv"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Diff colours a unified diff.
func (v View) Diff(diff string) string {
	var out strings.Builder
	for line := range strings.Lines(diff) {
		switch text := strings.TrimSuffix(line, "\n"); {
		case strings.HasPrefix(text, "--- ") || strings.HasPrefix(text, "+++ "):
			line = v.Bold(text) + "\n"
		case strings.HasPrefix(text, "@@"):
			line = v.Dim(text) + "\n"
		case strings.HasPrefix(text, "-"):
			line = v.Red(text) + "\n"
		case strings.HasPrefix(text, "+"):
			line = v.Green(text) + "\n"
		}
		out.WriteString(line)
	}
	return out.String()
}

// Proposal shows what the user is asked to agree to: the diff, and all that goes with it.
func (v View) Proposal(c *report.Change) string {
	notes := ""
	for _, note := range c.Notes {
		notes += v.Wrap(v.Yellow("note")+"  ", "      ", secret.Printable(note))
	}
	return paragraphs(v.Diff(c.Diff), v.fixedList(c), v.leftList(c), notes)
}

func (v View) fixedList(c *report.Change) string {
	if len(c.Fixed) == 0 {
		return ""
	}
	out := v.Bold("This fixes "+tty.Count(len(c.Fixed), "finding")) + "\n"
	for _, f := range c.Fixed {
		out += v.Wrap("  ", "    ", v.brief(f))
	}
	return out
}

func (v View) leftList(c *report.Change) string {
	if len(c.Left) == 0 {
		return ""
	}
	out := v.Bold("This leaves "+tty.Count(len(c.Left), "finding")) + "\n"
	for _, same := range runs(c.Left, func(a, b report.Left) bool { return a.Reason == b.Reason }) {
		for _, left := range same {
			out += v.Wrap("  ", "    ", v.brief(left.Finding))
		}
		out += v.Next("    ", same[0].Reason)
	}
	return out
}

func (v View) brief(f report.Finding) string {
	return strings.TrimSpace(f.Rule+"  "+secret.Printable(string(f.Server))) + "  " + v.Where(string(f.File), f.Line)
}

// Outcome is the last line: what happened.
func (v View) Outcome(c *report.Change) string {
	files := tty.Count(len(c.Files), "file")
	switch {
	case c.Status == report.DryRun:
		return "Dry run: " + files + " would change.\n"
	case c.Status == report.Declined:
		return "Nothing was written.\n"
	case c.Status == report.Unchanged:
		return "Nothing to change.\n"
	case strings.HasPrefix(c.Title, "undo"):
		return v.Green("Restored "+files+".") + "\n"
	}
	return v.Green("Changed "+files+".") + " mcpvet undo reverses it.\n"
}

// History lists the changes, newest first.
func (v View) History(h *report.History) string {
	if len(h.Changes) == 0 {
		return "There is no change to undo.\n"
	}
	var rows [][]string
	for _, c := range h.Changes {
		var files []string
		for _, file := range c.Files {
			files = append(files, v.Where(file, 0))
		}
		rows = append(rows, []string{
			strconv.Itoa(c.ID), c.Time.Format("2006-01-02 15:04"), secret.Printable(c.Title), strings.Join(files, " "),
		})
	}
	columns := []tty.Column{{Title: "ID", Right: true}, {Title: "WHEN"}, {Title: "CHANGE", Min: 20}, {Title: "FILES", Min: 30}}
	return v.Table(columns, rows) + v.Next("", "mcpvet undo reverses the first; mcpvet undo ID any other")
}
