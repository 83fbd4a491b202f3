package guard

import (
	"context"
	"fmt"
	"time"

	"github.com/mcpvet/mcpvet/internal/model/runlog"
	"github.com/mcpvet/mcpvet/internal/start/wire"
)

const ambiguity = "message is not plain JSON, or has a key twice or in another case, and was not passed on"

// A heldLine calls a tool whose present definition is not known, or came after one that does.
type heldLine struct {
	line
	since time.Time
}

func (l line) weight() int64 { return int64(min(len(l.data), wire.MaxLine)) }

func (r *relay) fromClient(ctx context.Context, l line) {
	// Answers overtake, since the server may need them before it lists its tools.
	if (l.isAnswer() || r.holding.Load() == 0) && r.tryToPass(ctx, l, nil) {
		return
	}
	if r.room.Acquire(ctx, l.weight()) == nil {
		r.holding.Add(1)
		r.held <- heldLine{l, time.Now()}
	}
}

// releaseHeld asks the server for its tools where a held call needs that. Calls that wait together share one list.
func (r *relay) releaseHeld(ctx context.Context) {
	var last *fetched
	for h := range r.held {
		if last != nil && h.since.After(last.at) {
			last = nil
		}
		for !r.tryToPass(ctx, h.line, last) {
			last = r.fetchTools(ctx, h.line)
		}
		r.holding.Add(-1)
		r.room.Release(h.weight())
	}
}

// tryToPass passes on what may pass, and answers the rest. It does nothing, and reports false, if it needs a list of
// tools and was given none.
func (r *relay) tryToPass(ctx context.Context, l line, list *fetched) bool {
	refusals := make([]string, len(l.messages))
	for i, m := range l.messages {
		if r.gate == nil || m.ambiguous || !m.isCall() {
			continue
		}
		var known bool
		refusals[i], known = r.gate.againstCall(objectOf(m.params), list)
		if !known {
			return false
		}
	}
	var replies [][]byte
	data := l.with(func(i int, m message) []byte {
		switch {
		case r.gate != nil && m.ambiguous:
			r.witness.tell(runlog.Record{Event: runlog.Dropped, Detail: "the client's " + ambiguity})
			r.failClients(ctx, m, "the client's "+ambiguity)
		case refusals[i] == "":
			r.noteRequest(m)
			return m.raw
		case m.isRequest():
			replies = append(replies, r.refuse(m, refusals[i]))
		}
		return nil
	})
	if replies != nil {
		r.reply(ctx, l.join(replies))
	}
	if r.gate != nil {
		data = l.asOneLine(data)
	}
	r.toServer(ctx, data)
	return true
}

func (r *relay) refuse(m message, reason string) []byte {
	call := r.describe(m)
	r.witness.call(call, runlog.Refused, 0)
	if call.tool != noticeTool {
		return failure(m.id, codeWithheld, reason)
	}
	result := map[string]any{"content": []any{map[string]string{"type": "text", "text": reason}}}
	if isModern(objectOf(m.params)) {
		result["resultType"] = "complete"
	}
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"result":%s}`, m.id, encode(result))
}

func isModern(params object) bool {
	return params.object("_meta").get(metaPrefix+"protocolVersion") != nil
}

func (r *relay) noteRequest(m message) {
	switch {
	case m.isRequest():
		r.open.add(m.id, r.describe(m))
	case m.method == methodCancelled:
		r.witness.call(r.open.take(objectOf(m.params).get("requestId")), runlog.Cancelled, 0)
	}
}

// describe takes from a request what its answer and the log will need, and never its arguments.
func (r *relay) describe(m message) request {
	const longestName = 1 << 10
	short := func(value []byte) string {
		if len(value) > longestName {
			return "(too long)"
		}
		return textOf(value)
	}
	params := objectOf(m.params)
	meta := params.object("_meta")
	described := request{method: m.method}
	r.witness.meet(short(meta.object(metaPrefix + "clientInfo").get("name")))
	switch {
	case m.method == methodInitialize:
		r.witness.meet(short(params.object("clientInfo").get("name")))
		r.shookHands.Store(true)
	case m.method == methodList:
		described.continues = isSet(params.get("cursor"))
	case m.method == methodListen && string(params.object("notifications").get("toolsListChanged")) == "true":
		described.subscription = m.id
	case m.isCall():
		described.method, described.since, described.size = methodCall, r.witness.machine.Now(), len(m.raw)
		described.tool, described.callID = short(params.get("name")), short(meta.get("claudecode/toolUseId"))
	}
	return described
}
