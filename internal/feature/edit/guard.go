package edit

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/feature/lock"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/configured"
	"github.com/mcpvet/mcpvet/internal/start/probe"
)

// Guarding is what has been learnt about the servers to guard, once for however many plans.
type Guarding struct {
	*lock.Inspection
	request configured.Request
	jailing *Jailing
	// guarded are the entries that are guarded already.
	guarded []*inventory.Server
	// Proposal has a row for each probed server. One that stays Unapproved there is not guarded.
	Proposal *report.Probe
}

// InspectForGuard probes the requested entries, or all, as "mcpvet run" would start them. It passes over those that
// are guarded already, unless their mcp-remote is to go: only "mcpvet lock" approves a change to one of these.
func InspectForGuard(ctx context.Context, request configured.Request) (*Guarding, error) {
	m, whole := request.Judge.Machine, request.Inventory
	if _, err := lastingPath(m); err != nil {
		return nil, err
	}
	g := &Guarding{request: request}
	approvals := lock.Approvals{Machine: m}
	fresh := *whole
	fresh.Servers, fresh.Filtered = nil, true
	for _, s := range whole.Servers {
		if len(request.Names) > 0 && !slices.Contains(request.Names, s.Name) || foreign(s) != "" || s.WhyNoRun() != "" {
			continue
		}
		approved, err := approvals.Of(s)
		if err != nil {
			return nil, err
		}
		isGuarded := approved != nil && s.IsLocked() && s.Guard().Name == s.Label()
		if isGuarded {
			g.guarded = append(g.guarded, s)
		}
		if !isGuarded || losesMCPRemote(m, s) {
			fresh.Servers = append(fresh.Servers, (&Editor{machine: m}).toProbe(withRemotesSecrets(ctx, request, s.Alone())))
		}
	}
	request.Inventory, request.Names, request.AsGuarded = &fresh, nil, true
	inspection, err := lock.Inspect(ctx, request)
	if err != nil {
		return nil, err
	}
	g.Inspection, g.Proposal = inspection, inspection.Propose()
	return g, nil
}

// Guard locks the tools of the inspected servers, and puts "mcpvet run --locked" in front of each copy.
func (e *Editor) Guard(g *Guarding) error {
	e.judge = g.request.Judge
	copies, err := e.copiesToGuard(g.request.Names)
	if err != nil {
		return err
	}
	var guarded []*inventory.Server
	for _, s := range copies {
		err := e.tryOrLeaveOut(s.Label(), s.Client.ID, func() error { return e.guardAndJail(g, s, &guarded) })
		if err != nil {
			return err
		}
	}
	e.noteLiteralSecrets(guarded)
	return e.approve(g, guarded)
}

// copiesToGuard finds the entries of those names, or all, that are ours to change. Each text comes once.
func (e *Editor) copiesToGuard(names []string) (copies []*inventory.Server, err error) {
	inv := e.inventory()
	e.Unfinished = slices.ContainsFunc(inv.Files, func(file *inventory.File) bool { return file.Err != nil && file.Owned() && !file.InProject() })
	found := slices.DeleteFunc(slices.Clone(inv.Servers), func(s *inventory.Server) bool { return len(names) > 0 || foreign(s) != "" })
	for _, name := range names {
		named, err := e.copiesToEdit(name)
		if err != nil {
			return nil, err
		}
		// One for another project is not probed from here, and may still need a new path.
		found = slices.Concat(found, named, slices.DeleteFunc(inv.Named(name), func(s *inventory.Server) bool { return !s.Elsewhere || s.Guard() == nil }))
	}
	for _, s := range found {
		if !slices.ContainsFunc(copies, func(other *inventory.Server) bool { return sameEntry(other, s) }) {
			copies = append(copies, s)
		}
	}
	slices.SortStableFunc(copies, func(a, b *inventory.Server) int { return strings.Compare(a.Name, b.Name) })
	e.noteUnreadable(inv)
	return copies, e.confirmAll(copies)
}

