// Package scan says what a machine or a tree of projects runs, and what is wrong with it. It starts no program, opens
// no socket and writes no file.
package scan

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/judge/policy"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/resolve"
)

// Options shape a scan.
type Options struct {
	// Version is mcpvet's.
	Version string
	Judge   judge.Judge
	// Catalog adds the catalog's rules.
	Catalog *catalog.Catalog
}

// Scan is a finished one.
type Scan struct {
	Options
	*judge.Verdict
	Inventory *inventory.Inventory
	Report    *report.Report
}

// Findings judges an inventory, for a command that acts on the findings and shows no report.
func Findings(inv *inventory.Inventory, options Options) *judge.Verdict {
	return options.Judge.Scan(&rule.Facts{Inventory: inv, Catalog: options.Catalog, Missing: resolve.Missing(inv)})
}

// Run scans the selected files.
func Run(selection inventory.Options, options Options) (*Scan, error) {
	inv, err := inventory.Open(options.Judge.Machine, selection)
	if err != nil {
		return nil, err
	}
	return finish(inv, Findings(inv, options), options), nil
}

// Tree scans every project in and below the judge's own. With nearest, each has the nearest policy in place of
// the judge's. A mistake in one of those is a finding, so that one checkout cannot keep the others from being reported.
func Tree(clients []string, nearest bool, options Options) (*Scan, error) {
	if err := known.Check(clients...); err != nil {
		return nil, err
	}
	m := options.Judge.Machine
	whole, verdict := &inventory.Inventory{Machine: m}, &judge.Verdict{}
	broken := map[string]rule.Finding{}
	for _, inv := range inventory.LoadTree(m, clients) {
		whole.Files, whole.Servers = append(whole.Files, inv.Files...), append(whole.Servers, inv.Servers...)
		own := options
		if _, below := host.Within(m.Project, inv.Machine.Project); below && nearest {
			p, err := policy.Nearest(m, inv.Machine.Project, m.Project)
			if mistake, ok := errors.AsType[*policy.Error](err); ok {
				broken[mistake.File] = rule.UnreadableConfig.Complete(rule.Finding{
					File: mistake.File, Project: filepath.Dir(mistake.File), Pos: mistake.Pos,
					Message: mistake.Cause, Remedy: "correct the policy; until then it is not applied",
				})
			}
			own.Judge.Policy = options.Judge.Policy.InProject(p)
		}
		found := Findings(inv, own)
		for i := range found.Rows {
			// mcpvet fix reaches only the project at the top.
			found.Rows[i].Fixable = found.Rows[i].Fixable && inv.Machine.Project == m.Project
		}
		verdict.Add(found)
	}
	verdict.Add(options.Judge.Decide(slices.Collect(maps.Values(broken))))
	verdict.Sort()
	return finish(whole, verdict, options), nil
}
