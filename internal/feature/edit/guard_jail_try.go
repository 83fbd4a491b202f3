package edit

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
	"github.com/mcpvet/mcpvet/internal/start/configured"
	"github.com/mcpvet/mcpvet/internal/start/installed"
	"github.com/mcpvet/mcpvet/internal/start/sandbox"
)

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
	} else {
		free, err = outside.Try(ctx, s.Alone())
		if err != nil {
			return err
		}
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
