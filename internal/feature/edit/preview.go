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
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/feature/lock"
	"github.com/mcpvet/mcpvet/internal/feature/smoke"
	"github.com/mcpvet/mcpvet/internal/feature/verify"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Preview lists the tools of a new version in a jail, once for each way to start it.
type Preview struct {
	Options  smoke.Options
	NoSpawn  bool
	Progress func(done, total int)
	listings map[string]listing
}

type listing struct {
	tooldef.Listing
	err error
}

// previewTools notes how the tools of each locked server would change.
func (e *Editor) previewTools(ctx context.Context, preview *Preview, bumps []bump) {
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
		lead := b.label() + " " + verify.Release(b.release())
		listed := preview.list(ctx, e.machine, b)
		if listed.err != nil {
			e.notef("%s: how its tools change is unknown: %s", lead, oneLine(listed.err))
		} else {
			e.noteToolChanges(lead, lock.Diff(*approved, lock.New(approved.Key, "", nil, listed.Masked(b.server.Mask))))
		}
		approve := []string{"mcpvet", "lock", b.server.Label()}
		if b.server.Checkout {
			approve = append(approve, "--trust-project")
		}
		e.notef("%s is locked; after the update, approve its tools with %s", b.server.Label(), launch.Join(approve))
	}
}

func (e *Editor) noteToolChanges(lead string, changes []report.ToolChange) {
	// A server's text is as long as it likes, and mcpvet lock --check has it all.
	const mostDetailed, longestDetail = 10, 300
	var parts, details []string
	for _, same := range groupBy(changes, func(c report.ToolChange) string { return c.Kind }) {
		var names []string
		for _, c := range same {
			name := cmp.Or(string(c.Tool), "its instructions")
			names = append(names, name)
			if len(c.Details) > 0 {
				details = append(details, lead+": "+name+": "+tty.Truncate(secret.Printable(strings.Join(c.Details, "; ")), longestDetail))
			}
		}
		parts = append(parts, same[0].Kind+": "+strings.Join(names, ", "))
	}
	if len(parts) == 0 {
		e.note(lead + " has the same tools as the lock")
		return
	}
	e.note(lead + " against the lock: " + strings.Join(parts, "; "))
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
		return listing{Listing: o.Masked(o.Mask)}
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
		subject.Args = append(subject.Args, strings.ReplaceAll(s.Mask(arg), secret.Hidden, madeUp))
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
