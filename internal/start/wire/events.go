package wire

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"time"
)

// Heard is a message from a hosted server, as it came. If it was Oversized, Data is only its outline.
type Heard struct {
	Data                []byte
	Oversized, Streamed bool
}

// Hear takes each message. Its error ends the reading.
type Hear func(Heard) error

// A gathering collects one message from its pieces.
type gathering struct {
	// outlines is set where a message over the limit fails only itself.
	outlines bool
	data     []byte
	size     int
	outline  *outliner
}

// longestOutlined is where we stop looking for the id of a message that may never end.
const longestOutlined = 4 * MaxLine

func (g *gathering) Write(piece []byte) (int, error) {
	g.size += len(piece)
	switch {
	case !g.outlines && g.size > maxMessage, g.size > longestOutlined:
		return 0, ErrTooLarge
	case g.size <= MaxLine:
		g.data = append(g.data, piece...)
		return len(piece), nil
	case g.outline == nil:
		g.outline = new(outliner)
		g.outline.read(g.data)
		g.data = nil
	}
	g.outline.read(piece)
	return len(piece), nil
}

func (g *gathering) heard() Heard {
	if g.outline != nil {
		return Heard{Data: g.outline.out, Oversized: true}
	}
	return Heard{Data: bytes.TrimSpace(g.data)}
}

type event struct {
	Heard
	name, id string
	retry    time.Duration
}

func (e event) isMessage() bool { return len(e.Data) > 0 && (e.name == "" || e.name == "message") }

// An eventReader takes a text/event-stream in pieces, so that no line need fit a buffer.
type eventReader struct {
	each func(event) error
	next event
	data gathering
	// midLine is set after a piece without a line break, and inData if that line holds data.
	midLine, inData bool
	begun, afterCR  bool
}

// longestPiece is also the limit of a line that holds no data.
const longestPiece = 32 << 10

// readEvents reads a stream up to the first error of each. The last event may lack its empty line, if it is whole.
func (w *web) readEvents(stream io.Reader, each func(event) error) error {
	r := eventReader{each: each, data: gathering{outlines: w.lasting}}
	pieces := bufio.NewScanner(stream)
	pieces.Buffer(make([]byte, 1<<10), 2*longestPiece)
	pieces.Split(splitPieces)
	for pieces.Scan() {
		if err := r.read(pieces.Bytes()); err != nil {
			return err
		}
	}
	if pieces.Err() != nil || w.lasting && !json.Valid(r.data.data) {
		return pieces.Err()
	}
	return r.finish()
}

// splitPieces keeps a line's break, which may be a lone carriage return.
func splitPieces(data []byte, atEOF bool) (advance int, piece []byte, err error) {
	end := bytes.IndexByte(data, '\n') + 1
	if end == 0 {
		end = len(data)
	}
	if cr := bytes.IndexByte(data[:end], '\r'); cr >= 0 {
		return cr + 1, data[:cr+1], nil
	}
	if end > 0 && (data[end-1] == '\n' || atEOF || end >= longestPiece) {
		return end, data[:end], nil
	}
	return 0, nil, nil
}

func (r *eventReader) read(piece []byte) error {
	if !r.begun {
		piece, r.begun = bytes.TrimPrefix(piece, []byte("\ufeff")), true
	}
	endsBreak := r.afterCR && string(piece) == "\n"
	r.afterCR = bytes.HasSuffix(piece, []byte("\r"))
	text := bytes.TrimRight(piece, "\r\n")
	continues := r.midLine
	r.midLine = len(text) == len(piece)
	switch {
	case endsBreak, continues && !r.inData:
		return nil
	case continues:
		_, err := r.data.Write(text)
		return err
	case len(text) == 0:
		return r.finish()
	}
	return r.readField(text)
}

func (r *eventReader) readField(line []byte) error {
	field, value, _ := bytes.Cut(line, []byte(":"))
	r.inData = string(field) == "data"
	switch string(field) {
	case "event":
		r.next.name = string(bytes.TrimSpace(value))
	case "id":
		r.next.id = string(bytes.TrimSpace(value))
	case "retry":
		r.next.retry, _ = time.ParseDuration(string(bytes.TrimSpace(value)) + "ms") // anything else asks for nothing
	case "data":
		var err error
		if r.data.size > 0 {
			_, err = r.data.Write([]byte("\n"))
		}
		_, more := r.data.Write(bytes.TrimPrefix(value, []byte(" ")))
		return errors.Join(err, more)
	}
	return nil
}

func (r *eventReader) finish() error {
	e := r.next
	e.Heard = r.data.heard()
	e.Streamed = true
	r.next, r.data = event{}, gathering{outlines: r.data.outlines}
	if len(e.name)+len(e.id)+len(e.Data) == 0 && e.retry == 0 {
		return nil
	}
	return r.each(e)
}
