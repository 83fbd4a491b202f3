package guard

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mcpvet/mcpvet/internal/start/wire"
)

const (
	modernRevision = "2026-07-28"
	legacyRevision = "2025-11-25"
	// mostRounds is how often a server may ask for more input to one request.
	mostRounds = 16
)

// A translation lets a client that knows only the handshake use a server that has none.
type translation struct {
	// hello holds the params of the client's initialize.
	hello object
	// changed hears that the client's subscriptions have, and is given what to call once the server has them.
	changed chan func()
}

// members is an object that is being put together. Its values stay the bytes that they were.
type members map[string]json.RawMessage

func membersOf(o object) members {
	all := members{}
	for _, member := range o {
		all[member.name] = member.value
	}
	return all
}

// set leaves out what is absent.
func (ms members) set(name string, values ...[]byte) {
	delete(ms, name)
	if at := slices.IndexFunc(values, isSet); at >= 0 {
		ms[name] = values[at]
	}
}

// request adds to params what the handshake would have said.
func (b *bridge) request(t *translation, method string, params members) []byte {
	_, level, _ := b.dialogue.recall()
	meta := membersOf(objectOf(params["_meta"]))
	meta.set(metaPrefix+"protocolVersion", encode(modernRevision))
	meta.set(metaPrefix+"clientCapabilities", t.hello.get("capabilities"), []byte("{}"))
	meta.set(metaPrefix+"clientInfo", t.hello.get("clientInfo"))
	meta.set(metaPrefix+"logLevel", objectOf(level).get("level"))
	params.set("_meta", encode(meta))
	return requestOf(b.newID(), method, encode(params))
}

// discover gives a link and the answer to initialize, if the server speaks 2026-07-28.
func (b *bridge) discover(ctx context.Context, hello message) (*link, message, error) {
	t := &translation{hello: objectOf(hello.params), changed: make(chan func())}
	l := &link{Session: b.plain.Another(), translation: t}
	answer, err := b.ask(ctx, l, b.request(t, methodDiscover, members{}), nil)
	found := objectOf(answer.result)
	versions, _ := split(found.get("supportedVersions"), '[')
	if !slices.ContainsFunc(versions, func(version part) bool { return textOf(version.value) == modernRevision }) {
		l.Abandon()
		return nil, answer, err
	}
	l.capabilities = found.object("capabilities")
	result := members{}
	result.set("protocolVersion", revisionFor(hello))
	result.set("capabilities", found.get("capabilities"), []byte("{}"))
	result.set("serverInfo", found.object("_meta").get(metaPrefix+"serverInfo"), found.get("serverInfo"), b.identity())
	result.set("instructions", found.get("instructions"))
	return l, messageOf(resultFor(hello.id, encode(result))), nil
}

// revisionFor is what we agree to in a server's place.
func revisionFor(hello message) []byte {
	asked := textOf(objectOf(hello.params).get("protocolVersion"))
	if asked == "" || asked > legacyRevision {
		asked = legacyRevision
	}
	return encode(asked)
}

func (b *bridge) identity() []byte {
	return encode(map[string]string{"name": b.witness.server, "version": "unknown"})
}

// translate answers a line's requests one by one. Its notifications have no counterpart.
func (b *bridge) translate(over *link, e *errand) error {
	ctx, cancel := context.WithCancel(e.ctx)
	defer cancel()
	go func() {
		select {
		case <-e.answered:
			cancel()
		case <-ctx.Done():
		}
	}()
	for _, m := range b.stillOpen(e) {
		answer, err := b.translateRequest(ctx, over, m, e.leave)
		if err != nil {
			return err
		}
		if !e.isAnswered() {
			b.pass(b.settle(e, messageOf(answer)))
		}
	}
	return nil
}

