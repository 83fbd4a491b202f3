package wire

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/model/client"
)

// An sse is a connection of the 2024-11-05 kind: one stream brings every message, and first the address to post to.
type sse struct {
	*web
	postTo string
}

// DialSSE opens the stream and waits for its first event.
func DialSSE(ctx context.Context, endpoint Endpoint) (Conn, error) {
	w, err := newWeb(ctx, endpoint)
	if err != nil {
		return nil, err
	}
	named := make(chan string, 1)
	go func() { w.end(cmp.Or(w.listen(named), io.EOF)) }()
	select {
	case postTo := <-named:
		return sse{w, postTo}, nil
	case <-w.life.Done():
		w.Close(ctx)
		return nil, fmt.Errorf("missing endpoint: %w", context.Cause(w.life))
	}
}

func (w *web) listen(named chan<- string) error {
	response, err := w.do(w.life, http.MethodGet, w.URL, http.Header{"Accept": {eventStream}}, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if !strings.HasPrefix(response.Header.Get("Content-Type"), eventStream) {
		w.note(client.UnlabelledStream)
	}
	return readEvents(response.Body, func(e event) error {
		if named == nil {
			_, _ = w.deliver(e.data, client.Batch) // these servers also send events that are no messages
			return nil
		}
		postTo, err := w.address.Parse(string(e.data))
		if e.name != "endpoint" || err != nil {
			return fmt.Errorf("the first event, %q, names no address", e.name)
		}
		named <- postTo.String()
		named = nil
		return nil
	})
}

func (s sse) Send(ctx context.Context, message []byte) error {
	s.callIn(message)
	response, err := s.do(ctx, http.MethodPost, s.postTo, http.Header{"Content-Type": {"application/json"}}, message)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

type event struct {
	name, id string
	data     []byte
	retry    time.Duration
}

// readEvents reads a text/event-stream up to the first error of each. The last event may lack its empty line.
func readEvents(stream io.Reader, each func(event) error) error {
	var next event
	finish := func() error {
		e := next
		next, e.data = event{}, bytes.TrimSpace(e.data)
		if len(e.name)+len(e.id)+len(e.data) == 0 && e.retry == 0 {
			return nil
		}
		return each(e)
	}
	err := readLines(stream, func(line []byte) error {
		if len(line) == 0 {
			return finish()
		}
		field, value, _ := bytes.Cut(line, []byte(":"))
		value = bytes.TrimSpace(value)
		switch string(field) {
		case "event":
			next.name = string(value)
		case "id":
			next.id = string(value)
		case "retry":
			next.retry, _ = time.ParseDuration(string(value) + "ms") // anything else asks for nothing
		case "data":
			if len(next.data)+len(value) > maxMessage {
				return ErrTooLarge
			}
			next.data = append(append(next.data, value...), '\n')
		}
		return nil
	})
	if err != nil {
		return err
	}
	return finish()
}
