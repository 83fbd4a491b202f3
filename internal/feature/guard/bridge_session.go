package guard

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/mcpvet/mcpvet/internal/start/wire"
)

const (
	transportSSE = "sse"

	methodInitialized = "notifications/initialized"
	methodPing        = "ping"
	methodSetLevel    = "logging/setLevel"
	methodSubscribe   = "resources/subscribe"
	methodUnsubscribe = "resources/unsubscribe"

	// handshakeLimit allows for a server that is woken by its first request.
	handshakeLimit    = time.Minute
	mostSubscriptions = 1000
)

// A link is one session with the server.
type link struct {
	*wire.Session
	// capabilities are the server's.
	capabilities object
	// unseen is set where the handshake was our own.
	unseen bool
	// translation is set where the server has no handshake, and the client knows nothing else.
	translation *translation
}

// A dialogue is what the client has told the server, and a new session has to be told again.
type dialogue struct {
	// greeting is held for a handshake.
	greeting sync.Mutex
	// renewing guards the pace of the renewals that no request waits for.
	renewing sync.Mutex
	pace     wire.Cursor
	renewed  time.Time

	mu sync.Mutex
	// hello holds the params of initialize, and level those of logging/setLevel.
	hello, level []byte
	subscribed   map[string]bool
	current      *link
}

func (c *dialogue) hasBegun() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.hello != nil
}

// link gives the session that is alive, or nil.
func (c *dialogue) link() *link {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.current == nil || c.current.Life().Err() != nil {
		return nil
	}
	return c.current
}

// restart follows the client's own initialize. first is nil if the server could not be asked.
func (c *dialogue) restart(hello message, first *link) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.hello, c.level, c.subscribed, c.current = slices.Clone(hello.params), nil, map[string]bool{}, first
	if c.hello == nil {
		c.hello = []byte("{}")
	}
}

func (c *dialogue) remember(granted message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch granted.method {
	case methodSetLevel:
		c.level = slices.Clone(granted.params)
	case methodSubscribe:
		if c.subscribed != nil && len(c.subscribed) < mostSubscriptions {
			c.subscribed[textOf(objectOf(granted.params).get("uri"))] = true
		}
	case methodUnsubscribe:
		delete(c.subscribed, textOf(objectOf(granted.params).get("uri")))
	}
}

func (c *dialogue) recall() (hello, level []byte, subscribed []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.hello, c.level, slices.Sorted(maps.Keys(c.subscribed))
}

func (b *bridge) handshakeContext() (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(b.work, handshakeLimit, errors.New("the handshake took over a minute"))
}

// begin passes the client's initialize on.
func (b *bridge) begin(e *errand) error {
	b.dialogue.greeting.Lock()
	defer b.dialogue.greeting.Unlock()
	ctx, cancel := b.handshakeContext()
	defer cancel()
	if old := b.dialogue.link(); old != nil {
		old.Close(ctx)
	}
	first, answer, err := b.greet(ctx, e.messages[0])
	if err != nil {
		return err
	}
	if first != nil {
		b.dialogue.restart(e.messages[0], first)
	}
	b.pass(b.settle(e, answer))
	if first != nil {
		b.listen(first)
	}
	return nil
}

// greet finds how the server speaks. The link is nil where its answer is an error.
func (b *bridge) greet(ctx context.Context, hello message) (*link, message, error) {
	if b.transport == transportSSE {
		return b.initialize(ctx, hello, true)
	}
	greeted, answer, err := b.initialize(ctx, hello, false)
	// A server that has no handshake may still answer one, with the last revision that had.
	asked, offered := textOf(objectOf(hello.params).get("protocolVersion")), textOf(objectOf(answer.result).get("protocolVersion"))
	isSound := greeted != nil && (asked == "" || offered <= asked) && !b.handshakeFailed.Load()
	if isSound || err != nil && !suggestsOtherWay(err) {
		return greeted, answer, err
	}
	other, otherAnswer, otherErr := b.discover(ctx, hello)
	if greeted != nil && other == nil {
		return greeted, answer, nil
	}
	if greeted != nil {
		greeted.Close(ctx)
	}
	if other == nil && err != nil && b.transport == "" && !needsLogin(otherErr) {
		other, otherAnswer, otherErr = b.initialize(ctx, hello, true)
	}
	if other != nil || needsLogin(otherErr) {
		return other, otherAnswer, otherErr
	}
	return nil, answer, err
}

// suggestsOtherWay reports whether something answered, and neither asked for a login nor broke down.
func suggestsOtherWay(err error) bool {
	switch status := wire.RefusalIn(err).Status; status {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusProxyAuthRequired, http.StatusTooManyRequests:
		return false
	case 0:
		return !errors.As(err, new(wire.NetworkError)) && !needsLogin(err)
	default:
		return status < http.StatusInternalServerError || status == http.StatusNotImplemented
	}
}

func (b *bridge) initialize(ctx context.Context, hello message, sse bool) (*link, message, error) {
	l := &link{Session: b.plain.Another()}
	var answer message
	var err error
	if sse {
		err = l.OpenSSE(ctx, b.hearer(l, nil))
	}
	if err == nil {
		answer, err = b.ask(ctx, l, hello.raw, nil)
	}
	if err != nil || !isSet(answer.result) {
		l.Abandon()
		return nil, answer, err
	}
	result := objectOf(answer.result)
	l.Agree(textOf(result.get("protocolVersion")))
	l.capabilities = result.object("capabilities")
	return l, answer, nil
}

// session gives the client's session, or opens another behind its back.
func (b *bridge) session() (*link, error) {
	if current := b.dialogue.link(); current != nil {
		return current, nil
	}
	c := &b.dialogue
	c.greeting.Lock()
	defer c.greeting.Unlock()
	if current := c.link(); current != nil {
		return current, nil
	}
	ctx, cancel := b.handshakeContext()
	defer cancel()
	hello, _, _ := c.recall()
	next, answer, err := b.greet(ctx, messageOf(requestOf(b.newID(), methodInitialize, hello)))
	if err != nil {
		return nil, err
	}
	if next == nil {
		return nil, fmt.Errorf("it refuses a new session, with the error %s", b.witness.name(string(objectOf(answer.fault).get("code"))))
	}
	next.unseen = true
	b.listen(next)
	if err := b.restore(ctx, next); err != nil {
		next.Abandon()
		return nil, err
	}
	b.doubt()
	c.mu.Lock()
	stoodIn := c.current == nil
	c.current = next
	c.mu.Unlock()
	b.login.notice.Store(nil)
	b.note("opened a new session")
	b.announce(next.changeable(stoodIn), nil)
	return next, nil
}

// restore goes on after what the server refuses, as the client can do without that.
func (b *bridge) restore(ctx context.Context, next *link) error {
	if next.translation != nil {
		return nil
	}
	err := next.Post(ctx, wire.Post{Message: []byte(`{"jsonrpc":"2.0","method":"` + methodInitialized + `"}`)})
	_, level, subscribed := b.dialogue.recall()
	var requests [][]byte
	if level != nil {
		requests = append(requests, requestOf(b.newID(), methodSetLevel, level))
	}
	for _, uri := range subscribed {
		requests = append(requests, requestOf(b.newID(), methodSubscribe, encode(map[string]string{"uri": uri})))
	}
	for _, request := range requests {
		if !wire.Passing(err) {
			_, err = b.ask(ctx, next, request, nil)
		}
	}
	if wire.Passing(err) {
		return err
	}
	return ctx.Err()
}
