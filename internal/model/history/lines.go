package history

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
	"slices"
)

const (
	bufferSize = 128 << 10
	// Past wholeLine bytes, a line's strings are cut at keptString. What is still above maxLine is passed over.
	wholeLine, keptString, maxLine = 2 << 20, 4 << 10, 64 << 20
)

// lines gives each line that may be a JSON object. It is valid until the next.
func (t *transcript) lines() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		t.rewind()
		for {
			line, err := t.readUpTo('\n')
			if len(line) > 0 && (err == nil || line[len(line)-1] == '}') {
				t.rows++
			}
			switch {
			case len(line) == 0:
			case line[0] != '{' || line[len(line)-1] != '}':
				t.all.note(brokenLine, t.path)
			case !yield(line):
				return
			}
			if err != nil {
				return
			}
		}
	}
}

// whole decodes a file that is one JSON document.
func (t *transcript) whole(into any) bool {
	t.rewind()
	t.rows++
	// JSON has no NUL.
	text, _ := t.readUpTo(0)
	return unmarshal(text, into) == nil
}

func (t *transcript) rewind() {
	if t.all.input == nil {
		t.all.input = bufio.NewReaderSize(nil, bufferSize)
	}
	t.all.input.Reset(io.NewSectionReader(t.file, 0, t.size))
}

// readUpTo holds memory down whatever the length of a line.
func (t *transcript) readUpTo(end byte) ([]byte, error) {
	t.squeezed = 0
	line, err := t.all.input.ReadSlice(end)
	if errors.Is(err, bufio.ErrBufferFull) {
		line, err = t.readLong(line, end)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		t.all.note(unreadable, t.path)
	}
	return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))), err
}

func (t *transcript) readLong(start []byte, end byte) (line []byte, err error) {
	line, err = append(t.all.long[:0], start...), bufio.ErrBufferFull
	var part []byte
	for errors.Is(err, bufio.ErrBufferFull) && len(line) < wholeLine {
		part, err = t.all.input.ReadSlice(end)
		line = append(line, part...)
	}
	var s squeezer
	if errors.Is(err, bufio.ErrBufferFull) {
		line = s.append(line[:0], line)
	}
	for errors.Is(err, bufio.ErrBufferFull) {
		part, err = t.all.input.ReadSlice(end)
		if len(line) <= maxLine {
			line = s.append(line, part)
		}
	}
	t.all.long, t.squeezed = line, s.dropped
	if len(line) > maxLine {
		t.all.note(hugeLine, t.path)
		return nil, err
	}
	return line, err
}

// squeezer copies JSON without the ends of its long strings.
type squeezer struct {
	inString, isDropping bool
	// escape counts the bytes that are left of one, and length those of the string so far.
	escape, length, dropped int
	afterBackslash          bool
}

func (s *squeezer) append(to, text []byte) []byte {
	for _, b := range text {
		s.isDropping = s.inString && (s.isDropping || s.length >= keptString && s.escape == 0)
		s.length++
		wasBackslash := s.afterBackslash
		s.afterBackslash = false
		switch {
		case wasBackslash && b == 'u':
			s.escape = len("0000")
		case s.escape > 0:
			s.escape--
		case b == '\\':
			s.escape, s.afterBackslash = 1, true
		case b == '"':
			s.inString, s.isDropping, s.length = !s.inString, false, 0
		}
		if s.isDropping {
			s.dropped++
		} else {
			to = append(to, b)
		}
	}
	return to
}

// holds is bytes.Contains for a text with an underscore. It looks for that first, as the rarest byte, which is several times as fast.
func holds(line []byte, text string) bool {
	anchor := max(0, slices.Index([]byte(text), '_'))
	for at := anchor; at < len(line); at++ {
		next := bytes.IndexByte(line[at:], text[anchor])
		if next < 0 {
			return false
		}
		at += next
		if rest := line[at-anchor:]; len(rest) >= len(text) && string(rest[:len(text)]) == text {
			return true
		}
	}
	return false
}

// mayEnd reports whether a line has the id of a call that has begun.
func (t *transcript) mayEnd(line []byte) bool {
	const worthSearching = 8
	for id := range t.begun {
		if len(t.begun) > worthSearching || holds(line, id) {
			return true
		}
	}
	return false
}

// sawLastRow finds when the session ended, from the last rows of the file, so that those before need no decoding.
func (t *transcript) sawLastRow() {
	for length := int64(4 << 10); length <= wholeLine; length *= 8 {
		tail := slices.Grow(t.all.long[:0], int(length))[:min(length, t.size)]
		t.all.long = tail
		_, _ = t.file.ReadAt(tail, t.size-int64(len(tail))) // what is not read has no time in it
		for _, line := range slices.Backward(bytes.Split(tail, []byte("\n"))) {
			var row struct {
				Timestamp moment `json:"timestamp"`
			}
			if unmarshal(line, &row) == nil && !row.Timestamp.IsZero() {
				t.saw(row.Timestamp.Time)
				return
			}
		}
		if length >= t.size {
			return
		}
	}
}
