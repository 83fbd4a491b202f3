package edit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// SyncRequest is what the user asks to bring into line.
type SyncRequest struct {
	// Names is empty for all the servers of From.
	Names []string
	From  *client.Client
	// To names the clients to change, which get a copy if they have none. Without any, all copies change.
	To                  []*client.Client
	Global, VersionOnly bool
}

// Sync makes the other copies of some servers run what those of one client do. Of several, one that is refused is left out.
func (e *Editor) Sync(r SyncRequest) error {
	inv := e.inventory()
	e.noteUnreadable(inv)
	e.Unfinished = slices.ContainsFunc(inv.Files, r.misses)
	if len(r.Names) == 1 {
		return e.syncOne(inv, r.Names[0], r)
	}
	names := r.Names
	if len(names) == 0 {
		names = namesIn(inv, r.From)
	}
	if len(names) == 0 && !e.Unfinished {
		e.notef("%s has no servers here", r.From.Name)
	}
	seen := -1
	for _, name := range lists.SortedSet(names) {
		if e.plan.Revision() != seen {
			inv, seen = e.inventory(), e.plan.Revision()
		}
		if e.Unfinished && pickOrigin(copiesHere(inv, name), r.From) == nil {
			e.note(noSuchServer(inv, name, "").Error())
			continue
		}
		err := e.tryOrLeaveOut(name, r.From.ID, func() error { return e.syncOne(inv, name, r) })
		if err != nil {
			return err
		}
	}
	return nil
}

// misses reports whether a file cannot be read that the sync would have taken a server from, or changed.
func (r SyncRequest) misses(file *inventory.File) bool {
	reads := func(c *client.Client) bool { return c == file.Client || slices.Contains(file.Readers, c.ID) }
	isTarget := (len(r.To) == 0 || slices.ContainsFunc(r.To, reads)) && file.Owned() && (!r.Global || !file.InProject())
	return file.Err != nil && (isTarget || reads(r.From))
}

// namesIn lists the servers that the user has given a client, here or everywhere.
func namesIn(inv *inventory.Inventory, c *client.Client) []string {
	var names []string
	for _, s := range inv.Servers {
		if !s.Elsewhere && !s.Ignored && foreign(s) == "" && pickOrigin([]*inventory.Server{s}, c) != nil {
			names = append(names, s.Name)
		}
	}
	return names
}

func copiesHere(inv *inventory.Inventory, name string) []*inventory.Server {
	return slices.DeleteFunc(inv.Named(name), func(s *inventory.Server) bool { return s.Elsewhere })
}

func (e *Editor) syncOne(inv *inventory.Inventory, name string, r SyncRequest) error {
	to, global, before := r.To, r.Global, e.plan.Revision()
	copies := copiesHere(inv, name)
	origin := pickOrigin(copies, r.From)
	if origin == nil {
		return noSuchServer(inv, name, " in "+r.From.Name)
	}
	if len(r.Names) == 0 && len(to) == 0 && len(copies) == 1 {
		// Nobody named it, and it has no copy to change.
		return nil
	}
	lead := fmt.Sprintf("the %s entry of %s is not spread, because of:", origin.Client.ID, origin.Label())
	if err := refuse(lead, e.judge.AgainstSpread(origin.Merged())); err != nil {
		return err
	}
	if err := e.confirmAll(copies); err != nil {
		return err
	}
	e.lineage.copied[name] = origin
	lacking := slices.Clone(to)
	// A copy that is the very text of another has nothing of its own to change.
	seen := []*inventory.Server{origin}
	others := 0
	for _, s := range copies {
		holds := func(c *client.Client) bool {
			return c == s.Client || c.Borrows == s.Client.ID && slices.Contains(s.Source.Readers, c.ID)
		}
		isAskedFor := len(to) == 0 || slices.ContainsFunc(to, holds)
		if s.Ignored || !isAskedFor || global && s.Scope != client.User {
			continue
		}
		lacking = slices.DeleteFunc(lacking, holds)
		// Another scope of the same client differs on purpose, unless that client is named.
		differsOnPurpose := s.Client == origin.Client && len(to) == 0
		if s == origin || s.Transport == "" && s.Partial || differsOnPurpose {
			continue
		}
		others++
		if slices.ContainsFunc(seen, func(other *inventory.Server) bool { return sameEntry(other, s) }) {
			continue
		}
		seen = append(seen, s)
		if err := e.syncCopy(s, origin, r.VersionOnly); err != nil {
			return err
		}
	}
	if len(to) == 0 && others == 0 && len(r.Names) > 0 {
		e.notef("no other client has %s; add it to one with --to CLIENT", name)
	}
	if r.VersionOnly {
		for _, c := range lacking {
			e.notef("%s has no %s, and --version-only adds none", c.Name, name)
		}
		lacking = nil
	}
	err := e.addCopies(inv, origin, lacking, global || origin.Scope != client.Project && origin.Scope != client.Local)
	if err != nil || e.plan.Revision() == before {
		return err
	}
	return e.review(name)
}

