package probe

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A session pairs requests with replies on one connection. The SDK's client is not used, because it
// decodes tools and so alters them.
type session struct {
	conn mcp.Connection
	// skipsJunk is set where a message that does not decode leaves the connection usable.
	skipsJunk bool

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

func newSession(ctx context.Context, conn mcp.Connection, skipsJunk bool) *session {
	s := &session{conn: conn, skipsJunk: skipsJunk, waiting: map[jsonrpc.ID]chan reply{}}
	go s.read(ctx)
	return s
}

func (s *session) read(ctx context.Context) {
	// Answers go through a bounded queue: a server that asks without reading must not stall this loop.
	answers := make(chan *jsonrpc.Response, 64)
	defer close(answers)
	go func() {
		for answer := range answers {
			_ = s.conn.Write(ctx, answer) // a lost connection shows in Read
		}
	}()
	for {
		message, err := s.conn.Read(ctx)
		if err != nil && (!s.skipsJunk || errors.Is(err, io.EOF) || ctx.Err() != nil) {
			s.fail(lostError{err})
			return
		}
		switch message := message.(type) {
		case *jsonrpc.Response:
			s.deliver(message.ID, reply{message.Result, message.Error})
		case *jsonrpc.Request:
			if message.IsCall() {
				select {
				case answers <- answerTo(message):
				default:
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
		if err := s.conn.Write(ctx, &jsonrpc.Request{ID: id, Method: method, Params: encoded}); err != nil {
			s.deliver(id, reply{err: err})
		}
	}()
	return waiter
}

func (s *session) notify(ctx context.Context, method string) {
	written := make(chan struct{})
	go func() {
		defer close(written)
		_ = s.conn.Write(ctx, &jsonrpc.Request{Method: method}) // the next request shows whether it mattered
	}()
	select {
	case <-written:
	case <-ctx.Done():
	}
}
