package edit

import (
	"context"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/start/configured"
	"github.com/mcpvet/mcpvet/internal/start/sandbox"
)

// guardAndJail guards a copy, unless it cannot have the jail that is asked for.
func (e *Editor) guardAndJail(g *Guarding, s *inventory.Server, guarded *[]*inventory.Server) error {
	if g.jailing == nil {
		return e.guardCopy(g, s, guarded)
	}
	p := g.jailing.plans[entryKey(s)]
	switch {
	case p == nil && g.jailing.Drop != nil && len(g.request.Names) > 0 && !isOverlay(s):
		return refusef("it is not jailed, so there is nothing to drop")
	case p == nil || p.refusal == "":
	case p.unfit && (len(g.request.Names) == 0 || !g.jailing.On):
		e.notef("%s in %s is not jailed: %s", s.Label(), s.Client.Name, p.refusal)
		p = nil
	default:
		return &Refusal{s.Mask(lists.JoinFilled("; ", append([]string{p.refusal}, p.notes...)...))}
	}
	if err := e.guardCopy(g, s, guarded); err != nil {
		return err
	}
	now := e.asPlanned(s)
	switch {
	case g.jailing.Off && now.Jail().On:
		return e.step("take "+s.Label()+" out of its jail", s.Client, func() error {
			e.leaveJail(now)
			return e.loosenRun(now, func(flags *launch.GuardFlags) { flags.Jail = launch.Jail{} })
		})
	case p == nil || now.Guard() == nil:
		return nil
	}
	for _, note := range p.notes {
		e.note(s.Mask(s.Label() + ": " + note))
	}
	e.lineage.inPlace = true
	return e.step(s.Mask(p.inWords(e.machine, s.Label())), s.Client, func() error {
		return e.putRun(now, func(flags *launch.GuardFlags) { flags.Jail = p.Jail })
	})
}

func (p *jailPlan) inWords(m host.Machine, name string) string {
	m.WorkDir = ""
	shown := p.Mapped(m.Display)
	var may []string
	for _, part := range []struct {
		verb string
		what []string
	}{{"read ", shown.Read}, {"write ", shown.Write}, {"reach ", p.Hosts}} {
		if len(part.what) > 0 {
			may = append(may, part.verb+strings.Join(part.what, ", "))
		}
	}
	if may == nil {
		return "jail " + name + ", with none of your files and no network"
	}
	return "jail " + name + ", and let it " + strings.Join(may, "; ")
}

// leaveJail lets the user's own word carry an entry's grant out of its jail, and says what stays behind.
func (e *Editor) leaveJail(s *inventory.Server) {
	if s.Jail().On {
		e.lineage.inPlace = true
		e.notef("%s no longer sees what it has stored in its jail, which stays in %s", s.Label(), e.machine.Display(sandbox.Folder(e.machine, s.Label())))
	}
}

// KeepJails finishes a plan. A jailed entry whose variables it changes lists the new ones for "mcpvet run".
func (e *Editor) KeepJails(ctx context.Context) error {
	if !slices.ContainsFunc(e.plan.Paths(), e.namesUs) {
		return nil
	}
	jailed := slices.DeleteFunc(slices.Clone(e.inventory().Servers), func(s *inventory.Server) bool {
		return !s.Jail().On || !e.plan.Changes(s.Source.File)
	})
	if len(jailed) == 0 {
		return nil
	}
	before := inventory.Load(e.machine, inventory.Options{}).Servers
	for _, s := range jailed {
		var had []string
		former := formerSelves(before, s)
		for _, old := range former {
			had = lists.AppendNew(had, ownVariables(e.machine, old)...)
		}
		e.noteStranding(ctx, former, s)
		e.noteUngiven(former, s)
		has, guard := ownVariables(e.machine, s), s.Guard()
		flags := guard.GuardFlags
		flags.Jail.Env = lists.AppendNew(lists.Without(flags.Jail.Env, lists.Without(had, has)), lists.Without(has, had)...)
		if slices.Equal(flags.Jail.Env, guard.Jail.Env) {
			continue
		}
		if err := e.apply(s.Source, s.ReplaceWords(guard.At, len(guard.Words), flags.Words(guard.Words[0])...)...); err != nil {
			return err
		}
	}
	return nil
}

// noteStranding tells of a jailed entry that the plan leaves without the installed copy of its package.
func (e *Editor) noteStranding(ctx context.Context, former []*inventory.Server, s *inventory.Server) {
	wasSo := func(old *inventory.Server) bool {
		return slices.Equal(old.Launch.Words, s.Launch.Words) && configured.IsStranded(ctx, e.machine, old)
	}
	if e.Installs || !configured.IsStranded(ctx, e.machine, s) || slices.ContainsFunc(former, wasSo) {
		return
	}
	if _, err := s.Merged().Launch.Recipe(); err != nil {
		e.note(s.Mask(s.Label() + " is jailed, and will no longer start, as its package cannot be installed: " + err.Error()))
		return
	}
	e.notef("%s is jailed, so %s is installed after the change", s.Label(), s.Mask(s.Launch.Package.Spec))
}