func (e *Editor) syncCopy(s, origin *inventory.Server, versionOnly bool) error {
	if reason := foreign(s); reason != "" {
		e.notef("the copy in %s stays, as %s", e.machine.Display(s.File.File), reason)
		return nil
	}
	edit := func() error {
		if versionOnly {
			return e.alignVersion(s, origin)
		}
		return e.align(s, origin, e.portable(origin.Merged()))
	}
	return e.revise([]*client.Client{s.Client}, edit, func() string { return changesInWords("sync "+s.Label(), s, e.reread(s)) })
}

// pickOrigin finds the copy that the client uses here.
func pickOrigin(copies []*inventory.Server, from *client.Client) *inventory.Server {
	var best *inventory.Server
	merit := func(s *inventory.Server) int {
		total := 0
		for _, good := range []bool{s.Client == from, !s.Ignored, s.HiddenBy == nil, !s.Source.Optional, s.Enabled()} {
			total *= 2
			if good {
				total++
			}
		}
		return total
	}
	for _, s := range copies {
		reads := s.Client == from || slices.Contains(s.Source.Readers, from.ID)
		if reads && s.Merged().Transport != "" && (best == nil || merit(s) > merit(best)) {
			best = s
		}
	}
	return best
}

func (e *Editor) addCopies(inv *inventory.Inventory, origin *inventory.Server, clients []*client.Client, global bool) error {
	destinations, err := e.destinations(clients, global, origin.Name)
	if err != nil {
		return err
	}
	for _, to := range destinations {
		if slices.ContainsFunc(inv.Files, func(file *inventory.File) bool { return file.Err != nil && file.File == to.source.File }) {
			continue
		}
		describe := func() string { return "add " + origin.Label() + ": " + runsInWords(origin.Merged()) }
		err = e.revise(to.clients, func() error { return e.addCopy(origin, to) }, describe)
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *Editor) addCopy(origin *inventory.Server, to *destination) error {
	server := e.portable(origin.Merged())
	if err := refuseSecretInLine(origin, server, nil); err != nil {
		return err
	}
	e.noteWithheld(origin, nil)
	if keys := origin.SecretKeys(); origin.Guard() != nil && to.source.InProject() && !origin.Checkout {
		e.notef("%s is shared, so its copy of %s starts without mcpvet run", e.machine.Display(to.source.File), origin.Label())
		if len(keys) > 0 {
			e.notef("it refers to variables in place of the stored secrets %s", strings.Join(keys, ", "))
		}
	}
	if !origin.Enabled() {
		e.notef("%s is switched off in %s, and the new copy is on", origin.Name, origin.Client.Name)
	}
	return e.put(to, origin.Name, carried(server, origin, to.source), nil, false)
}
