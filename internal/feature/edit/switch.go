package edit

import (
	"cmp"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
	"github.com/mcpvet/mcpvet/internal/model/disabled"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// Disable switches every entry of those names off, and parks one whose client has no switch.
func (e *Editor) Disable(names ...string) error {
	before := e.inventory()
	for _, name := range names {
		copies, err := e.copiesToEdit(name)
		if err != nil {
			return err
		}
		err = e.disableAll(copies)
		if err != nil {
			return err
		}
	}
	e.noteBystanders(before, names)
	return nil
}

func (e *Editor) disableAll(copies []*inventory.Server) error {
	site := client.NewSite(e.machine, client.Everywhere)
	var parked []*inventory.Server
	for _, s := range copies {
		if slices.ContainsFunc(parked, func(done *inventory.Server) bool { return sameEntry(done, s) }) || s.Source.ParkedFrom != nil {
			continue
		}
		if len(site.Toggles(s.Client, s.Entry)) == 0 && s.Enabled() {
			err := e.step("park "+s.Label()+", for lack of an off switch", s.Client, func() error { return e.park(s) })
			if err != nil {
				return err
			}
			parked = append(parked, s)
			continue
		}
		for _, reader := range e.readersOf(site, s) {
			toggles := site.Toggles(reader, s.Entry)
			if len(toggles) == 0 && reader != s.Client {
				e.notef("%s also reads %s, and keeps its switch to itself: %s", reader.Name, e.machine.Display(s.File.File), reader.Dialect.OffHint)
			}
			err := e.step("switch "+s.Label()+" off", reader, func() error { return e.turnOff(toggles) })
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// readersOf lists the clients that are asked for and that load the entry: its own, and others that are in use here.
func (e *Editor) readersOf(site *client.Site, s *inventory.Server) []*client.Client {
	var readers []*client.Client
	for _, id := range append([]string{s.Client.ID}, s.Source.Readers...) {
		reader := known.ByID(id)
		if slices.Contains(e.options.Clients, id) || len(e.options.Clients) == 0 && (reader == s.Client || site.IsInUse(reader)) {
			readers = append(readers, reader)
		}
	}
	return readers
}

// turnOff sets the first toggle, unless one holds the entry off already.
func (e *Editor) turnOff(toggles []client.Toggle) error {
	for _, toggle := range toggles {
		doc, err := e.open(settingsFile(toggle.File))
		if err != nil || len(toggle.TurnOn(doc.Root)) > 0 {
			return err
		}
	}
	if len(toggles) == 0 {
		return nil
	}
	err := e.recordAddition(toggles[0])
	if err != nil {
		return err
	}
	return e.apply(settingsFile(toggles[0].File), toggles[0].TurnOff())
}

// recordAddition remembers the keys that a toggle is about to bring, so that enable can give the same bytes back.
func (e *Editor) recordAddition(toggle client.Toggle) error {
	doc := e.planned[toggle.File]
	if doc.Root.At(toggle.Route) != nil {
		return nil
	}
	depth := 0
	for !doc.Absent && (depth == 0 || doc.Root.At(toggle.Route[:depth]) != nil) {
		depth++
	}
	addition := disabled.Addition{File: e.machine.Stored(toggle.File), Route: toggle.Route[:depth]}
	return e.amendLedger(func(ledger *disabled.Ledger) {
		ledger.Added = append(slices.DeleteFunc(ledger.Added, addition.Covers), addition)
	})
}

// Enable switches every entry of those names on, and puts a parked one back.
func (e *Editor) Enable(names ...string) error {
	before := e.inventory()
	for _, name := range names {
		copies, err := e.copiesToEdit(name)
		if err != nil {
			return err
		}
		for _, s := range copies {
			err = e.enable(s)
			if err != nil {
				return err
			}
		}
	}
	e.noteBystanders(before, names)
	return e.reviewEnabled(before, names)
}

func (e *Editor) enable(s *inventory.Server) error {
	what := "switch " + s.Label() + " on"
	if s.Source.ParkedFrom != nil {
		return e.step(what, s.Client, func() error { return e.unpark(s) })
	}
	site := client.NewSite(e.machine, client.Everywhere)
	for _, reader := range e.readersOf(site, s) {
		for _, toggle := range append(site.Toggles(reader, s.Entry), s.PresumedToggles()...) {
			err := e.step(what, reader, func() error { return e.turnOn(toggle) })
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// turnOn clears a toggle, and takes out the keys that were there only for it.
func (e *Editor) turnOn(toggle client.Toggle) error {
	source := settingsFile(toggle.File)
	doc, err := e.open(source)
	if err != nil {
		return err
	}
	edits := toggle.TurnOn(doc.Root)
	if len(edits) == 0 {
		return nil
	}
	ledger, err := e.ledger()
	if err != nil {
		return err
	}
	own := disabled.Addition{File: e.machine.Stored(toggle.File), Route: toggle.Route}
	at := slices.IndexFunc(ledger.Added, func(addition disabled.Addition) bool { return addition.Covers(own) })
	if at < 0 || toggle.Item != nil && len(doc.Root.At(toggle.Route).Elements()) > len(edits) {
		return e.apply(source, edits...)
	}
	added, depth := ledger.Added[at], len(toggle.Route)
	for depth > len(added.Route) && len(doc.Root.At(toggle.Route[:depth-1]).Members()) == 1 {
		depth--
	}
	if depth == 0 && doc.Comment.Line == 0 {
		err = e.overwrite(source, nil)
	} else {
		err = e.apply(source, document.Delete(toggle.Route[:max(depth, 1)]))
	}
	if err != nil || depth > len(added.Route) {
		return err
	}
	return e.amendLedger(func(ledger *disabled.Ledger) { ledger.Added = slices.DeleteFunc(ledger.Added, added.Covers) })
}

// reviewEnabled refuses to switch on what would never be started, and says what else still holds an entry off.
func (e *Editor) reviewEnabled(before *inventory.Inventory, names []string) error {
	wasOn := enabledPlaces(before)
	var stuck []string
	for _, s := range e.inventory().Servers {
		if !slices.Contains(names, s.Name) || s.Elsewhere || wasOn[placeOf(s)] || e.declines("switch "+s.Label()+" on") {
			continue
		}
		if !s.Enabled() {
			stuck = append(stuck, s.Mask(s.Name+" stays off in "+s.Client.Name+": "+lists.JoinFilled("; ", s.Off, s.Step)))
			continue
		}
		reason, _ := e.judge.AgainstStart(s)
		if reason != "" {
			return refusef("%s in %s stays off: it is %s", s.Label(), s.Client.Name, reason)
		}
		e.note(s.Mask(lists.JoinFilled("; ", s.Waiting, s.Step)))
	}
	if len(stuck) > 0 && e.plan.Empty() {
		return refusef("%s", lists.JoinFilled("\n", stuck...))
	}
	e.note(stuck...)
	return nil
}

// noteBystanders names the other entries that a switch reaches, as some clients keep theirs by name alone.
func (e *Editor) noteBystanders(before *inventory.Inventory, names []string) {
	wasOn := enabledPlaces(before)
	for _, s := range e.inventory().Servers {
		if wasOn[placeOf(s)] && !s.Enabled() && (s.Elsewhere || !slices.Contains(names, s.Name)) {
			e.notef("the switch of %s also turns off %s in %s", s.Client.Name, s.Label(), cmp.Or(s.Project, e.machine.Display(s.File.File)))
		}
	}
}

func enabledPlaces(inv *inventory.Inventory) map[place]bool {
	enabled := map[place]bool{}
	for _, s := range inv.Servers {
		enabled[placeOf(s)] = s.Enabled()
	}
	return enabled
}
