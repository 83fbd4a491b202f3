// Package recommend picks the few catalog servers that suit a project, and says why it left out the others.
// The same project and catalog always give the same answer. It opens no socket, starts nothing and writes nothing.
package recommend

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/feature/stack"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/unused"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Options say what to advise on.
type Options struct {
	// Version is mcpvet's own, and DB is as for catalog.Open.
	Version, DB string
	// Query is the job to find a server for. Where it is nil, the project's stack decides.
	Query *string
	// Client is the id of the client to advise for. Without it, that is the one with the most servers here.
	Client string
}

// mostPicks is how many servers are proposed at once, beside those that are installed.
const mostPicks = 7

// Advise fills the advice for the machine's project, or for the query.
func Advise(m host.Machine, options Options) (*report.Advice, error) {
	a := adviser{machine: m, db: options.DB, Advice: &report.Advice{
		Header:      report.NewHeader("recommend", options.Version, m.Now()),
		Recommended: []report.AdvisedServer{}, Heavy: []report.AdvisedServer{}, Skipped: []report.SkippedServer{},
		Unmet: []string{}, Warnings: []string{}, Sources: []report.SearchedSource{},
	}}
	if options.Query != nil {
		a.query = *options.Query
		if len(Words(a.query)) == 0 {
			return nil, host.Mistakef("say what the server is for, as in postgres or jira")
		}
	}
	c, err := catalog.Open(m, options.DB)
	if err != nil {
		return nil, err
	}
	var only []string
	if options.Client != "" {
		only = []string{options.Client}
	}
	if err := known.Check(only...); err != nil {
		return nil, err
	}
	a.project, a.inventory = stack.Read(m), inventory.Load(m, inventory.Options{Clients: only})
	a.client = cmp.Or(known.ByID(options.Client), usualClient(a.inventory))
	a.Warnings = append(a.Warnings, a.project.Warnings...)
	a.unused, err = unused.Load(m)
	if err != nil {
		a.Warnings = append(a.Warnings, err.Error())
	}
	entries := c.Entries()
	needs := needsFor(entries)
	wanted := detect(needs, a.project)
	a.Stack = summarise(a.project, wanted)
	if a.query != "" {
		wanted, a.fit = asked(needs, a.query)
		// In a project on Postgres, "database" means that one.
		own := slices.DeleteFunc(slices.Clone(wanted), func(n *need) bool { return n.evidence == nil })
		if len(own) > 0 && a.fit == byCategory {
			wanted = own
		}
	}
	a.meetAll(wanted)
	// A need that has no server of its own may still have one that is close.
	if a.query != "" && len(a.picks)+len(a.Skipped) == 0 {
		a.accountFor(entries)
	}
	if len(a.picks) > 0 {
		a.Total, a.Install = a.total(c), report.Optional(a.command())
	}
	a.finish()
	return a.Advice, nil
}

type adviser struct {
	*report.Advice
	query, db string
	client    *client.Client
	picks     []Pick

	machine   host.Machine
	project   *stack.Project
	inventory *inventory.Inventory
	unused    *unused.Ledger
	fit       fit
}

func (a *adviser) meetAll(wanted []*need) {
	// A need that covers another is met first.
	slices.SortStableFunc(wanted, func(x, y *need) int { return lists.TrueFirst(x.covers != "", y.covers != "") })
	covering := map[string]string{}
	for _, n := range wanted {
		cover := covering[n.name]
		if n.shows(stack.Image) {
			cover = ""
		}
		winner := a.meet(n, cover)
		if winner != "" {
			covering[n.covers] = winner
		}
	}
	a.keepFew(wanted)
	a.Skipped = slices.DeleteFunc(a.Skipped, func(s report.SkippedServer) bool { return a.picked(s.Name) != nil })
	rules := []string{Unsafe, Deprecated, Bloat, Unused, Surplus, Unrated, Duplicate, NoSign, Native}
	slices.SortStableFunc(a.Skipped, func(x, y report.SkippedServer) int {
		return cmp.Or(cmp.Compare(slices.Index(rules, x.Rule), slices.Index(rules, y.Rule)), strings.Compare(x.Name, y.Name))
	})
	a.Skipped = slices.CompactFunc(a.Skipped, func(x, y report.SkippedServer) bool { return x.Name == y.Name })
	slices.SortFunc(a.picks, func(x, y Pick) int {
		return cmp.Or(strings.Compare(x.Category, y.Category), strings.Compare(x.Name, y.Name))
	})
	slices.Sort(a.Unmet)
}

