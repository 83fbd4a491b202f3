package edit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/store"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/change"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// mostSnapshotEntries is the limit of a snapshot file, each of whose entries is verified and planned on its own.
const mostSnapshotEntries = 1000

// ReadSnapshot reads what "snapshot -o" wrote, whole or not at all.
func ReadSnapshot(m host.Machine, path string) (*report.Snapshot, error) {
	var snapshot report.Snapshot
	found, err := store.Load(m.Abs(path), "snapshot", 1, &snapshot)
	switch {
	case err != nil:
		return nil, err
	case !found:
		return nil, mistakef("there is no file %s", path)
	case snapshot.Entries == nil:
		return nil, fmt.Errorf("%s is damaged: it has no list of entries", path)
	case len(snapshot.Entries) > mostSnapshotEntries:
		return nil, fmt.Errorf("%s has more than %d entries", path, mostSnapshotEntries)
	}
	for i, entry := range snapshot.Entries {
		if lack := lackOf(entry); lack != "" {
			return nil, fmt.Errorf("%s is damaged: entry %d has no %s", path, i+1, lack)
		}
	}
	return &snapshot, nil
}

func lackOf(entry report.SnapshotEntry) string {
	transport := client.Transport(entry.Transport)
	switch {
	case entry.Name == "":
		return "name"
	case entry.Client == "":
		return "client"
	case !slices.Contains([]client.Scope{client.User, client.Project, client.Local}, client.Scope(entry.Scope)):
		return "scope that mcpvet knows"
	case !slices.Contains([]client.Transport{client.Stdio, client.HTTP, client.SSE, client.WebSocket}, transport):
		return "transport that mcpvet knows"
	case transport == client.Stdio && entry.Command == "":
		return "command"
	case transport != client.Stdio && entry.URL == "":
		return "URL"
	}
	return ""
}

// RestoreFrom adds the entries of another machine that pass install's gates. One whose name is taken is left alone.
func (e *Editor) RestoreFrom(ctx context.Context, pinner *Pinner, snapshot *report.Snapshot, names []string) error {
	for _, name := range names {
		if !slices.ContainsFunc(snapshot.Entries, func(entry report.SnapshotEntry) bool { return entry.Name == name }) {
			return mistakef("the snapshot has no server %q", name)
		}
	}
	entries := slices.DeleteFunc(slices.Clone(snapshot.Entries), func(entry report.SnapshotEntry) bool {
		return len(names) > 0 && !slices.Contains(names, entry.Name) || e.options.ProjectOnly && entry.Scope != string(client.Project) ||
			len(e.options.Clients) > 0 && !slices.Contains(e.options.Clients, entry.Client)
	})
	present := e.inventory()
	var variables []string
	for _, entry := range entries {
		isThere := func(s *inventory.Server) bool {
			return s.Client.ID == entry.Client && s.Key == entry.Name && string(s.Scope) == entry.Scope && !s.Elsewhere && !s.Ignored
		}
		if slices.ContainsFunc(present.Servers, isThere) {
			continue
		}
		server, err := e.adopt(ctx, pinner, entry)
		if ctx.Err() != nil || errors.As(err, new(*change.ChangedError)) {
			return cmp.Or(ctx.Err(), err)
		}
		if err != nil {
			e.leaveOut(entry.Name, entry.Client, err.Error())
			e.Unfinished = e.Unfinished || errors.Is(err, ErrUnverified)
			continue
		}
		variables = append(variables, e.unsetIn(server)...)
		if entry.Guarded && server.Command+server.URL != "" {
			e.notef("%s was guarded; %s does that here", entry.Name, launch.Join([]string{"mcpvet", "guard", entry.Name}))
		}
	}
	if len(variables) > 0 {
		e.note("still to be set on this machine: " + strings.Join(slices.Compact(slices.Sorted(slices.Values(variables))), ", "))
	}
	e.noteMissing()
	return nil
}

// adopt takes one entry through the gates. One that fails leaves no trace.
func (e *Editor) adopt(ctx context.Context, pinner *Pinner, entry report.SnapshotEntry) (client.Portable, error) {
	c := &Candidate{Request: Request{Name: entry.Name}, server: e.localised(entry)}
	if known.ByID(entry.Client) == nil {
		return c.server, refusef("this mcpvet does not know that client")
	}
	if entry.Scope != string(client.User) && e.machine.Project == e.machine.Home {
		return c.server, refusef("it belongs to a project; restore it from that project's folder")
	}
	if pkg := launch.Parse(c.server.Command, c.server.Args).Package; pkg != nil {
		c.entry, _ = pinner.Catalog.ForPackage(pkg.Ecosystem, pkg.Name)
	}
	err := c.pass(ctx, e.machine, pinner)
	if err != nil {
		return c.server, err
	}
	// The file may be a stranger's, so the words say what would run.
	what := "add " + entry.Name + " (" + inventory.Proposed(entry.Name, c.server).Identity().Line + ")"
	if e.declines(what) {
		return client.Portable{}, nil
	}
	rewind := e.mark()
	e.note(c.notes...)
	err = e.step(what, known.ByID(entry.Client), func() error { return e.write(entry, c.server) })
	if err != nil {
		rewind()
	}
	return c.server, err
}

