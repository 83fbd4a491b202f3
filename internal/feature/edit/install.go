package edit

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
)

// Install writes a prepared server into each client's file.
func (e *Editor) Install(c *Candidate) error {
	clients := c.Clients
	if len(clients) == 0 {
		clients = []*client.Client{known.Default}
	}
	e.note(c.notes...)
	destinations, err := e.destinations(clients, c.Global, c.Name)
	if err != nil {
		return err
	}
	for _, to := range destinations {
		filter, err := c.filterFields(to)
		if err != nil {
			return err
		}
		server, err := e.fitted(c, to.source)
		if err != nil {
			return err
		}
		if err := e.put(to, c.Name, server, filter, c.Replace); err != nil {
			return err
		}
		if err := e.filterOutside(c, to); err != nil {
			return err
		}
	}
	if e.plan.Empty() {
		e.Notes = []string{c.Name + " is already installed as asked"}
		for _, s := range e.inventory().Named(c.Name) {
			if !s.Enabled() && !s.Elsewhere && slices.ContainsFunc(destinations, func(to *destination) bool { return to.source.File == s.File.File }) {
				e.note("it is switched off in " + e.machine.Display(s.File.File))
			}
		}
		return nil
	}
	return e.review(c.Name)
}

// fitted adjusts the launch to one file: an entry that starts elsewhere gets absolute paths, and a frozen one
// keeps the date that it already has.
func (e *Editor) fitted(c *Candidate, source *client.Source) (client.Portable, error) {
	server, m := c.server, e.machine
	server.Args = slices.Clone(server.Args)
	switch {
	case !source.InProject() || m.Project == m.Home:
		server = anchored(server, m.WorkDir, m.Project)
	case m.WorkDir != m.Project:
		server = anchored(server, m.WorkDir, client.Refer("workspaceFolder"))
	}
	doc, err := e.open(source)
	if err != nil {
		return server, err
	}
	present := findEntry(source, doc, c.Name)
	isFreeze := func(arg string) bool { return strings.HasPrefix(arg, freezeFlag) }
	for i, arg := range server.Args {
		if isFreeze(arg) && present != nil && !c.Replace {
			if at := slices.IndexFunc(present.Args, isFreeze); at >= 0 {
				server.Args[i] = present.Args[at]
			}
		}
	}
	return server, nil
}
