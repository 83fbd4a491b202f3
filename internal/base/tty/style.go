// Package tty lays text out for a terminal: colour, wrapping, tables, progress and a yes-or-no question.
// Everything reads the same without colour. Outside text must have passed secret.Printable before it gets here.
package tty

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/clipperhouse/displaywidth"
)

// DefaultWidth is the width of output that goes to no terminal.
const DefaultWidth = 80

// Style is how one stream shows text.
type Style struct {
	Color bool
	Width int
}

func (s Style) paint(code, text string) string {
	if !s.Color || text == "" {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

// Bold marks what the eye should find first.
func (s Style) Bold(text string) string { return s.paint("1", text) }

// Dim marks headings and asides.
func (s Style) Dim(text string) string { return s.paint("2", text) }

// Red marks failure.
func (s Style) Red(text string) string { return s.paint("31", text) }

// Green marks success.
func (s Style) Green(text string) string { return s.paint("32", text) }

// Yellow marks a warning.
func (s Style) Yellow(text string) string { return s.paint("33", text) }

// Cyan marks the next step.
func (s Style) Cyan(text string) string { return s.paint("36", text) }

// Columns is the width to lay text out in.
func (s Style) Columns() int { return cmp.Or(s.Width, DefaultWidth) }

// Wrap breaks text into lines at spaces, each ending in a line break. The first starts with first and the others
// with rest. A word longer than a line is split.
func (s Style) Wrap(first, rest, text string) string {
	var out strings.Builder
	out.Grow(len(first) + len(text) + 2*len(rest) + 2)
	out.WriteString(first)
	start, used := Width(first), Width(first)
	breakLine := func() {
		out.WriteString("\n" + rest)
		start, used = Width(rest), Width(rest)
	}
	gap := ""
	for word := range strings.SplitSeq(text, " ") {
		width := Width(word)
		switch {
		case word == "":
			gap += " "
			continue
		case used > start && used+len(gap)+width > s.Columns():
			breakLine()
		case used > start:
			out.WriteString(gap)
			used += len(gap)
		}
		if room := max(s.Columns()-Width(rest), 10); used+width > s.Columns() {
			pieces := cut(word, min(room, max(s.Columns()-used, 10)))
			for _, piece := range pieces[:len(pieces)-1] {
				out.WriteString(piece)
				breakLine()
			}
			word = pieces[len(pieces)-1]
			width = Width(word)
		}
		out.WriteString(word)
		used, gap = used+width, " "
	}
	return out.String() + "\n"
}

// Width counts the terminal cells that text takes.
func Width(text string) int { return cells.String(text) }

// cells gives escape sequences no width. The better-known go-runewidth takes 30 ms at every start.
var cells = displaywidth.Options{ControlSequences: true}

// cut splits a long word, after a slash where it can, so that a file's name stays whole.
func cut(word string, width int) []string {
	var pieces []string
	start, end, used := 0, 0, 0
	for characters := cells.StringGraphemes(word); characters.Next(); {
		used += characters.Width()
		if used > width {
			at := end
			if slash := strings.LastIndexByte(word[start:end], '/'); slash > 0 {
				at = start + slash + 1
			}
			pieces, start, used = append(pieces, word[start:at]), at, Width(word[at:end])+characters.Width()
		}
		end += len(characters.Value())
	}
	return append(pieces, word[start:])
}

// StripEscapes takes the colours and other escape sequences out of a program's output.
func StripEscapes(text string) string {
	var out strings.Builder
	for characters := cells.StringGraphemes(text); characters.Next(); {
		if character := characters.Value(); character[0] != '\x1b' {
			out.WriteString(character)
		}
	}
	return out.String()
}

// Truncate shortens text to a width, ending it with an ellipsis.
func Truncate(text string, width int) string {
	if Width(text) <= width {
		return text
	}
	return cells.TruncateString(text, width, "…")
}

// Pad fills text with spaces on the right, up to a width.
func Pad(text string, width int) string {
	return text + strings.Repeat(" ", max(width-Width(text), 0))
}

// Thousands writes a count with commas.
func Thousands(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return Thousands(n/1000) + fmt.Sprintf(",%03d", n%1000)
}
