package usage

import (
	"cmp"
	"slices"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/history"
)

// leeway is how far the guard's time of a call may lie outside the transcript's, in milliseconds.
const leeway = 2000

// loggedCall is a call in the guard's log.
type loggedCall struct {
	history.Call
	callee
	// client is nil where neither the log nor the entries tell.
	client *client.Client
}

// readGuard gives each run to its entry, and keeps its calls for countCalls.
func (l *ledger) readGuard(since time.Time) {
	runs, skipped, err := history.ReadGuard(l.machine, since)
	if skipped > 0 {
		l.notes = append(l.notes, "the guard's log: "+tty.Count(skipped, "line")+" cut off or of an unknown shape, and passed over")
	}
	if err != nil {
		l.guardUnknown = "the guard's log cannot be read"
	}
	guarded := map[string][]*entry{}
	for _, s := range l.servers {
		for _, e := range s.entries {
			if guard := e.Guard(); guard != nil {
				name := l.mask(cmp.Or(guard.Name, e.Name))
				guarded[name] = append(guarded[name], e)
			}
		}
	}
	for _, run := range runs {
		by, owner := l.ownerOf(run, guarded[run.Server])
		if len(l.Clients) > 0 && (by == nil || l.leavesOut(by)) {
			continue
		}
		l.runs = append(l.runs, run)
		if owner.entry != nil {
			owner.entry.runs = append(owner.entry.runs, run)
		}
		for _, call := range run.Calls {
			owner.tool, owner.server.rawTools[call.Tool] = call.Tool, true
			l.logged = append(l.logged, loggedCall{call, owner, by})
		}
	}
}

// ownerOf finds whose run it was, among the entries that log under its name.
func (l *ledger) ownerOf(run *history.Run, guarded []*entry) (*client.Client, callee) {
	own := slices.DeleteFunc(slices.Clone(guarded), func(e *entry) bool { return run.Client != nil && e.Client != run.Client })
	if len(own) == 1 && (run.Client != nil || len(l.Clients) == 0) {
		return own[0].Client, callee{server: own[0].of, entry: own[0]}
	}
	for _, e := range own {
		e.sharesRuns = e.sharesRuns || len(run.Calls) > 0
	}
	if len(own) > 0 {
		return run.Client, callee{server: own[0].of}
	}
	// The entry is no longer guarded.
	found := l.calleeOf(run.Client, history.Reader{}, history.Target{Server: run.Server})
	if found.entry == nil && len(guarded) > 0 {
		found.server = guarded[0].of
	}
	return run.Client, found
}

// witness is a call in a transcript, which may be one in the guard's log too.
type witness struct {
	history.Call
	client  *client.Client
	isTaken bool
}

type serverTool struct {
	server *server
	tool   string
}

// witnesses holds the transcripts' calls of the tools that the guard has logged.
type witnesses map[serverTool][]*witness

// unwitnessed gives the logged calls that no transcript has: not by their id, and not at their time.
// Each call of a transcript stands for one of the log at most.
func (w witnesses) unwitnessed(logged []loggedCall) []loggedCall {
	byID := map[uint64]*witness{}
	for _, calls := range w {
		slices.SortFunc(calls, func(a, b *witness) int { return cmp.Compare(a.end(), b.end()) })
		for _, call := range calls {
			byID[call.ID] = call
		}
	}
	logged = slices.DeleteFunc(logged, func(call loggedCall) bool { return call.ID != 0 && byID[call.ID].take() })
	slices.SortStableFunc(logged, func(a, b loggedCall) int { return cmp.Compare(a.At, b.At) })
	return slices.DeleteFunc(logged, func(call loggedCall) bool {
		key := serverTool{call.server, call.tool}
		// What has ended before this call has also ended before the later ones.
		for len(w[key]) > 0 && (w[key][0].isTaken || w[key][0].end() < call.At) {
			w[key] = w[key][1:]
		}
		return slices.ContainsFunc(w[key], func(other *witness) bool {
			return other.start() <= call.At && (call.client == nil || call.client == other.client) && other.take()
		})
	})
}

func (w *witness) start() int64 { return w.At - 1000*int64(w.Earlier) - leeway }

func (w *witness) end() int64 { return w.At + 1000*int64(w.Later) + leeway }

func (w *witness) take() bool {
	if w == nil || w.isTaken {
		return false
	}
	w.isTaken = true
	return true
}

func sessionsOf(runs []*history.Run) []history.Session {
	return each(runs, func(run *history.Run) history.Session { return run.Session })
}
