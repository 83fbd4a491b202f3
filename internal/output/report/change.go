package report

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
)

// Change is what a command that edits configs did, or would do.
type Change struct {
	Header
	Title string `json:"title"`
	// Status is "written", "unchanged", "dry_run" or "declined".
	Status string   `json:"status"`
	Files  []string `json:"files"`
	// Diff is a unified diff with secrets masked.
	Diff string `json:"diff"`
	// Notes are warnings, and steps that the user must take by hand.
	Notes []string `json:"notes"`
	// Fixed and Left are set by fix.
	Fixed []Finding `json:"fixed"`
	Left  []Left    `json:"left"`
}

// The statuses of a change.
const (
	Written   = "written"
	Unchanged = "unchanged"
	DryRun    = "dry_run"
	Declined  = "declined"
)

// Left is a finding that fix did not mend, and why.
type Left struct {
	Finding
	Reason string `json:"reason"`
}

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
func (c *Change) Proposal(v View) string {
	sections := []string{v.Diff(c.Diff), c.fixedList(v), c.leftList(v), ""}
	for _, note := range c.Notes {
		sections[len(sections)-1] += v.Wrap(v.Yellow("note")+"  ", "      ", secret.Printable(note))
	}
	return strings.Join(slices.DeleteFunc(sections, func(section string) bool { return section == "" }), "\n")
}

func (c *Change) fixedList(v View) string {
	if len(c.Fixed) == 0 {
		return ""
	}
	out := v.Bold("This fixes "+tty.Count(len(c.Fixed), "finding")) + "\n"
	for _, f := range c.Fixed {
		out += v.Wrap("  ", "    ", v.brief(f))
	}
	return out
}

func (c *Change) leftList(v View) string {
	if len(c.Left) == 0 {
		return ""
	}
	out := v.Bold("This leaves "+tty.Count(len(c.Left), "finding")) + "\n"
	for _, same := range runs(c.Left, func(a, b Left) bool { return a.Reason == b.Reason }) {
		for _, left := range same {
			out += v.Wrap("  ", "    ", v.brief(left.Finding))
		}
		out += v.Next("    ", same[0].Reason)
	}
	return out
}

func (v View) brief(f Finding) string {
	return strings.TrimSpace(f.Rule+"  "+secret.Printable(string(f.Server))) + "  " + v.Where(string(f.File), f.Line)
}

// Outcome is the last line: what happened.
func (c *Change) Outcome(v View) string {
	files := tty.Count(len(c.Files), "file")
	switch {
	case c.Status == DryRun:
		return "Dry run: " + files + " would change.\n"
	case c.Status == Declined:
		return "Nothing was written.\n"
	case c.Status == Unchanged:
		return "Nothing to change.\n"
	case strings.HasPrefix(c.Title, "undo"):
		return v.Green("Restored "+files+".") + "\n"
	}
	return v.Green("Changed "+files+".") + " mcpvet undo reverses it.\n"
}

// History lists the changes that can be undone.
type History struct {
	Header
	Changes []PastChange `json:"changes"`
}

// PastChange is one entry of the journal.
type PastChange struct {
	ID    int       `json:"id"`
	Title string    `json:"title"`
	Time  time.Time `json:"time"`
	Files []string  `json:"files"`
}

// Terminal lists the changes, newest first.
func (h *History) Terminal(v View) string {
	if len(h.Changes) == 0 {
		return "There is no change to undo.\n"
	}
	var rows [][]string
	for _, c := range h.Changes {
		var files []string
		for _, file := range c.Files {
			files = append(files, v.Where(file, 0))
		}
		rows = append(rows, []string{strconv.Itoa(c.ID), c.Time.Format("2006-01-02 15:04"), secret.Printable(c.Title), strings.Join(files, " ")})
	}
	return v.Table([]tty.Column{{Title: "ID", Right: true}, {Title: "WHEN"}, {Title: "CHANGE", Min: 20}, {Title: "FILES", Min: 30}}, rows) +
		v.Next("", "mcpvet undo reverses the first; mcpvet undo ID any other")
}
