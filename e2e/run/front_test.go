package run_test

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
)

// A front puts a stdio server on Streamable HTTP, which is all that the conformance suite speaks. It starts a
// process for each session, and one for all requests that have none.
type front struct {
	start    func() *session
	mu       sync.Mutex
	sessions map[string]*backend
}

type backend struct {
	*session
	mu      sync.Mutex
	streams []*stream
	deleted atomic.Bool
}

// A stream is an open response. That of a GET has no id.
type stream struct {
	id      string
	listens bool
	lines   chan []byte
}

type envelope struct {
	ID     json.RawMessage
	Method string
	Params struct {
		Meta map[string]json.RawMessage `json:"_meta"`
	}
	Error *struct{ Code int }
}

func parse(line []byte) (e envelope) {
	_ = json.Unmarshal(line, &e) // the server says what is wrong with it
	return e
}

func (e envelope) status() int {
	const unknownMethod = -32601
	switch {
	case e.Error == nil:
		return http.StatusOK
	case e.Error.Code == unknownMethod:
		return http.StatusNotFound
	}
	return http.StatusBadRequest
}

func (f *front) backendOf(id string) *backend {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.sessions[id] == nil {
		f.sessions[id] = &backend{session: f.start()}
		go f.sessions[id].route()
	}
	return f.sessions[id]
}

func (f *front) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	request, id := parse(body), r.Header.Get("Mcp-Session-Id")
	if request.Method == "initialize" {
		id = rand.Text()
		w.Header().Set("Mcp-Session-Id", id)
	}
	b := f.backendOf(id)
	switch {
	case b.deleted.Load():
		w.WriteHeader(http.StatusNotFound)
	case r.Method == http.MethodDelete:
		b.deleted.Store(true)
		b.in.Close()
	case r.Method == http.MethodPost && (request.ID == nil || request.Method == ""):
		b.send(body, nil)
		w.WriteHeader(http.StatusAccepted)
	default:
		s := &stream{string(request.ID), request.Method == "" || request.Method == "subscriptions/listen", make(chan []byte, 1000)}
		b.send(body, s)
		defer b.drop(s)
		s.serve(w, r, id == "")
	}
}

func (s *stream) serve(w http.ResponseWriter, r *http.Request, isModern bool) {
	w.Header().Set("Content-Type", "text/event-stream")
	if s.id == "" {
		_ = http.NewResponseController(w).Flush()
	}
	for isFirst := true; ; isFirst = false {
		var line []byte
		select {
		case line = <-s.lines:
		case <-r.Context().Done():
			return
		}
		message := parse(line)
		if isFirst && message.Method == "" {
			w.Header().Set("Content-Type", "application/json")
			if isModern {
				w.WriteHeader(message.status())
			}
			_, _ = w.Write(line)
			return
		}
		fmt.Fprintf(w, "data: %s\n\n", line)
		_ = http.NewResponseController(w).Flush()
		if message.Method == "" {
			return
		}
	}
}

func (b *backend) send(body []byte, answers *stream) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if answers != nil {
		b.streams = append(b.streams, answers)
	}
	if len(body) > 0 {
		fmt.Fprintf(b.in, "%s\n", bytes.ReplaceAll(body, []byte("\n"), nil))
	}
}

func (b *backend) drop(gone *stream) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.streams = slices.DeleteFunc(b.streams, func(s *stream) bool { return s == gone })
}

// route gives an answer or a subscription's message to its stream, and any other to the latest open call or GET.
func (b *backend) route() {
	for lines := bufio.NewScanner(b.out); lines.Scan(); {
		message := parse(lines.Bytes())
		owner := string(message.Params.Meta["io.modelcontextprotocol/subscriptionId"])
		if message.Method == "" {
			owner = string(message.ID)
		}
		b.mu.Lock()
		var best *stream
		for _, s := range b.streams {
			if s.id == owner && (owner != "" || best == nil) || owner == "" && !s.listens {
				best = s
			}
		}
		b.mu.Unlock()
		if best != nil {
			best.lines <- bytes.Clone(lines.Bytes())
		}
	}
}
