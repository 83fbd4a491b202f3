package edit

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/client"
	"github.com/mcpvet/mcpvet/internal/client/known"
)

// Install writes a prepared server into each client's file.
func (e *Editor) Install(c *Candidate) error {
	clients := c.Clients
	if len(clients) == 0 {
		clients = []*client.Client{known.ByID("claude-code")}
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
		return nil
	}
	return e.review(c.Name)
}

// fitted adjusts the launch to one file: a user-wide entry names the project by its path, and a frozen one
// keeps the date that it already has.
func (e *Editor) fitted(c *Candidate, source *client.Source) (client.Portable, error) {
	server := c.server
	server.Args = slices.Clone(server.Args)
	doc, err := e.open(source)
	if err != nil {
		return server, err
	}
	isFreeze := func(arg string) bool { return strings.HasPrefix(arg, freezeFlag) }
	for i, arg := range server.Args {
		if arg == client.Refer("workspaceFolder") && !source.InProject() {
			server.Args[i] = e.machine.Project
		}
		if present := findEntry(source, doc, c.Name); isFreeze(arg) && present != nil && !c.Replace {
			if at := slices.IndexFunc(present.Args, isFreeze); at >= 0 {
				server.Args[i] = present.Args[at]
			}
		}
	}
	return server, nil
}
