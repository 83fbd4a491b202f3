package guard

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/mcpvet/mcpvet/internal/model/runlog"
	"github.com/mcpvet/mcpvet/internal/start/oauth"
	"github.com/mcpvet/mcpvet/internal/start/wire"
)

// loginTool stands in a list for the tools that wait for a login, so that the model can tell the user.
const loginTool = wire.LoginTool

const (
	loginInterval = 500 * time.Millisecond
	// longestOutagePause is the most time between two tries at a renewal that has failed.
	longestOutagePause = time.Minute
)

// A login is the server's, whether or not there is one.
type login struct {
	*oauth.Handle
	// name is what to log in to, and keyed is set where the entry has a key of its own.
	name  string
	keyed bool
	// awaited is set while we watch for a new one.
	awaited atomic.Bool
	// notice is what the person and the model have been told since the last.
	notice atomic.Pointer[string]
	// outage is set where the last refusal needs no person.
	outage atomic.Pointer[oauth.OutageError]
}

func needsLogin(err error) bool { return errors.As(err, new(wire.LoginError)) }

// mask also hides the tokens that the server has been sent.
func (b *bridge) mask(text string) string {
	return b.witness.masker.WithStored(b.login.Tokens()...).Mask(text)
}

func (b *bridge) loginNotice(err error) string {
	notice := b.witness.server + " cannot be used yet: " + b.mask(wire.Cause(err))
	if errors.As(err, new(*oauth.NeedError)) {
		return notice + "\nTell the user to run that in a terminal, and do not run it yourself. The server then works without a restart."
	}
	return notice
}

// missLogin watches for a login that works, tells the person once, and gives the notice for the model.
func (b *bridge) missLogin(err error) string {
	outage, _ := errors.AsType[*oauth.OutageError](err)
	b.login.outage.Store(outage)
	if b.login.awaited.CompareAndSwap(false, true) {
		go b.awaitLogin(b.login.Stamp())
	}
	notice := b.loginNotice(err)
	told := b.login.notice.Swap(&notice)
	if told == nil || *told != notice {
		b.witness.tell(runlog.Record{Event: runlog.Failure, Detail: b.mask(wire.Cause(err))})
	}
	return notice
}

// askForLogin keeps the client connected, as one whose handshake fails gives a server up and tells its model nothing.
func (b *bridge) askForLogin(e *errand, err error) {
	notice, first := b.missLogin(err), e.messages[0]
	if first.method == methodInitialize && !e.batch {
		b.dialogue.restart(first, nil)
	}
	isClients := e.revision == "" && b.dialogue.hasBegun() && !strings.HasPrefix(textOf(first.id), b.relay.ownID)
	if result := b.standIn(first, notice); result != nil && isClients && !e.batch {
		b.answerUnjudged(e, result)
		return
	}
	b.answerAll(e, func(asked message) []byte { return failure(asked.id, codeLogin, notice) })
}

// standIn gives the result of a server that has nothing but the notice, or nil.
func (b *bridge) standIn(m message, notice string) []byte {
	switch m.method {
	case methodInitialize:
		const format = `{"protocolVersion":%s,"capabilities":{"tools":%s,"prompts":%[2]s,"resources":%[2]s},"serverInfo":%s}`
		return fmt.Appendf(nil, format, revisionFor(m), `{"listChanged":true}`, b.identity())
	case methodList:
		return encode(map[string]any{"tools": []any{noticeAsTool(loginTool, notice)}})
	case "prompts/list":
		return []byte(`{"prompts":[]}`)
	case "resources/list":
		return []byte(`{"resources":[]}`)
	case "resources/templates/list":
		return []byte(`{"resourceTemplates":[]}`)
	case methodPing:
		return []byte("{}")
	}
	return nil
}

// answerUnjudged is for our own words, which no lock has approved.
func (b *bridge) answerUnjudged(e *errand, result []byte) {
	id := e.messages[0].id
	if claimed, _ := b.claim(id, e); claimed != nil {
		b.relay.open.take(id)
		b.relay.reply(b.work, resultFor(id, result))
	}
}

// answerLoginTool keeps a call to the notice from the server, as the gate lets it by.
func (b *bridge) answerLoginTool(e *errand) (answered bool) {
	if !slices.ContainsFunc(e.messages, func(m message) bool { return m.isCall() && nameOf(m.params) == loginTool }) {
		return false
	}
	reason := "this is a notice, not a tool, and the server can be used again: list its tools"
	if notice := b.login.notice.Load(); notice != nil {
		reason = *notice
	}
	b.answerAll(e, func(asked message) []byte { return failure(asked.id, codeLogin, reason) })
	return true
}

// awaitLogin has the client list the tools again once the person has logged in, or an outage is over.
func (b *bridge) awaitLogin(before string) {
	tick := time.NewTicker(loginInterval)
	defer tick.Stop()
	pause := time.Second
	retry := time.After(pause)
	for isOver := false; !isOver; {
		select {
		case <-tick.C:
			isOver = b.login.Stamp() != before
		case <-retry:
			outage := b.login.outage.Load()
			isOver = outage != nil && outage.IsOver(b.work)
			pause = min(2*pause, longestOutagePause)
			retry = time.After(pause)
		case <-b.work.Done():
			return
		}
	}
	b.login.notice.Store(nil)
	b.login.awaited.Store(false)
	switch {
	case b.dialogue.link() != nil:
		b.announce([]string{"tools"}, nil)
	case b.dialogue.hasBegun():
		b.renew()
	}
}
