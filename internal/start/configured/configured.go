// Package configured probes the servers of an inventory as their clients would start them. It starts
// only what the user's own clients would, says why it leaves out each other entry, and stores the results.
package configured

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
	"github.com/mcpvet/mcpvet/internal/start/installed"
	"github.com/mcpvet/mcpvet/internal/start/probe"
	"github.com/mcpvet/mcpvet/internal/start/sandbox"
	"github.com/mcpvet/mcpvet/internal/start/stored"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

// NotStored is why an entry is skipped where nothing may start, and it has never been probed.
const NotStored = "--no-spawn, and no result is stored"

// Options say what may start, and how.
type Options struct {
	probe.Options
	// TrustProject starts the checkout's entries too, and starts all servers in the project.
	TrustProject bool
	// NoSpawn gives stored results, and starts and contacts nothing.
	NoSpawn bool
	// AsGuarded starts each entry as it will be once "mcpvet guard" has put this mcpvet in front of it.
	AsGuarded bool
	// JailOf, if set, gives the jail to try an entry in, in place of its own. It goes with AsGuarded.
	JailOf func(*inventory.Server) launch.Jail
	// Withholds, if set, tells for each tool of a masked listing whether a guarded entry's lock keeps it from the client.
	Withholds func(*inventory.Server, tooldef.Listing) []bool
	// Progress, if set, hears how many probes have ended.
	Progress func(done, total int)
}

// Outcome is how one name with one launch fared, in however many clients. Entries hold secrets.
type Outcome struct {
	// Name is masked.
	Name    string
	Entries []*inventory.Server
	// Skipped, Idle and Broken are as in a Candidate.
	Skipped      string
	Idle, Broken bool
	// Displaced is set where it failed outside the project, in which its entry seems to count on starting.
	Displaced bool
	probe.Result
	// Refused lists the hosts that its jail has kept it from.
	Refused []sandbox.Refusal
	// StoredAt is the date of a result that was read from the store.
	StoredAt time.Time

	verdicts map[*inventory.Server]Verdict
}

// Clients lists the ids of the clients that have the server.
func (s *Outcome) Clients() []string { return clientsOf(s.Entries) }

func clientsOf(entries []*inventory.Server) []string {
	var ids []string
	for _, entry := range entries {
		ids = append(ids, entry.Client.ID)
	}
	return lists.SortedSet(ids)
}

// Listed reports whether the server gave us its tools. Verdict says whether a client would get them.
func (s *Outcome) Listed() bool { return s.Skipped == "" && s.Failure == nil }

// ClientOnly reports whether all that kept it from listing is a login or an input that only its client holds.
func (s *Outcome) ClientOnly() bool { return s.Failure != nil && s.Failure.ClientOnly }

// Probed is the server as the rules take it.
func (s *Outcome) Probed() rule.Probed {
	return rule.Probed{Name: s.Name, Entries: s.Entries, Listing: s.Listing, Line: s.Line, Offered: s.Offered, Dropped: s.dropped}
}

// Probe probes the candidates that may start, and returns every candidate's outcome, sorted by name.
// An error that comes with outcomes is from storing their results.
func Probe(ctx context.Context, m host.Machine, candidates []Candidate, options Options) ([]*Outcome, error) {
	starts := make([]*start, len(candidates))
	if !options.NoSpawn && slices.ContainsFunc(candidates, func(c Candidate) bool { return c.Skipped == "" }) {
		if err := startAll(ctx, m, candidates, starts, options); err != nil {
			return nil, err
		}
	}
	type key struct {
		name, skipped, stored string
		result                *probe.Result
	}
	rows := map[key]*Outcome{}
	var servers []*Outcome
	var unsaved, replaced error
	for i, candidate := range candidates {
		server := &Outcome{Name: candidate.Entry.Label(), Skipped: candidate.Skipped, Idle: candidate.Idle, Broken: candidate.Broken}
		k := key{name: server.Name, skipped: server.Skipped}
		switch subject := subjectOf(candidate.Entry); {
		case starts[i] != nil:
			k.result, server.Result = starts[i].result, *starts[i].result
			server.Failure = withLoginOf(candidate.Entry, starts[i].cause(server.Failure))
			server.Refused = starts[i].refused
			server.Displaced = server.Failure != nil && !options.TrustProject && usesProject(m, candidate.Entry)
			if server.Displaced {
				server.Warnings = append(slices.Clip(server.Warnings), "it starts outside the project unless you pass --trust-project")
			}
			if rows[k] == nil || subjectOf(rows[k].Entries[0]) != subject {
				err := stored.Save(ctx, m, subject, server.Result, stored.Conditions{})
				if errors.Is(err, stored.ErrReplaced) {
					replaced = err
				} else {
					unsaved = cmp.Or(unsaved, err)
				}
			}
		case candidate.Skipped == "":
			record, found, err := stored.Last(m, subject)
			k.stored, server.Result, server.StoredAt = subject.ID, record.Result(), record.CheckedAt
			if err != nil {
				server.Skipped = "its stored result cannot be read: " + server.Line(err.Error())
			} else if !found {
				server.Skipped = NotStored
			}
		}
		if rows[k] == nil {
			rows[k], servers = server, append(servers, server)
		}
		rows[k].Entries = append(rows[k].Entries, candidate.Entry)
	}
	for _, server := range servers {
		server.judge(m)
		server.withhold(options.Withholds)
	}
	failWithRequired(m, servers)
	slices.SortStableFunc(servers, func(a, b *Outcome) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), slices.Compare(a.Clients(), b.Clients()))
	})
	return servers, cmp.Or(unsaved, replaced)
}

func startAll(ctx context.Context, m host.Machine, candidates []Candidate, starts []*start, options Options) error {
	dir := m.Project
	if !options.TrustProject {
		neutral, cleanUp, err := neutralFolder(m)
		if err != nil {
			return err
		}
		defer cleanUp()
		dir = neutral
	}
	run := &standIn{machine: m, asGuarded: options.AsGuarded, refusals: map[string]error{}, copies: map[*inventory.Server]installed.Start{}}
	run.cells = map[*inventory.Server]*sandbox.Cell{}
	defer run.release()
	ready := map[int]*prepared{}
	for i, candidate := range candidates {
		if candidate.Skipped != "" {
			continue
		}
		machine, entry := m, candidate.Entry
		if !options.TrustProject {
			machine, entry = awayFromProject(m, entry, dir)
		}
		l, refusal := run.pass(ctx, entry, options.resolved(machine, entry, dir))
		ready[i] = &prepared{entry: entry, launch: l, failure: cmp.Or(refusal, failureOf(l, candidate.unstartable))}
	}
	runHelpers(ctx, ready)
	var pending []*start
	for i := range candidates {
		if p := ready[i]; p != nil {
			starts[i] = newStart(p.entry, p.launch, p.failure)
			starts[i].unhelped = p.unhelped
			starts[i].useLogin(m, options.Version)
			starts[i].confine(run.cells[p.entry], p.launch.Jail)
			pending = append(pending, starts[i])
		}
	}
	options.Proxy, options.Roots = upstream.Proxy(m), upstream.Roots(m)
	probeAll(ctx, pending, options)
	explainJails(pending)
	run.explain(pending)
	return ctx.Err()
}

// subjectOf is the name under which an entry's results are stored.
func subjectOf(entry *inventory.Server) stored.Subject {
	id := entry.Identity()
	subject := stored.Subject{Name: entry.Label(), ID: id.Key}
	if id.Package != nil {
		subject.Ecosystem, subject.Package = id.Package.Ecosystem, id.Package.Name
	}
	return subject
}
