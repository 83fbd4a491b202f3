package configured

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
	"github.com/mcpvet/mcpvet/internal/start/installed"
	"github.com/mcpvet/mcpvet/internal/start/keychain"
	"github.com/mcpvet/mcpvet/internal/start/probe"
	"github.com/mcpvet/mcpvet/internal/start/resolve"
)

// parallelInstalls is few, as each installer is parallel itself.
const parallelInstalls = 4

// Installing says how copies are made.
type Installing struct {
	// DryRun only reads the command lines.
	DryRun, Offline bool
	// Jails, if set, tells the entries that are about to be jailed.
	Jails func(*inventory.Server) bool
	Vet   func(context.Context, []launch.Package) error
}

// Copy is what has become of one entry's package. It must be released.
type Copy struct {
	installed.Start
	Entry *inventory.Server
	// Err says why the entry keeps its launcher, and is masked. Malware is set where it must not start at all.
	Err     error
	Malware bool
	// Unwell says how the copy fails in the entry's jail, which no launcher could mend.
	Unwell *probe.Failure
}

// Install gives each of the entries that runs a package, and may start, a copy in the store that has been tried.
func (r Request) Install(ctx context.Context, entries []*inventory.Server, how Installing) ([]*Copy, error) {
	m := r.Judge.Machine
	dir, cleanUp, err := neutralFolder(m)
	if err != nil {
		return nil, err
	}
	defer cleanUp()
	var copies []*Copy
	var running errgroup.Group
	running.SetLimit(parallelInstalls)
	run := &standIn{refusals: map[string]error{}}
	for _, candidate := range Select(r.Judge, entries, r.TrustProject) {
		l := resolve.Entry(m, candidate.Entry, m.Project)
		if !r.TrustProject {
			machine, entry := awayFromProject(m, candidate.Entry, dir)
			l = resolve.Entry(machine, entry, dir)
		}
		_, err := launch.Parse(l.Command, l.Args).Recipe()
		if candidate.Skipped != "" || len(l.Unknown) > 0 || l.MissingFolder != "" || errors.Is(err, launch.ErrNoPackage) {
			continue
		}
		c := &Copy{Entry: candidate.Entry}
		copies = append(copies, c)
		if err == nil && r.NoSpawn && !l.Jail.On {
			err = errors.New("--no-spawn lets no copy be tried; " + launch.Join([]string{"mcpvet", "guard", c.Entry.Label()}) + " installs one")
		}
		if err == nil && !how.DryRun {
			l, _, err = run.filled(ctx, m, c.Entry, l)
		}
		if err != nil || how.DryRun {
			c.explain(l, err)
			continue
		}
		running.Go(func() error {
			request := requestFor(l, how)
			request.Try = trial{m, c.Entry, l, r.Options.Options}.try
			if l.Jail.On {
				// It never starts outside its jail, and is tried there afterwards.
				request.Try = func(context.Context, installed.Line, bool) error { return nil }
			}
			request.Jailed = l.Jail.On || how.Jails != nil && how.Jails(c.Entry)
			var err error
			c.Start, err = installed.Ensure(ctx, m, request)
			c.explain(l, err)
			return nil
		})
	}
	_ = running.Wait() // a failure is part of its copy
	r.AsGuarded = true
	for _, c := range copies {
		if c.Direct && c.Entry.Jail().On {
			outcome, err := r.Try(ctx, c.Entry)
			if err != nil {
				return copies, err
			}
			c.Unwell = outcome.Failure
		}
	}
	return copies, ctx.Err()
}

// VetDependencies says what is wrong if a copy for the entry would hold known malware. It starts nothing, and so reads no
// stored secret. What it cannot find out is left to Install.
func VetDependencies(ctx context.Context, m host.Machine, entry *inventory.Server, how Installing) error {
	dir, cleanUp, err := neutralFolder(m)
	if err != nil {
		return nil
	}
	defer cleanUp()
	machine, entry := awayFromProject(m, entry.Alone().Merged(), dir)
	err = installed.Vet(ctx, m, requestFor(resolve.Entry(machine, entry, dir), how))
	if !errors.Is(err, installed.ErrMalware) {
		return nil
	}
	return err
}

// filled is the launch with its stored secrets, as "mcpvet run" hands it to the store.
func (in *standIn) filled(ctx context.Context, m host.Machine, entry *inventory.Server, l resolve.Launch) (resolve.Launch, keychain.Launch, error) {
	filled, err := in.fill(ctx, m, entry.SecretKeys(), l)
	if err != nil {
		return l, filled, err
	}
	for _, value := range filled.Values {
		l.Secrets = append(l.Secrets, value.Reveal())
	}
	return l.Instead(m, filled.Words, filled.Environ, filled.Dir), filled, nil
}

// explain adds to the probes' results what the store knows: the damage behind a failure, or why the launcher stood in.
func (in *standIn) explain(starts []*start) {
	for _, s := range starts {
		held, name := in.copies[s.entry], s.entry.Label()
		if s.result.Failure != nil {
			if damage := held.Check(); damage != nil {
				s.result.Failure = failureOfRun(probe.Crash, s.entry, installed.Advise(damage, name))
			}
		}
		warning := s.result.Line(held.Notice(name))
		if held.FallBack != "" && s.entry.IsLocked() && !s.entry.Jail().On && !slices.Contains(s.result.Warnings, warning) {
			s.result.Warnings = append(s.result.Warnings, warning)
		}
	}
}

func lineOf(l resolve.Launch) installed.Line {
	return installed.Line{Words: append([]string{l.Command}, l.Args...), Env: l.Env, Dir: l.Dir}
}

func requestFor(l resolve.Launch, how Installing) installed.Request {
	return installed.Request{Line: lineOf(l), Own: resolve.Pairs(l.Own), Offline: how.Offline, Vet: how.Vet}
}

func (c *Copy) explain(l resolve.Launch, err error) {
	if err == nil {
		return
	}
	text := err.Error()
	if failure, failed := errors.AsType[*probe.Failure](err); failed {
		text = "it could not be installed: " + failure.Detail
	}
	c.Err = errors.New(probe.Result{}.Line(l.Masker().Mask(c.Entry.Mask(text))))
	c.Malware = errors.Is(err, installed.ErrMalware)
}

// A trial holds a copy to what the entry's launcher does.
type trial struct {
	machine  host.Machine
	entry    *inventory.Server
	launcher resolve.Launch
	options  probe.Options
}

func (t trial) probe(ctx context.Context, l resolve.Launch) probe.Result {
	s := newStart(t.entry, l, failureOf(l, ""))
	if s.failure != nil {
		return probe.Result{Failure: s.failure}
	}
	return probe.Run(ctx, s.spec, t.options)
}

func (t trial) try(ctx context.Context, direct installed.Line, inDoubt bool) error {
	ours := t.probe(ctx, t.launcher.Instead(t.machine, direct.Words, direct.Env, direct.Dir))
	if ours.Failure == nil && !inDoubt {
		return nil
	}
	theirs := t.probe(ctx, t.launcher)
	switch {
	case theirs.Failure != nil:
		return installed.ErrUntried
	case ours.Failure != nil:
		return fmt.Errorf("an installed copy gives no tools: %s", ours.Failure.Detail)
	case !slices.Equal(definitions(ours.Listing), definitions(theirs.Listing)):
		return errors.New("an installed copy has other tools")
	}
	return nil
}

func definitions(listing tooldef.Listing) []string {
	all := []string{listing.Instructions}
	for _, tool := range listing.Tools {
		all = append(all, strings.TrimSpace(string(tool.Raw)))
	}
	return slices.Sorted(slices.Values(all))
}
