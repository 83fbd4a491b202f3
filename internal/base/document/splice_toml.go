package document

import (
	"errors"
	"slices"
	"strings"
)

// This file edits TOML's lines: headers, and the key = value lines below them.

func fitsTOML(root *Node) error {
	if !root.Is(Map) {
		return errors.New("a TOML document is a map")
	}
	var err error
	walk(root, func(n *Node) {
		if n.Is(Null) {
			err = errors.New("TOML has no null")
		}
	})
	return err
}

// statements lists the headers and key = value lines that make up a value, in file order.
func statements(n *Node) []*Node {
	if n.form == inline {
		return []*Node{n}
	}
	var found []*Node
	if n.form == table {
		found = append(found, n)
	}
	for _, member := range written(n) {
		found = append(found, statements(member.Value)...)
	}
	slices.SortStableFunc(found, func(a, b *Node) int { return a.lead - b.lead })
	return found
}

// wantsHeader reports whether a new value is written as [tables] rather than on one line.
func (s *splicer) wantsHeader(value *Node, keys Route) bool {
	if value.form == asLine || value.form == asSection {
		return value.form == asSection
	}
	if value.Is(List) {
		return len(value.Items) > 0 && !slices.ContainsFunc(value.Items, func(n *Node) bool { return !n.Is(Map) || n.form == asLine })
	}
	return value.Is(Map) && (len(keys) <= 2 || holdsSection(value) || !s.inlineMaps && !isEmpty(value))
}

func holdsSection(value *Node) (found bool) {
	walk(value, func(n *Node) { found = found || n.form == asSection })
	return found
}

// keyValue writes one line. Like a section, it begins with its line break.
func (s *splicer) keyValue(indent string, keys Route, value *Node) string {
	return "\n" + indent + s.dottedKey(keys) + s.assign + s.bracketed(value, indent, value.Is(List) && s.spreadLists)
}

func (s *splicer) header(open string, keys Route, closing string) string {
	return s.sectionGap + s.headerIndent + open + s.dottedKey(keys) + closing
}

// sections writes a map or a list of maps under headers. A map of nothing but tables needs no header of its own.
func (s *splicer) sections(value *Node, keys Route) string {
	var text strings.Builder
	for _, item := range value.Items {
		text.WriteString(s.header("[[", keys, "]]") + s.sectionBody(item, keys))
	}
	if value.Is(Map) {
		if isEmpty(value) || slices.ContainsFunc(value.Fields, func(f Field) bool { return !s.wantsHeader(f.Value, keys.To(f.Key)) }) {
			text.WriteString(s.header("[", keys, "]"))
		}
		text.WriteString(s.sectionBody(value, keys))
	}
	return text.String()
}

func (s *splicer) sectionBody(value *Node, keys Route) string {
	var lines, sections strings.Builder
	for _, field := range value.Fields {
		if s.wantsHeader(field.Value, keys.To(field.Key)) {
			sections.WriteString(s.sections(field.Value, keys.To(field.Key)))
		} else {
			lines.WriteString(s.keyValue(s.keyIndent, Route{field.Key}, field.Value))
		}
	}
	return lines.String() + sections.String()
}

func (s *splicer) addTOML(container *Node, addition addition, within place) {
	if container.form == tables {
		var items []*Node
		for _, member := range addition.members {
			items = append(items, member.Value)
		}
		if text := s.sections(NewList(items...), within.keys); addition.after != nil {
			s.insert(s.afterSections(addition.after), text)
		} else {
			s.insert(s.lineStart(container.Items[0].start), trimBreaks(text)+s.sectionGap)
		}
		return
	}
	own, indent, isRoot := slots(container), s.keyIndent, len(within.keys) == 0
	if len(own) > 0 {
		indent = s.indentAt(own[len(own)-1].lead)
	} else if isRoot {
		indent = ""
	}
	// Where the sibling maps are all on lines of this table, a new one joins them.
	onLines := container.form == dotted || !isRoot &&
		slices.ContainsFunc(container.Fields, func(f Field) bool { return f.Value.Is(Map) }) &&
		!slices.ContainsFunc(container.Fields, func(f Field) bool { return f.Value.form == table || f.Value.form == implicit })
	var newLines, newSections strings.Builder
	for _, member := range addition.members {
		if keys := within.keys.To(member.Key); (!onLines || holdsSection(member.Value)) && s.wantsHeader(member.Value, keys) {
			newSections.WriteString(s.sections(member.Value, keys))
		} else {
			newLines.WriteString(s.keyValue(indent, within.dots.To(member.Key), member.Value))
		}
	}
	lines, sections := newLines.String(), newSections.String()
	switch {
	case lines == "":
	case len(own) > 0:
		s.insert(lineEnd(s.text, own[len(own)-1].end), lines)
	case isRoot:
		s.insert(s.aboveFirstHeader(), trimBreaks(lines)+s.sectionGap)
	case container.form == implicit:
		sections = s.header("[", within.keys, "]") + lines + sections
	default:
		s.insert(lineEnd(s.text, container.end), lines)
	}
	switch {
	case sections == "":
	case isRoot:
		s.closing += sections
	case container.form == dotted:
		// More lines of its table may follow.
		s.insert(s.afterSections(within.owner), sections)
	default:
		s.insert(s.afterSections(container), sections)
	}
}

// afterSections is where a header can follow all that belongs to n.
func (s *splicer) afterSections(n *Node) int {
	end := 0
	for _, statement := range statements(n) {
		end = max(end, statement.end)
	}
	return s.sectionEnd(end)
}

// sectionEnd passes the comments right below a table's last line, unless they lead straight into the next header.
func (s *splicer) sectionEnd(end int) int {
	if below := s.pastComments(end, 0); s.atLineEnd(s.skipBlanks(s.nextLine(below))) {
		return below
	}
	return lineEnd(s.text, end)
}

// aboveFirstHeader is where the root's first key goes: above the comments of the first table, but below those that open the file.
func (s *splicer) aboveFirstHeader() int {
	header := s.lineStart(skipTrivia(s.text, 0, TOML))
	for offset := header; offset > 0; offset = s.lineStart(offset - 1) {
		if s.blankLineAbove(offset) {
			return offset
		}
	}
	return header
}

// runs gathers the statements of a value that follow one another. Its own lines are kept apart from its tables.
func (s *splicer) runs(value *Node) (runs []stretch) {
	inTable := false
	for _, statement := range statements(value) {
		opens := statement.form == table
		if len(runs) == 0 || opens && !inTable || skipTrivia(s.text, runs[len(runs)-1].end, TOML) < statement.lead {
			runs = append(runs, stretch{span: span{statement.lead, statement.end}})
		}
		run := &runs[len(runs)-1]
		run.end, inTable = max(run.end, statement.end), inTable || opens
		if opens || !inTable {
			run.named = append(run.named, statement)
		}
	}
	return runs
}

// removeTOML keeps the comments on the values themselves, and of a replaced one all.
func (s *splicer) removeTOML(removed map[*Node]bool, owner *Node, replaced bool) {
	inBrackets := map[*Node]bool{}
	for value := range removed {
		for _, run := range s.runs(value) {
			var kept []span
			for i, statement := range run.named {
				inBrackets[statement] = true
				if i == 0 || statement.form == inline {
					kept = append(kept, s.remarks(statement)...)
				}
			}
			if replaced {
				kept = s.commentsIn(run.start, s.commentsAfter(run.end))
			}
			if owner.form != inline {
				s.removeLines(run.span, kept)
			}
		}
	}
	if owner.form == inline {
		s.removeInBrackets(owner, inBrackets)
	}
}
