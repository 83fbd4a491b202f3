package guard

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/mcpvet/mcpvet/internal/start/wire"
)

// An errand is one line for the server, from when it comes until its requests are answered.
type errand struct {
	line
	ctx    context.Context
	cancel context.CancelFunc
	since  time.Time
	// revision is set for a request that names its own, and so needs no session.
	revision string
	// leave lets the client's next message go.
	leave func()
	// answered is nil where nothing is asked, and is closed when open has become empty. The bridge's mutex guards open.
	answered chan struct{}
	open     []message
	linger   *time.Timer
	// kept takes the answer to a request of our own.
	kept chan message
	// acknowledged is set once a subscription has begun.
	acknowledged atomic.Bool
}

func (e *errand) method() string { return e.messages[0].method }

func (e *errand) isAnswered() bool {
	select {
	case <-e.answered:
		return true
	default:
		return false
	}
}

func (b *bridge) newErrand(l line) *errand { return b.await(&errand{line: l}) }

func (b *bridge) await(e *errand) *errand {
	e.ctx, e.cancel = context.WithCancel(b.work)
	e.since = time.Now()
	if e.leave == nil {
		e.leave = func() {}
	}
	e.revision = textOf(objectOf(e.messages[0].params).object("_meta").get(metaPrefix + "protocolVersion"))
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, m := range e.messages {
		if m.isRequest() {
			e.open = append(e.open, m)
			b.awaiting[looseKey(m.id)] = append(b.awaiting[looseKey(m.id)], e)
		}
	}
	if e.open != nil {
		e.answered = make(chan struct{})
	}
	if e.revision != "" {
		b.revision = e.revision
	}
	return e
}

// looseKey is the same for 1 and "1", as some servers answer the one with the other.
func looseKey(id []byte) string { return strings.TrimPrefix(keyOf(id), `"`) }

// claim closes the request that an id answers, and gives it with its errand, or nil.
func (b *bridge) claim(id []byte, from *errand) (e *errand, asked message) {
	key := looseKey(id)
	b.mu.Lock()
	defer b.mu.Unlock()
	candidates := b.awaiting[key]
	if len(candidates) == 0 {
		return nil, asked
	}
	at := slices.Index(candidates, from)
	if at < 0 {
		at = len(candidates) - 1
	}
	e = candidates[at]
	b.awaiting[key] = slices.Delete(candidates, at, at+1)
	if len(candidates) == 1 {
		delete(b.awaiting, key)
	}
	at = slices.IndexFunc(e.open, func(m message) bool { return looseKey(m.id) == key })
	asked = e.open[at]
	e.open = slices.Delete(e.open, at, at+1)
	if len(e.open) == 0 {
		close(e.answered)
		// A stream that is read to its end leaves its connection for the next request.
		e.linger = time.AfterFunc(time.Second, e.cancel)
	}
	return e, asked
}

func (b *bridge) stillOpen(e *errand) []message {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(e.open)
}

// settle gives what the client gets of an answer.
func (b *bridge) settle(from *errand, answer message) []byte {
	e, asked := b.claim(answer.id, from)
	if e == nil {
		return answer.raw
	}
	if e.revision != "" && asked.method == methodList {
		answer = messageOf(replace(answer.raw, "result", b.learnMirrors))
	}
	if e.kept != nil {
		e.kept <- answer
		return nil
	}
	if answer.result != nil {
		b.dialogue.remember(asked)
	}
	return answer.raw
}

// answerAll closes each open request of an errand, in the form in which they came.
func (b *bridge) answerAll(e *errand, answer func(asked message) []byte) {
	var answers [][]byte
	for _, m := range b.stillOpen(e) {
		if claimed, _ := b.claim(m.id, e); claimed == nil {
			continue
		}
		if e.kept != nil {
			e.kept <- messageOf(answer(m))
		} else {
			answers = append(answers, answer(m))
		}
	}
	if answers != nil {
		b.pass(e.join(answers))
	}
}

// release forgets an errand.
func (b *bridge) release(e *errand) {
	for _, m := range b.stillOpen(e) {
		b.claim(m.id, e)
	}
	e.cancel()
	b.mu.Lock()
	defer b.mu.Unlock()
	if e.linger != nil {
		e.linger.Stop()
	}
}

// headStart is how long the next message waits for the server to take this one. Requests go over separate connections,
// and one that has no answer yet gives no other sign.
const headStart = 2 * time.Millisecond

// noticeHeadStart is the same for a notification, which a server takes at once.
const noticeHeadStart = time.Second

// post sends an errand once.
func (b *bridge) post(over *link, e *errand) error {
	p := wire.Post{Message: e.data, Header: b.headerFor(over, e), Answered: e.answered}
	start := noticeHeadStart
	if e.answered != nil {
		p.Hear, start = b.hearer(over, e), b.headStart
	}
	leave := e.leave
	if e.kept != nil && e.method() == methodListen {
		// Ours is under way only when the server has acknowledged it.
		leave = func() {}
	}
	p.Written = func() { time.AfterFunc(start, leave) }
	p.Accepted = func() {
		b.reached.Store(true)
		leave()
	}
	err := over.Post(e.ctx, p)
	if err == nil && e.answered != nil && !e.isAnswered() {
		return wire.ErrMalformed
	}
	return err
}

// ask sends a request once, and keeps its answer from the client. leave may be nil.
func (b *bridge) ask(ctx context.Context, over *link, request []byte, leave func()) (message, error) {
	e := b.await(&errand{line: readLine(request), leave: leave, kept: make(chan message, 1)})
	failed := make(chan error, 1)
	go func() {
		defer b.release(e)
		err := b.postMirrored(over, e)
		if err != nil && !e.isAnswered() {
			failed <- err
		}
	}()
	select {
	case answer := <-e.kept:
		return answer, nil
	case err := <-failed:
		return message{}, err
	case <-ctx.Done():
		e.cancel()
		return message{}, context.Cause(ctx)
	}
}

func requestOf(id []byte, method string, params []byte) []byte {
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"method":%s,"params":%s}`, id, encode(method), params)
}

func resultFor(id, result []byte) []byte {
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"result":%s}`, id, result)
}

func faultFor(id, fault []byte) []byte {
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":%s}`, id, fault)
}

// isFault tells a JSON-RPC error from the "error" of any other API.
func isFault(value []byte) bool {
	fault := objectOf(value)
	return isSet(fault.get("code")) && !isString(fault.get("code")) && isString(fault.get("message"))
}

// isBridges reports whether an error has one of the codes with which a bridge answers in a server's place.
func isBridges(fault []byte) bool {
	code := string(objectOf(fault).get("code"))
	return code == strconv.Itoa(codeLogin) || code == strconv.Itoa(codeUnanswered)
}
