package document

import (
	"bytes"
	"slices"
	"strings"
)

// This file edits what stands between brackets, with commas: JSON, YAML's flow style, TOML's arrays and inline tables.

// slots lists the comma-separated values of a container, in order. TOML's dotted keys make maps that have none of their own.
func slots(container *Node) []*Node {
	var values []*Node
	for _, member := range written(container) {
		if member.Value.form == dotted {
			values = append(values, slots(member.Value)...)
		} else if member.Value.form != table && member.Value.form != implicit && member.Value.form != tables {
			values = append(values, member.Value)
		}
	}
	slices.SortFunc(values, func(a, b *Node) int { return a.lead - b.lead })
	return values
}

// commaAfter finds the comma that follows a value, or gives -1.
func (s *splicer) commaAfter(value *Node) int {
	if offset := skipTrivia(s.text, value.end, s.syntax); byteAt(s.text, offset) == ',' {
		return offset
	}
	return -1
}

func (s *splicer) addInBrackets(container *Node, addition addition, within place) {
	owner, after := within.owner, addition.after
	siblings := slots(owner)
	render := func(indent string, spread bool) string {
		separator := s.comma
		if spread {
			separator = ",\n" + indent
		}
		return strings.Join(s.memberTexts(container.Kind, within.dots, addition.members, indent, spread), separator)
	}
	if len(siblings) == 0 {
		s.fillBrackets(owner, addition, render)
		return
	}
	if container.Is(Map) {
		after = siblings[len(siblings)-1]
	}
	if after == nil {
		if first := siblings[0]; s.startsLine(first.lead) {
			end, _ := s.restOfLine(owner.start + 1)
			s.insert(end, "\n"+s.indentAt(first.lead)+render(s.indentAt(first.lead), true)+",")
		} else {
			s.insert(first.lead, render("", false)+s.comma)
		}
		return
	}
	if !s.startsLine(after.lead) {
		s.insert(after.end, s.commaAt(after)+s.comma[1:]+render("", false))
		return
	}
	offset, closing := after.end, ""
	if comma := s.commaAfter(after); comma >= 0 {
		offset, closing = comma+1, ","
	} else {
		s.insert(after.end, s.commaAt(after))
	}
	if end, ends := s.restOfLine(offset); ends {
		offset = end
	}
	indent := s.indentAt(after.lead)
	s.insert(offset, "\n"+indent+render(indent, true)+closing)
}

// commaAt is the comma to put after a value. A YAML colon with no value needs a space first.
func (s *splicer) commaAt(value *Node) string {
	if value.start == value.end {
		return " ,"
	}
	return ","
}

// fillBrackets puts the first members between empty brackets.
func (s *splicer) fillBrackets(container *Node, addition addition, render func(indent string, spread bool) string) {
	closer := container.end - 1
	content := len(bytes.TrimRight(s.text[:closer], " \t\r\n"))
	indent := s.indentAt(container.start)
	nested := container.Is(Map) || s.spreadLists || slices.ContainsFunc(addition.members, func(f Field) bool { return isContainer(f.Value) })
	switch inner := indent + s.unit; {
	case s.startsLine(closer):
		s.insert(lineEnd(s.text, content), "\n"+inner+render(inner, true)+s.lastComma)
	case s.syntax == JSON && !s.oneLine && nested:
		s.insert(closer, "\n"+inner+render(inner, true)+s.lastComma+"\n"+indent)
	case container.Is(Map) && content == closer:
		s.insert(closer, s.padding+render("", false)+s.padding)
	default:
		s.insert(closer, render("", false))
	}
}

func (s *splicer) removeInBrackets(container *Node, removed map[*Node]bool) {
	values := slots(container)
	lastKept := len(values) - 1
	for lastKept >= 0 && removed[values[lastKept]] {
		lastKept--
	}
	hasRemarks := func(value *Node) bool { return len(s.remarks(value)) > 0 }
	if lastKept < 0 && !s.hasCommentsBetween(container, values) && !slices.ContainsFunc(values, hasRemarks) {
		s.put(container.start+1, container.end-1, "")
		return
	}
	// Without a trailing comma, the comma after the new last member goes too.
	trailing := s.commaAfter(values[len(values)-1]) >= 0
	if lastKept >= 0 && lastKept < len(values)-1 && !trailing {
		comma := s.commaAfter(values[lastKept])
		s.put(comma, comma+1, "")
	}
	for i, value := range values {
		if !removed[value] {
			continue
		}
		member := span{value.lead, value.end}
		if comma := s.commaAfter(value); comma == s.skipBlanks(value.end) {
			member.end = comma + 1
		} else if comma >= 0 {
			s.put(comma, comma+1, "")
		}
		end, ends := s.restOfLine(member.end)
		switch {
		case ends && s.startsLine(member.start):
			s.removeLines(span{member.start, end}, s.remarks(value))
			continue
		case len(s.commentsIn(value.lead, value.end)) > 0 && hasRemarks(value) && !s.inInlineTable(value):
			// Its comment takes its place, between the same blanks.
		case ends || i > lastKept && !s.startsLine(member.start):
			member.start = s.backOverBlanks(member.start)
		default:
			member.end = s.skipBlanks(member.end)
		}
		s.sparing(s.remarks(value), value, func() { s.put(member.start, member.end, "") })
	}
}

func (s *splicer) hasCommentsBetween(container *Node, values []*Node) bool {
	offset := container.start + 1
	for _, value := range values {
		if bytes.ContainsAny(s.text[min(offset, value.lead):value.lead], "#/") {
			return true
		}
		offset = value.end
	}
	return bytes.ContainsAny(s.text[min(offset, container.end):container.end], "#/")
}
