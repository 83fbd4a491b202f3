package change

import (
	"os"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/mcpvet/mcpvet/internal/base/secret"
)

// A line longer than longLine is cut down to what changes in it, up to longChange, with a margin on each side.
const (
	longLine   = 240
	longChange = 2000
	margin     = 60
)

// Diff shows the plan as a unified diff, safe for a terminal. The real lines are compared and the masked ones printed,
// so a secret that changes still shows as a changed line.
func (p *Plan) Diff() string {
	var text strings.Builder
	for _, f := range p.shown() {
		text.WriteString(p.diff(f))
	}
	return text.String()
}

// Hide keeps a value out of the diff, whether or not it looks like a secret.
func (p *Plan) Hide(value secret.Value) { p.hidden = append(p.hidden, value.Reveal()) }

func (p *Plan) label(f *file, content []byte) string {
	switch _, notLink := os.Readlink(f.path); {
	case content == nil:
		return "/dev/null"
	case notLink == nil:
		return secret.Printable(p.machine.Display(f.path) + " -> " + p.machine.Display(f.target))
	}
	return secret.Printable(p.machine.Display(f.path))
}

func (p *Plan) diff(f *file) string {
	before, oldLines := masked(f.before, f.syntax, f.routes, p.hidden...)
	after, newLines := masked(f.after, f.syntax, f.routes, p.hidden...)
	from, to := p.label(f, f.before), p.label(f, f.after)
	unified, err := udiff.ToUnifiedDiff(from, to, before, slideDown(before, lineEdits(before, after)), udiff.DefaultContextLines)
	switch header := "--- " + from + "\n+++ " + to + "\n"; {
	case before == after && f.before != nil && f.after != nil:
		return header + "\\ Only the encoding or the byte-order mark changes\n"
	case err != nil || len(unified.Hunks) == 0:
		return header
	}
	shift := 0
	for _, hunk := range unified.Hunks {
		next := hunk.FromLine - 1
		hunk.ToLine = hunk.FromLine + shift
		for i := range hunk.Lines {
			switch line := &hunk.Lines[i]; line.Kind {
			case udiff.Insert:
				line.Content, shift = lineAt(newLines, next+shift), shift+1
			case udiff.Delete:
				line.Content, next, shift = lineAt(oldLines, next), next+1, shift-1
			default:
				// An edit can change what a line beside it means, so show it only as far as both sides agree to.
				line.Content = lineAt(oldLines, next)
				if !strings.Contains(line.Content, secret.Hidden) {
					line.Content = lineAt(newLines, next+shift)
				}
				next++
			}
		}
		tidy(hunk.Lines)
	}
	return unified.String()
}

// slideDown moves inserted lines below their equals, so that a new entry does not begin with its neighbour's brackets.
func slideDown(before string, edits []udiff.Edit) []udiff.Edit {
	limit := len(before)
	for i := len(edits) - 1; i >= 0; i-- {
		edit := &edits[i]
		for edit.Start == edit.End {
			first := edit.New[:strings.IndexByte(edit.New, '\n')+1]
			if first == "" || !strings.HasSuffix(edit.New, "\n") || !strings.HasPrefix(before[edit.Start:limit], first) {
				break
			}
			*edit = udiff.Edit{Start: edit.Start + len(first), End: edit.End + len(first), New: edit.New[len(first):] + first}
		}
		limit = edit.Start
	}
	return edits
}

func lineAt(lines []string, index int) string {
	if index < 0 || index >= len(lines) {
		return secret.Hidden + "\n"
	}
	return lines[index]
}

// tidy shortens long lines and defuses control characters.
func tidy(lines []udiff.Line) {
	var removed, added []string
	for _, line := range lines {
		switch line.Kind {
		case udiff.Delete:
			removed = append(removed, line.Content)
		case udiff.Insert:
			added = append(added, line.Content)
		}
	}
	deleted, inserted := 0, 0
	for i, line := range lines {
		text, ended := strings.CutSuffix(line.Content, "\n")
		switch {
		case len(text) <= longLine:
		case line.Kind == udiff.Delete:
			text = shorten(text, around(added, deleted))
		case line.Kind == udiff.Insert:
			text = shorten(text, around(removed, inserted))
		default:
			text = clip(text, longLine, 0)
		}
		switch line.Kind {
		case udiff.Delete:
			deleted++
		case udiff.Insert:
			inserted++
		}
		cells := strings.Split(strings.TrimSuffix(text, "\r"), "\t")
		for j, cell := range cells {
			cells[j] = secret.Printable(cell)
		}
		lines[i].Content = strings.Join(cells, "\t")
		if ended {
			lines[i].Content += "\n"
		}
	}
}

// around gives the lines near an index, so that a huge hunk does not compare every line with every other.
func around(lines []string, index int) []string {
	const reach = 8
	index = min(index, len(lines))
	return lines[max(0, index-reach):min(len(lines), index+reach)]
}

// shorten leaves out the start and the end that a line shares with its closest counterpart.
func shorten(line string, counterparts []string) string {
	head, tail := 0, 0
	for _, other := range counterparts {
		other = strings.TrimSuffix(other, "\n")
		h, t, limit := 0, 0, min(len(line), len(other))
		for h < limit && line[h] == other[h] {
			h++
		}
		for h+t < limit && line[len(line)-1-t] == other[len(other)-1-t] {
			t++
		}
		if h+t > head+tail {
			head, tail = h, t
		}
	}
	start, end := runeStart(line, head), runeStart(line, len(line)-tail)
	return clip(line[:start], 0, margin) + clip(line[start:end], longChange/2, longChange/2) + clip(line[end:], margin, 0)
}

// clip keeps about that many bytes from each end of text.
func clip(text string, head, tail int) string {
	if len(text) <= head+tail {
		return text
	}
	return text[:runeStart(text, head)] + "…" + text[runeStart(text, len(text)-tail):]
}

func runeStart(text string, offset int) int {
	for offset > 0 && offset < len(text) && !utf8.RuneStart(text[offset]) {
		offset--
	}
	return offset
}
