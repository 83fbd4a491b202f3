package guard

import (
	"bytes"
	"maps"
	"slices"
	"sync"
	"time"
)

// A request is one that awaits the server's answer.
type request struct {
	method string
	// tool, callID, since and size are a call's.
	tool, callID string
	since        time.Time
	size         int
	// continues is set for a later page of tools.
	continues bool
	// subscription is the id of a subscription to changes of the tools.
	subscription []byte
	// answer is set for a request of our own.
	answer chan message
}

// requests are the open ones, by id. The server's own have ids of their own, and need no record.
type requests struct {
	mu   sync.Mutex
	byID map[string]request
}

// Beyond these limits a request passes all the same. Its answer is judged like one that nobody asked for.
const mostOpen, longestID = 10000, 1 << 10

func (rs *requests) add(id []byte, r request) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if rs.byID == nil {
		rs.byID = map[string]request{}
	}
	key := keyOf(id)
	if _, taken := rs.byID[key]; taken {
		// Nobody can tell which of the two an answer is for.
		delete(rs.byID, key)
	} else if r.answer != nil || len(rs.byID) < mostOpen && len(id) <= longestID {
		r.subscription = bytes.Clone(r.subscription)
		rs.byID[key] = r
	}
}

func (rs *requests) has(id []byte) bool {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	_, found := rs.byID[keyOf(id)]
	return found
}

// take gives the zero request for an id that is not open.
func (rs *requests) take(id []byte) request {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	key := keyOf(id)
	r := rs.byID[key]
	delete(rs.byID, key)
	return r
}

func (rs *requests) each(visit func(request)) {
	rs.mu.Lock()
	open := slices.Collect(maps.Values(rs.byID))
	rs.mu.Unlock()
	for _, r := range open {
		visit(r)
	}
}
