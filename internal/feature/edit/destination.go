package edit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
)

// destination is a file that gets a new entry, and the clients that it is meant for.
type destination struct {
	source  *client.Source
	clients []*client.Client
}

// destinations finds each client's file. Clients that share a file share a destination.
func (e *Editor) destinations(clients []*client.Client, global bool, name string) ([]*destination, error) {
	site := client.NewSite(e.machine, client.Everywhere)
	var found []*destination
	for _, c := range clients {
		source, ok := site.Destination(c, !global, name)
		if c.Borrows != "" && !global {
			if shared, _ := site.Destination(known.ByID(c.Borrows), true, name); exists(shared.File) || !exists(source.File) {
				source = shared
			}
		}
		if ok && !global && e.machine.Project == e.machine.Home {
			if own, _ := site.Destination(c, false, name); own.File == source.File {
				source = own
				e.notef("this is your home folder, where %s applies to all projects", e.machine.Display(own.File))
			} else {
				e.note("this is your home folder and no project; pass --global for a server in all projects")
			}
		}
		if !ok && !global {
			source, ok = site.Destination(c, false, name)
			e.note(c.Name + " has no project file, so this goes into your own, for all projects")
		}
		if !ok {
			return nil, refusef("%s has no file for servers on this system", c.Name)
		}
		if i := slices.IndexFunc(found, func(d *destination) bool { return d.source.File == source.File }); i < 0 {
			found = append(found, &destination{source: &source, clients: []*client.Client{c}})
		} else {
			found[i].clients = lists.AppendNew(found[i].clients, c)
		}
	}
	return found, nil
}

// put writes an entry. One of that name that already runs the same is left alone, and any other needs replace
// and keeps its wrappers.
func (e *Editor) put(to *destination, name string, server client.Portable, filter []document.Field, replace bool) error {
	source := to.source
	doc, err := e.open(source)
	if err != nil {
		return err
	}
	if doc.Root != nil && !doc.Root.Is(document.Map) && !doc.Root.Is(document.Null) {
		return fmt.Errorf("cannot edit %s: it is not a map of settings", e.machine.Display(source.File))
	}
	present := findEntry(source, doc, name)
	var old launch.Launch
	if present != nil && present.Transport == client.Stdio {
		old = launch.Parse(present.Command, present.Args)
		if server.Transport == client.Stdio {
			server.Env = keepResolved(present, old, server.Env)
		}
	}
	brought := keepable(launch.Parse(server.Command, server.Args))
	kept := slices.DeleteFunc(keepable(reassign(old, func(launch.Variable) (string, bool) { return "", false })), func(w launch.Wrapper) bool { return hasWrapper(brought, w.Name) })
	server, err = e.rewrap(source, name, old, kept, server)
	if err != nil {
		return err
	}
	spelling, err := source.Spell(e.machine, server)
	if err != nil {
		return &Refusal{err.Error()}
	}
	spelling.Fields = append(spelling.Fields, filter...)
	entry := source.NewEntry(name, spelling)
	edits := source.Insertion(doc, name, entry)
	if present != nil {
		if present.Matches(spelling, server.Transport) {
			return nil
		}
		if e.plan.Changes(source.File) && !slices.Contains(e.plan.Paths(), source.File) {
			return refusef("%s is the same file as another client's, and the two need %q written differently; give each its own file", e.machine.Display(source.File), name)
		}
		if !replace {
			return refusef("%s already has a different %q; pass --replace to overwrite it, or --as to choose another name; mcpvet set and mcpvet update change it in place", e.machine.Display(source.File), name)
		}
		if err := e.checkWrappers(source, old, server, "change that entry by hand"); err != nil {
			return err
		}
		edits = []document.Edit{document.Set(present.Route, entry)}
	}
	if err := e.apply(source, edits...); err != nil {
		return err
	}
	e.noteSpelling(spelling)
	for _, c := range to.clients {
		e.notePrivate(c, source, server)
		if source.InProject() {
			e.note(c.AfterInstall.Project)
		} else {
			e.note(c.AfterInstall.User)
		}
	}
	return e.checkLoads(source, name)
}

// notePrivate warns where a client reads another's file, and will not fill in a reference there.
func (e *Editor) notePrivate(reader *client.Client, source *client.Source, server client.Portable) {
	if reader == source.Client {
		return
	}
	texts := append([]string{server.URL}, server.Args...)
	for _, setting := range slices.Concat(server.Env, server.Headers) {
		texts = append(texts, setting.Text)
	}
	for _, ref := range client.References(strings.Join(texts, " ")) {
		if name := reader.Dialect.Variables.Visible(ref.Name); name != ref.Name {
			e.notef("%s keeps %s to itself, so the server will not get it there: export the value as %s too, and refer to that in %s",
				reader.Name, ref.Name, name, e.machine.Display(source.File))
		}
	}
}

func findEntry(source *client.Source, doc *document.Document, name string) *client.Entry {
	for _, entry := range client.Read(source, doc).Entries {
		if entry.Key == name && !entry.Ignored && entry.Scope == source.DefaultScope() {
			return entry
		}
	}
	return nil
}

// checkLoads reads the planned entry back as its client would.
func (e *Editor) checkLoads(source *client.Source, name string) error {
	doc, where := e.planned[source.File], e.machine.Display(source.File)
	entry := findEntry(source, doc, name)
	if entry == nil {
		return refusef("%s would not find %q in %s; mcpvet scan says what is wrong with that file", source.Client.Name, name, where)
	}
	if err := refuseUnloadable(source, name, entry.Node, where); err != nil {
		return err
	}
	for _, other := range client.Read(source, doc).Entries {
		if other.Causes(client.LosesFile) {
			e.note(fmt.Sprintf("%s loads nothing from %s until another entry there is mended; mcpvet scan says how", source.Client.Name, where))
		}
	}
	for _, refusal := range source.Refusals(doc) {
		e.notef("%s, which %s has; %s", source.Client.Verb(refusal.Evidence, "refuses "+refusal.What), where, refusal.Remedy)
	}
	return nil
}

// refuseUnloadable refuses an entry that its client would.
func refuseUnloadable(source *client.Source, name string, entry *document.Node, where string) error {
	for _, problem := range client.ReadEntry(source, name, nil, document.Pos{}, entry).Problems {
		if problem.Stops() {
			return refusef("%q in %s: %s", name, where, problem.Message)
		}
	}
	return nil
}
