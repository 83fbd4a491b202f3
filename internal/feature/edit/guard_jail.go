package edit

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
	"github.com/mcpvet/mcpvet/internal/start/configured"
	"github.com/mcpvet/mcpvet/internal/start/installed"
	"github.com/mcpvet/mcpvet/internal/start/resolve"
	"github.com/mcpvet/mcpvet/internal/start/sandbox"
)

// Jailing is what a guard command asks of the jails.
type Jailing struct {
	// Jail holds what is added. Its paths are real ones once Settle has run.
	launch.Jail
	// Drop names paths and hosts to take away, and Off takes the jail itself.
	Drop    []string
	Off     bool
	DryRun  bool
	Catalog *catalog.Catalog

	plans map[string]*jailPlan
}

// A jailPlan is one entry's jail as it is to be.
type jailPlan struct {
	launch.Jail
	notes []string
	// refusal says why it cannot be, and unfit is set where no flag would change that.
	refusal string
	unfit   bool
}

// Settle checks what the user has typed, and that this machine can jail at all.
func (j *Jailing) Settle(ctx context.Context, m host.Machine) (err error) {
	j.On = len(j.Words()) > 0
	if j.Off && (j.On || j.Drop != nil) {
		return host.Mistakef("--no-jail goes with no other flag of the jail")
	}
	if !j.On {
		return nil
	}
	if err := sandbox.WhyNot(m, launch.Launch{}); err != nil {
		return host.Mistakef("%v", err)
	}
	if err := j.Check(); err != nil {
		return host.Mistakef("%v", err)
	}
	for _, paths := range [][]string{j.Read, j.Write} {
		for i, path := range paths {
			if paths[i], err = givenPath(m, path); err != nil {
				return host.Mistakef("%v", err)
			}
		}
	}
	for i, text := range j.Hosts {
		j.Hosts[i] = plainHost(text)
	}
	return sandbox.Works(ctx, m)
}

// plainHost spells a host in one way.
func plainHost(text string) string {
	h, err := launch.ParseHost(text)
	switch {
	case err != nil:
		return text
	case h.Port == 0:
		return h.Name
	}
	return h.Address()
}

// Wants reports whether an entry is to end up jailed.
func (j *Jailing) Wants(s *inventory.Server) bool { return !j.Off && (j.On || s.Jail().On) }

// Try works out each entry's jail, and starts the entry in it where it is new or has changed.
func (j *Jailing) Try(ctx context.Context, g *Guarding) error {
	g.jailing, j.plans = j, map[string]*jailPlan{}
	r := g.request
	for _, s := range r.Inventory.Servers {
		isAsked := len(r.Names) == 0 || slices.Contains(r.Names, s.Name)
		if !isAsked || foreign(s) != "" || isOverlay(s) || !j.Wants(s) || j.plans[entryKey(s)] != nil {
			continue
		}
		p := j.plan(r.Judge.Machine, r.Inventory, s)
		j.plans[entryKey(s)] = p
		switch {
		case p.refusal != "" || slices.Equal(p.Words(), s.Jail().Words()) || s.WhyNoRun() != "":
		case j.DryRun:
			p.notes = append(p.notes, "it would be tried in its jail first")
		default:
			if err := p.try(ctx, g, s); err != nil {
				return err
			}
		}
	}
	return nil
}

func (j *Jailing) plan(m host.Machine, inv *inventory.Inventory, s *inventory.Server) *jailPlan {
	was := s.Jail()
	p := &jailPlan{Jail: was.Mapped(strings.Clone)}
	guard := s.Guard()
	if err := sandbox.WhyNot(m, s.Launch); err != nil {
		return &jailPlan{refusal: err.Error(), unfit: true}
	}
	switch {
	case s.Transport != client.Stdio || s.Launch.RemoteURL != "":
		return &jailPlan{refusal: "it is a hosted server, which runs on another machine than any jail of yours; guard it without --jail", unfit: true}
	case guard != nil && (guard.At > 0 || len(guard.Others) > 0) && (j.On || j.Drop != nil):
		return &jailPlan{refusal: "its mcpvet run stands behind a wrapper or has unknown flags, so no jail can be tried; write the flags by hand", unfit: true}
	}
	p.On, p.Env = true, lists.AppendNew(slices.Clone(was.Env), ownVariables(m, s)...)
	p.Read = lists.AppendNew(lists.Without(p.Read, j.Write), lists.Without(j.Read, j.Write)...)
	p.Write = lists.AppendNew(lists.Without(p.Write, j.Read), j.Write...)
	p.Hosts = lists.AppendNew(slices.Clone(p.Hosts), j.Hosts...)
	if !was.On {
		p.proposePaths(m, s)
		p.proposeHosts(m, s, j.Catalog)
	}
	for _, unwanted := range j.Drop {
		path, _ := givenPath(m, unwanted)
		spellings := []string{unwanted, m.Abs(unwanted), path, plainHost(unwanted)}
		count := len(p.Words())
		p.Read, p.Write, p.Hosts = lists.Without(p.Read, spellings), lists.Without(p.Write, spellings), lists.Without(p.Hosts, spellings)
		if len(p.Words()) == count {
			p.notes = append(p.notes, "its jail does not list "+unwanted)
		}
	}
	p.warn(m, inv, was)
	if err := p.Mapped(func(string) string { return "any" }).Check(); err != nil {
		p.refusal = err.Error()
	}
	return p
}

