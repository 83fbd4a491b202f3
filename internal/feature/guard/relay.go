package guard

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/mcpvet/mcpvet/internal/model/runlog"
	"github.com/mcpvet/mcpvet/internal/start/wire"
)

// A peer is the part of a wire.Conn that the relay uses, with messages as wire.Lines has them.
// Send is called in the order of the messages, so it must not wait for an answer.
type peer interface {
	Send(ctx context.Context, message []byte) error
	Receive() ([]byte, error)
}

// A relay passes messages between a client and a server. Each direction has its own goroutine, and neither ever
// waits for the other's reader.
type relay struct {
	client, server peer
	// gate is nil where everything passes.
	gate    *gate
	witness *witness
	open    requests
	// ownID leads the ids of our own requests to the server.
	ownID string
	// shookHands is set once the client has sent initialize, and so takes notifications without a subscription.
	shookHands atomic.Bool

	// replies are our own messages to the client, and repliesSent hears when a nil among them has been reached.
	replies     chan []byte
	repliesSent chan struct{}
	// apologies are our own errors to the server.
	apologies errgroup.Group
	// held are the client's lines that wait for a list of tools, with room for their bytes.
	held    chan heldLine
	room    *semaphore.Weighted
	holding atomic.Int32

	// clientDone is closed when all that the client sent has been passed on, and serverDone likewise.
	clientDone, serverDone chan struct{}
	// deaf is closed when the client can no longer be written to.
	deaf     chan struct{}
	turnDeaf func()
}

// mostQueued is how many replies or held lines may wait before the client is held back.
const mostQueued = 4096

// startRelay works until both peers have ended, or the context has.
func startRelay(ctx context.Context, client, server peer, g *gate, w *witness) *relay {
	r := &relay{
		client: client, server: server, gate: g, witness: w, ownID: "mcpvet-" + rand.Text() + "-",
		replies: make(chan []byte, mostQueued), repliesSent: make(chan struct{}),
		held: make(chan heldLine, mostQueued), room: semaphore.NewWeighted(wire.MaxLine),
		clientDone: make(chan struct{}), serverDone: make(chan struct{}), deaf: make(chan struct{}),
	}
	r.apologies.SetLimit(mostQueued)
	r.turnDeaf = sync.OnceFunc(func() { close(r.deaf) })
	go func() {
		defer close(r.held)
		r.pump(ctx, client, r.fromClient, r.clientOversized)
	}()
	go func() {
		defer close(r.clientDone)
		r.releaseHeld(ctx)
	}()
	go func() {
		defer close(r.serverDone)
		r.pump(ctx, server, r.fromServer, r.serverOversized)
	}()
	go r.sendReplies(ctx)
	if g != nil && g.lock != nil {
		go r.watchLock(ctx)
	}
	return r
}

func (r *relay) pump(ctx context.Context, from peer, pass, passOver func(context.Context, line)) {
	for ctx.Err() == nil {
		data, err := from.Receive()
		big, isOversized := errors.AsType[wire.Oversized](err)
		switch {
		case isOversized:
			passOver(ctx, readLine(big.Outline))
		case err != nil:
			return
		default:
			pass(ctx, readLine(data))
		}
		if isOversized || len(data) > largeMessage {
			returnMemory()
		}
	}
}

func (r *relay) toClient(ctx context.Context, data []byte) {
	if data != nil && r.client.Send(ctx, data) != nil {
		r.turnDeaf()
	}
}

func (r *relay) toServer(ctx context.Context, data []byte) {
	if data != nil {
		_ = r.server.Send(ctx, data) // a server that has gone shows in Receive
	}
}

// reply queues a message of ours, as the client may write a great deal before it reads.
func (r *relay) reply(ctx context.Context, message []byte) {
	select {
	case r.replies <- message:
	case <-ctx.Done():
	}
}

func (r *relay) sendReplies(ctx context.Context) {
	for {
		select {
		case message := <-r.replies:
			if message == nil {
				close(r.repliesSent)
				return
			}
			r.toClient(ctx, withLineBreak(message))
		case <-ctx.Done():
			return
		}
	}
}

// finish waits until the client has all that is meant for it, and logs the calls that are still open.
func (r *relay) finish(ctx context.Context) {
	defer r.open.each(func(open request) { r.witness.call(open, runlog.Unanswered, 0) })
	select {
	case <-r.serverDone:
	case <-ctx.Done():
		return
	}
	r.reply(ctx, nil)
	select {
	case <-r.repliesSent:
	case <-ctx.Done():
	}
}

func (r *relay) clientOversized(ctx context.Context, outline line) {
	reason := "the client's message is " + wire.Oversized{}.Error() + ", and was not passed on"
	r.witness.tell(runlog.Record{Event: runlog.Dropped, Detail: reason})
	for _, m := range outline.messages {
		r.failClients(ctx, m, reason)
	}
}

func (r *relay) serverOversized(ctx context.Context, outline line) {
	reason := "the server's message is " + wire.Oversized{}.Error() + ", and was not passed on"
	r.witness.tell(runlog.Record{Event: runlog.Dropped, Detail: reason})
	for _, m := range outline.messages {
		r.failServers(ctx, m, reason)
	}
}

// failClients ends the request that a dropped message of the client's made or answered.
func (r *relay) failClients(ctx context.Context, m message, reason string) {
	switch {
	case !isSet(m.id):
	case m.method == "" && (m.result != nil || m.fault != nil):
		r.toServer(ctx, withLineBreak(failure(m.id, codeNotPassed, reason)))
	default:
		r.reply(ctx, failure(m.id, codeNotPassed, reason))
	}
}

// failServers is failClients for a message of the server's.
func (r *relay) failServers(ctx context.Context, m message, reason string) {
	switch {
	case !isSet(m.id):
	case m.method != "" && m.result == nil:
		// The server may not read until we have.
		apology := withLineBreak(failure(m.id, codeNotPassed, reason))
		r.apologies.TryGo(func() error { return r.server.Send(ctx, apology) })
	case r.open.has(m.id):
		r.fromServer(ctx, readLine(withLineBreak(failure(m.id, codeNotPassed, reason))))
	}
}
