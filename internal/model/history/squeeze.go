package history

import (
	"bytes"
	"strconv"
)

const (
	// keptString is longer than any name or folder that we need.
	keptString = 512
	// cutMark stands before and after the number of bytes that a string has lost. Unicode keeps it for such private use.
	cutMark = "\uffff"
)

// squeezer copies JSON, in any number of parts, without the ends of its long strings. That bounds the memory for a huge
// line, and spares the decoder most of each result, of which we want only the size.
type squeezer struct {
	out []byte
	// start is where the open string begins in out, or 0.
	start, dropped int
	// isEscaped is set where a part has ended in the backslash of an escape.
	isEscaped bool
}

func (s *squeezer) reset() { *s = squeezer{out: s.out[:0]} }

func (s *squeezer) write(text []byte) {
	for len(text) > 0 {
		if s.start == 0 {
			quote := bytes.IndexByte(text, '"')
			if quote < 0 {
				s.out = append(s.out, text...)
				return
			}
			s.out, text = append(s.out, text[:quote+1]...), text[quote+1:]
			s.start = len(s.out)
		}
		end := s.endOfString(text)
		kept := min(end, keptString-(len(s.out)-s.start))
		s.out, s.dropped = append(s.out, text[:kept]...), s.dropped+end-kept
		if end == len(text) {
			return
		}
		s.closeString()
		text = text[end+1:]
	}
}

// endOfString is the place of the closing quote, or else the length of the text.
func (s *squeezer) endOfString(text []byte) int {
	from := 0
	if s.isEscaped {
		from = 1
	}
	for from <= len(text) {
		quote := bytes.IndexByte(text[from:], '"')
		end := len(text)
		if quote >= 0 {
			end = from + quote
		}
		s.isEscaped = false
		for i := end - 1; i >= from && text[i] == '\\'; i-- {
			s.isEscaped = !s.isEscaped
		}
		if quote < 0 || !s.isEscaped {
			return end
		}
		from = end + 1
	}
	return len(text)
}

func (s *squeezer) closeString() {
	if s.dropped > 0 {
		// The cut must not fall inside an escape.
		length, near := len(s.out), len(s.out)-len(`\u000`)
		if last := bytes.LastIndexByte(s.out[near:], '\\'); last >= 0 {
			s.out = bytes.TrimRight(s.out[:near+last], `\`)
		}
		lost := s.dropped + length - len(s.out)
		s.out = append(strconv.AppendInt(append(s.out, cutMark...), int64(lost), 10), cutMark...)
	}
	s.out, s.start, s.dropped = append(s.out, '"'), 0, 0
}

// fullLength is the length that a text had before it was squeezed.
func fullLength(text []byte) (length int) {
	for {
		before, rest, isCut := bytes.Cut(text, []byte(cutMark))
		length += len(before)
		if !isCut {
			return length
		}
		var digits []byte
		digits, text, _ = bytes.Cut(rest, []byte(cutMark))
		lost, _ := strconv.ParseUint(string(digits), 10, 31)
		length += int(lost)
	}
}