func (b *bridge) translateRequest(ctx context.Context, over *link, m message, leave func()) ([]byte, error) {
	switch m.method {
	case methodSubscribe, methodUnsubscribe:
		b.dialogue.remember(m)
		over.resubscribe(ctx)
		return resultFor(m.id, []byte("{}")), nil
	case methodPing, methodSetLevel:
		b.dialogue.remember(m)
		return resultFor(m.id, []byte("{}")), nil
	}
	params := membersOf(objectOf(m.params))
	for round := range mostRounds {
		answer, err := b.ask(ctx, over, b.request(over.translation, m.method, params), leave)
		if err != nil && round > 0 {
			// To begin again would repeat the rounds that have run.
			err = errors.New(wire.Cause(err))
		}
		if err != nil {
			return nil, err
		}
		result := objectOf(answer.result)
		if textOf(result.get("resultType")) != "input_required" {
			return replace(answer.raw, "id", func([]byte) []byte { return m.id }), nil
		}
		responses, fault := b.gatherInput(ctx, result.object("inputRequests"))
		if fault != nil {
			return faultFor(m.id, fault), nil
		}
		params.set("inputResponses", responses)
		params.set("requestState", result.get("requestState"))
	}
	return nil, fmt.Errorf("it asked for more input %d times", mostRounds)
}

// gatherInput asks the client as an older server would have. Its error, if it gives one, ends the request.
func (b *bridge) gatherInput(ctx context.Context, requests object) (responses, fault []byte) {
	if len(requests) == 0 {
		// The server is busy, and wants to be asked again.
		answer := b.awaitInput(ctx, nil, time.After(time.Second))
		return nil, answer.fault
	}
	all := members{}
	for _, request := range requests {
		answer := b.askClient(ctx, objectOf(request.value))
		if answer.result == nil {
			return nil, answer.fault
		}
		all[request.name] = answer.result
	}
	return encode(all), nil
}

func (b *bridge) askClient(ctx context.Context, request object) message {
	id, answer := b.newID(), make(chan message, 1)
	b.mu.Lock()
	b.inputs[keyOf(id)] = answer
	b.mu.Unlock()
	defer b.takeInput(message{id: id})
	params := encode(membersOf(request.object("params")))
	b.pass(requestOf(id, textOf(request.get("method")), params))
	return b.awaitInput(ctx, answer, nil)
}

// awaitInput gives a message with a result or a fault, unless the pause has ended.
func (b *bridge) awaitInput(ctx context.Context, answer <-chan message, pause <-chan time.Time) message {
	select {
	case m := <-answer:
		if m.result != nil || isFault(m.fault) {
			return m
		}
	case <-pause:
		return message{}
	case <-ctx.Done():
	}
	return messageOf(failure([]byte("0"), codeUnanswered, "the client gave no answer to the server's question"))
}

// takeInput reports whether an answer of the client's is to a request of ours.
func (b *bridge) takeInput(answer message) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if waiting, found := b.inputs[keyOf(answer.id)]; found {
		delete(b.inputs, keyOf(answer.id))
		waiting <- answer
	}
	return strings.HasPrefix(textOf(answer.id), b.relay.ownID)
}

// resubscribe waits a moment for the new subscription, so that the client misses no update that follows its answer.
func (l *link) resubscribe(ctx context.Context) {
	made := make(chan struct{})
	select {
	case l.translation.changed <- sync.OnceFunc(func() { close(made) }):
	case <-l.Life().Done():
	case <-ctx.Done():
	}
	select {
	case <-made:
	case <-time.After(noticeHeadStart):
	}
}

// subscribe keeps a subscription open to all that an older server would have said unasked.
func (b *bridge) subscribe(l *link, made func()) {
	for {
		ctx, cancel := context.WithCancel(l.Life())
		go b.holdSubscription(ctx, l, made)
		select {
		case made = <-l.translation.changed:
			cancel()
		case <-ctx.Done():
			cancel()
			return
		}
	}
}

func (b *bridge) holdSubscription(ctx context.Context, l *link, made func()) {
	defer made()
	wanted := members{}
	for _, kind := range l.changeable(false) {
		wanted[kind+"ListChanged"] = encode(true)
	}
	if _, _, subscribed := b.dialogue.recall(); subscribed != nil {
		wanted["resourceSubscriptions"] = encode(subscribed)
	}
	if len(wanted) == 0 {
		return
	}
	var pace wire.Cursor
	for acknowledged := made; ; {
		began := time.Now()
		answer, err := b.ask(ctx, l, b.request(l.translation, methodListen, members{"notifications": encode(wanted)}), acknowledged)
		pace.Lasted(began)
		isRefused := answer.fault != nil || err != nil && !wire.Passing(err) && !needsLogin(err)
		if isRefused || !pace.Pause(ctx) {
			return
		}
		acknowledged = sync.OnceFunc(func() {
			b.doubt()
			b.announce(l.changeable(false), nil)
		})
	}
}
