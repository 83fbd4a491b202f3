package guard

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/model/runlog"
	"github.com/mcpvet/mcpvet/internal/start/oauth"
	"github.com/mcpvet/mcpvet/internal/start/wire"
)

// A message waits this long for a server that is restarting. One that has never been reached is more likely misnamed.
const (
	restartPatience = 8 * time.Second
	firstPatience   = 2 * time.Second
	mostRenewals    = 2
)

// unsent is a failure before the message itself was sent, as in a handshake.
type unsent struct{ error }

func (u unsent) Unwrap() error { return u.error }

// carry sees an errand through, and answers what the server has not.
func (b *bridge) carry(e *errand) {
	defer b.release(e)
	err := b.deliver(e)
	e.leave()
	if err != nil && !e.isAnswered() {
		b.fail(e, err)
	}
}

// deliver tries again only what has not run, or changes nothing.
func (b *bridge) deliver(e *errand) error {
	var pace wire.Cursor
	for renewals, tries := 0, 0; !e.isAnswered(); tries++ {
		began := time.Now()
		over, err := b.attempt(e)
		pace.Lasted(began)
		if err == nil || e.isAnswered() {
			return nil
		}
		if renewals < mostRenewals && b.abandonSpent(over, err) {
			renewals++
			continue
		}
		mayRun := mayHaveRun(err)
		inTime := time.Since(e.since) < b.patience() || mayRun && tries == 0
		switch {
		case e.acknowledged.Load() && (wire.Passing(err) || needsLogin(err)):
		case !wire.Passing(err), mayRun && !e.isHarmless(), !inTime:
			return err
		}
		b.doubt()
		if !pace.Pause(e.ctx) {
			return err
		}
	}
	return nil
}

// abandonSpent gives a session up if the server has turned a message away on its account, and reports whether it did.
func (b *bridge) abandonSpent(over *link, err error) bool {
	switch {
	case over == nil || over == b.plain:
		return false
	case refusesRevision(err):
		b.handshakeFailed.Store(true)
	case !over.hasExpired(err):
		return false
	}
	over.Abandon()
	return true
}

func (b *bridge) patience() time.Duration {
	if b.reached.Load() {
		return restartPatience
	}
	return firstPatience
}

// attempt also gives the link over which the errand went, if it did.
func (b *bridge) attempt(e *errand) (*link, error) {
	if e.ctx.Err() != nil {
		return nil, unsent{e.ctx.Err()}
	}
	if e.method() == methodInitialize && !e.batch && e.answered != nil {
		return nil, b.begin(e)
	}
	over, err := b.linkFor(e)
	switch {
	case err != nil:
		return nil, unsent{err}
	case over == nil, b.answerLoginTool(e), b.refuseChanged(e), e.isAnswered():
		return nil, nil
	case over.translation != nil:
		return over, b.translate(over, e)
	}
	return over, b.postMirrored(over, e)
}

var errNoHandshake = errors.New("the SSE transport needs initialize first")

// linkFor gives nil for a message that concerns only a session which has gone.
func (b *bridge) linkFor(e *errand) (*link, error) {
	switch {
	case e.isAnswer():
		asker := cmp.Or(b.asker.Load(), b.dialogue.link(), b.plain)
		if asker.Life().Err() != nil {
			return nil, nil
		}
		return asker, nil
	case e.revision != "" || !b.dialogue.hasBegun():
		if b.transport == transportSSE {
			return nil, errNoHandshake
		}
		return b.plain, nil
	case e.answered != nil:
		return b.session()
	}
	current := b.dialogue.link()
	if current != nil && current.unseen && e.method() == methodInitialized {
		return nil, nil
	}
	return current, nil
}

// doubt is for when the server may have been replaced, and its tools with it.
func (b *bridge) doubt() {
	if b.gate != nil {
		b.gate.forget()
	}
	b.doubted.Store(true)
}

// refuseChanged judges calls again, since they passed the lock before we knew that the server had been away.
func (b *bridge) refuseChanged(e *errand) (refused bool) {
	if b.gate == nil || !b.doubted.Load() {
		return false
	}
	var list *fetched
	for _, m := range e.messages {
		if !m.isCall() {
			continue
		}
		reason, known := b.gate.againstCall(objectOf(m.params), list)
		if !known {
			list = b.relay.fetchTools(e.ctx, e.line)
			reason, _ = b.gate.againstCall(objectOf(m.params), list)
		}
		if reason != "" {
			b.answerAll(e, func(asked message) []byte {
				b.witness.call(b.relay.open.take(asked.id), runlog.Refused, 0)
				return failure(asked.id, codeWithheld, reason)
			})
			return true
		}
	}
	return false
}

