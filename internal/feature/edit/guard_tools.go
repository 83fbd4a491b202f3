package edit

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/feature/lock"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// hasOwnFilter reports whether an entry's client keeps a tool filter in a file that we know.
func hasOwnFilter(s *inventory.Server) bool {
	return s.Dialect().AllowKey != "" || s.Dialect().DenyKey != "" || s.Client.Tools.Outside != nil
}

// filterInRun has "mcpvet run" offer only some tools, or for nil all of them.
func (e *Editor) filterInRun(s *inventory.Server, keep []string) error {
	filter := func(flags *launch.GuardFlags) { flags.Tools = keep }
	if keep == nil {
		return e.loosenRun(s, filter)
	}
	if e.mayLogIn(s) {
		if reason, _ := e.whyServerWantsLogin(context.Background(), s, false); reason != "" {
			return refusef("%s keeps no tool filter in a file that we know, and mcpvet run cannot stand in: %s", s.Client.Name, reason)
		}
	}
	wasPlain := s.Guard() == nil
	err := e.putRun(s, filter)
	_, isRefusal := errors.AsType[*Refusal](err)
	_, isMistake := errors.AsType[*host.Mistake](err)
	switch {
	case wasPlain && (isRefusal || isMistake):
		return refusef("%s keeps no tool filter in a file that we know, and mcpvet run cannot stand in: %v; choose the tools in the client", s.Client.Name, err)
	case wasPlain && err == nil:
		if e.mayLogIn(s) {
			e.noteLogin(s.Label(), s.Client.Name)
		}
		e.notef("%s keeps no tool filter in a file that we know, so %s starts through mcpvet run, which has one", s.Client.Name, s.Label())
	}
	return err
}

// approvePreviewed locks the tools that an update has shown for a guarded entry, so that none of them is withheld
// afterwards. Hostile text is never approved on the side.
func (e *Editor) approvePreviewed(lead string, s *inventory.Server, next lock.Successor) error {
	what := lead + ": approve its tools as shown"
	switch {
	case len(next.Suspicions) > 0:
		e.notef("%s: its changes are not approved, because of %s", lead, strings.Join(next.Suspicions, "; "))
		e.noteWithholding(s)
		return nil
	case len(next.Changes) == 0:
	case e.declines(what):
		e.noteWithholding(s)
		return nil
	default:
		e.did(what, s.Client)
	}
	return next.Plan(e.plan, e.machine, e.reread(s))
}

func (e *Editor) noteWithholding(s *inventory.Server) {
	e.notef("%s is guarded, so a tool that this adds or changes is withheld until you run %s", s.Label(), launch.Join([]string{"mcpvet", "lock", s.Label()}))
}

// NoteGuards says what the plan means for each entry behind "mcpvet run" that it makes another server.
func (e *Editor) NoteGuards() {
	if e.plan.Changes(lock.UserPath(e.machine)) || !slices.ContainsFunc(e.plan.Paths(), e.namesUs) {
		return
	}
	before := inventory.Load(e.machine, inventory.Options{Clients: e.options.Clients, ProjectOnly: e.options.ProjectOnly})
	for _, s := range e.inventory().Servers {
		isChanged := func(old *inventory.Server) bool {
			return old.Name == s.Name && sameEntry(old, s) && old.Identity().Key != s.Identity().Key
		}
		if s.IsLocked() && slices.ContainsFunc(before.Servers, isChanged) {
			e.noteWithholding(s)
		}
	}
}