// meet picks one server for a need, unless cover names one that does the job already, and returns its name.
func (a *adviser) meet(n *need, cover string) string {
	sound := make([]Pick, 0, len(n.servers))
	var skipped []report.SkippedServer
	vendor, _, _ := strings.Cut(n.name, "-")
	unsought := a.fit != byName && n.evidence == nil && !slices.Contains(Words(a.query), vendor)
	for _, e := range n.servers {
		p := a.consider(n, e)
		rule, reason := objection(advisory.On(a.machine), p)
		switch {
		case rule != "":
		case e.Ecosystem == catalog.Remote && n.selfHosted(a.project) && a.query == "":
			rule, reason = NoSign, "the git remote is not on "+n.hosted
		case unsought && needsAccount(e):
			rule, reason = NoSign, "no sign of its vendor; ask for it by name"
		case e.BuiltIn && e.Classification == catalog.Unrated && a.query == "" && p.InstalledIn == nil:
			rule, reason = Unrated, "too little is known to rate it; --query "+n.name+" offers it"
		default:
			sound = append(sound, p)
			continue
		}
		named := a.query != "" && a.fit == byName
		superseded := rule == Deprecated && p.InstalledIn == nil && !named
		skipped = append(skipped, report.SkippedServer{Name: e.Name, Rule: rule, Reason: reason, Superseded: superseded})
	}
	for _, s := range skipped {
		s.Superseded = s.Superseded && len(sound) > 0
		a.Skipped = append(a.Skipped, s)
	}
	if len(sound) == 0 {
		if n.search != "" {
			a.Unmet = append(a.Unmet, n.search)
		}
		return ""
	}
	slices.SortStableFunc(sound, better)
	if a.passesOverUnused(sound) {
		return ""
	}
	if cover == "" {
		cover = sound[0].Name
		if a.picked(cover) == nil {
			a.picks = append(a.picks, sound[0])
		}
		sound = sound[1:]
	}
	winner := a.picked(cover)
	winner.Needs, winner.Evidence = append(winner.Needs, n.name), append(winner.Evidence, n.evidence...)
	winner.CLI = cmp.Or(winner.CLI, n.usedCLI(a.project))
	for _, loser := range sound {
		winner.Alternatives = lists.AppendNew(winner.Alternatives, loser.Name)
		reason := "covered by " + cover
		if len(loser.OwnKeys) > 0 && len(winner.OwnKeys) == 0 {
			reason += "; it would take your app's " + loser.OwnKeys[0]
		}
		a.Skipped = append(a.Skipped, report.SkippedServer{Name: loser.Name, Rule: Duplicate, Reason: reason})
	}
	return cover
}

// keepFew keeps first the servers for the project's data and framework, then those that are light or can be made so,
// then those that no CLI of its own stands in for, then the better scores.
func (a *adviser) keepFew(wanted []*need) {
	if a.query != "" {
		return
	}
	rank := func(p Pick) int {
		n := wanted[slices.IndexFunc(wanted, func(n *need) bool { return n.name == p.Needs[0] })]
		return lists.TrueFirst(n.part == "db" || n.part == "framework", false)
	}
	boundable := func(p Pick) bool { return !p.Heavy() || p.Toolsets != "" }
	missing := slices.DeleteFunc(slices.Clone(a.picks), func(p Pick) bool { return p.InstalledIn != nil })
	slices.SortStableFunc(missing, func(x, y Pick) int {
		return cmp.Or(cmp.Compare(rank(x), rank(y)), lists.TrueFirst(boundable(x), boundable(y)),
			lists.TrueFirst(x.CLI == "", y.CLI == ""), cmp.Compare(*y.Score, *x.Score))
	})
	for _, p := range missing[min(len(missing), mostPicks):] {
		a.picks = slices.DeleteFunc(a.picks, func(other Pick) bool { return other.Name == p.Name })
		a.Skipped = slices.DeleteFunc(a.Skipped, func(s report.SkippedServer) bool {
			return s.Rule == Duplicate && slices.Contains(p.Alternatives, s.Name)
		})
		a.Skipped = append(a.Skipped, report.SkippedServer{Name: p.Name, Rule: Surplus, Reason: "fits too, after the others; --query " + p.Needs[0] + " offers it"})
	}
}

// accountFor says why each server that speaks of the query was left out.
func (a *adviser) accountFor(entries []catalog.Entry) {
	words := Words(a.query)
	for _, e := range entries {
		if !mentions(words, e.Name, e.Description) {
			continue
		}
		rule, reason := objection(advisory.On(a.machine), Pick{Entry: e})
		if rule == "" {
			rule, reason = NoSign, "made for its vendor's service; --query "+e.Name+" offers it"
		}
		a.Skipped = append(a.Skipped, report.SkippedServer{Name: e.Name, Rule: rule, Reason: reason})
	}
}

func (a *adviser) picked(name string) *Pick {
	if at := slices.IndexFunc(a.picks, func(p Pick) bool { return p.Name == name }); at >= 0 {
		return &a.picks[at]
	}
	return nil
}

// finish adds the picks to the advice, and masks it.
func (a *adviser) finish() {
	for _, pick := range a.picks {
		a.Add(pick.Row(), pick.Heavy())
	}
	answered := len(a.picks) > 0
	for i, skip := range a.Skipped {
		a.Skipped[i].Name, a.Skipped[i].Reason = secret.Mask(skip.Name), secret.Mask(skip.Reason)
		answered = answered || skip.Rule == Native || (skip.Rule == NoSign && a.fit == byCategory)
	}
	a.Query, a.Miss = report.Optional(secret.Mask(a.query)), a.query != "" && !answered
	for i, warning := range a.Warnings {
		a.Warnings[i] = secret.Mask(warning)
	}
}
