package wire

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
)

// Session is a bridge's conversation with a hosted server. Unlike a Conn it decodes nothing, takes messages of up to
// MaxLine, and sends none twice. It speaks Streamable HTTP, unless OpenSSE has been called.
type Session struct {
	*web
	parent context.Context
	postTo string
}

// NewSession asks nothing yet.
func NewSession(ctx context.Context, endpoint Endpoint) (*Session, error) {
	w, err := newWeb(ctx, endpoint)
	if err != nil {
		return nil, err
	}
	w.lasting = true
	return &Session{web: w, parent: ctx}, nil
}

// Another begins anew with the same server, over the same connections.
func (s *Session) Another() *Session {
	w := &web{inbox: newInbox(s.parent), Endpoint: s.Endpoint, pool: s.pool, address: s.address, lasting: true}
	return &Session{web: w, parent: s.parent}
}

// Life ends when the session is closed or abandoned, or its SSE stream has ended.
func (s *Session) Life() context.Context { return s.life }

// Abandon is Close for a session that the server has forgotten. Requests that have streams of their own go on.
func (s *Session) Abandon() { s.end(io.EOF) }

// Agree names the revision on every later request.
func (s *Session) Agree(revision string) { s.agree(versionHeader, revision) }

// IsSSE reports whether OpenSSE has succeeded.
func (s *Session) IsSSE() bool { return s.postTo != "" }

// IsExposed reports whether requests leave this machine in the clear.
func (s *Session) IsExposed() bool {
	return s.address.Scheme == "http" && !host.IsLoopback(s.address.Hostname())
}

// CanExpire reports whether the server keeps a session for us.
func (s *Session) CanExpire() bool {
	_, named := s.agreed.Load(sessionHeader)
	return named || s.IsSSE()
}

// OpenSSE opens the one stream of the older transport, and waits up to 20 s for its first event.
func (s *Session) OpenSSE(ctx context.Context, hear Hear) (err error) {
	ctx, cancel := context.WithTimeout(ctx, 2*connectLimit)
	defer cancel()
	defer context.AfterFunc(ctx, s.Abandon)()
	s.postTo, err = s.openSSE(hear)
	return err
}

// Post is a message on its way.
type Post struct {
	Message []byte
	Header  http.Header
	// Hear is nil where no answer is awaited. Answered is closed once the answer has come, by whatever stream.
	Hear     Hear
	Answered <-chan struct{}
	// Written is called when the message has left, and Accepted when the server has taken it. Either may be nil.
	Written, Accepted func()
}

func (p Post) isAnswered() bool {
	select {
	case <-p.Answered:
		return true
	default:
		return false
	}
}

// errDeferred is a request that was accepted with no answer, which may still come on another stream.
var errDeferred = errors.New("it accepted the request, and gave no answer")

// deferralLimit is how long such an answer may take over Streamable HTTP, which does not provide for it.
const deferralLimit = 30 * time.Second

// Post returns when the answer has been heard. Only a StatusError or NetworkError can mean that the message was not read.
func (s *Session) Post(ctx context.Context, p Post) (err error) {
	if p.Written != nil {
		ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteRequest: func(httptrace.WroteRequestInfo) { p.Written() }})
	}
	var limit <-chan time.Time
	if s.IsSSE() {
		err = s.postSSE(ctx, s.postTo, p)
		if err != nil || p.Hear == nil {
			return err
		}
	} else {
		err = s.post(ctx, p)
		if !errors.Is(err, errDeferred) {
			return err
		}
		limit = time.After(deferralLimit)
	}
	select {
	case <-p.Answered:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-limit:
		return err
	case <-s.life.Done():
		return ErrUnanswered
	}
}

// Listen reads, from where it last ended, the stream on which a Streamable HTTP server speaks unasked.
func (s *Session) Listen(at *Cursor, opened func(), hear Hear) error {
	body, err := s.get(s.life, at)
	if err != nil {
		return err
	}
	defer body.Close()
	opened()
	return s.readStream(body, at, hear)
}
