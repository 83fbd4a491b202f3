package configured

import (
	"cmp"
	"context"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/start/installed"
	"github.com/mcpvet/mcpvet/internal/start/probe"
	"github.com/mcpvet/mcpvet/internal/start/resolve"
	"github.com/mcpvet/mcpvet/internal/start/sandbox"
)

// resolved is an entry's launch, in the jail that the options want for it.
func (o Options) resolved(m host.Machine, entry *inventory.Server, dir string) resolve.Launch {
	l := resolve.Entry(m, entry, dir)
	if o.JailOf != nil {
		l.Jail = o.JailOf(entry).Mapped(func(text string) string {
			expanded, _ := entry.Expand(m, client.Argument, text)
			return expanded
		})
	}
	return l
}

// hold makes the cell in which "mcpvet run" would start a copy. l is the launch before that took its place.
func (in *standIn) hold(ctx context.Context, m host.Machine, entry *inventory.Server, l resolve.Launch, held installed.Start) *probe.Failure {
	name := entry.Label()
	if l.Guard != nil && !in.asGuarded {
		name = cmp.Or(l.Guard.Name, name)
	}
	m.WorkDir = l.Dir
	cell, err := sandbox.Hold(ctx, m, sandbox.Server{Name: name, Jail: l.Jail, Copy: held, Environ: l.Env})
	if err != nil {
		return failureOfRun(probe.Crash, entry, err)
	}
	in.cells[entry] = cell
	return nil
}

// confine has a start take place in its cell, if it has one.
func (s *start) confine(cell *sandbox.Cell, jail launch.Jail) {
	s.cell = cell
	if cell == nil {
		return
	}
	s.spec.AddWords(s.spec.Program.Args...)
	s.spec.AddInherited(s.spec.Program.Env...)
	s.spec.Program = cell.Command
	s.launch += "\x00" + s.entry.Label() + "\x00" + strings.Join(jail.Words(), "\x00")
}

// explainJails adds to the probes' results what their jails have kept from them. Of those that share one, the first has run.
func explainJails(starts []*start) {
	refused := map[*probe.Result][]sandbox.Refusal{}
	for _, s := range starts {
		if _, told := refused[s.result]; s.cell != nil && !told {
			refused[s.result] = s.cell.Refusals()
			s.explainJail()
		}
		s.refused = refused[s.result]
	}
}

func (s *start) explainJail() {
	r := s.result
	for _, refusal := range s.cell.Refusals() {
		r.Warnings = append(r.Warnings, r.Line(refusal.Error()+"; "+sandbox.Allow(s.entry.Label(), refusal.Host)+" allows it"))
	}
	if r.Failure == nil {
		return
	}
	if _, said, isOfBubblewrap := strings.Cut(r.Failure.Detail, "bwrap: "); isOfBubblewrap {
		r.Failure = failureOfRun(probe.Crash, s.entry, sandbox.NotEntered("bwrap: "+said))
		return
	}
	r.Failure.Remedy = cmp.Or(r.Mask(s.cell.Remedy(r.Failure.Detail)), r.Failure.Remedy)
	// Otherwise the advice would be to run it in a terminal, outside its jail.
	if r.Failure.Remedy == "" && r.Failure.Class == probe.Crash {
		r.Failure.Remedy = sandbox.UsualRemedy
	}
}

// Try starts one entry, and stores no result. The Outcome is Skipped for one that may not start.
func (r Request) Try(ctx context.Context, entry *inventory.Server) (*Outcome, error) {
	candidates := Select(r.Judge, []*inventory.Server{entry}, r.TrustProject)
	switch {
	case len(candidates) == 0:
		return &Outcome{Skipped: "it is a part of another entry"}, nil
	case r.NoSpawn:
		return &Outcome{Skipped: "--no-spawn starts nothing"}, nil
	case candidates[0].Skipped != "":
		return &Outcome{Skipped: candidates[0].Skipped}, nil
	}
	starts := make([]*start, 1)
	r.Progress = nil
	if err := startAll(ctx, r.Judge.Machine, candidates, starts, r.Options); err != nil {
		return nil, err
	}
	return &Outcome{Result: *starts[0].result, Refused: starts[0].refused}, nil
}

// IsStranded reports whether a jailed entry lacks the installed copy of its package, for which no launcher can stand in.
func IsStranded(ctx context.Context, m host.Machine, entry *inventory.Server) bool {
	if !entry.Jail().On || entry.Launch.Package == nil || entry.Checkout {
		return false
	}
	line := lineOf(resolve.Entry(m, entry.Alone().Merged(), m.Project))
	line.Jailed = true
	start, _ := installed.Command(ctx, StateOf(m, entry), line)
	start.Release()
	return !start.Direct
}