// isHarmless reports whether a line does the same if it comes twice. Of a method that we do not know, nobody can say.
func (l line) isHarmless() bool {
	return !slices.ContainsFunc(l.messages, func(m message) bool {
		switch m.method {
		case methodInitialize, methodInitialized, methodDiscover, methodListen, methodCancelled, methodPing,
			methodSetLevel, methodSubscribe, methodUnsubscribe, methodList, "prompts/list", "prompts/get", "resources/list",
			"resources/templates/list", "resources/read", "completion/complete", "tasks/get", "tasks/list", "tasks/result":
			return m.ambiguous
		}
		return true
	})
}

// mayHaveRun is true unless there is proof. A gateway answers 502 to 504 also for what it has passed on.
func mayHaveRun(err error) bool {
	unconnected, isNetwork := errors.AsType[wire.NetworkError](err)
	return !errors.As(err, new(unsent)) && !needsLogin(err) && wire.RefusalIn(err).Status/100 != 4 && (!isNetwork || !unconnected.Unsent())
}

// faultIn gives the JSON-RPC error that came with an HTTP error, or nil.
func faultIn(err error) []byte {
	if fault := objectOf(wire.RefusalIn(err).Body).get("error"); isFault(fault) {
		return fault
	}
	return nil
}

// hasExpired reports whether the server has turned a message away for its session. The protocol asks for 404, and
// many servers copy an example that gives 400.
func (l *link) hasExpired(err error) bool {
	refused := wire.RefusalIn(err)
	if !l.CanExpire() {
		return false
	}
	// With these the server has read the request.
	if slices.Contains([]string{"-32601", "-32602", "-32603", "-32002"}, codeIn(err)) && !blames(refused, "session not found") {
		return false
	}
	return refused.Status == http.StatusNotFound || refused.Status == http.StatusGone || blames(refused, "session", "not initialized")
}

// refusesRevision reports whether the server has turned a message away for the revision that it was sent in.
func refusesRevision(err error) bool {
	refused := wire.RefusalIn(err)
	return refused.Status == http.StatusBadRequest && (codeIn(err) == "-32022" || blames(refused, "unsupported protocol version"))
}

func codeIn(err error) string { return string(objectOf(faultIn(err)).get("code")) }

func blames(refused *wire.StatusError, phrases ...string) bool {
	body := strings.ToLower(string(refused.Body[:min(len(refused.Body), 1<<10)]))
	isRefusal := refused.Status == http.StatusBadRequest || refused.Status == http.StatusNotFound
	return isRefusal && slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(body, phrase) })
}

// fail answers in the server's place.
func (b *bridge) fail(e *errand, err error) {
	status := wire.RefusalIn(err).Status
	switch fault := faultIn(err); {
	case needsLogin(err):
		b.askForLogin(e, err)
		return
	// Servers from before 2025-06-18 do not say that they take OAuth.
	case status == http.StatusUnauthorized && !b.login.keyed && wire.RefusalIn(err).Elsewhere == "":
		b.askForLogin(e, &oauth.NeedError{Cause: "it wants a key in the entry's headers, or a login", Name: b.login.name})
		return
	case fault != nil && status != http.StatusUnauthorized && !errors.As(err, new(unsent)) && (!mayHaveRun(err) || e.isHarmless() || namesRequest(err)):
		b.answerAll(e, func(asked message) []byte { return faultFor(asked.id, fault) })
		return
	// Clients go on to initialize after this error, and not after every other.
	case e.method() == methodDiscover && (errors.Is(err, errNoHandshake) || suggestsOtherWay(err)):
		b.answerAll(e, func(asked message) []byte { return failure(asked.id, codeNoMethod, b.explain(e, err)) })
		return
	}
	reason := b.explain(e, err)
	if b.work.Err() == nil {
		b.witness.tell(runlog.Record{Event: runlog.Dropped, Detail: reason})
	}
	b.answerAll(e, func(asked message) []byte { return failure(asked.id, codeUnanswered, reason) })
}

// namesRequest reports whether an HTTP error is the server's own answer, and not a gateway's.
func namesRequest(err error) bool { return isSet(objectOf(wire.RefusalIn(err).Body).get("id")) }

func (b *bridge) explain(e *errand, err error) string {
	cause := wire.Cause(err)
	switch status := wire.RefusalIn(err).Status; {
	case b.work.Err() != nil:
		cause = "the client has ended the connection"
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		cause += "; check the key in the entry's headers, or else " + oauth.Remedy(b.login.name)
	case errors.Is(err, wire.ErrTooLarge):
		cause = "the server's message is " + wire.Oversized{}.Error()
	}
	what := b.witness.name(cmp.Or(e.method(), "the client's answer"))
	cause = b.mask(cause)
	switch {
	case e.isHarmless():
		return b.witness.server + " gave no answer to " + what + ": " + cause
	case mayHaveRun(err):
		return b.witness.server + " gave no answer to " + what + " (" + cause + "). It may have run, so it was not repeated: check its effect before you try again"
	}
	return b.witness.server + " did not take " + what + ", so it has not run: " + cause
}