// ownVariables names those that an entry sets, itself or in its envFile.
func ownVariables(m host.Machine, s *inventory.Server) []string {
	s = s.Alone().Merged()
	names := slices.Collect(maps.Keys(resolve.Entry(m, s, m.Project).Own))
	for variable := range s.With(client.Env) {
		names = append(names, variable.Name)
	}
	return slices.DeleteFunc(lists.SortedSet(names), func(name string) bool { return name == "" || strings.Contains(name, ",") })
}

// try holds a jail to the tools that the server has outside. One that is jailed already does not start outside again.
func (p *jailPlan) try(ctx context.Context, g *Guarding, s *inventory.Server) error {
	outside, wasJailed := g.request, s.Jail().On
	outside.AsGuarded = true
	inside := outside
	inside.JailOf = func(*inventory.Server) launch.Jail { return p.Jail }
	if !wasJailed {
		installed.Unsettle(sandbox.CodeFolder(outside.Judge.Machine, s.Label()))
	}
	jailed, err := inside.Try(ctx, s.Alone())
	switch {
	case err != nil:
		return err
	case jailed.Skipped != "" && wasJailed:
		p.notes = append(p.notes, "its jail was not tried: "+jailed.Skipped)
		return nil
	case jailed.Skipped != "":
		p.refusal = "its jail cannot be tried: " + jailed.Skipped
		return nil
	case jailed.Failure != nil:
		p.refusal = lists.JoinFilled("; ", "in its jail it gave no list of tools: "+jailed.Failure.Detail, adviceBeforeWriting(jailed.Failure.Remedy))
		return nil
	}
	p.notes = append(p.notes, jailed.Warnings...)
	if wasJailed {
		return nil
	}
	var free *configured.Outcome
	if probed := g.Find(s); probed != nil {
		free = probed.Outcome
	} else if free, err = outside.Try(ctx, s.Alone()); err != nil {
		return err
	}
	if free.Listed() {
		p.compare(s, free, jailed)
	}
	return nil
}

// adviceBeforeWriting puts a remedy of the jail's in the terms of a command that has changed nothing.
func adviceBeforeWriting(remedy string) string {
	if !strings.HasPrefix(remedy, "mcpvet guard ") {
		return cmp.Or(remedy, sandbox.UsualRemedy)
	}
	if _, flags, found := strings.Cut(remedy, " --"); found && !strings.HasPrefix(flags, "drop") {
		return "it may lack --" + flags
	}
	return remedy
}

func (p *jailPlan) compare(s *inventory.Server, free, jailed *configured.Outcome) {
	var missing, changed []string
	for _, tool := range slices.Concat(free.Tools, jailed.Tools) {
		isNamed := func(other tooldef.Tool) bool { return other.Name == tool.Name }
		before, after := slices.IndexFunc(free.Tools, isNamed), slices.IndexFunc(jailed.Tools, isNamed)
		switch name := []string{free.Line(tool.Name)}; {
		case before < 0 || after < 0:
			missing = lists.AppendNew(missing, name...)
		case !bytes.Equal(free.Tools[before].Raw, jailed.Tools[after].Raw):
			changed = lists.AppendNew(changed, name...)
		}
	}
	if missing != nil {
		lacks := sandbox.UsualRemedy
		if len(jailed.Warnings) > 0 {
			lacks = strings.Join(jailed.Warnings, "; ")
		}
		p.refusal = "in its jail it has other tools (" + free.Line(strings.Join(missing, ", ")) + "); " + lacks
	}
	if changed != nil {
		p.notes = append(p.notes, "in its jail it describes "+free.Line(strings.Join(changed, ", "))+" in other words, which are withheld until you run "+
			launch.Join([]string{"mcpvet", "lock", s.Label()}))
	}
}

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

// givenPath is the real path of one that a jail may be given. One that the client fills in stays as it is.
func givenPath(m host.Machine, path string) (string, error) {
	if strings.Contains(path, "${") {
		return path, nil
	}
	if path == "~" {
		path = m.Home
	}
	return sandbox.RealPath(m, m.Abs(m.Unstored(path)))
}
