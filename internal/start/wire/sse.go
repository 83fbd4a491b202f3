package wire

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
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
	postTo, err := w.openSSE(func(h Heard) error {
		_, _ = w.deliver(h.Data, client.Batch) // these servers also send events that are no messages
		return nil
	})
	if err != nil {
		w.Close(ctx)
		return nil, err
	}
	return sse{w, postTo}, nil
}

func (w *web) openSSE(hear Hear) (postTo string, err error) {
	named := make(chan string, 1)
	go func() { w.end(cmp.Or(w.listen(named, hear), io.EOF)) }()
	select {
	case postTo = <-named:
		return postTo, nil
	case <-w.life.Done():
		return "", fmt.Errorf("missing endpoint: %w", context.Cause(w.life))
	}
}

func (w *web) listen(named chan<- string, hear Hear) error {
	response, err := w.do(w.life, http.MethodGet, w.URL, http.Header{"Accept": {eventStream}}, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if !strings.HasPrefix(response.Header.Get("Content-Type"), eventStream) {
		w.note(client.UnlabelledStream)
	}
	return w.readEvents(response.Body, func(e event) error {
		switch {
		case named == nil:
			return hear(e.Heard)
		case e.name == "" && len(e.Data) == 0 && w.lasting:
			return nil
		}
		postTo, err := w.address.Parse(string(e.Data))
		if e.name != "endpoint" || err != nil {
			return fmt.Errorf("the first event, %q, names no address", e.name)
		}
		if w.lasting && host.Downgrades(w.address, postTo) {
			return errDowngrade
		}
		named <- postTo.String()
		named = nil
		return nil
	})
}

func (s sse) Send(ctx context.Context, message []byte) error {
	s.callIn(message)
	return s.postSSE(ctx, s.postTo, Post{Message: message})
}

func (w *web) postSSE(ctx context.Context, postTo string, p Post) error {
	response, err := w.do(ctx, http.MethodPost, postTo, http.Header{"Content-Type": {"application/json"}}, p.Message)
	if err != nil {
		return err
	}
	if p.Accepted != nil {
		p.Accepted()
	}
	// A connection is used again only if its "Accepted" has been read.
	if w.lasting && kindOf(response) != eventStream {
		_, _ = io.CopyN(io.Discard, response.Body, 1<<10)
	}
	return response.Body.Close()
}
