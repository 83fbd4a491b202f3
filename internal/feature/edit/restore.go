package edit

import (
	"fmt"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/snapshot"
)

// Restore puts back the entries that have vanished since the last snapshot. A name also brings back one that was
// removed on purpose. It leaves out what would never be started.
func (e *Editor) Restore(names []string) error {
	inv := e.inventory()
	due, err := dueEntries(inv, names)
	if err == nil {
		err = snapshot.Unseal(e.machine, due)
	}
	if err != nil {
		return err
	}
	rewind := e.mark()
	e.restoreAll(due)
	reasons := map[place]string{}
	for _, s := range e.inventory().Servers {
		reasons[slotOf(s.File.File, s.Route, s.Key)], _ = e.judge.AgainstStart(s)
	}
	rewind()
	due = slices.DeleteFunc(due, func(entry snapshot.Entry) bool {
		reason := reasons[slotOf(e.machine.Unstored(entry.File), entry.Route, entry.Name)]
		if reason != "" {
			e.leaveOut(entry.Name, entry.Client, "it is "+reason)
		}
		return reason != ""
	})
	e.restoreAll(due)
	err = e.keepOff(due)
	e.noteMissing()
	return err
}

func dueEntries(inv *inventory.Inventory, names []string) ([]snapshot.Entry, error) {
	last, err := snapshot.Load(inv.Machine)
	if err != nil {
		return nil, err
	}
	if len(last.Entries) == 0 {
		return nil, refusef("there is no snapshot to restore from; mcpvet snapshot takes one, as every change does")
	}
	absent := last.Absent(inv)
	if len(names) == 0 {
		return slices.Concat(last.Missing(inv), inUnreadableFiles(inv, absent)), nil
	}
	var due []snapshot.Entry
	for _, name := range names {
		isOther := func(entry snapshot.Entry) bool { return entry.Name != name }
		named := slices.DeleteFunc(slices.Clone(absent), isOther)
		if len(named) == 0 && len(inv.Named(name)) == 0 {
			return nil, mistakef("the snapshot has no server %q for this place", name)
		}
		// Where some copies have vanished, those that were removed on purpose stay away.
		if slices.ContainsFunc(named, func(entry snapshot.Entry) bool { return !entry.Removed }) {
			named = slices.DeleteFunc(named, func(entry snapshot.Entry) bool { return entry.Removed })
		}
		due = append(due, named...)
	}
	return due, nil
}

func inUnreadableFiles(inv *inventory.Inventory, absent []snapshot.Entry) []snapshot.Entry {
	return slices.DeleteFunc(absent, func(entry snapshot.Entry) bool {
		return entry.Removed || !slices.ContainsFunc(inv.Files, func(file *inventory.File) bool {
			return file.Err != nil && file.File == inv.Machine.Unstored(entry.File)
		})
	})
}

func (e *Editor) restoreAll(entries []snapshot.Entry) {
	entries = slices.DeleteFunc(slices.Clone(entries), func(entry snapshot.Entry) bool { return e.declines("restore " + entry.Name) })
	for _, ofFile := range lists.GroupBy(entries, func(entry snapshot.Entry) known.Origin { return entry.Origin }) {
		for i, p := range e.restoreFile(ofFile) {
			if p.err != nil {
				e.leaveOut(ofFile[i].Name, ofFile[i].Client, p.err.Error())
			}
		}
	}
}

// restoreFile puts back the entries of one file together, and gives their patches in the same order.
func (e *Editor) restoreFile(entries []snapshot.Entry) []*patch {
	source := entries[0].Source(e.machine)
	putBack, err := e.returnsTo(source)
	if err != nil {
		return slices.Repeat([]*patch{{err: fmt.Errorf("%w; mend that file or move it away, and restore again", err)}}, len(entries))
	}
	var patches []*patch
	for _, entry := range entries {
		p := &patch{source: source, client: source.Client, steps: []string{"restore " + entry.Name}}
		p.edits, p.err = putBack(entry.Name, entry.Route, entry.Text)
		patches = append(patches, p)
	}
	e.applyAll(slices.DeleteFunc(slices.Clone(patches), func(p *patch) bool { return p.err != nil }))
	return patches
}

// keepOff switches off again the entries whose switch has vanished with them.
func (e *Editor) keepOff(entries []snapshot.Entry) error {
	wasOff := map[place]bool{}
	for _, entry := range entries {
		wasOff[slotOf(e.machine.Unstored(entry.File), entry.Route, entry.Name)] = entry.Off
	}
	site := client.NewSite(e.machine, client.Everywhere)
	for _, s := range e.inventory().Servers {
		if !s.Enabled() || !wasOff[slotOf(s.File.File, s.Route, s.Key)] {
			continue
		}
		err := e.turnOff(site.Toggles(s.Client, s.Entry))
		if err != nil {
			return err
		}
	}
	return nil
}
