package edit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/feature/smoke"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/target"
	"github.com/mcpvet/mcpvet/internal/start/stored"
)

// warnFromTools is the number of tools from which an install warns.
const warnFromTools = 30

// learnTools finds the server's tools in a stored probe, checks --tools against them, and warns of a heavy server.
func (c *Candidate) learnTools(m host.Machine) error {
	records, err := stored.All(m)
	if err != nil && len(c.Tools) > 0 {
		return err
	}
	c.toolNames = c.storedTools(m, records)
	for _, tool := range c.Tools {
		if c.toolNames != nil && !slices.Contains(c.toolNames, tool) {
			return mistakef("%s has no tool %q; its last probe listed %s", c.Name, tool, strings.Join(c.toolNames, ", "))
		}
	}
	count, about := len(c.toolNames), ""
	if count == 0 && c.entry.Tools != nil {
		count = *c.entry.Tools
		if pkg := launch.Parse(c.server.Command, c.server.Args).Package; c.entry.Approximate() || pkg != nil && c.entry.ApproximateFor(pkg.Version) {
			about = "about "
		}
	}
	if count < warnFromTools || c.Toolsets != "" || len(c.Tools) > 0 {
		return nil
	}
	advice := "it has no filter of its own, so keep it to project scope, or choose with --tools"
	if kind, name := c.entry.Toolsets.Parse(); name != "" {
		advice = fmt.Sprintf("limit them with its %s %s", kind, name)
		if trial := (Candidate{Request: Request{Toolsets: "x"}, entry: c.entry}); trial.addToolsets() == nil {
			advice += ", which --toolsets LIST sets"
		}
	}
	c.notes = append(c.notes, fmt.Sprintf("%s has %s%d tools, and each takes context; %s", c.Name, about, count, advice))
	return nil
}

// storedTools prefers a probe of this very version or command to the newest one of the package.
func (c *Candidate) storedTools(m host.Machine, records []stored.Record) []string {
	pkg := launch.Parse(c.server.Command, c.server.Args).Package
	if pkg == nil {
		subject := smoke.ForTarget(target.Target{Kind: target.URL, Name: c.server.URL})
		if c.server.Transport == client.Stdio {
			subject, _ = smoke.ForCommand(m, append([]string{c.server.Command}, c.server.Args...))
		}
		if stored, err := smoke.Stored(m, []smoke.Subject{subject}); err == nil && len(stored[0].Tools) > 0 {
			var names []string
			for _, tool := range stored[0].Tools {
				names = append(names, tool.Name)
			}
			return names
		}
	}
	var best *stored.Listed
	for _, record := range records {
		same := pkg == nil && record.Package == "" && (record.Name == c.Name || record.Name == c.entry.Name) ||
			pkg != nil && record.Ecosystem == pkg.Ecosystem && launch.CanonicalName(pkg.Ecosystem, record.Package) == launch.CanonicalName(pkg.Ecosystem, pkg.Name)
		if !same || record.Listed == nil {
			continue
		}
		if pkg != nil && record.Listed.Version == pkg.Version {
			return record.Listed.Names
		}
		if best == nil || record.Listed.At.After(best.At) {
			best = record.Listed
		}
	}
	if best == nil {
		return nil
	}
	return best.Names
}

// hiddenTools lists the tools that were not chosen, for a client whose filter names those.
func (c *Candidate) hiddenTools(by *client.Client) ([]string, error) {
	if c.toolNames == nil {
		probe := cmp.Or(c.Target, "-- COMMAND")
		return nil, refusef("%s hides tools only by name, and no probe of %s is stored; run mcpvet smoke --sandbox %s first", by.Name, c.Name, probe)
	}
	return lists.Without(c.toolNames, c.Tools), nil
}

