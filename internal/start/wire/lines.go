package wire

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
)

// MaxLine is the most bytes that Lines takes in one message.
const MaxLine = 64 << 20

// Lines is one end of a stdio connection for a relay: a message is a line as it came, line break included, whatever it holds.
type Lines struct {
	in *bufio.Reader
	// skipping is set while the rest of a line that was too long is still to come.
	skipping bool

	writing sync.Mutex
	out     io.Writer
	// open is set after a message without a line break, as only a stream's last can be.
	open bool
}

// NewLines joins two streams.
func NewLines(in io.Reader, out io.Writer) *Lines {
	return &Lines{in: bufio.NewReaderSize(in, 64<<10), out: out}
}

// Oversized is a message that was passed over. Unlike other errors of Receive, it is not final.
type Oversized struct {
	// Outline is the message with null for each object, list and long string in it, so far as it is JSON.
	Outline []byte
}

func (Oversized) Error() string { return fmt.Sprintf("over the limit of %d MiB", MaxLine>>20) }

// Send writes a message, and waits for its reader. It is safe for concurrent use.
func (l *Lines) Send(_ context.Context, message []byte) error {
	l.writing.Lock()
	defer l.writing.Unlock()
	if l.open {
		message = append([]byte("\n"), message...)
	}
	l.open = !bytes.HasSuffix(message, []byte("\n"))
	_, err := l.out.Write(message)
	return err
}

// Receive gives the next line.
func (l *Lines) Receive() ([]byte, error) {
	for l.skipping {
		_, l.skipping, _ = l.piece() // an error comes again below
	}
	var pieces [][]byte
	for size := 0; ; {
		piece, more, err := l.piece()
		size += len(piece)
		switch {
		case size == 0:
			return nil, err
		case size > MaxLine+len("\r\n"):
			return nil, l.passOver(append(pieces, piece), more)
		case !more:
			return bytes.Join(append(pieces, piece), nil), nil
		}
		pieces = append(pieces, bytes.Clone(piece))
	}
}

// piece reads up to a line break, or until the buffer is full. What it gives lasts until the next read.
func (l *Lines) piece() (piece []byte, more bool, err error) {
	piece, err = l.in.ReadSlice('\n')
	return piece, errors.Is(err, bufio.ErrBufferFull), err
}

// passOver reads on only until it knows whose message this is, since the line may never end.
func (l *Lines) passOver(pieces [][]byte, more bool) Oversized {
	var o outliner
	for _, piece := range pieces {
		o.read(piece)
	}
	for more {
		if outline, telling := o.soFar(); telling {
			l.skipping = true
			return Oversized{outline}
		}
		var piece []byte
		piece, more, _ = l.piece()
		o.read(piece)
	}
	return Oversized{o.out}
}
