// Package rule judges an inventory. Each rule is one file and one line of a list: facts in, findings out, no I/O.
// A sound config gets no finding, and one problem gets one.
package rule

import (
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// Rule is one kind of finding. Its texts are the manual that "mcpvet rules" shows.
type Rule struct {
	ID       string
	Severity Severity
	// Summary is a few words. Fires, Quiet, Why and Advice are sentences.
	Summary, Fires, Quiet, Why, Advice string
	// SharedRemedy lets a terminal show many findings as one block.
	SharedRemedy string
	Traits       Trait

	// A rule has those checks that suit it. Rules about a server's tools have none here.
	entry func(*Facts, *inventory.Server) []Finding
	file  func(*Facts, *inventory.File) []Finding
	whole func(*Facts) []Finding
}

// Trait is a way in which a rule's findings are treated apart from others. Traits combine into sets.
type Trait uint16

// The traits.
const (
	// Malware cannot be hidden by a policy, and is removed whatever that uncovers.
	Malware Trait = 1 << iota
	// Hostile entries are never started.
	Hostile
	// Flaw keeps an entry from being spread, whatever its severity.
	Flaw
	// Secret is a literal secret, which a copy of the entry leaves out.
	Secret
	// Spelling is a fault that a copy in another client's dialect does not have.
	Spelling
	// Drift concerns several copies, and may be placed on any of them.
	Drift
	// Team findings come from a policy's lists.
	Team
	// Locked findings are differences from the lock.
	Locked
	// Breaks keeps a server from working, unless it is low.
	Breaks
	// MayBreak is the likely cause where a server does not work.
	MayBreak
	// AsWritten rules also look at the words of "mcpvet run".
	AsWritten
	// OfLaunch findings are about the version or script that runs, so that with another they are new to a baseline.
	OfLaunch
)

// Is reports whether the rule has any of the traits. A nil rule, from a newer release's report, has none.
func (r *Rule) Is(traits Trait) bool { return r != nil && r.Traits&traits != 0 }

// SeverityIfOff is what a severity becomes on an entry that is switched off. Malware and secrets are no less grave there.
func (r *Rule) SeverityIfOff(severity Severity) Severity {
	if r.Is(Malware | Secret) {
		return severity
	}
	return min(severity, Low)
}

// Facts is all that a rule may look at.
type Facts struct {
	*inventory.Inventory
	// Catalog adds the catalog's rules.
	Catalog *catalog.Catalog
	// Losses are what has vanished since the last snapshot.
	Losses []Loss
	// IsKept, if set, tells whether the last snapshot holds servers of a file that cannot be read.
	IsKept func(*inventory.File) bool
	// Missing, if set, tells what an entry lacks on this machine.
	Missing func(*inventory.Server) []client.Problem
	// IsDenied, if set, tells whether the policy refuses an entry.
	IsDenied func(*inventory.Server) bool

	known *advisory.Known
}

func (f *Facts) advisories() *advisory.Known {
	if f.known == nil {
		var packages []launch.Package
		for _, s := range f.Servers {
			packages = append(packages, s.Launch.Packages()...)
		}
		f.known = advisory.On(f.Machine)
		f.known.Preload(packages)
	}
	return f.known
}

// Scan runs the rules of every scan: risk, drift and what will not load.
func Scan(facts *Facts) []Finding {
	rules := slices.Concat(riskRules, driftRules, snapshotRules, loadRules)
	if facts.Catalog != nil {
		rules = append(rules, catalogRules...)
	}
	findings := apply(facts, rules)
	for i := range findings {
		findings[i].nameCommand()
	}
	return findings
}

// Unreadable reports the files whose servers cannot be known.
func Unreadable(inv *inventory.Inventory) []Finding {
	return apply(&Facts{Inventory: inv}, []*Rule{&UnreadableConfig})
}

// AllReadable reports whether no file may hide a server.
func AllReadable(inv *inventory.Inventory) bool {
	return !slices.ContainsFunc(Unreadable(inv), func(f Finding) bool { return f.Severity > Info })
}

// OnItsOwn lists what is wrong with one entry wherever it stands, as if it were switched on.
func OnItsOwn(m host.Machine, s *inventory.Server) []Finding {
	return apply(&Facts{Inventory: &inventory.Inventory{Machine: m, Servers: []*inventory.Server{s.SwitchedOn()}}}, append(slices.Clip(riskRules), &invalidEntry))
}

// apply runs rules on the facts, and returns the findings worst first. A check that fails is a finding on its file.
func apply(facts *Facts, rules []*Rule) []Finding {
	var findings []Finding
	check := func(r *Rule, place Finding, find func() []Finding) {
		err := host.Contain(func() {
			for _, f := range find() {
				findings = append(findings, r.Complete(f.at(place)))
			}
		})
		if err != nil {
			failed := Finding{Subject: r.ID, Message: r.ID + " was not checked: " + err.Error(), Remedy: "check it by hand"}
			findings = append(findings, UnreadableConfig.Complete(failed.at(place)))
		}
	}
	for _, r := range rules {
		if r.entry != nil {
			for _, s := range facts.Servers {
				check(r, Finding{Server: s}, func() []Finding { return r.onEntry(facts, s) })
			}
		}
		if r.file != nil {
			for _, file := range facts.Files {
				check(r, Finding{Client: file.Client.ID, File: file.File, Project: file.Project}, func() []Finding { return r.file(facts, file) })
			}
		}
		if r.whole != nil {
			check(r, Finding{}, func() []Finding { return r.whole(facts) })
		}
	}
	dropImpossibleEdits(facts, findings)
	Sort(findings)
	return findings
}

// onEntry checks an entry without its "mcpvet run", so that a guard changes no finding.
func (r *Rule) onEntry(facts *Facts, s *inventory.Server) []Finding {
	guard := s.Guard()
	if r.Is(Secret) && s.IsBridged() {
		return underHostedNames(s, r.entry(facts, s), r.entry(facts, s.Plain()))
	}
	if guard == nil || r.Is(Secret|AsWritten) {
		return r.entry(facts, s)
	}
	findings := r.entry(facts, s.Plain())
	for i, f := range findings {
		if f.Repin != nil && f.Repin.Arg+1 >= guard.At {
			findings[i].Repin = new(*f.Repin)
			findings[i].Repin.Arg += len(guard.Words)
		}
	}
	return findings
}

// dropImpossibleEdits leaves to the user's hand the files that were read past a slip of syntax, as those cannot be edited.
func dropImpossibleEdits(facts *Facts, findings []Finding) {
	for _, file := range facts.Files {
		if file.Doc == nil || file.Doc.Forgiven == nil {
			continue
		}
		for i := range findings {
			if f := &findings[i]; f.File == file.File {
				f.Edits, f.Repin, f.Offer, f.Command = nil, nil, nil, ""
			}
		}
	}
}

// ifCatalogued makes a rule's check from one that is about servers which the catalog knows.
func ifCatalogued(check func(*Facts, *inventory.Server, catalog.Entry) []Finding) func(*Facts, *inventory.Server) []Finding {
	return func(f *Facts, s *inventory.Server) []Finding {
		if e, found := s.InCatalog(f.Catalog); found {
			return check(f, s, e)
		}
		return nil
	}
}