func (e *Editor) guardCopy(g *Guarding, s *inventory.Server, guarded *[]*inventory.Server) error {
	probed, reason := g.Find(s), s.WhyNoRun()
	switch {
	case isOverlay(s):
		return nil
	case reason != "" && len(g.request.Names) > 0:
		return &Refusal{reason}
	case reason != "":
		e.notef("%s in %s is left as it is: %s", s.Label(), s.Client.Name, reason)
		return nil
	case probed == nil:
		if len(g.request.Names) > 0 {
			e.noteKeptRemote(s)
		}
		return e.mendRun(s)
	case slices.ContainsFunc(g.guarded, func(other *inventory.Server) bool { return sameEntry(other, s) }):
		return e.replaceLocked(s, probed)
	case probed.Outcome.Idle && !probed.Outcome.Broken:
		e.notef("%s in %s is not guarded, as it was not started: %s", s.Label(), s.Client.Name, probed.Outcome.Skipped)
		return e.mendRun(s)
	}
	if probed.Outcome.ClientOnly() && probed.Outcome.Failure.Class == probe.NeedsEnv && s.Endpoint() != "" {
		probed = cmp.Or(g.listedTwin(s), probed)
	}
	if reason := whyNotLocked(s, probed); reason != "" {
		e.leaveOut(s.Label(), s.Client.ID, reason)
		return e.mendRun(s)
	}
	what := "guard " + s.Label() + " and lock its " + tty.Count(len(probed.Outcome.Tools), "tool")
	if e.declines(what) {
		return nil
	}
	replaced, err := e.replaceMCPRemote(s, probed.Outcome.Tools)
	if err == nil && !replaced {
		err = e.putRun(s, func(flags *launch.GuardFlags) { flags.Locked = true })
	}
	if err != nil {
		return err
	}
	e.did(what, s.Client)
	*guarded = append(*guarded, s)
	return nil
}

// listedTwin finds the probe of another copy of a hosted server, for an entry whose key only its client knows. It may be nil.
func (g *Guarding) listedTwin(s *inventory.Server) *lock.Probed {
	for _, twin := range g.request.Inventory.Named(s.Name) {
		if probed := g.Find(twin); probed != nil && probed.Outcome.Listed() && twin.IsSameServer(s) {
			return probed
		}
	}
	return nil
}

func whyNotLocked(s *inventory.Server, probed *lock.Probed) string {
	switch o := probed.Outcome; {
	case o.Skipped != "":
		return "it was not started: " + o.Skipped
	case o.Failure != nil && o.Failure.Class == probe.NeedsAuth && o.Failure.Remedy == "" && s.Endpoint() != "":
		return "it gave no list of tools: " + o.Failure.Detail + "; check its key, or if it takes a login, run " + loginCommand(s) + " first"
	case o.Displaced:
		return "it gave no list of tools outside the project: " + o.Failure.Detail + "; --trust-project starts it there"
	case o.Failure != nil:
		return lists.JoinFilled("; ", "it gave no list of tools: "+o.Failure.Detail, o.Failure.Remedy)
	case probed.Unapproved:
		return "its tools are not approved, because of " + strings.Join(probed.Suspicions, "; ") + "; to approve them all the same, pass --yes"
	}
	return ""
}

// mendRun brings the paths in an entry's "mcpvet run" up to date, if it has one or needs one for its secrets.
func (e *Editor) mendRun(s *inventory.Server) error {
	if s.Guard() == nil && len(s.SecretKeys()) == 0 {
		return nil
	}
	return e.step("start "+s.Label()+" through this mcpvet", s.Client, func() error { return e.putRun(s, func(*launch.GuardFlags) {}) })
}

// approve locks the servers that have been guarded. To accept a difference from the lock is a step of its own.
func (e *Editor) approve(g *Guarding, guarded []*inventory.Server) error {
	approved := map[*configured.Outcome]bool{}
	for _, s := range guarded {
		probed := g.Find(s)
		for _, suspicion := range probed.Suspicions {
			e.note(s.Label() + ": " + suspicion)
		}
		if len(probed.Changes) > 0 {
			what := "approve how " + s.Label() + " differs from the lock: " + changesInBrief(probed.Changes)
			if e.declines(what) {
				continue
			}
			e.did(what, s.Client)
			e.noteToolDetails(s.Label(), probed.Changes)
		}
		approved[probed.Outcome] = true
	}
	return g.Plan(e.plan, approved)
}

func (e *Editor) noteLiteralSecrets(guarded []*inventory.Server) {
	for _, s := range guarded {
		if slices.ContainsFunc(rule.OnItsOwn(e.machine, s), isLeak) {
			e.notef("%s keeps a secret in its entry; %s takes it out", s.Label(), launch.Join([]string{"mcpvet", "secret", "move", s.Label()}))
		}
	}
}
