package edit

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/feature/verify"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/change"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/target"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// An Arrival is a snapshot on its way into this machine. It remembers the answers, for when the change is planned again.
type Arrival struct {
	Snapshot *report.Snapshot
	// Names selects entries. Without any, all are taken.
	Names []string
	// Ask, if set, learns the secrets of the user's own entries, for the Store or else the usual one.
	Ask   func(Wanted) (Answer, error)
	Store string

	keeper *keeper
	// keys holds what a Candidate does, by the server's name and variables.
	keys map[string]map[string]string
}

// RestoreFrom adds the entries of another machine that pass install's gates. One whose name is taken is left alone.
func (e *Editor) RestoreFrom(ctx context.Context, pinner *Pinner, arrival *Arrival) error {
	newcomers, err := e.newcomers(arrival)
	if err != nil {
		return err
	}
	e.verifyTogether(ctx, pinner, newcomers)
	for _, n := range newcomers {
		n.err = e.admit(ctx, pinner, n)
		if n.err == nil && !e.declines(n.words) {
			err = e.askOnce(ctx, arrival, n)
		}
		if err != nil || ctx.Err() != nil {
			return cmp.Or(ctx.Err(), err)
		}
	}
	placed := e.placeAll(slices.DeleteFunc(slices.Clone(newcomers), func(n *newcomer) bool { return e.declines(n.words) }))
	for _, n := range newcomers {
		if errors.As(n.err, new(*change.ChangedError)) {
			return n.err
		}
		if n.err != nil {
			e.leaveOut(n.Name, n.snapshot.Client, n.err.Error())
			e.Unfinished = e.Unfinished || errors.Is(n.err, ErrUnverified)
		}
	}
	e.keepArrived(arrival.keeper, placed)
	e.noteWhatIsLeft(placed)
	e.noteMissing()
	return nil
}

// newcomers are the selected entries that this machine lacks.
func (e *Editor) newcomers(arrival *Arrival) (newcomers []*newcomer, err error) {
	names, entries := arrival.Names, arrival.Snapshot.Entries
	for _, name := range names {
		if !slices.ContainsFunc(entries, func(entry report.SnapshotEntry) bool { return entry.Name == name }) {
			return nil, mistakef("the snapshot has no server %q", name)
		}
	}
	present := map[[3]string]bool{}
	for _, s := range e.inventory().Servers {
		if !s.Elsewhere && !s.Ignored {
			present[[3]string{s.Client.ID, s.Key, string(s.Scope)}] = true
		}
	}
	for _, entry := range entries {
		isUnwanted := len(names) > 0 && !slices.Contains(names, entry.Name) || e.options.ProjectOnly && entry.Scope != string(client.Project) ||
			len(e.options.Clients) > 0 && !slices.Contains(e.options.Clients, entry.Client)
		if isUnwanted || present[[3]string{entry.Client, entry.Name, entry.Scope}] {
			continue
		}
		request := Request{Name: entry.Name, Clients: []*client.Client{known.ByID(entry.Client)}, Global: entry.Scope != string(client.Project)}
		newcomers = append(newcomers, &newcomer{Candidate: &Candidate{Request: request, server: e.localised(entry)}, snapshot: entry})
	}
	return newcomers, nil
}

// verifyTogether has the verdicts ready that admit will ask for one by one. What the rules refuse is never looked up.
func (e *Editor) verifyTogether(ctx context.Context, pinner *Pinner, newcomers []*newcomer) {
	var subjects []verify.Subject
	for _, n := range newcomers {
		if e.whyNoPlace(n) != nil || gate(e.machine, n.Name, n.server) != nil {
			continue
		}
		parsed := launch.Parse(n.server.Command, n.server.Args)
		for _, pkg := range parsed.Packages() {
			if _, err := target.OfPackage(pkg); err == nil && pkg.Arg >= 0 {
				subjects = append(subjects, verify.OfPackage(pkg).By(parsed))
			}
		}
	}
	pinner.check(ctx, subjects...)
}

func (e *Editor) whyNoPlace(n *newcomer) error {
	switch {
	case n.Clients[0] == nil:
		return refusef("this mcpvet does not know that client")
	case n.snapshot.Scope != string(client.User) && e.machine.Project == e.machine.Home:
		return refusef("it belongs to a project; restore it from that project's folder")
	}
	return nil
}

// admit takes one entry through the gates.
func (e *Editor) admit(ctx context.Context, pinner *Pinner, n *newcomer) error {
	if err := e.whyNoPlace(n); err != nil {
		return err
	}
	if pkg := launch.Parse(n.server.Command, n.server.Args).Package; pkg != nil {
		n.entry, _ = pinner.Catalog.ForPackage(pkg.Ecosystem, pkg.Name)
	}
	if err := n.pass(ctx, e.machine, pinner); err != nil {
		return err
	}
	// The file may be a stranger's, so the words say what would run.
	n.words = "add " + n.Name + " (" + inventory.Proposed(n.Name, n.server).Identity().Line + ")"
	return nil
}

// askOnce asks for the secrets of a server, and gives its copies the same answers.
func (e *Editor) askOnce(ctx context.Context, arrival *Arrival, n *newcomer) error {
	variables := n.secretVariables()
	if arrival.Ask == nil || !n.Global || len(variables) == 0 {
		return nil
	}
	// A copy that runs something else does not get them unasked.
	server := strings.Join(append([]string{n.Name, inventory.Proposed(n.Name, n.server).Identity().Key}, variables...), "\x00")
	keys, isAsked := arrival.keys[server]
	n.keeper, n.keys = arrival.keeper, keys
	if isAsked {
		return nil
	}
	err := e.AskSecrets(ctx, n.Candidate, arrival.Store, func(wanted Wanted) (Answer, error) {
		wanted.Server = secret.Mask(strings.TrimPrefix(n.words, "add "))
		return arrival.Ask(wanted)
	})
	if n.keeper == nil {
		// No store answers, and a note says so.
		arrival.Ask = nil
	}
	if arrival.keys == nil {
		arrival.keys = map[string]map[string]string{}
	}
	arrival.keeper, arrival.keys[server] = n.keeper, n.keys
	return err
}

// keepArrived stores the secrets that the placed entries refer to.
func (e *Editor) keepArrived(k *keeper, placed []*newcomer) {
	if k == nil {
		return
	}
	k.used = map[string]bool{}
	for _, n := range placed {
		for _, key := range slices.Sorted(maps.Values(n.keys)) {
			k.used[key] = true
			e.notef("%s gets %s from %s; mcpvet secret set %[2]s rotates it", n.Name, key, storeInWords(k.name))
		}
	}
	e.plan.First(k.save)
}

// noteWhatIsLeft names the variables to set and the servers to guard.
func (e *Editor) noteWhatIsLeft(placed []*newcomer) {
	var variables, guarded []string
	for _, n := range placed {
		variables = append(variables, lists.Without(e.unsetIn(n.server), slices.Collect(maps.Keys(n.keys)))...)
		if n.snapshot.Guarded && !slices.Contains(guarded, n.Name) {
			guarded = append(guarded, n.Name)
		}
	}
	if len(guarded) > 0 {
		e.note("to guard here what was guarded there: " + launch.Join(append([]string{"mcpvet", "guard"}, guarded...)))
	}
	if len(variables) > 0 {
		e.note("still to be set on this machine: " + strings.Join(lists.SortedSet(variables), ", "))
	}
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
	isFull := isRooted(command) || strings.HasPrefix(command, client.Refer("userHome"))
	if found || !onPath || strings.ContainsAny(command, separators) && !isFull {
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
