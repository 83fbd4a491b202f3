package guard

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"
)

const (
	fetchTimeLimit = 30 * time.Second
	mostPages      = 1000
)

// fetched is a list of tools that we asked for ourselves, since a client may call a tool that it has not listed.
type fetched struct {
	sightings
	// err is why the list is incomplete.
	err error
	at  time.Time
}

func (r *relay) fetchTools(ctx context.Context, l line) *fetched {
	list := &fetched{sightings: sightings{}}
	list.err = r.listTools(ctx, l, func(page []byte) { r.gate.look(page, list.sightings) })
	if list.err == nil {
		r.gate.learn(list.sightings)
	}
	list.at = time.Now()
	return list
}

// listTools asks in the name of the client that sent the line, as the list depends on what it declares.
func (r *relay) listTools(ctx context.Context, l line, read func(page []byte)) error {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeLimit)
	defer cancel()
	params := map[string]any{}
	call := objectOf(l.messages[slices.IndexFunc(l.messages, message.isCall)].params)
	if isModern(call) {
		meta := map[string]json.RawMessage{}
		for _, member := range call.object("_meta") {
			if slices.Contains([]string{metaPrefix + "protocolVersion", metaPrefix + "clientCapabilities", metaPrefix + "clientInfo"}, member.name) {
				meta[member.name] = member.value
			}
		}
		params["_meta"] = meta
	}
	return r.fetchPages(ctx, params, read)
}

func (r *relay) fetchPages(ctx context.Context, params map[string]any, read func(page []byte)) error {
	followed := map[string]bool{}
	for range mostPages {
		answer, err := r.ask(ctx, methodList, params)
		if err != nil {
			return err
		}
		cursor := objectOf(answer.result).get("nextCursor")
		switch {
		// Some servers mean "no more" by an empty cursor, and refuse it.
		case answer.result == nil && params["cursor"] == "":
			return nil
		// A bridge's error says what to do, and the client would get it for a list of its own too.
		case answer.result == nil && r.gate != nil && r.gate.hosted && isBridges(answer.fault):
			return errors.New(textOf(objectOf(answer.fault).get("message")))
		case answer.result == nil:
			return errors.New("it answers with an error")
		}
		read(answer.result)
		if !isString(cursor) || followed[string(cursor)] {
			return nil
		}
		params["cursor"], followed[string(cursor)] = textOf(cursor), true
	}
	return errors.New("it has more than the limit of 1,000 pages")
}

func (r *relay) ask(ctx context.Context, method string, params map[string]any) (message, error) {
	id, answer := encode(r.ownID+rand.Text()), make(chan message, 1)
	r.open.add(id, request{method: method, answer: answer})
	defer r.open.take(id)
	r.toServer(ctx, fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"method":%q,"params":%s}`+"\n", id, method, encode(params)))
	select {
	case m := <-answer:
		return m, nil
	case <-r.serverDone:
		return message{}, errors.New("it has ended")
	case <-ctx.Done():
		return message{}, fmt.Errorf("it gives no answer within %s", fetchTimeLimit)
	}
}
