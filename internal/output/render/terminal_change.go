package render

import (
	"strconv"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// diff colours a unified diff.
func (v View) diff(diff string) string {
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

// Proposal shows what the user is asked to agree to: the diff, all that goes with it, and last the steps in words.
func (v View) Proposal(c *report.Change) string {
	var left string
	for _, same := range runs(c.Left, func(a, b report.Left) bool { return a.Reason == b.Reason }) {
		left += join(same, "", func(l report.Left) string { return v.brief(l.Finding) }) + v.Next("    ", same[0].Reason)
	}
	return paragraphs(v.diff(c.Diff),
		v.section("This fixes "+tty.Count(len(c.Fixed), "finding"), join(c.Fixed, "", v.brief)),
		v.section("This leaves "+tty.Count(len(c.Left), "finding"), left), v.changeNotes(c.Notes), v.refusals(c), v.trim(c), v.steps(c))
}

// Gist is a proposal without its diff, and with its findings only counted.
func (v View) Gist(c *report.Change) string {
	counts := ""
	if len(c.Fixed)+len(c.Left) > 0 {
		counts = "This fixes " + tty.Count(len(c.Fixed), "finding") + ", and leaves " + strconv.Itoa(len(c.Left)) + ".\n"
	}
	return paragraphs(counts, v.changeNotes(c.Notes), v.refusals(c), v.trim(c), v.steps(c))
}

func (v View) changeNotes(notes []string) string {
	return join(notes, "", func(note string) string { return v.Wrap(v.Yellow("note")+"  ", "      ", secret.Printable(note)) })
}

func (v View) refusals(c *report.Change) string {
	return join(c.Refused, "", func(r report.Refused) string {
		text := lists.JoinFilled(" in ", r.Name, r.Client) + ": " + strings.Join(strings.Fields(r.Reason), " ")
		return v.Wrap(v.Red("refused")+"  ", "      ", secret.Printable(text))
	})
}

func (v View) steps(c *report.Change) string {
	return join(c.Steps, "", func(step report.Step) string { return v.Wrap(v.Cyan("•")+" ", "  ", Step(step)) })
}

// Step words one step with the clients that it reaches.
func Step(step report.Step) string {
	const mostNamed = 2
	where := strings.Join(step.Clients, " and ")
	if len(step.Clients) > mostNamed {
		where = tty.Count(len(step.Clients), "client")
	}
	return secret.Printable(lists.JoinFilled(" in ", step.What, where))
}

func (v View) brief(f report.Finding) string {
	subject := strings.TrimSpace(f.Rule + "  " + secret.Printable(string(f.Server)))
	return v.Wrap("  ", "    ", subject+"  "+v.Where(string(f.File), f.Line))
}

// Outcome is the last line: what happened.
func (v View) Outcome(c *report.Change) string {
	files := tty.Count(len(c.Files), "file")
	if len(c.Files) == 0 {
		files = "mcpvet's own records"
	}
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
	return v.Green("Changed "+files+".") + " mcpvet undo reverses it.\n" + v.waysBack(c)
}

// History lists the changes, newest first.
func (v View) History(h *report.History) string {
	if len(h.Changes) == 0 {
		return "There is no change to undo.\n"
	}
	rows := each(h.Changes, func(c report.PastChange) []string {
		files := join(c.Files, " ", func(file string) string { return v.Where(file, 0) })
		return []string{strconv.Itoa(c.ID), c.Time.Format("2006-01-02 15:04"), secret.Printable(c.Title), files}
	})
	columns := []tty.Column{{Title: "ID", Right: true}, {Title: "WHEN"}, {Title: "CHANGE", Min: 20}, {Title: "FILES", Min: 30}}
	return v.Table(columns, rows) + v.Next("", "mcpvet undo reverses the first; mcpvet undo ID any other")
}
