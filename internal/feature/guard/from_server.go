package guard

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/model/runlog"
)

func (r *relay) fromServer(ctx context.Context, l line) {
	var dropped []message
	type ended struct {
		request
		answer message
	}
	var calls []ended
	data := l.with(func(_ int, m message) []byte {
		if r.gate != nil && m.ambiguous {
			dropped = append(dropped, m)
			return nil
		}
		if m.method == methodListChanged && r.gate != nil {
			r.gate.forget()
		}
		if m.result == nil && (m.method != "" || m.fault == nil) {
			return m.raw
		}
		asked := r.open.take(m.id)
		if asked.method == methodCall {
			calls = append(calls, ended{asked, m})
		}
		return r.passAnswer(m, asked)
	})
	if r.gate != nil {
		data = l.asOneLine(data)
	}
	r.toClient(ctx, data)
	// The client does not wait for the log.
	for _, call := range calls {
		r.witness.call(call.request, outcomeOf(call.answer), len(call.answer.raw))
	}
	for _, m := range dropped {
		r.witness.tell(runlog.Record{Event: runlog.Dropped, Detail: "the server's " + ambiguity})
		r.failServers(ctx, m, "the server's "+ambiguity)
	}
}

// passAnswer gives what the client gets of an answer. One to a request that we do not know of is judged as if it were
// to any: a client may take an early answer, a second one, or "1" for 1.
func (r *relay) passAnswer(m message, asked request) []byte {
	switch {
	case asked.answer != nil:
		asked.answer <- m
		return nil
	case strings.HasPrefix(textOf(m.id), r.ownID):
		return nil
	case r.gate == nil:
		return m.raw
	}
	switch asked.method {
	case methodList, methodInitialize, methodDiscover, "":
		return replace(m.raw, "result", func(result []byte) []byte { return r.gate.filter(result, asked) })
	}
	return m.raw
}

func outcomeOf(answer message) string {
	result := objectOf(answer.result)
	switch {
	case isSet(answer.fault):
		return runlog.Error
	case string(result.get("isError")) == "true":
		return runlog.ToolError
	case textOf(result.get("resultType")) == "input_required":
		return runlog.InputRequired
	}
	return runlog.OK
}

// watchLock has the client list the tools again when the lock has changed.
func (r *relay) watchLock(ctx context.Context) {
	tick := time.NewTicker(time.Second)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
		if !r.gate.listIsStale() {
			continue
		}
		if r.shookHands.Load() {
			r.reply(ctx, fmt.Appendf(nil, `{"jsonrpc":"2.0","method":%q}`, methodListChanged))
		}
		r.open.each(func(open request) {
			if open.subscription != nil {
				const format = `{"jsonrpc":"2.0","method":%q,"params":{"_meta":{%q:%s}}}`
				r.reply(ctx, fmt.Appendf(nil, format, methodListChanged, metaPrefix+"subscriptionId", open.subscription))
			}
		})
	}
}
