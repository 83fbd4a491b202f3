package guard

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/mcpvet/mcpvet/internal/model/runlog"
	"github.com/mcpvet/mcpvet/internal/start/wire"
)

// mostInFlight is how many of the client's messages are with the server at once. Others wait their turn.
const mostInFlight = 256

// A bridge is the relay's peer for a hosted server. To the client it is one connection that never ends, whatever
// becomes of sessions, streams and logins, and it answers every request.
type bridge struct {
	// work ends when the client has gone.
	work      context.Context
	stopWork  context.CancelFunc
	witness   *witness
	gate      *gate
	transport string
	headStart time.Duration
	login     login
	// relay is set when attached is closed.
	relay    *relay
	attached chan struct{}

	// inbound goes to the relay, until closed is.
	inbound chan wire.Heard
	closed  chan struct{}
	// room holds the client back while its messages wait, and slots bounds those that have left.
	room, slots *semaphore.Weighted
	// unfinished counts the client's errands, and finite those that end by themselves.
	unfinished, finite atomic.Int32

	// plain carries what needs no handshake, and asker is where the server's last request came from.
	plain *link
	asker atomic.Pointer[link]
	// reached is set once the server has taken a message, and doubted once it may have become another.
	reached, doubted atomic.Bool
	// handshakeFailed is set once the server has refused the revision that it agreed to.
	handshakeFailed atomic.Bool
	dialogue        dialogue
	mirrors         mirrors

	mu sync.Mutex
	// lastLeft is closed when the client's latest message has left.
	lastLeft <-chan struct{}
	awaiting map[string][]*errand
	// inputs are our own requests to the client.
	inputs map[string]chan message
	// revision is the one that the client's last request named, as its notifications name none.
	revision string
}

func newBridge(ctx context.Context, endpoint wire.Endpoint, transport string, g *gate, w *witness) (*bridge, error) {
	b := &bridge{
		witness: w, gate: g, transport: transport, headStart: headStart,
		attached: make(chan struct{}), inbound: make(chan wire.Heard), closed: make(chan struct{}),
		room: semaphore.NewWeighted(wire.MaxLine), slots: semaphore.NewWeighted(mostInFlight),
		awaiting: map[string][]*errand{}, inputs: map[string]chan message{},
	}
	session, err := wire.NewSession(ctx, endpoint)
	if err != nil {
		return nil, err
	}
	b.work, b.stopWork = context.WithCancel(ctx)
	b.plain, b.lastLeft = &link{Session: session}, b.attached
	return b, nil
}

// serve puts the relay between a client and the bridge.
func (b *bridge) serve(ctx context.Context, client peer) *relay {
	b.relay = startRelay(ctx, client, b, b.gate, b.witness)
	close(b.attached)
	return b.relay
}

func (b *bridge) newID() []byte { return encode(b.relay.ownID + rand.Text()) }

// Send starts a message on its way. Those of the client leave in the order in which they came.
func (b *bridge) Send(_ context.Context, data []byte) error {
	<-b.attached
	l := readLine(data)
	if len(l.messages) == 0 {
		return nil
	}
	l.data, l.start = bytes.TrimRight(data[l.start:], "\r\n"), 0
	first := l.messages[0]
	switch {
	case first.method == "" && b.takeInput(first), first.method == methodCancelled && b.cancel(first):
		return nil
	// The server may need an answer, and we a list, before the message whose turn it is can leave.
	case l.isAnswer() || strings.HasPrefix(textOf(first.id), b.relay.ownID):
		go b.carry(b.newErrand(l))
		return nil
	}
	weight := max(l.weight(), wire.MaxLine/mostQueued)
	if err := b.room.Acquire(b.work, weight); err != nil {
		return err
	}
	b.queue(b.newErrand(l), weight)
	return nil
}

func (b *bridge) queue(e *errand, weight int64) {
	left := make(chan struct{})
	e.leave = sync.OnceFunc(func() {
		b.room.Release(weight)
		close(left)
	})
	b.mu.Lock()
	turn := b.lastLeft
	b.lastLeft = left
	b.mu.Unlock()
	count := func(n int32) {
		b.unfinished.Add(n)
		if e.method() != methodListen {
			b.finite.Add(n)
		}
	}
	count(1)
	go func() {
		defer count(-1)
		<-turn
		if b.slots.Acquire(e.ctx, 1) == nil {
			defer b.slots.Release(1)
		}
		b.carry(e)
	}()
}

