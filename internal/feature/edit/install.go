package edit

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// Install writes prepared servers into each client's file.
func (e *Editor) Install(candidates ...*Candidate) error {
	for _, c := range candidates {
		if err := e.installOne(c); err != nil {
			return err
		}
	}
	// They share one keeper.
	if at := slices.IndexFunc(candidates, func(c *Candidate) bool { return c.keeper != nil }); at >= 0 && !e.plan.Empty() {
		e.plan.First(candidates[at].keeper.save)
	}
	return nil
}

func (e *Editor) installOne(c *Candidate) error {
	earlier, revision, declined := len(e.Notes), e.plan.Revision(), len(e.plan.Declined)
	e.note(c.notes...)
	destinations, err := e.destinations(c.targetClients(), c.Global, c.Name)
	if err != nil {
		return err
	}
	for _, to := range destinations {
		if _, err := e.open(to.source); err != nil {
			return err
		}
		old := e.plannedEntry(to.source, c.Name)
		describe := func() string { return e.installInWords(c, old, e.plannedEntry(to.source, c.Name)) }
		err = e.revise(to.clients, func() error { return e.installInto(c, to) }, describe)
		if err != nil {
			return err
		}
	}
	if (e.plan.Empty() || e.plan.Revision() == revision) && len(e.plan.Declined) == declined {
		e.Notes = append(e.Notes[:earlier], c.Name+" is already installed as asked")
		for _, s := range e.inventory().Named(c.Name) {
			if !s.Enabled() && !s.Elsewhere && slices.ContainsFunc(destinations, func(to *destination) bool { return to.source.File == s.File.File }) {
				e.note("it is switched off in " + e.machine.Display(s.File.File))
			}
		}
		return nil
	}
	e.keepAnswers(c)
	return e.review(c.Name)
}

func (c *Candidate) targetClients() []*client.Client {
	if len(c.Clients) == 0 {
		return []*client.Client{known.Default}
	}
	return c.Clients
}

func (e *Editor) installInto(c *Candidate, to *destination) error {
	filter, err := c.filterFields(to)
	if err != nil {
		return err
	}
	server, err := e.fitted(c, to.source)
	if err != nil {
		return err
	}
	if err := e.put(to, c.Name, c.withStored(server, to.source), filter, c.Replace); err != nil {
		return err
	}
	if err := e.grantStored(c, to.source); err != nil {
		return err
	}
	if err := e.filterWithRun(c, to); err != nil {
		return err
	}
	return e.filterOutside(c, to)
}

// installInWords also points out the gentler commands, where an entry is replaced.
func (e *Editor) installInWords(c *Candidate, old, fresh *inventory.Server) string {
	filter := ""
	if len(c.Tools) > 0 {
		filter = ", offering only " + strings.Join(c.Tools, ", ")
	}
	if old == nil || document.Equal(old.Node, fresh.Node) {
		return "install " + c.Name + filter + ": " + runsInWords(fresh)
	}
	e.notef("--replace writes %s anew; mcpvet set changes one thing and keeps the rest, and mcpvet update moves only the version", c.Name)
	return changesInWords("replace "+c.Name+filter, old, fresh)
}

// placed gives absolute paths to a server that will not start in the folder where the user named them.
func (e *Editor) placed(server client.Portable, source *client.Source) client.Portable {
	switch m := e.machine; {
	case !source.InProject() || m.Project == m.Home:
		return anchored(server, m.WorkDir, m.Project)
	case m.WorkDir != m.Project:
		return anchored(server, m.WorkDir, client.Refer("workspaceFolder"))
	}
	return server
}

// fitted adjusts the launch to one file. A frozen one keeps the date that it already has.
func (e *Editor) fitted(c *Candidate, source *client.Source) (client.Portable, error) {
	server := e.placed(c.server, source)
	server.Args = slices.Clone(server.Args)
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
