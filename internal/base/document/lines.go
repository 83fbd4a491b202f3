package document

import (
	"bytes"
	"strings"
)

func isBlankByte(c byte) bool { return c == ' ' || c == '\t' }

func trimBreaks(text string) string { return strings.Trim(text, "\n") }

func (s *splicer) lineStart(offset int) int { return bytes.LastIndexByte(s.text[:offset], '\n') + 1 }

func (s *splicer) nextLine(offset int) int { return past(s.text, offset, "\n") }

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

// removeLines takes out the lines of a member, with its comment at the end. The comments above stay, since they may be
// about more than this member. Of the empty lines on both sides, one stays.
func (s *splicer) removeLines(member span) {
	start, end := s.lineStart(member.start), s.nextLine(member.end)
	below := s.skipBlanks(end)
	switch closes := byteAt(s.text, below) == '}' || byteAt(s.text, below) == ']'; {
	case s.blankLineAbove(start) && (s.atLineEnd(below) || closes):
		start = s.lineStart(start - 1)
	case start == 0 && s.atLineEnd(below):
		end = s.nextLine(end)
	}
	s.put(start, end, "")
}