// cancel ends the request that a notification names. It reports whether that says it all, as from 2026-07-28 on.
func (b *bridge) cancel(notice message) (done bool) {
	e, _ := b.claim(objectOf(notice.params).get("requestId"), nil)
	if e != nil && e.revision != "" {
		e.cancel()
	}
	return e != nil && e.revision != "" || !b.dialogue.hasBegun()
}

// Receive gives the next message for the client.
func (b *bridge) Receive() ([]byte, error) {
	select {
	case h := <-b.inbound:
		if h.Oversized {
			return nil, wire.Oversized{Outline: h.Data}
		}
		return h.Data, nil
	case <-b.closed:
		return nil, io.EOF
	}
}

func (b *bridge) put(h wire.Heard) {
	select {
	case b.inbound <- h:
	case <-b.closed:
	}
}

// pass hands the relay a message as one line. JSON has line breaks only between its tokens.
func (b *bridge) pass(data []byte) {
	if data == nil {
		return
	}
	for _, lineBreak := range []string{"\n", "\r"} {
		if bytes.Contains(data, []byte(lineBreak)) {
			data = bytes.ReplaceAll(data, []byte(lineBreak), nil)
		}
	}
	b.put(wire.Heard{Data: withLineBreak(data)})
}

// hearer takes what comes over a link. from is the errand whose stream that is, if any.
func (b *bridge) hearer(over *link, from *errand) wire.Hear {
	return func(h wire.Heard) error {
		l := readLine(h.Data)
		if h.Oversized {
			b.passOver(over, from, l)
			return nil
		}
		isBroken := slices.ContainsFunc(l.messages, func(m message) bool { return m.ambiguous }) && !json.Valid(l.data[l.start:])
		if len(l.messages) == 0 || isBroken {
			return nil
		}
		b.pass(l.with(func(_ int, m message) []byte { return b.hear(over, from, m) }))
		return nil
	}
}

// hear gives what the client gets of one message.
func (b *bridge) hear(over *link, from *errand, m message) []byte {
	switch {
	case m.isRequest():
		b.asker.Store(over)
	case m.method == methodListChanged:
		b.mirrors.forget()
	case m.method == methodAcknowledged && from != nil:
		return b.acknowledge(from, m)
	case m.method != "":
	case isSet(m.id):
		return b.settle(from, m)
	case from != nil && isFault(m.fault):
		// A server that could not read a request cannot name it.
		b.answerAll(from, func(asked message) []byte { return faultFor(asked.id, m.fault) })
		return nil
	default:
		return nil
	}
	return m.raw
}

// passOver fails the requests that an oversized message answers. The relay tells the person, and fails those that it makes.
func (b *bridge) passOver(over *link, from *errand, outline line) {
	for _, m := range outline.messages {
		if m.isRequest() {
			b.asker.Store(over)
		} else if isSet(m.id) {
			b.pass(b.settle(from, messageOf(failure(m.id, codeNotPassed, "the server's message is "+wire.Oversized{}.Error()+", and was not passed on"))))
		}
	}
	b.put(wire.Heard{Data: outline.data, Oversized: true})
}

func messageOf(raw []byte) message { return readMessage(raw, objectOf(raw)) }

func (b *bridge) note(text string) {
	b.witness.log(runlog.Record{Event: runlog.Note, Detail: text})
}

// close gives the open requests until ctx ends, fails the rest, and tells the server that the session is over.
func (b *bridge) close(ctx context.Context) {
	awaitZero(ctx, &b.finite)
	b.stopWork()
	// What is left of the time to finish goes to the goodbye.
	deadline, _ := ctx.Deadline()
	ctx, cancel := context.WithDeadline(context.WithoutCancel(ctx), deadline.Add(terminateGrace+watchInterval))
	defer cancel()
	failing, stop := context.WithTimeout(ctx, watchInterval)
	defer stop()
	awaitZero(failing, &b.unfinished)
	close(b.closed)
	if current := b.dialogue.link(); current != nil {
		current.Close(ctx)
	}
	b.plain.Close(ctx)
}

func awaitZero(ctx context.Context, count *atomic.Int32) {
	for count.Load() > 0 && ctx.Err() == nil {
		time.Sleep(time.Millisecond)
	}
}
