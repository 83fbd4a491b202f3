package guard

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/mcpvet/mcpvet/internal/start/wire"
)

const methodAcknowledged = "notifications/subscriptions/acknowledged"

// listenHeadStart is how long the client's next message waits for the server's own stream. Servers drop what they
// would say before it is open.
const listenHeadStart = 200 * time.Millisecond

// listen hears what the server says unasked, for as long as a session lasts, and then has it renewed.
func (b *bridge) listen(l *link) {
	settled := make(chan struct{})
	settle := sync.OnceFunc(func() { close(settled) })
	go func() {
		switch {
		case l.translation != nil:
			b.subscribe(l, settle)
		case !l.IsSSE():
			b.readOwnStream(l, settle)
		}
		settle()
		if l.IsSSE() {
			<-l.Life().Done()
		}
		if l.Life().Err() != nil {
			b.renew()
		}
	}()
	select {
	case <-settled:
	case <-time.After(listenHeadStart):
	}
}

func (b *bridge) readOwnStream(l *link, settle func()) {
	var at wire.Cursor
	var err error
	wasOpen := false
	for refusals := 0; ; {
		// A server that ends its stream in good order may do so all the time.
		missed := wasOpen && !at.Resumes() && err != nil
		err = l.Listen(&at, func() {
			wasOpen, refusals = true, 0
			settle()
			if missed {
				b.doubt()
				b.announce(l.changeable(false), nil)
			}
		}, b.hearer(l, nil))
		settle()
		status := wire.RefusalIn(err).Status
		switch {
		case status == http.StatusMethodNotAllowed:
			return
		case wire.Passing(err), needsLogin(err):
		case wasOpen && at.Resumes() && (status == http.StatusBadRequest || l.hasExpired(err) || errors.Is(err, wire.ErrTooLarge)):
			// The fault may lie with that event alone.
			at.Rewind()
		case wasOpen && l.hasExpired(err):
			l.Abandon()
		case !wasOpen:
			// Some servers refuse the stream until the handshake is complete.
			refusals++
		}
		if refusals > 3 || !at.Pause(l.Life()) {
			return
		}
	}
}

// renew does not wait for the client's next request, which may be waiting for a notification.
func (b *bridge) renew() {
	c := &b.dialogue
	if !c.renewing.TryLock() {
		return
	}
	defer c.renewing.Unlock()
	// The pace outlasts a session, for a server that ends each at once.
	c.pace.Lasted(c.renewed)
	for c.pace.Pause(b.work) {
		_, err := b.session()
		c.renewed = time.Now()
		if needsLogin(err) {
			b.missLogin(err)
		}
		if err == nil && c.link() != nil || err != nil && !wire.Passing(err) {
			return
		}
	}
}

var listKinds = [...]string{"tools", "prompts", "resources"}

// changeable names the lists of which the server says when they change, or with all set each that it has.
func (l *link) changeable(all bool) []string {
	return slices.DeleteFunc(slices.Clone(listKinds[:]), func(kind string) bool {
		if all {
			return kind != "tools" && !isSet(l.capabilities.get(kind))
		}
		return string(l.capabilities.object(kind).get("listChanged")) != "true"
	})
}

// announce has the client list again, after a gap in which a change would have gone unheard.
func (b *bridge) announce(kinds []string, subscription []byte) {
	params := ""
	if subscription != nil {
		params = fmt.Sprintf(`,"params":{"_meta":{%q:%s}}`, metaPrefix+"subscriptionId", subscription)
	}
	for _, kind := range kinds {
		b.pass(fmt.Appendf(nil, `{"jsonrpc":"2.0","method":"notifications/%s/list_changed"%s}`, kind, params))
	}
}

// acknowledge lets the client see a subscription begin once, however often it has to be made.
func (b *bridge) acknowledge(e *errand, m message) []byte {
	if e.kept != nil {
		e.leave()
		return nil
	}
	if !e.acknowledged.Swap(true) {
		return m.raw
	}
	granted := objectOf(m.params).object("notifications")
	b.mirrors.forget()
	b.announce(slices.DeleteFunc(slices.Clone(listKinds[:]), func(kind string) bool {
		return string(granted.get(kind+"ListChanged")) != "true"
	}), e.messages[0].id)
	return nil
}
