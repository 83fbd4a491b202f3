package edit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/feature/trim"
	"github.com/mcpvet/mcpvet/internal/model/change"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/configured"
	"github.com/mcpvet/mcpvet/internal/start/stored"
)

// Trim plans the cuts of a proposal. One that would do more than it says is spared.
func (e *Editor) Trim(ctx context.Context, proposal trim.Proposal, usage *report.Usage) (*report.Trim, error) {
	e.lineage.inPlace = true
	before := e.inventory()
	e.noteUnreadable(before)
	e.note(proposal.Notes...)
	var made []trim.Cut
	for _, cut := range proposal.Cuts {
		revision := e.plan.Revision()
		refusal, err := e.attempt(func() error { return e.cutHarmlessly(cut, proposal.Cuts, usage) })
		if err != nil {
			return nil, err
		}
		for _, c := range cut.Copies {
			if refusal != nil {
				proposal.Spare(c.Server, c.Hide, report.SparedRefused, refusal.reason)
			}
		}
		if e.plan.Revision() != revision {
			made = append(made, cut)
		}
	}
	proposal.Moves = slices.DeleteFunc(proposal.Moves, func(move report.Move) bool {
		// A project's file cannot name mcpvet run, so the move would be refused.
		return slices.ContainsFunc(before.Named(move.Name), func(s *inventory.Server) bool {
			return s.Client.ID == move.Client && s.Guard() != nil && e.privateSection(s) == nil
		})
	})
	figures, err := trim.Figures(ctx, e.judge, usage, before, e.inventory())
	return &report.Trim{
		Clients: figures, Spared: report.List(proposal.Spared), Moves: report.List(proposal.Moves),
		Back: waysBack(made, before.ByReader()), Chosen: len(e.plan.Declined) > 0,
	}, err
}

// waysBack gives the commands that reverse the cuts and no more, each for all the clients that it suits.
func waysBack(cuts []trim.Cut, before *inventory.Inventory) []string {
	clients := map[string][]string{}
	for _, cut := range cuts {
		for _, c := range cut.Copies {
			command := launch.Join([]string{"mcpvet", "set", c.Label(), "--tools", AllTools})
			if cut.Off {
				command = launch.Join([]string{"mcpvet", "enable", c.Label()})
			}
			// Only undo leaves an older switch or filter as it was.
			wasLimited := func(s *inventory.Server) bool {
				return s.Client == c.Client && !s.Elsewhere && (cut.Off && !s.Enabled() || !cut.Off && s.Merged().Filter.Limits())
			}
			if slices.ContainsFunc(before.Named(c.Name), wasLimited) {
				clients["mcpvet undo"] = nil
			} else {
				clients[command] = append(clients[command], " --client "+c.Client.ID)
			}
		}
	}
	ways := []string{}
	for _, command := range slices.Sorted(maps.Keys(clients)) {
		ways = append(ways, command+strings.Join(lists.SortedSet(clients[command]), ""))
	}
	return ways
}

func (e *Editor) cutHarmlessly(cut trim.Cut, all []trim.Cut, usage *report.Usage) error {
	inv, known := e.scan()
	var err error
	if cut.Off {
		err = e.switchOffUnused(inv, cut, all, usage)
	} else {
		err = e.hideUnused(cut)
	}
	if err != nil {
		return err
	}
	_, findings := e.scan()
	if fresh := newAmong(findings, known); len(fresh) > 0 {
		return refusef("the cut would bring up %s: %s", fresh[0].Rule.ID, fresh[0].Message)
	}
	return nil
}

// isCopy finds an entry again in another inventory, in which a list's items may have shifted.
func isCopy(a, b *inventory.Server) bool { return a.Client == b.Client && placeOf(a) == placeOf(b) }

