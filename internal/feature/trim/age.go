package trim

import (
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/change"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/snapshot"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/stored"
)

// past is what our own records say of when entries and tools came.
type past struct {
	machine host.Machine
	// states are the machine before each of our changes within the history, newest first.
	states   []state
	snapshot *snapshot.Snapshot
	records  []stored.Record
	// notes name the records that could not be read.
	notes []string
}

type state struct {
	until time.Time
	*inventory.Inventory
}

func newPast(m host.Machine, usage *report.Usage) *past {
	p := &past{machine: m}
	begin := m.Now()
	for _, history := range usage.History {
		if history.From != nil && history.From.Before(begin) {
			begin = *history.From
		}
	}
	states, errJournal := change.StatesSince(m, begin)
	for _, s := range states {
		p.states = append(p.states, state{s.Until, inventory.Load(m, inventory.Options{Planned: s.Files}).ByReader()})
	}
	var errSnapshot, errRecords error
	p.snapshot, errSnapshot = snapshot.Load(m)
	p.records, errRecords = stored.All(m)
	for _, err := range []error{errJournal, errSnapshot, errRecords} {
		if err != nil {
			p.notes = append(p.notes, "something new may pass for old, as a record could not be read: "+err.Error())
		}
	}
	return p
}

// middle is the time after which a newcomer has missed most of an entry's history.
func middle(r reading) time.Time {
	seen := r.use.Seen
	if seen.From == nil || seen.To == nil {
		return time.Time{}
	}
	return seen.From.Add(seen.To.Sub(*seen.From) / 2)
}

func isBy(t, limit time.Time) bool { return !t.IsZero() && !t.After(limit) }

// ageOf gives a time in the later half of the history, or after it, until which the entry was missing or off.
// Without one, isOld says that something shows it to have been there before.
func (p *past) ageOf(r reading) (came time.Time, isOld bool) {
	half := middle(r)
	for _, s := range p.states {
		if s.until.After(half) && s.find(r) == nil {
			return s.until, false
		}
	}
	since, lacking := p.snapshot.Age(p.machine, r.Server)
	switch {
	case lacking.After(half) && since.After(lacking):
		return lacking, false
	case isBy(r.use.FirstCall, half) || isBy(r.use.FirstOffer, half):
		return time.Time{}, true
	case isBy(r.use.ListsBegin, half) && r.use.FirstOffer.After(half):
		return r.use.FirstOffer, false
	}
	return time.Time{}, isBy(since, half)
}

// find gives the entry as it was, if it was on.
func (s state) find(r reading) *inventory.Server {
	for _, old := range s.Named(r.Name) {
		if old.Client == r.Client && !old.Elsewhere && old.Scope == r.Scope && old.Merged().Enabled() {
			return old.Merged()
		}
	}
	return nil
}

// isNewTool reports whether a tool has missed most of the history. One of which nothing is known is as old as its
// server, unless that has been updated since.
func (p *past) isNewTool(r reading, tool string) bool {
	half := middle(r)
	isUpdated := false
	for _, s := range p.states {
		old := s.find(r)
		if old == nil || !s.until.After(half) {
			continue
		}
		if !old.Filter.Permits(tool) && r.Filter.Permits(tool) {
			return true
		}
		isUpdated = isUpdated || old.Identity().Line != r.Identity().Line
	}
	listed, wasAdded := stored.FirstListed(p.listsOf(r), tool)
	switch {
	case isBy(r.use.Offers[tool], half):
		return false
	case isBy(r.use.FirstOffer, half):
		return true
	}
	return !isBy(listed, half) && (wasAdded || isUpdated)
}

// listsOf gives the stored lists of an entry's name and package, in any version.
func (p *past) listsOf(r reading) []stored.Listed {
	name := ""
	if pkg := r.Identity().Package; pkg != nil {
		name = pkg.Name
	}
	var lists []stored.Listed
	for _, record := range p.records {
		if record.Listed != nil && !record.Smoke && record.Name == r.Label() && record.Package == name {
			lists = append(lists, *record.Listed)
		}
	}
	return lists
}
