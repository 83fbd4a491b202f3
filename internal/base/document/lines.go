package document

import (
	"bytes"
	"sort"
	"strings"
)

func isBlankByte(c byte) bool { return c == ' ' || c == '\t' }

func trimBreaks(text string) string { return strings.Trim(text, "\n") }

// line is the index in starts of the line around offset. Searching the text instead would be slow in a file of one line.
func (s *splicer) line(offset int) int {
	if s.starts == nil {
		s.starts = []int{0}
		for line := range bytes.Lines(s.text) {
			if line[len(line)-1] == '\n' {
				s.starts = append(s.starts, s.starts[len(s.starts)-1]+len(line))
			}
		}
	}
	return sort.SearchInts(s.starts, offset+1) - 1
}

func (s *splicer) lineStart(offset int) int {
	line := s.line(offset)
	return s.starts[line]
}

func (s *splicer) nextLine(offset int) int {
	if next := s.line(offset) + 1; next < len(s.starts) {
		return s.starts[next]
	}
	return len(s.text)
}

// eolAt is what ends the line around offset, so that a file of mixed line ends keeps each.
func (s *splicer) eolAt(offset int) string {
	switch end := s.nextLine(offset); {
	case byteAt(s.text, end-1) != '\n':
		return s.eol
	case byteAt(s.text, end-2) == '\r':
		return "\r\n"
	}
	return "\n"
}

func (s *splicer) skipBlanks(offset int) int {
	for isBlankByte(byteAt(s.text, offset)) {
		offset++
	}
	return offset
}

func (s *splicer) backOverBlanks(offset int) int {
	for isBlankByte(byteAt(s.text, offset-1)) {
		offset--
	}
	return offset
}

// startsLine reports whether only indentation stands before offset on its line.
func (s *splicer) startsLine(offset int) bool {
	offset = s.backOverBlanks(offset)
	return offset == 0 || s.text[offset-1] == '\n'
}

// indentAt is the indentation of the line around offset.
func (s *splicer) indentAt(offset int) string {
	start := s.lineStart(offset)
	return string(s.text[start:s.skipBlanks(start)])
}

func (s *splicer) atLineEnd(offset int) bool {
	return offset >= len(s.text) || s.text[offset] == '\n' || s.text[offset] == '\r'
}

// restOfLine passes blanks and comments, and reports whether the line ends there.
func (s *splicer) restOfLine(offset int) (end int, ends bool) {
	for {
		offset = s.skipBlanks(offset)
		end = commentEnd(s.text, offset, s.syntax)
		if end == offset {
			return end, s.atLineEnd(end)
		}
		offset = end
	}
}

// blankLineAbove reports whether an empty line stands right above the line around offset.
func (s *splicer) blankLineAbove(offset int) bool {
	start := s.lineStart(offset)
	return start > 0 && s.atLineEnd(s.skipBlanks(s.lineStart(start-1)))
}

// pastComments gives the end of the line around offset, or of the # lines right below that are indented by at least indent.
func (s *splicer) pastComments(offset, indent int) int {
	for {
		next := s.nextLine(offset)
		first := s.skipBlanks(next)
		if byteAt(s.text, first) != '#' || first-next < indent {
			return lineEnd(s.text, offset)
		}
		offset = first
	}
}

// removeLines takes out the lines of a member, and leaves the kept comments in their place. The comments above stay too,
// since they may be about more than this member. Of the empty lines on both sides, one stays.
func (s *splicer) removeLines(member span, kept []span) {
	start, end := s.lineStart(member.start), s.nextLine(member.end)
	if len(kept) > 0 {
		indent := s.indentAt(start)
		s.put(start, lineEnd(s.text, member.end), indent+strings.Join(s.texts(kept), "\n"+indent))
		return
	}
	below := s.skipBlanks(end)
	switch closes := byteAt(s.text, below) == '}' || byteAt(s.text, below) == ']'; {
	case s.blankLineAbove(start) && (s.atLineEnd(below) || closes):
		start = s.lineStart(start - 1)
	case start == 0 && s.atLineEnd(below):
		end = s.nextLine(end)
	}
	s.put(start, end, "")
}
