package usage

import (
	"maps"
	"slices"
	"time"

	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
	"github.com/mcpvet/mcpvet/internal/model/history"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// signs is what the history shows of an entry beside its calls.
type signs struct {
	firstCall time.Time
	// offers has each tool's first offer, by its own name.
	offers    map[string]time.Time
	otherUses int
}

// readSigns gives each sign to all of its client's entries of that name, as it does not say in which project it holds.
func (l *ledger) readSigns() {
	for _, c := range known.Clients {
		found := l.histories[c].Signs
		if found == nil {
			continue
		}
		reader, _ := history.ReaderFor(c)
		for name, at := range found.Offers {
			for _, e := range l.namedBy(c, reader, name) {
				if e.offers == nil {
					e.offers = map[string]time.Time{}
				}
				e.offers[e.of.toolOf(e.Name, reader, history.Target{Encoded: name})] = at
			}
		}
		for name := range found.OtherUses {
			for _, e := range l.namedBy(c, reader, name) {
				e.otherUses++
			}
		}
	}
}

func (l *ledger) namedBy(c *client.Client, reader history.Reader, encoded string) []*entry {
	best := l.bestEntry(l.entries[c], reader, history.Target{Encoded: encoded})
	return slices.DeleteFunc(slices.Clone(l.entries[c]), func(e *entry) bool { return best == nil || e.Name != best.Name })
}

func (s *signs) sawCall(call history.Call) {
	if at := time.UnixMilli(call.At); s.firstCall.IsZero() || at.Before(s.firstCall) {
		s.firstCall = at
	}
}

func (l *ledger) signsOf(e *entry) report.Signs {
	shown := report.Signs{FirstCall: e.firstCall, Offers: e.offers, FirstOffer: firstOf(e.offers), OtherUses: e.otherUses}
	if found := l.histories[e.Client].Signs; found != nil {
		shown.ListsBegin = firstOf(found.Offers)
	}
	return shown
}

func firstOf(times map[string]time.Time) time.Time {
	if len(times) == 0 {
		return time.Time{}
	}
	return slices.MinFunc(slices.Collect(maps.Values(times)), time.Time.Compare)
}
