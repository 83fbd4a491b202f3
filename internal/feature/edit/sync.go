package edit

import (
	"fmt"
	"slices"

	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// Sync makes other copies of a server run what from's does: all of them, or those of the given clients,
// which get one if they have none.
func (e *Editor) Sync(name string, from *client.Client, to []*client.Client, global bool) error {
	inv := e.inventory()
	e.noteUnreadable(inv)
	copies := slices.DeleteFunc(inv.Named(name), func(s *inventory.Server) bool { return s.Elsewhere })
	origin := pickOrigin(copies, from)
	if origin == nil {
		return noSuchServer(inv, name, " in "+from.Name)
	}
	lead := fmt.Sprintf("the %s entry of %s is not spread, because of:", origin.Client.ID, origin.Label())
	if err := refuse(lead, e.judge.AgainstSpread(origin.Merged())); err != nil {
		return err
	}
	if err := e.confirmAll(copies); err != nil {
		return err
	}
	server := e.portable(origin.Merged())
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
		if err := e.align(s, origin, server); err != nil {
			return err
		}
	}
	if len(to) == 0 && others == 0 {
		e.notef("no other client has %s; add it to one with --to CLIENT", name)
	}
	if err := e.addCopies(name, origin, server, lacking, global || origin.Scope != client.Project && origin.Scope != client.Local); err != nil {
		return err
	}
	return e.review(name)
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

func (e *Editor) addCopies(name string, origin *inventory.Server, server client.Portable, clients []*client.Client, global bool) error {
	destinations, err := e.destinations(clients, global, name)
	if err != nil {
		return err
	}
	for _, to := range destinations {
		if err := refuseSecretInLine(origin, server, nil); err != nil {
			return err
		}
		e.noteWithheld(origin, nil)
		if err := e.put(to, name, carried(server, origin, to.source), nil, false); err != nil {
			return err
		}
	}
	if len(destinations) > 0 && !origin.Enabled() {
		e.notef("%s is switched off in %s, and the new copy is on", name, origin.Client.Name)
	}
	return nil
}