// filterFields gives the keys of the entry that limit it to the chosen tools.
func (c *Candidate) filterFields(to *destination) ([]document.Field, error) {
	if len(c.Tools) == 0 {
		return nil, nil
	}
	var fields []document.Field
	for _, reader := range to.clients {
		switch d := to.dialectOf(reader); {
		case d.AllowKey != "":
			fields = append(fields, document.Field{Key: d.AllowKey, Value: document.NewStrings(c.Tools)})
		case d.DenyKey != "":
			hidden, err := c.hiddenTools(reader)
			if err != nil {
				return nil, err
			}
			fields = append(fields, document.Field{Key: d.DenyKey, Value: document.NewStrings(hidden)})
		}
	}
	return fields, nil
}

// filterOutside writes the filters that clients keep apart from the entry.
func (e *Editor) filterOutside(c *Candidate, to *destination) error {
	for _, reader := range to.clients {
		err := e.writeOutside(reader, to.source, to.source.DefaultScope(), c.Name, c.Tools, c.hiddenTools)
		if err != nil {
			return err
		}
	}
	return nil
}

// filterWithRun has "mcpvet run" stand in where a client that reads the new entry has no filter.
func (e *Editor) filterWithRun(c *Candidate, to *destination) error {
	lacksFilter := func(reader *client.Client) bool {
		d := to.dialectOf(reader)
		return d.AllowKey == "" && d.DenyKey == "" && reader.Tools.Outside == nil
	}
	if len(c.Tools) == 0 || !slices.ContainsFunc(to.clients, lacksFilter) {
		return nil
	}
	for _, s := range e.inventory().Named(c.Name) {
		if s.File.File == to.source.File && s.Project == to.source.Project {
			return e.filterInRun(s, c.Tools)
		}
	}
	return refusef("%s keeps no tool filter in a file that we know; install without --tools, and choose them in the client", to.source.Client.Name)
}

func (to *destination) dialectOf(reader *client.Client) *client.Dialect {
	if reader == to.source.Client {
		return to.source.Speaks()
	}
	return &reader.Dialect
}

// writeOutside limits an entry to some tools, or with none spares it the filters of others. hidden names the rest.
func (e *Editor) writeOutside(reader *client.Client, source *client.Source, scope client.Scope, name string, keep []string, hidden func(*client.Client) ([]string, error)) error {
	filter := reader.Tools.Outside
	if filter == nil || len(keep) == 0 && filter.Spare == nil {
		return nil
	}
	template := filter.User
	if source.InProject() {
		template = filter.Project
	} else if scope == client.Local {
		template = filter.Local
	}
	if template != "" {
		source = e.settingsAt(reader, template)
	}
	doc, err := e.open(source)
	if err != nil {
		return err
	}
	var edits []document.Edit
	switch others := e.otherNames(reader, name); {
	case len(keep) == 0:
		edits = filter.Spare(doc.Root, name, others)
	case !filter.NeedsNames(name, others):
		edits = filter.Edits(doc.Root, name, keep, nil)
	default:
		hide, err := hidden(reader)
		if err != nil {
			return err
		}
		e.noteHidesByName(reader)
		edits = filter.Edits(doc.Root, name, keep, hide)
	}
	// One at a time, as the order of rules counts, and in a batch a key that is set again keeps its place.
	for _, edit := range edits {
		if err := e.apply(source, edit); err != nil {
			return err
		}
	}
	return nil
}

func (e *Editor) settingsAt(c *client.Client, template string) *client.Source {
	return settingsFile(client.NewSite(e.machine, client.Everywhere).Paths(c, template)[0])
}

func (e *Editor) noteHidesByName(c *client.Client) {
	e.note(c.Name + " hides tools by name, so one that the server adds later will show")
}

// otherNames lists a client's servers but one.
func (e *Editor) otherNames(c *client.Client, except string) []string {
	var names []string
	for _, s := range e.inventory().Servers {
		if s.Client == c && s.Name != except {
			names = append(names, s.Name)
		}
	}
	return names
}