func (e *Editor) write(entry report.SnapshotEntry, server client.Portable) error {
	destinations, err := e.destinations([]*client.Client{known.ByID(entry.Client)}, entry.Scope != string(client.Project), entry.Name)
	if err != nil {
		return err
	}
	to := destinations[0]
	if entry.Scope == string(client.Local) {
		to.source = to.source.ForProject(e.machine.Project)
	}
	var settings []document.Field
	for _, pair := range entry.Settings {
		doc, err := document.Parse([]byte(*cmp.Or(pair.Value, new(""))), document.JSON)
		if err != nil || !isHarmlessSetting(to.source.Speaks(), document.Field{Key: pair.Name, Value: doc.Root}) {
			return refusef("its setting %q is none that a snapshot holds", pair.Name)
		}
		settings = append(settings, document.Field{Key: pair.Name, Value: doc.Root})
	}
	err = e.put(to, entry.Name, server, settings, false)
	if err != nil || entry.Enabled && len(e.judge.Policy) == 0 {
		return err
	}
	written := findEntry(to.source, e.planned[to.source.File], entry.Name)
	for _, s := range e.inventory().Servers {
		if s.File.File != to.source.File || !slices.Equal(s.Route, written.Route) {
			continue
		}
		err = refuse(s.Label()+" is refused:", e.judge.AgainstEntry(s))
		if err != nil || entry.Enabled {
			return err
		}
		toggles := client.NewSite(e.machine, client.Everywhere).Toggles(s.Client, s.Entry)
		if len(toggles) == 0 {
			return e.park(s)
		}
		return e.turnOff(toggles)
	}
	return nil
}

// localised is an entry as this machine would run it. A value that the snapshot does not show becomes a reference.
func (e *Editor) localised(entry report.SnapshotEntry) client.Portable {
	settings := func(role client.Role, pairs []report.Pair) (list []client.Setting) {
		for _, pair := range pairs {
			stand := &inventory.Server{Entry: &client.Entry{Key: entry.Name}}
			reference := client.Refer(rule.VariableFor(stand, client.Value{Role: role, Name: pair.Name}, pair.Name))
			list = append(list, client.Setting{Name: pair.Name, Text: *cmp.Or(pair.Value, &reference)})
		}
		return list
	}
	server := client.Portable{Transport: client.Transport(entry.Transport)}
	if server.Transport != client.Stdio {
		server.URL, server.Headers = string(entry.URL), settings(client.Header, entry.Headers)
		return server
	}
	server.Command, server.Args, server.Cwd = e.localProgram(string(entry.Command)), slices.Clone(entry.Args), string(entry.Cwd)
	server.Env, server.Bridged = settings(client.Env, entry.Env), launch.Parse(server.Command, server.Args).RemoteURL != ""
	return withoutRun(server)
}

// localProgram gives a program's plain name where its path or its ending is the other machine's, and PATH has it.
func (e *Editor) localProgram(command string) string {
	name := launch.ProgramName(command)
	_, found := e.machine.LookPath(strings.ReplaceAll(command, client.Refer("userHome"), e.machine.Home))
	_, onPath := e.machine.LookPath(name)
	isRooted := strings.IndexAny(command, `/\`) == 0 || strings.HasPrefix(command, client.Refer("userHome")) || strings.Index(command, ":") == 1
	if found || !onPath || strings.ContainsAny(command, `/\`) && !isRooted {
		return command
	}
	e.notef("%s is not on this machine, so %s is taken from PATH", command, name)
	return name
}

// unsetIn lists the variables that a server refers to, and this machine lacks.
func (e *Editor) unsetIn(server client.Portable) (names []string) {
	texts := append([]string{server.Command, server.URL, server.Cwd}, server.Args...)
	for _, setting := range slices.Concat(server.Env, server.Headers) {
		texts = append(texts, setting.Text)
	}
	for _, ref := range client.References(strings.Join(texts, " ")) {
		if ref.Style == client.Braces && e.machine.Getenv(ref.Name) == "" {
			names = append(names, ref.Name)
		}
	}
	return names
}

// noteMissing says what else keeps the new entries from working here, such as a program, a folder or an editor's input.
func (e *Editor) noteMissing() {
	_, findings := e.scan()
	for _, finding := range findings {
		breaks := finding.Rule.Is(rule.Breaks) || finding.Rule.Is(rule.MayBreak) && finding.Severity > rule.Low
		if finding.Server != nil && breaks && e.plan.Changes(finding.File) {
			e.notef("%s in %s: %s; %s", finding.Name, finding.Server.Client.Name, finding.Message, finding.Remedy)
		}
	}
}
