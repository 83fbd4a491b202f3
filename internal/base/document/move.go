package document

import (
	"bytes"
	"errors"
	"slices"
	"strings"
)

// Move takes a map's member to another route, which must be free, with its comments and as it is spelled.
// The maps that this leaves empty go too, unless they hold a comment.
func Move(from, to Route) Edit { return Edit{verb: moving, route: from, to: to} }

func move(text []byte, syntax Syntax, edit Edit) ([]byte, error) {
	m := mover{from: edit.route, to: edit.to, syntax: syntax}
	s, root, err := m.open(text)
	if err != nil {
		return nil, err
	}
	member := root.Get(m.from...)
	switch {
	case member == nil || len(m.from) == 0:
		return nil, errors.New("the key to move does not exist")
	case root.Get(m.to...) != nil:
		return nil, errors.New("the new key already exists")
	case len(written(root.Get(m.from[:len(m.from)-1]...))) != len(root.Get(m.from[:len(m.from)-1]...).Fields):
		// A repeat of the key would be lost.
		return nil, errMismatch
	}
	// Writing the value anew shows what the result must say, and will do where there is no comment to lose.
	rewritten, err := m.apply(text, Set(m.to, member), Delete(m.from))
	if err != nil {
		return nil, err
	}
	var carried []byte
	switch syntax {
	case JSON:
		carried = m.carry(s, member)
	case TOML:
		carried = m.relabel(s, member)
	case YAML:
	}
	for _, result := range [][]byte{carried, rewritten} {
		if result != nil && m.marks(result) == m.marks(text) && m.same(result, rewritten) {
			return m.tidy(result), nil
		}
	}
	return nil, errMismatch
}

type mover struct {
	from, to Route
	syntax   Syntax
}

func (m mover) open(text []byte) (*splicer, *Node, error) {
	// The maps around both ends are read whole, to tell whether one is empty.
	doc, err := parseText(text, m.syntax, selecting([]Route{m.from[:min(1, len(m.from))], m.to[:min(1, len(m.to))]}), true)
	if err != nil {
		return nil, nil, err
	}
	return &splicer{text: text, syntax: m.syntax, style: styleOf(text, doc.Root, m.syntax)}, doc.Root, nil
}

func (m mover) apply(text []byte, edits ...Edit) ([]byte, error) {
	result, _, err := applyBatch(text, m.syntax, edits)
	return result, err
}

// marks counts the character that opens a comment, so it falls when one is lost.
func (m mover) marks(text []byte) int {
	if m.syntax == JSON {
		return bytes.Count(text, []byte("/"))
	}
	return bytes.Count(text, []byte("#"))
}

// same reports whether two texts say the same.
func (m mover) same(a, b []byte) bool {
	_, first, errA := m.open(a)
	_, second, errB := m.open(b)
	return errA == nil && errB == nil && Equal(first, second)
}

// tidy removes the maps that the member has left empty.
func (m mover) tidy(text []byte) []byte {
	for depth := len(m.from) - 1; depth > 0; depth-- {
		_, root, err := m.open(text)
		if err != nil || len(root.Get(m.from[:depth]...).Members()) > 0 {
			break
		}
		if next, err := m.apply(text, Delete(m.from[:depth])); err == nil && m.marks(next) == m.marks(text) {
			text = next
		}
	}
	return text
}

// carry moves a JSON member's own text, and the comments above and after it. It gives nil where it cannot.
func (m mover) carry(s *splicer, member *Node) []byte {
	indent := s.indentAt(member.lead)
	value := string(s.text[member.start:member.end])
	above, after := "", ""
	if s.startsLine(member.lead) {
		start := s.commentsAbove(member.lead)
		above = strings.TrimLeft(string(s.text[start:s.lineStart(member.lead)]), " \t")
		s.put(start, s.lineStart(member.lead), "")
	}
	tail := max(member.end, s.commaAfter(member)+1)
	if end, ends := s.restOfLine(tail); ends {
		after = string(s.text[tail:end])
		s.put(tail, end, "")
	}
	text, err := m.apply(s.result(), Set(m.to, NewBool(true)), Delete(m.from))
	if err != nil {
		return nil
	}
	s, root, err := m.open(text)
	if err != nil {
		return nil
	}
	slot := root.Get(m.to...)
	shift := strings.NewReplacer("\r\n"+indent, "\n"+s.indentAt(slot.lead), "\n"+indent, "\n"+s.indentAt(slot.lead), "\r\n", "\n")
	if above != "" {
		s.insert(slot.lead, shift.Replace(above+indent))
	}
	s.put(slot.start, slot.end, shift.Replace(value))
	tail = max(slot.end, s.commaAfter(slot)+1)
	if strings.TrimSpace(after) != "" && !s.atLineEnd(tail) {
		after += "\n" + indent
	}
	s.insert(tail, shift.Replace(after))
	return s.result()
}

// commentsAbove is where the // lines right above the line around offset begin.
func (s *splicer) commentsAbove(offset int) int {
	start := s.lineStart(offset)
	for start > 0 && bytes.HasPrefix(s.text[s.skipBlanks(s.lineStart(start-1)):], []byte("//")) {
		start = s.lineStart(start - 1)
	}
	return start
}

// relabel moves a TOML table where it stands, by changing the start of each header or dotted key that names it.
func (m mover) relabel(s *splicer, member *Node) []byte {
	keys := []span{member.key}
	if member.rare != nil {
		keys = append(keys, member.rare.mentions...)
	}
	for _, key := range slices.Compact(keys) {
		start := s.skipBlanks(s.lineStart(key.start))
		for byteAt(s.text, start) == '[' {
			start++
		}
		s.put(start, key.end, s.dottedKey(m.to))
	}
	return s.result()
}
