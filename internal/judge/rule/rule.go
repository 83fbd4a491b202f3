// Package rule judges an inventory. Each rule is one file and one line of a list: facts in, findings out, no I/O.
// A sound config gets no finding, and one problem gets one.
package rule

import (
	"slices"

	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// Rule is one kind of finding. Its texts are the manual: "mcpvet rules" and docs/rules.md both show them.
type Rule struct {
	ID       string
	Severity Severity
	// Summary is a few words. Fires, Quiet, Why and Advice are sentences.
	Summary, Fires, Quiet, Why, Advice string
	// SharedRemedy lets a terminal show many findings as one block.
	SharedRemedy string
	// EvenIfOff keeps the severity on an entry that is switched off, where others fall to low.
	EvenIfOff bool

	// A rule has those checks that suit it. Rules about a server's tools have none here.
	entry func(*Facts, *inventory.Server) []Finding
	file  func(*Facts, *inventory.File) []Finding
	whole func(*Facts) []Finding
}

// Facts is all that a rule may look at.
type Facts struct {
	*inventory.Inventory
	// Catalog is set only for the catalog's rules.
	Catalog *catalog.Catalog
}

// Group is a list of rules that run together.
type Group struct {
	Name  string
	Rules []*Rule
}

// Groups lists every rule, in the order of the manual.
func Groups() []Group {
	return []Group{
		{"Risk", riskRules},
		{"Drift", driftRules},
		{"Will not load", loadRules},
		{"From every probe", probeRules},
		{"With scan --catalog", catalogRules},
		{"With a policy", []*Rule{&PolicyViolation}},
	}
}

// ByID finds a rule, or gives nil.
func ByID(id string) *Rule {
	for _, group := range Groups() {
		for _, r := range group.Rules {
			if r.ID == id {
				return r
			}
		}
	}
	return nil
}

// Scan runs the rules of every scan: risk, drift and what will not load.
func Scan(inv *inventory.Inventory) []Finding {
	return Run(&Facts{Inventory: inv}, slices.Concat(riskRules, driftRules, loadRules))
}

// Run applies rules to the facts, and returns the findings worst first.
func Run(facts *Facts, rules []*Rule) []Finding {
	var findings []Finding
	for _, r := range rules {
		if r.entry != nil {
			for _, server := range facts.Servers {
				for _, finding := range r.entry(facts, server) {
					finding.Server = server
					findings = append(findings, r.Complete(finding))
				}
			}
		}
		if r.file != nil {
			for _, file := range facts.Files {
				for _, finding := range r.file(facts, file) {
					finding.Client, finding.File, finding.Project = file.Client.ID, file.File, file.Project
					findings = append(findings, r.Complete(finding))
				}
			}
		}
		if r.whole != nil {
			for _, finding := range r.whole(facts) {
				findings = append(findings, r.Complete(finding))
			}
		}
	}
	Sort(findings)
	return findings
}
