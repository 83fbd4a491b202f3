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
	conn wire.Conn

	mu      sync.Mutex
	lastID  int
	waiting map[jsonrpc.ID]chan reply
	broken  error
}

type reply struct {
	result json.RawMessage
	err    error
}

// A lostError means that the connection ended before the reply came.
type lostError struct{ error }

func (e lostError) Unwrap() error { return e.error }

func newSession(ctx context.Context, conn wire.Conn) *session {
	s := &session{conn: conn, waiting: map[jsonrpc.ID]chan reply{}}
	go s.read(ctx)
	return s
}

func (s *session) read(ctx context.Context) {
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
			s.fail(lostError{err})
			return
		}
		for _, message := range wire.Decode(data) {
			switch message := message.(type) {
			case *jsonrpc.Response:
				s.deliver(message.ID, reply{message.Result, message.Error})
			case *jsonrpc.Request:
				if message.IsCall() && len(answers) < cap(answers) {
					answers <- answerTo(message)
				}
			}
		}
	}
}

func answerTo(request *jsonrpc.Request) *jsonrpc.Response {
	if request.Method == "ping" {
		return &jsonrpc.Response{ID: request.ID, Result: json.RawMessage("{}")}
	}
	return &jsonrpc.Response{ID: request.ID, Error: &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "method not found"}}
}

func (s *session) deliver(id jsonrpc.ID, r reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if waiter, ok := s.waiting[id]; ok {
		delete(s.waiting, id)
		waiter <- r
	}
}

func (s *session) fail(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.broken = err
	for id, waiter := range s.waiting {
		delete(s.waiting, id)
		waiter <- reply{err: err}
	}
}

// send starts a request. Exactly one reply comes, at the latest when the session's context ends.
func (s *session) send(ctx context.Context, method string, params map[string]any) <-chan reply {
	waiter := make(chan reply, 1)
	encoded, err := json.Marshal(params)
	s.mu.Lock()
	defer s.mu.Unlock()
	if err = errors.Join(err, s.broken); err != nil {
		waiter <- reply{err: err}
		return waiter
	}
	s.lastID++
	id, _ := jsonrpc.MakeID(float64(s.lastID)) // numbers are always valid
	s.waiting[id] = waiter
	go func() {
		if err := s.write(ctx, &jsonrpc.Request{ID: id, Method: method, Params: encoded}); err != nil {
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
		s.fail(lostError{err})
	}
	if refused := refusalIn(err); refused.Status < http.StatusInternalServerError {
		for _, message := range wire.Decode(refused.Body) {
			if answer, ok := message.(*jsonrpc.Response); ok && answer.Error != nil {
				return errors.Join(err, answer.Error)
			}
		}
	}
	return err
}
