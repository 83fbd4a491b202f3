package wire

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime"
	"net/http"
	"slices"

	"github.com/mcpvet/mcpvet/internal/model/client"
)

var (
	// ErrMalformed is an HTTP answer that should hold a message and does not.
	ErrMalformed = errors.New("the answer is no JSON-RPC message")
	// ErrUnanswered is a request whose stream has ended for good.
	ErrUnanswered = errors.New("request terminated without response")

	errAnswered = errors.New("the stream has brought its answer")
)

type streamable struct{ *web }

// DialStreamable prepares a connection over Streamable HTTP. Nothing is asked before the first Send.
// It opens no stream of its own, so the server is heard only while it answers a request.
func DialStreamable(ctx context.Context, endpoint Endpoint) (Conn, error) {
	w, err := newWeb(ctx, endpoint)
	if err != nil {
		return nil, err
	}
	return streamable{w}, nil
}

// ModernHeader is for a message from 2026-07-28 on, when there is no handshake and headers repeat what it says of itself.
func ModernHeader(revision, method string) http.Header {
	return http.Header{versionHeader: {revision}, "Mcp-Method": {method}}
}

// Send returns once a request's answer has been received. Its error concerns this message alone.
func (s streamable) Send(ctx context.Context, message []byte) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.life, cancel)()

	p := Post{Message: message}
	call := s.callIn(message)
	if call == nil {
		return s.post(ctx, p)
	}
	if revision := textAt(call.Params, "_meta", "io.modelcontextprotocol/protocolVersion"); revision != "" {
		p.Header = ModernHeader(revision, call.Method)
	}
	p.Hear = func(h Heard) error {
		if !h.Streamed {
			_, err := s.deliver(h.Data, client.BatchBody)
			return err
		}
		answered, err := s.deliver(h.Data, client.Batch)
		if slices.Contains(answered, call.ID) {
			return errAnswered
		}
		return err
	}
	return s.post(ctx, p)
}

func (w *web) post(ctx context.Context, p Post) error {
	header := http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, " + eventStream}}
	maps.Copy(header, p.Header)
	response, err := w.do(ctx, http.MethodPost, w.URL, header, p.Message)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	w.joinSession(response)
	if p.Accepted != nil {
		p.Accepted()
	}
	switch kind := kindOf(response); {
	case p.Hear == nil:
		if response.StatusCode == http.StatusOK && kind != "application/json" && kind != eventStream {
			w.note(client.NotificationUntyped)
		}
		return nil
	case w.lasting && response.StatusCode == http.StatusAccepted:
		return errDeferred
	case kind == "application/json":
		return w.readAnswer(response.Body, p.Hear)
	case kind == eventStream:
		return w.follow(ctx, response.Body, p)
	default:
		return fmt.Errorf("unsupported content type %q", kind)
	}
}

func kindOf(response *http.Response) string {
	kind, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type")) // a faulty one is of no kind
	return kind
}

func (w *web) readAnswer(body io.Reader, hear Hear) error {
	answer := gathering{outlines: w.lasting}
	_, err := io.CopyBuffer(&answer, body, make([]byte, 2<<10))
	switch {
	case errors.Is(err, ErrTooLarge):
		return err
	case err != nil && w.lasting:
		return ErrUnanswered
	case err != nil:
		return ErrMalformed
	}
	return hear(answer.heard())
}

// follow reads events up to the answer. A server may close the stream before that, to be asked again from its last event.
func (w *web) follow(ctx context.Context, body io.ReadCloser, p Post) error {
	var at Cursor
	for {
		err := w.readStream(body, &at, p.Hear)
		body.Close()
		switch {
		case errors.Is(err, errAnswered), p.isAnswered():
			return nil
		case errors.Is(err, ErrTooLarge), errors.Is(err, ErrMalformed):
			return err
		case at.id == "":
			return cmp.Or(ctx.Err(), ErrUnanswered)
		}
		body, err = w.resume(ctx, &at)
		if err != nil {
			return err
		}
	}
}
