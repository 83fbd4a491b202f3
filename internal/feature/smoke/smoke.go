// Package smoke tries a server that is not trusted yet: install it without running its code, start it in
// a jail, list its tools, and keep the result. It runs nothing outside a jail unless told to.
package smoke

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
	"github.com/mcpvet/mcpvet/internal/model/target"
	"github.com/mcpvet/mcpvet/internal/start/probe"
	"github.com/mcpvet/mcpvet/internal/start/sandbox"
	"github.com/mcpvet/mcpvet/internal/start/stored"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

const (
	// defaultInstallTimeout is the time that one download and install gets.
	defaultInstallTimeout = 5 * time.Minute
	// Installs are heavy on disk and processor.
	parallelism = 3
	// unconfined is the sandbox of a server that ran without one.
	unconfined = "none"
)

// Options say how servers are tried. The zero value is a jail with no network.
type Options struct {
	probe.Options
	InstallTimeout time.Duration
	// Unsafe runs programs on this machine, though still with a scratch home and only Env.
	Unsafe  bool
	Network bool
	// Env holds the NAME=value pairs that servers get. In a Request, a bare NAME passes on the user's value.
	Env []string
	// Read holds further paths to show, read-only.
	Read []string
}

// Outcome is how one subject fared.
type Outcome struct {
	Subject Subject
	probe.Result
	stored.Conditions
	// Skipped says why nothing was started.
	Skipped string
	// Malware is the report for which the package was refused.
	Malware *advisory.Advisory
	// Unfinished is set when the fault is not the server's: its registry was unreachable, or a container engine is missing or failed.
	Unfinished bool
	// StoredAt is the date of a result that was read from the store.
	StoredAt time.Time
}

// Run tries the subjects and stores the results. progress hears how many trials have ended, one at a time.
// If no jail works, nothing is run and there are no outcomes; an error that comes with outcomes is from storing them.
func Run(ctx context.Context, m host.Machine, subjects []Subject, options Options, progress func(done, total int)) ([]Outcome, error) {
	options.Proxy, options.Roots = upstream.Proxy(m), upstream.Roots(m)
	r := runner{machine: m, options: options, engine: sync.OnceValues(func() (*sandbox.Engine, error) {
		// Only a command names one, and that is tried alone.
		return sandbox.FindEngine(ctx, m, subjects[0].engine)
	})}
	if !options.Unsafe && slices.ContainsFunc(subjects, Subject.runsHere) {
		var err error
		r.jail, err = sandbox.Find(ctx, m)
		if err != nil {
			return nil, err
		}
	}
	outcomes := make([]Outcome, len(subjects))
	var running errgroup.Group
	running.SetLimit(parallelism)
	var reporting sync.Mutex
	done := 0
	for i, subject := range subjects {
		running.Go(func() (unsaved error) {
			o := r.try(ctx, subject)
			o.compareWithCatalog()
			if o.Skipped == "" && !o.Unfinished && ctx.Err() == nil {
				unsaved = stored.Save(ctx, m, subject.storedAs(), o.Result, o.Conditions)
			}
			outcomes[i] = o
			reporting.Lock()
			defer reporting.Unlock()
			done++
			progress(done, len(subjects))
			return unsaved
		})
	}
	err := running.Wait()
	return outcomes, err
}

type runner struct {
	machine host.Machine
	options Options
	// jail is nil only with Options.Unsafe, or when no subject runs here.
	jail   sandbox.Jail
	engine func() (*sandbox.Engine, error)
}

func (r runner) try(ctx context.Context, subject Subject) Outcome {
	o := Outcome{Subject: subject, Skipped: cmp.Or(subject.denied, subject.Unrunnable)}
	switch {
	case o.refuseMalware(r.machine, subject.Target.Version), o.Skipped != "":
	case len(subject.Missing) > 0:
		o.Failure = &probe.Failure{Class: probe.NeedsArgs, Detail: o.Line(
			"takes " + strings.Join(subject.Missing, " and ") + "; give its arguments after --, or pass --placeholders")}
	case subject.Target.Kind == target.URL:
		o.Result = r.reach(ctx, subject)
	default:
		if err := r.start(ctx, &o); err != nil && !errors.As(err, &o.Failure) {
			o.Skipped, o.Unfinished = o.Line(err.Error()), true
		}
	}
	return o
}

