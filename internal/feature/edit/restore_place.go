package edit

import (
	"cmp"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// This file writes the entries of another machine, each file's together, as every edit parses its file.

// A newcomer is one such entry.
type newcomer struct {
	*Candidate
	snapshot report.SnapshotEntry
	// words are its step's, and slot is where it is written.
	words string
	slot  place
	// err is why it is left out.
	err error
}

// placeAll gives those that it has written. One that fails leaves no trace, as the others are then written without it.
func (e *Editor) placeAll(newcomers []*newcomer) []*newcomer {
	hasFailed := func(n *newcomer) bool { return n.err != nil }
	for {
		newcomers = slices.DeleteFunc(newcomers, hasFailed)
		rewind := e.mark()
		for due := newcomers; len(due) > 0; {
			due = e.insertAll(due)
		}
		e.settleAll(slices.DeleteFunc(slices.Clone(newcomers), hasFailed))
		if !slices.ContainsFunc(newcomers, hasFailed) {
			return newcomers
		}
		rewind()
	}
}

// insertAll leaves for later those whose slot another has just taken, as where two clients share a file.
func (e *Editor) insertAll(newcomers []*newcomer) (later []*newcomer) {
	var patches []*patch
	owners := map[place]*newcomer{}
	byPatch := map[*patch]*newcomer{}
	for _, n := range newcomers {
		p, err := e.insertion(n)
		n.err = err
		switch {
		case p == nil:
		case owners[n.slot] != nil:
			later = append(later, n)
		default:
			owners[n.slot], byPatch[p], patches = n, n, append(patches, p)
		}
	}
	e.applyAll(patches)
	for p, n := range byPatch {
		n.err = p.err
	}
	return later
}

// insertion tries the entry alone, and gives what that did as a patch, or nil where nothing changes.
func (e *Editor) insertion(n *newcomer) (*patch, error) {
	defer e.mark()()
	revision := e.plan.Revision()
	e.Notes = nil
	e.note(n.notes...)
	destinations, err := e.destinations(n.Clients, n.Global, n.Name)
	if err != nil {
		return nil, err
	}
	to := destinations[0]
	if n.snapshot.Scope == string(client.Local) {
		to.source = to.source.ForProject(e.machine.Project)
	}
	settings, err := settingsOf(n.snapshot, to.source)
	if err != nil {
		return nil, err
	}
	before, err := e.open(to.source)
	if err == nil {
		err = e.put(to, n.Name, n.withStored(n.server, to.source), settings, false)
	}
	if err != nil {
		return nil, err
	}
	written := findEntry(to.source, e.planned[to.source.File], n.Name)
	n.slot = slotOf(to.source.File, written.Route, n.Name)
	if e.plan.Revision() == revision {
		return nil, nil
	}
	edits := to.source.Insertion(before, n.Name, written.Node)
	return &patch{source: to.source, edits: edits, client: n.Clients[0], steps: []string{n.words}, notes: e.Notes}, nil
}

func settingsOf(entry report.SnapshotEntry, source *client.Source) (settings []document.Field, err error) {
	for _, pair := range entry.Settings {
		doc, err := document.Parse([]byte(*cmp.Or(pair.Value, new(""))), document.JSON)
		if err != nil || !isHarmlessSetting(source.Speaks(), document.Field{Key: pair.Name, Value: doc.Root}) {
			return nil, refusef("its setting %q is none that a snapshot holds", pair.Name)
		}
		settings = append(settings, document.Field{Key: pair.Name, Value: doc.Root})
	}
	return settings, nil
}

// settleAll goes backwards, as parking an entry shifts those after it in a list.
func (e *Editor) settleAll(newcomers []*newcomer) {
	bySlot := map[place][]*newcomer{}
	for _, n := range newcomers {
		bySlot[n.slot] = append(bySlot[n.slot], n)
	}
	site := client.NewSite(e.machine, client.Everywhere)
	for _, s := range slices.Backward(e.inventory().Servers) {
		if len(s.Route) == 0 {
			continue
		}
		slot := slotOf(s.File.File, s.Route, s.Key)
		for _, n := range bySlot[slot] {
			n.err = e.settle(site, s, n)
		}
		delete(bySlot, slot)
	}
}

// settle holds a written entry to the policy, lets it have its stored secrets, and switches it off if it was.
func (e *Editor) settle(site *client.Site, s *inventory.Server, n *newcomer) error {
	if err := refuse(s.Label()+" is refused:", e.judge.AgainstEntry(s)); err != nil {
		return err
	}
	if len(n.keys) > 0 {
		if _, err := e.runWithSecrets(s); err != nil {
			return err
		}
		s = e.asPlanned(s)
	}
	if n.snapshot.Enabled {
		return nil
	}
	if toggles := site.Toggles(s.Client, s.Entry); len(toggles) > 0 {
		return e.turnOff(toggles)
	}
	return e.park(s)
}
