package wire

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpvet/mcpvet/internal/model/client"
)

// idleResumes is how often in a row a stream is resumed without bringing a new event.
const idleResumes = 2

var (
	// ErrMalformed is an HTTP answer that should hold a message and does not.
	ErrMalformed = errors.New("the answer is no JSON-RPC message")

	errUnanswered = errors.New("request terminated without response")
	errAnswered   = errors.New("the stream has brought its answer")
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

// Send returns once a request's answer has been received. Its error concerns this message alone.
func (s streamable) Send(ctx context.Context, message []byte) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.life, cancel)()

	header := http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, " + eventStream}}
	call := s.callIn(message)
	if call != nil {
		// From 2026-07-28 there is no handshake, and headers repeat what each request says of itself.
		if revision := textAt(call.Params, "_meta", "io.modelcontextprotocol/protocolVersion"); revision != "" {
			header.Set(versionHeader, revision)
			header.Set("Mcp-Method", call.Method)
		}
	}
	response, err := s.do(ctx, http.MethodPost, s.URL, header, message)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	s.agree(sessionHeader, response.Header.Get(sessionHeader))
	switch kind, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type")); {
	case call == nil:
		if response.StatusCode == http.StatusOK && kind != "application/json" && kind != eventStream {
			s.note(client.NotificationUntyped)
		}
		return nil
	case kind == "application/json":
		return s.readAnswer(response.Body)
	case kind == eventStream:
		return s.follow(ctx, response.Body, call.ID)
	default:
		return fmt.Errorf("unsupported content type %q", kind)
	}
}

func (s streamable) readAnswer(body io.Reader) error {
	data, err := io.ReadAll(io.LimitReader(body, maxMessage+1))
	switch {
	case len(data) > maxMessage:
		return ErrTooLarge
	case err != nil:
		return ErrMalformed
	}
	_, err = s.deliver(bytes.TrimSpace(data), client.BatchBody)
	return err
}

// follow reads events up to the answer. A server may close the stream before that, to be asked again from its last event.
func (s streamable) follow(ctx context.Context, body io.ReadCloser, id jsonrpc.ID) error {
	var last event
	for idle := 0; ; idle++ {
		err := readEvents(body, func(e event) error {
			if e.id != "" && e.id != last.id {
				last.id, idle = e.id, 0
			}
			last.retry = cmp.Or(e.retry, last.retry)
			if len(e.data) == 0 || cmp.Or(e.name, "message") != "message" {
				return nil
			}
			answered, err := s.deliver(e.data, client.Batch)
			if slices.Contains(answered, id) {
				return errAnswered
			}
			return err
		})
		body.Close()
		switch {
		case errors.Is(err, errAnswered):
			return nil
		case errors.Is(err, ErrTooLarge), errors.Is(err, ErrMalformed):
			return err
		case last.id == "" || idle > idleResumes:
			return cmp.Or(ctx.Err(), errUnanswered)
		}
		select {
		case <-time.After(cmp.Or(last.retry, time.Second)):
		case <-ctx.Done():
			return ctx.Err()
		}
		//nolint:bodyclose // the next round closes it
		response, err := s.do(ctx, http.MethodGet, s.URL, http.Header{"Accept": {eventStream}, "Last-Event-Id": {last.id}}, nil)
		if err != nil {
			return err
		}
		body = response.Body
	}
}