func (r runner) start(ctx context.Context, o *Outcome) error {
	scratch, err := os.MkdirTemp("", "mcpvet-smoke-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	scratch, err = filepath.EvalSymlinks(scratch)
	if err != nil {
		return err
	}
	jail := r.jail
	if o.Subject.Target.Kind == target.OCI {
		jail, err = r.engine()
		if err != nil {
			return fmt.Errorf("an image needs Docker or Podman: %w", err)
		}
	}
	if jail != nil && o.Subject.startsEngine {
		return errors.New("no jail lets a container engine work; try the server's image as oci:IMAGE, or pass --unsafe")
	}
	job, err := r.prepare(ctx, o, jail, scratch)
	// Only now is the version of an unpinned package known.
	if err != nil || o.refuseMalware(r.machine, o.Version) {
		return err
	}
	var spec probe.Spec
	spec.Secrets = values(slices.Concat(o.Subject.Env, r.options.Env))
	job.Env = slices.Concat(job.Env, o.Subject.MadeUp, o.Subject.Env, r.options.Env)
	job.Network = r.options.Network || r.options.Unsafe
	for _, path := range r.options.Read {
		job.Files = append(job.Files, r.machine.Abs(path))
	}
	cleanUp := func() {}
	if jail == nil {
		o.Sandbox = unconfined
		spec.Program, err = bare(r.machine, job, scratch)
	} else {
		o.Sandbox = jail.Name()
		spec.Program, cleanUp, err = jail.Confine(job, scratch)
	}
	if err != nil {
		return err
	}
	defer cleanUp()
	o.Result = probe.Run(ctx, spec, r.options.Options)
	_, inContainer := jail.(*sandbox.Engine)
	switch {
	case o.Failure == nil:
	case inContainer && sandbox.IsEnginesFault(o.Failure.Exit, o.Failure.Detail):
		detail := o.Failure.Detail
		o.Result = probe.Result{}
		return fmt.Errorf("%s could not start it: %s", jail.Name(), detail)
	case o.Failure.Class == probe.NeedsNet && !job.Network:
		o.Warnings = append(o.Warnings, "the jail has no network; --network opens it")
	case o.Failure.Class == probe.NotFound && jail != nil && o.Subject.dir != "":
		o.Warnings = append(o.Warnings, "the jail shows few of your files; --read PATH shows more")
	case o.Failure.Class == probe.NeedsEnv:
		o.Warnings = append(o.Warnings, "it gets none of your variables; --env NAME passes one on")
	}
	return nil
}

func (o *Outcome) compareWithCatalog() {
	if expected, listed := o.Subject.CatalogTools, len(o.Tools); expected > 0 && listed > 0 && listed != expected {
		o.Warnings = append(o.Warnings, fmt.Sprintf("its count of tools is %d, and the catalog has %d", listed, expected))
	}
}

// refuseMalware skips a package that is reported as malware at that version. With no exact version,
// a package with a few poisoned releases may be fetched, to learn which release it is.
func (o *Outcome) refuseMalware(m host.Machine, version string) bool {
	ecosystem := string(o.Subject.Target.Kind)
	pkg := launch.Package{Ecosystem: ecosystem, Name: o.Subject.Target.Name, Version: version, Pinned: launch.IsExact(ecosystem, version)}
	packages := []launch.Package{pkg}
	if words := o.Subject.words; ecosystem == "" && words != nil {
		// A local command may download packages of its own, in a script for one.
		packages = launch.Parse(words[0], words[1:]).Packages()
	}
	known := advisory.On(m)
	for _, pkg := range packages {
		if report, listed := known.Malware(pkg); listed {
			o.Malware, o.Skipped = &report, "it is known malware"
			return true
		}
		if err := known.Err(); err != nil && pkg.Name != "" {
			o.Skipped, o.Unfinished = err.Error(), true
			return true
		}
	}
	return false
}
