package fleet

import (
	"math"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/lists"
)

// readmeTools is what a README says of a server's tools.
type readmeTools struct {
	// names stand in backticks where a tool is listed.
	names []string
	// unquoted stand in such a place without backticks. They are too unsure to count as added, and are not removed.
	unquoted []string
}

// A scope is what the lines under a heading or a list item describe.
type scope int

const (
	unrelated scope = iota
	listsTools
	// describesTool is the inside of one tool, where names are parameters.
	describesTool
)

type nesting struct {
	// depth is a heading's level, or a list item's indent.
	depth int
	scope scope
}

type readmeReader struct {
	readmeTools
	// inProse are the names in running text, which count only where nothing is listed.
	inProse         []string
	headings, items []nesting
	// afterTool is set from a paragraph that names a tool, and afterLabel from one like "Parameters:".
	afterTool, afterLabel bool
}

// extractTools finds the tools in a README's tools tables and Tools sections, and leaves out their parameters.
func extractTools(readme string) readmeTools {
	var r readmeReader
	for _, b := range markdownBlocks(readme) {
		switch b.kind {
		case headingBlock:
			r.heading(b)
		case itemBlock:
			r.item(b)
		case tableBlock:
			r.table(b)
		case paragraphBlock:
			r.paragraph(b)
		}
	}
	if len(r.names)+len(r.unquoted) == 0 {
		r.names = r.inProse
	}
	return readmeTools{lists.SortedSet(slices.DeleteFunc(r.names, func(name string) bool { return !isToolName(name) })), lists.SortedSet(r.unquoted)}
}

// isToolName reports whether a README can be taken to mean a tool by this word: [a-z][a-z0-9_]{2,50}, and no language.
func isToolName(name string) bool {
	switch name {
	case "bash", "json", "yaml", "typescript", "javascript", "python", "node":
		return false
	}
	return len(name) >= 3 && len(name) <= 51 && name[0] >= 'a' && name[0] <= 'z' && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_") == ""
}

// closeTo ends the nestings that a new one of this depth follows, and gives the scope that it stands in.
func closeTo(open *[]nesting, depth int, outermost scope) scope {
	for len(*open) > 0 {
		if last := (*open)[len(*open)-1]; last.depth < depth {
			return last.scope
		}
		*open = (*open)[:len(*open)-1]
	}
	return outermost
}

func (r *readmeReader) section() scope { return closeTo(&r.headings, math.MaxInt, unrelated) }

func (r *readmeReader) heading(b block) {
	r.items, r.afterTool, r.afterLabel = nil, false, false
	s := closeTo(&r.headings, b.depth, unrelated)
	switch {
	case s == describesTool:
	case s == listsTools && (r.take(b.text) || r.takeQuoted(b.text)):
		s = describesTool
	case announcesTools(b.text, b.depth):
		s = listsTools
	case s == listsTools && isAside(b.text):
		s = unrelated
	}
	r.headings = append(r.headings, nesting{b.depth, s})
}

func (r *readmeReader) item(b block) {
	if b.afterBlank && len(r.items) > 0 && b.depth <= r.items[0].depth {
		r.afterLabel = false
	}
	s := closeTo(&r.items, b.depth, r.section())
	switch {
	case s == unrelated && len(r.items) == 0 && isToolsLabel(b.text):
		s = listsTools
	case s != listsTools:
	case r.afterTool, r.afterLabel, isAside(b.text), isParameter(b.text), r.take(b.text):
		s = describesTool
	default:
		r.inProse = append(r.inProse, codeNames(b.text)...)
	}
	r.items = append(r.items, nesting{b.depth, s})
}

func (r *readmeReader) paragraph(b block) {
	if b.depth > 0 && len(r.items) > 0 {
		return
	}
	r.items, r.afterLabel = nil, false
	switch {
	case r.section() == unrelated && isToolsLabel(b.text):
		// "**Tools:**" stands in for a heading below all others.
		r.heading(block{text: "tools", depth: 7})
	case r.section() != listsTools:
	case isAside(b.text):
		r.afterLabel = true
	case isParameter(b.text):
	case !b.continues && r.take(b.text):
		r.afterTool = true
	case strings.HasPrefix(b.text, "**"), strings.HasPrefix(b.text, "<"):
		r.afterTool = false
	case !r.afterTool:
		r.inProse = append(r.inProse, codeNames(b.text)...)
	}
}

func (r *readmeReader) table(b block) {
	column := toolColumn(b.rows[0])
	listed := closeTo(&r.items, b.depth, r.section()) == listsTools && !r.afterTool && !r.afterLabel
	r.afterLabel = false
	if column < 0 && listed {
		column = nameColumn(b.rows)
	}
	for _, row := range b.rows[1:] {
		if column >= 0 && column < len(row) && !r.take(row[column]) {
			r.takeQuoted(row[column])
		}
	}
}

// take notes the tools that a line starts by naming, and reports whether it is about a tool at all.
func (r *readmeReader) take(text string) bool {
	if names := leadingNames(text); len(names) > 0 {
		r.names = append(r.names, names...)
		return true
	}
	name := unquotedName(text)
	if name != "" {
		r.unquoted = append(r.unquoted, name)
	}
	return name != ""
}

// takeQuoted notes the first name anywhere in a heading or a cell, as in "The `search` tool".
func (r *readmeReader) takeQuoted(text string) bool {
	names := codeNames(text)
	if len(names) == 0 || slices.Contains(words(text), "tools") {
		return false
	}
	r.names = append(r.names, names[0])
	return true
}
