package probe

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpvet/mcpvet/internal/start/wire"
)

// A session pairs requests with replies on one connection. The SDK's client is not used, because it
// decodes tools and so alters them.
type session struct {
	conn   wire.Conn
	lastID int
	// waiting maps the jsonrpc.ID of each open request to its chan reply.
	waiting sync.Map
	// life ends with a lostError.
	life context.Context
	end  context.CancelCauseFunc
	// stirred gets a sign that the list of tools may be about to change.
	stirred chan struct{}
}

type reply struct {
	result json.RawMessage
	err    error
}

// A lostError means that the connection ended before the reply came.
type lostError struct{ error }

func (e lostError) Unwrap() error { return e.error }

func newSession(ctx context.Context, conn wire.Conn, declared capabilities) *session {
	s := &session{conn: conn, stirred: make(chan struct{}, 1)}
	s.life, s.end = context.WithCancelCause(context.Background())
	go s.read(ctx, declared)
	return s
}

func (s *session) read(ctx context.Context, declared capabilities) {
	// Answers go through a bounded queue: a server that asks without reading must not stall this loop.
	answers := make(chan *jsonrpc.Response, 64)
	defer close(answers)
	go func() {
		for answer := range answers {
			_ = s.write(ctx, answer) // a lost connection shows in Receive
		}
	}()
	for {
		data, err := s.conn.Receive()
		if err != nil {
			s.end(lostError{err})
			return
		}
		for _, message := range wire.Decode(data) {
			switch message := message.(type) {
			case *jsonrpc.Response:
				s.deliver(wire.Numeric(message.ID), reply{message.Result, message.Error})
			case *jsonrpc.Request:
				if message.IsCall() && len(answers) < cap(answers) {
					answers <- declared.answer(message)
				}
				if len(s.stirred) == 0 && (message.Method == methodRoots || message.Method == "notifications/tools/list_changed") {
					s.stirred <- struct{}{}
				}
			}
		}
	}
}

// deliver passes on the first reply to a request.
func (s *session) deliver(id jsonrpc.ID, r reply) {
	if waiter, open := s.waiting.LoadAndDelete(id); open {
		waiter.(chan reply) <- r
	}
}

// send starts a request. Exactly one reply comes, at the latest when the session's context ends.
func (s *session) send(ctx context.Context, method string, params map[string]any) <-chan reply {
	s.lastID++
	id, _ := jsonrpc.MakeID(float64(s.lastID)) // numbers are always valid
	encoded, _ := json.Marshal(params)         // and so are maps of strings
	waiter := make(chan reply, 1)
	s.waiting.Store(id, waiter)
	context.AfterFunc(s.life, func() { s.deliver(id, reply{err: context.Cause(s.life)}) })
	if s.life.Err() != nil {
		return waiter
	}
	go func() {
		err := s.write(ctx, &jsonrpc.Request{ID: id, Method: method, Params: encoded})
		if err != nil && s.life.Err() == nil {
			s.deliver(id, reply{err: fmt.Errorf("sending %q: %w", method, err)})
		}
	}()
	return waiter
}

// write adds to an HTTP refusal the JSON-RPC error that came with it.
func (s *session) write(ctx context.Context, message jsonrpc.Message) error {
	data, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	err = s.conn.Send(ctx, data)
	if errors.Is(err, wire.ErrMalformed) {
		// The server may be left in any state, and only a new connection is sure to be sound.
		s.end(lostError{err})
	}
	if refused := wire.RefusalIn(err); refused.Status < http.StatusInternalServerError {
		for _, message := range wire.Decode(refused.Body) {
			if answer, ok := message.(*jsonrpc.Response); ok && answer.Error != nil {
				return errors.Join(err, answer.Error)
			}
		}
	}
	return err
}