func (e *Editor) switchOffUnused(inv *inventory.Inventory, cut trim.Cut, all []trim.Cut, usage *report.Usage) error {
	isIn := func(cut trim.Cut, s *inventory.Server) bool {
		return cut.Off && slices.ContainsFunc(cut.Copies, func(c trim.Copy) bool { return placeOf(c.Server) == placeOf(s) })
	}
	copies := slices.DeleteFunc(slices.Clone(inv.Servers), func(s *inventory.Server) bool { return !isIn(cut, s) })
	revision := e.plan.Revision()
	err := e.confirmAll(copies)
	if err == nil {
		err = e.disableAll(copies)
	}
	if err != nil || e.plan.Revision() == revision {
		return err
	}
	wasOn := enabledPlaces(inv)
	for _, s := range e.inventory().Servers {
		isMeant := slices.ContainsFunc(all, func(other trim.Cut) bool { return isIn(other, s) })
		if wasOn[placeOf(s)] && !s.Enabled() && !isMeant && s.HiddenBy == nil {
			return refusef("its switch would also turn off the entry in %s; mcpvet disable does both", e.machine.Display(cmp.Or(s.Project, s.File.File)))
		}
	}
	return e.rememberUnused(cut.Copies[0].Server, cut.Sessions, usage)
}

// hideUnused narrows each copy's filter. Unlike set, it lifts no rule.
func (e *Editor) hideUnused(cut trim.Cut) error {
	for _, c := range cut.Copies {
		if len(c.Hide) == 0 {
			continue
		}
		listed, err := configured.StoredTools(e.machine, c.Server)
		if err != nil {
			return err
		}
		// What only this project hides stays in the list of a user-wide entry.
		filter := c.Filter
		if away := e.awayFromProject().ByReader().Named(c.Name); c.Workspace == "" {
			if at := slices.IndexFunc(away, func(s *inventory.Server) bool { return isCopy(s, c.Server) }); at >= 0 {
				filter = away[at].Merged().Filter
			}
		}
		keep := slices.DeleteFunc(lists.Without(slices.Concat(listed, c.Unlisted), c.Hide), func(tool string) bool { return !filter.Permits(tool) })
		keep = lists.SortedSet(keep)
		if len(keep) == 0 {
			return refusef("its filter would be left with no tool")
		}
		what := fmt.Sprintf("hide %s of %s, and keep %s", tty.Count(len(c.Hide), "unused tool"), c.Label(), toolsInWords(keep))
		if err := e.step(what, c.Client, func() error { return e.narrow(c, keep) }); err != nil {
			return err
		}
	}
	return nil
}

func toolsInWords(tools []string) string { return tty.Some(tools, 5, 6) }

// awayFromProject is the planned inventory in a folder that has no settings of its own.
func (e *Editor) awayFromProject() *inventory.Inventory {
	m, options := e.machine, e.options
	m.Project, options.Planned = configured.NeutralPath(m), e.planned
	return inventory.Load(m, options)
}

// narrow writes a filter, and reads all filters back: a pattern may reach another server, or overrule an older rule.
func (e *Editor) narrow(c trim.Copy, keep []string) error {
	before := e.inventory().ByReader()
	at := slices.IndexFunc(before.Servers, func(s *inventory.Server) bool { return isCopy(s, c.Server) })
	if at < 0 {
		return &change.ChangedError{Path: e.machine.Display(c.File.File)}
	}
	s := before.Servers[at]
	err := e.confirm(s.File)
	if err == nil {
		err = e.writeFilter(e.reread(s), keep, slices.Concat(keep, c.Hide))
	}
	if err != nil {
		return err
	}
	after := e.inventory().ByReader()
	for _, old := range before.Servers {
		at := slices.IndexFunc(after.Servers, func(s *inventory.Server) bool { return isCopy(s, old) })
		if at < 0 || old.Client != c.Client {
			continue
		}
		if err := e.checkNarrowed(old.Merged(), after.Servers[at].Merged(), c, old == s); err != nil {
			return err
		}
	}
	return nil
}

func (e *Editor) checkNarrowed(old, now *inventory.Server, c trim.Copy, isMeant bool) error {
	listed, err := configured.StoredTools(e.machine, old)
	for _, tool := range listed {
		was, is := old.Filter.Permits(tool), now.Filter.Permits(tool)
		switch mayGo := old.Name == c.Name && slices.Contains(c.Hide, tool); {
		case is && !was:
			return refusef("a filter would offer %s of %s, which is hidden now", tool, old.Label())
		case was && !is && !mayGo:
			return refusef("a filter would also hide %s of %s", tool, old.Label())
		case is && mayGo && isMeant:
			return refusef("%s would still be offered, because of %s", tool, cmp.Or(now.Filter.RuleFor(tool).Setting, "a name that its client writes alike"))
		}
	}
	if errors.Is(err, stored.ErrDamaged) {
		return nil
	}
	return err
}
