package edit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/feature/lock"
	"github.com/mcpvet/mcpvet/internal/feature/smoke"
	"github.com/mcpvet/mcpvet/internal/feature/verify"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/probe"
)

// Preview lists the tools of a new version in a jail, once for each way to start it.
type Preview struct {
	Options  smoke.Options
	NoSpawn  bool
	Progress func(done, total int)
	listings map[string]listing
}

type listing struct {
	probe.Result
	err error
}

// previewTools notes how the tools of each locked server would change. For a guarded one, it approves what it shows.
func (e *Editor) previewTools(ctx context.Context, preview *Preview, bumps []bump) error {
	approvals := lock.Approvals{Machine: e.machine}
	for _, b := range bumps {
		if !b.isServer() {
			continue
		}
		approved, err := approvals.Of(b.server)
		if err != nil {
			e.notef("tools were not compared with the lock: %s", oneLine(err))
		}
		if approved == nil {
			continue
		}
		if err := e.previewOne(b, *approved, preview.list(ctx, e.machine, b)); err != nil {
			return err
		}
	}
	return nil
}

func (e *Editor) previewOne(b bump, approved lock.Record, listed listing) error {
	s, lead := b.server, b.label()+" "+verify.Release(b.release())
	isGuarded := s.IsLocked() && !s.Checkout
	if listed.err != nil {
		e.notef("%s: how its tools change is unknown: %s", lead, oneLine(listed.err))
	} else {
		next := lock.Succeed(s, approved, listed.Result)
		e.noteToolChanges(lead, next.Changes)
		if isGuarded {
			return e.approvePreviewed(lead, s, next)
		}
	}
	if isGuarded {
		e.noteWithholding(s)
		return nil
	}
	approve := []string{"mcpvet", "lock", s.Label()}
	if s.Checkout {
		approve = append(approve, "--trust-project")
	}
	e.notef("%s is locked; after the update, approve its tools with %s", s.Label(), launch.Join(approve))
	return nil
}

func (e *Editor) noteToolChanges(lead string, changes []report.ToolChange) {
	if len(changes) == 0 {
		e.note(lead + " has the same tools as the lock")
		return
	}
	e.note(lead + " against the lock: " + changesInBrief(changes))
	e.noteToolDetails(lead, changes)
}

func changesInBrief(changes []report.ToolChange) string {
	var parts []string
	for _, same := range lists.GroupBy(changes, func(c report.ToolChange) string { return c.Kind }) {
		var names []string
		for _, c := range same {
			names = append(names, nameOfChanged(c))
		}
		parts = append(parts, same[0].Kind+": "+strings.Join(names, ", "))
	}
	return strings.Join(parts, "; ")
}

func nameOfChanged(c report.ToolChange) string { return cmp.Or(string(c.Tool), "its instructions") }

func (e *Editor) noteToolDetails(lead string, changes []report.ToolChange) {
	// A server's text is as long as it likes, and mcpvet lock --check has it all.
	const mostDetailed, longestDetail = 10, 300
	var details []string
	for _, c := range changes {
		if len(c.Details) > 0 {
			details = append(details, lead+": "+nameOfChanged(c)+": "+tty.Truncate(secret.Printable(strings.Join(c.Details, "; ")), longestDetail))
		}
	}
	e.note(details[:min(len(details), mostDetailed)]...)
}

func (p *Preview) list(ctx context.Context, m host.Machine, b bump) listing {
	if p.NoSpawn {
		return listing{err: errors.New("--no-spawn starts no server")}
	}
	subject := jailed(m, b)
	key := fmt.Sprint(subject.Target, subject.Program, subject.Extras, subject.Args, subject.MadeUp)
	if p.listings == nil {
		p.listings = map[string]listing{}
	}
	if _, known := p.listings[key]; !known {
		p.listings[key] = p.probe(ctx, m, subject)
	}
	return p.listings[key]
}

func (p *Preview) probe(ctx context.Context, m host.Machine, subject smoke.Subject) listing {
	p.Progress(0, 1)
	p.Options.Capable = true
	outcomes, err := smoke.Run(ctx, m, []smoke.Subject{subject}, p.Options, p.Progress)
	if len(outcomes) == 0 {
		return listing{err: err}
	}
	switch o := outcomes[0]; {
	case o.Skipped != "":
		return listing{err: errors.New(o.Skipped)}
	case o.Failure != nil:
		return listing{err: fmt.Errorf("it gave no list in a jail, without your files, secrets and network: %w", o.Failure)}
	default:
		return listing{Result: o.Result}
	}
}

// jailed is the new version with the entry's arguments and plain variables, as those may choose its tools.
// Each secret is made up, and a checkout's values do not get as far as the jail.
func jailed(m host.Machine, b bump) smoke.Subject {
	const madeUp = "placeholder"
	s := b.server.Merged()
	subject := smoke.ForTarget(b.to)
	// Only a command line says which of a package's programs runs, and with which extras.
	old, err := smoke.ForCommand(m, b.server.Launch.Words)
	if err == nil && old.Target.Name != "" {
		subject.Program, subject.Extras = old.Program, old.Extras
	}
	for _, arg := range secret.MaskArgs(b.server.Launch.Args) {
		subject.Args = append(subject.Args, strings.ReplaceAll(secret.HideStored(s.Mask(arg)), secret.Hidden, madeUp))
	}
	variables := slices.Clone(b.server.Launch.Env)
	for value := range s.With(client.Env) {
		variables = append(variables, launch.Variable{Name: value.Name, Value: value.Text})
	}
	for _, v := range variables {
		isPlain := v.Value != "" && !secret.HasReference(v.Value) && s.Mask(v.Value) == v.Value
		switch {
		case secret.SensitiveName(v.Name), !isPlain && !s.Checkout && !v.Forwarded:
			subject.MadeUp = append(subject.MadeUp, v.Name+"="+madeUp)
		case isPlain && !s.Checkout:
			subject.MadeUp = append(subject.MadeUp, v.Name+"="+v.Value)
		}
	}
	return subject
}
