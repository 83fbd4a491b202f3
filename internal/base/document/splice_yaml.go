package document

import (
	"strings"
	"unicode/utf8"
)

// This file edits YAML that is laid out by indentation.

func isFilled(n *Node) bool { return isContainer(n) && !isEmpty(n) }

// margin is the indentation that lines up with offset, which a dash may precede.
func (s *splicer) margin(offset int) string {
	return strings.Repeat(" ", utf8.RuneCount(s.text[s.lineStart(offset):offset]))
}

// block writes a filled container. Every line begins with a line break and the indentation.
func (s *splicer) block(n *Node, indent string) string {
	var text strings.Builder
	for _, member := range written(n) {
		text.WriteString("\n" + indent + s.blockMember(n.Kind, member, indent))
	}
	return text.String()
}

func (s *splicer) blockMember(parent Kind, member Field, indent string) string {
	if parent == List {
		return "-" + s.afterIndicator(parent, member.Value, indent)
	}
	return s.key(member.Key) + ":" + s.afterIndicator(parent, member.Value, indent)
}

// afterIndicator writes what follows the colon or dash of a member at that indentation.
func (s *splicer) afterIndicator(parent Kind, value *Node, indent string) string {
	switch {
	case !isContainer(value):
		return " " + s.scalar(value, false)
	case isEmpty(value), value.Is(List) && !s.spreadLists && isFlat(value):
		return " " + s.bracketed(value, "", false)
	case parent == List:
		return " " + strings.TrimLeft(s.block(value, indent+"  "), "\n ")
	case value.Is(List):
		return s.block(value, indent+s.listIndent)
	}
	return s.block(value, indent+s.unit)
}

// indicatorEnd is the offset after a member's colon or dash.
func (s *splicer) indicatorEnd(member, parent *Node) int {
	if parent.Is(List) {
		return min(member.lead+1, member.start)
	}
	return min(skipTrivia(s.text, member.key.end, YAML)+1, member.start)
}

func (s *splicer) replaceInBlock(have, want, parent *Node) {
	if parent == nil {
		s.put(have.start, have.end, s.bracketed(want, "", false))
		return
	}
	start := s.indicatorEnd(have, parent)
	text := s.afterIndicator(parent.Kind, want, s.margin(have.lead))
	switch {
	case have.Is(String) && want.Is(String) && !s.isDate(want):
		s.put(have.start, have.end, s.requoted(have.span, want.Text, text[1:]))
	case text[0] == '\n' && have.form != block:
		// A comment after the old value stays on the key's line.
		s.put(start, have.end, "")
		s.insert(lineEnd(s.text, have.end), text)
	case have.form == block && lineEnd(s.text, start) < have.start && text[0] == '\n':
		s.put(lineEnd(s.text, start), have.end, text)
	case have.form == block && lineEnd(s.text, start) < have.start && !strings.Contains(text, "\n"):
		s.insert(start, text)
		s.put(lineEnd(s.text, start), lineEnd(s.text, have.end), "")
	default:
		s.put(start, have.end, text)
	}
}

func (s *splicer) addInBlock(container *Node, addition addition) {
	siblings := written(container)
	first, last := siblings[0].Value, siblings[len(siblings)-1].Value
	indent := s.margin(first.lead)
	separator := "\n" + indent
	if len(siblings) > 1 && s.blankLineAbove(last.lead) {
		separator = "\n" + separator
	}
	for _, member := range addition.members {
		text := s.blockMember(container.Kind, member, indent)
		switch {
		case container.Is(Map):
			s.insert(s.pastComments(last.end, len(indent)+1), separator+text)
		case addition.after != nil:
			s.insert(s.pastComments(addition.after.end, len(indent)+1), separator+text)
		default:
			s.insert(first.lead, text+separator)
		}
	}
}

func (s *splicer) removeInBlock(container *Node, removed map[*Node]bool, parent *Node) {
	members := written(container)
	first, empty := members[0].Value, s.bracketed(&Node{Kind: container.Kind}, "", false)
	all := len(removed) == len(members)
	switch {
	case all && (parent == nil || !s.startsLine(first.lead)):
		var remarks []span
		for _, member := range members {
			remarks = append(remarks, s.remarks(member.Value)...)
		}
		s.sparing(remarks, first, func() { s.put(first.lead, container.end, empty) })
		return
	case removed[first] && !s.startsLine(first.lead):
		// It shares its line with a dash, so the next line moves up. Others go in the next round.
		s.sparing(s.remarks(first), first, func() { s.put(first.lead, s.skipBlanks(s.nextLine(first.end)), "") })
		return
	case all && container.start < first.lead:
		s.insert(propertiesEnd(s.text, container.start), " "+empty)
	case all:
		s.insert(s.indicatorEnd(container, parent), " "+empty)
	}
	for _, member := range members {
		if removed[member.Value] {
			s.removeLines(span{member.Value.lead, member.Value.end}, s.remarks(member.Value))
		}
	}
}

// mendFinalBreak keeps the value of a | or > text that ends a file with no final line break, or has come to:
// whether a break follows is part of that value.
func (s *splicer) mendFinalBreak(have, want *Node) bool {
	if !s.isBlockText(have) || !want.Is(String) {
		return false
	}
	header := s.contentStart(have)
	switch chomping := byteAt(s.text, header+1); {
	case have.Text == want.Text+"\n" && chomping != '+' && chomping != '-':
		s.insert(header+1, "-")
	case have.Text+"\n" == want.Text && have.end == len(s.text) && chomping != '-':
		s.insert(have.end, "\n")
	default:
		return false
	}
	return true
}
