package history

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	bufferSize = 128 << 10
	// maxLine is the most that a line may have once it is squeezed.
	maxLine = 32 << 20
	// maxTail is how far from its end a file is searched for its last time.
	maxTail = 2 << 20
)

// lines gives each line that may be a JSON object. It is valid until the next.
func (t *transcript) lines() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		t.rewind()
		for {
			line, err := t.readUpTo('\n')
			isCutOff := bytes.HasPrefix(line, []byte(`{"`)) && !bytes.HasSuffix(line, []byte("}"))
			if len(line) > 0 && !isCutOff {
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

// readUpTo squeezes what does not fit the buffer.
func (t *transcript) readUpTo(end byte) ([]byte, error) {
	line, err := t.all.input.ReadSlice(end)
	t.isSqueezed = errors.Is(err, bufio.ErrBufferFull)
	if t.isSqueezed {
		line, err = t.readLong(line, end)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		t.all.note(unreadable, t.path)
	}
	return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))), err
}

func (t *transcript) readLong(part []byte, end byte) (line []byte, err error) {
	s := &t.all.squeezer
	s.reset()
	s.write(part)
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		part, err = t.all.input.ReadSlice(end)
		if len(s.out) <= maxLine {
			s.write(part)
		}
	}
	if len(s.out) > maxLine {
		t.all.note(hugeLine, t.path)
		return nil, err
	}
	return s.out, err
}

// decode reads the last line, and notes one that does not fit.
func (t *transcript) decode(line []byte, into any) bool {
	const worthSqueezing = 4 * keptString
	if !t.isSqueezed && len(line) > worthSqueezing {
		t.all.squeezer.reset()
		t.all.squeezer.write(line)
		line = t.all.squeezer.out
	}
	err := unmarshal(line, into)
	if err != nil {
		t.all.note(brokenLine, t.path)
		t.all.hasMisfits = t.all.hasMisfits || jsontext.Value(line).IsValid()
	}
	return err == nil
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
	for length := int64(4 << 10); length <= maxTail; length *= 8 {
		tail := slices.Grow(t.all.tail[:0], int(length))[:min(length, t.size)]
		t.all.tail = tail
		_, _ = t.file.ReadAt(tail, t.size-int64(len(tail))) // what is not read has no time in it
		for _, line := range slices.Backward(bytes.Split(tail, []byte("\n"))) {
			var row struct {
				Timestamp moment `json:"timestamp"`
			}
			if bytes.HasPrefix(line, []byte("{")) && unmarshal(line, &row) == nil && !row.Timestamp.IsZero() {
				t.saw(row.Timestamp.Time)
				return
			}
		}
		if length >= t.size {
			return
		}
	}
}
