// Package recommend picks the few catalog servers that suit a project, and says why it left out the others.
// The same project and catalog always give the same answer. It opens no socket, starts nothing and writes nothing.
package recommend

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/feature/stack"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// Result is the advice for one project.
type Result struct {
	Query string
	Stack Stack
	// Picks are sorted by category and name.
	Picks   []Pick
	Skipped []Skip
	// Unmet are words to search for: needs that the catalog has no sound server for.
	Unmet []string
	// Miss says that the catalog has no answer to the query.
	Miss     bool
	Warnings []stack.Warning
}

// Stack sums a project up, in sorted lists.
type Stack struct {
	Languages, Frameworks, Databases, Infra, Needs []string
}

// Skip is a server that came into question and was left out.
type Skip struct {
	Name, Rule, Reason string
	// Superseded marks a deprecated server that is not installed and whose need is met, which few will ask about.
	Superseded bool
}

// For advises on the machine's project or, given a query, on that. db is as for catalog.Open.
// The error is a catalog that cannot be read.
func For(m host.Machine, db, query string) (*Result, error) {
	a := adviser{machine: m, Result: &Result{Query: query}}
	// Decoding the catalog takes as long as all the reading.
	var reading sync.WaitGroup
	reading.Go(func() { a.project, a.inventory = stack.Read(m), inventory.Load(m, inventory.Options{}) })
	c, err := catalog.Open(m, db)
	var needs []*need
	if err == nil {
		needs = needsFor(c.Entries())
	}
	if reading.Wait(); err != nil {
		return nil, err
	}
	wanted := detect(needs, a.project)
	a.Stack, a.Warnings = summarise(a.project, wanted), a.project.Warnings
	if query != "" {
		wanted, a.fit = asked(needs, query)
		// In a project on Postgres, "database" means that one.
		if own := slices.DeleteFunc(slices.Clone(wanted), func(n *need) bool { return n.evidence == nil }); len(own) > 0 && a.fit == byCategory {
			wanted = own
		}
	}
	a.meetAll(wanted)
	a.Miss = query != "" && len(a.Picks) == 0 && !slices.ContainsFunc(a.Skipped, func(s Skip) bool {
		return s.Rule == Native || s.Rule == NoSign && a.fit == byCategory
	})
	return a.Result, nil
}

type adviser struct {
	*Result
	machine   host.Machine
	project   *stack.Project
	inventory *inventory.Inventory
	fit       fit
}

func (a *adviser) meetAll(wanted []*need) {
	// A need that covers another is met first.
	slices.SortStableFunc(wanted, func(x, y *need) int { return trueFirst(x.covers != "", y.covers != "") })
	covering := map[string]string{}
	for _, n := range wanted {
		cover := covering[n.name]
		if n.shows(stack.Image) {
			cover = ""
		}
		if winner := a.meet(n, cover); winner != "" {
			covering[n.covers] = winner
		}
	}
	a.Skipped = slices.DeleteFunc(a.Skipped, func(s Skip) bool { return a.picked(s.Name) != nil })
	rules := []string{Unsafe, Deprecated, Bloat, Duplicate, NoSign, Native}
	slices.SortStableFunc(a.Skipped, func(x, y Skip) int {
		return cmp.Or(cmp.Compare(slices.Index(rules, x.Rule), slices.Index(rules, y.Rule)), strings.Compare(x.Name, y.Name))
	})
	a.Skipped = slices.CompactFunc(a.Skipped, func(x, y Skip) bool { return x.Name == y.Name })
	slices.SortFunc(a.Picks, func(x, y Pick) int {
		return cmp.Or(strings.Compare(x.Category, y.Category), strings.Compare(x.Name, y.Name))
	})
	slices.Sort(a.Unmet)
}

// meet picks one server for a need, unless cover names one that does the job already, and returns its name.
func (a *adviser) meet(n *need, cover string) string {
	sound := make([]Pick, 0, len(n.servers))
	var skipped []Skip
	for _, e := range n.servers {
		p := a.consider(e)
		rule, reason := objection(p)
		switch {
		case rule != "":
		case e.Ecosystem == catalog.Remote && n.selfHosted(a.project) && a.Query == "":
			rule, reason = NoSign, "the git remote is not on "+n.hosted
		case a.fit != byName && n.evidence == nil && needsAccount(e) && !slices.Contains(Words(a.Query), strings.Split(n.name, "-")[0]):
			rule, reason = NoSign, "no sign of its vendor; ask for it by name"
		default:
			sound = append(sound, p)
			continue
		}
		skipped = append(skipped, Skip{e.Name, rule, reason, rule == Deprecated && p.InstalledIn == nil && (a.Query == "" || a.fit != byName)})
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
	if cover == "" {
		cover = sound[0].Name
		if a.picked(cover) == nil {
			a.Picks = append(a.Picks, sound[0])
		}
		sound = sound[1:]
	}
	winner := a.picked(cover)
	winner.Needs, winner.Evidence = append(winner.Needs, n.name), append(winner.Evidence, n.evidence...)
	for _, loser := range sound {
		if !slices.Contains(winner.Alternatives, loser.Name) {
			winner.Alternatives = append(winner.Alternatives, loser.Name)
		}
		a.Skipped = append(a.Skipped, Skip{Name: loser.Name, Rule: Duplicate, Reason: "covered by " + cover})
	}
	return cover
}

func (a *adviser) picked(name string) *Pick {
	if at := slices.IndexFunc(a.Picks, func(p Pick) bool { return p.Name == name }); at >= 0 {
		return &a.Picks[at]
	}
	return nil
}
