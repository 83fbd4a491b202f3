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
	// AllProjects adds the projects that the clients name. With FindsPolicies, each is judged by its own policy too.
	AllProjects, FindsPolicies bool

	losses []rule.Loss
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
	return options.Judge.Scan(&rule.Facts{
		Inventory: inv, Catalog: options.Catalog, Losses: options.losses, IsKept: keptInSnapshot(inv), Missing: resolve.Missing(inv),
	})
}

// Run scans the selected files.
func Run(selection inventory.Options, options Options) (*Scan, error) {
	inv, err := inventory.Open(options.Judge.Machine, selection)
	if err != nil {
		return nil, err
	}
	options.losses = compareWithSnapshot(inv)
	s := finish(inv, Findings(inv, options), options)
	extent := &report.Extent{Kind: report.OfHome, Clients: selection.Clients}
	s.Report.Extent = extent
	switch {
	case len(selection.Files) > 0, selection.Skips != nil:
		extent.Kind = report.OfFiles
	case selection.ProjectOnly:
		extent.Kind = report.OfProject
	case options.AllProjects:
		err = s.addProjects(selection)
		s.sort()
	default:
		others, _ := otherProjects(inv)
		extent.LeftOut = len(others)
	}
	return s, err
}

// NoteBelow names the projects below the scan's own, which it did not read.
func (s *Scan) NoteBelow(selection inventory.Options) {
	extent := s.Report.Extent
	isUnread := func(file *inventory.File) bool {
		return !slices.ContainsFunc(s.Report.Files, func(read report.File) bool { return read.Path == file.File })
	}
	for _, inv := range inventory.LoadTree(s.Inventory.Machine, selection) {
		if i := slices.IndexFunc(inv.Files, isUnread); i >= 0 {
			extent.LeftOut, extent.Below = extent.LeftOut+1, append(extent.Below, inv.Files[i].File)
		}
	}
}

// Project is one folder of a tree, and what it is judged by.
type Project struct {
	*inventory.Inventory
	Judge judge.Judge
	// Broken is the finding on a nearest policy that has a mistake. Judge then holds that of the top.
	Broken *rule.Finding
}

// Projects reads every project in and below the judge's own. With nearest, each has the nearest policy in place of
// the judge's. A mistake in one of those is a finding, so that one checkout cannot keep the others from being reported.
func Projects(clients []string, nearest bool, j judge.Judge) ([]Project, error) {
	return projectsIn(inventory.Options{Clients: clients}, nearest, j)
}

func projectsIn(selection inventory.Options, nearest bool, j judge.Judge) ([]Project, error) {
	if err := known.Check(selection.Clients...); err != nil {
		return nil, err
	}
	m := j.Machine
	var projects []Project
	for _, inv := range inventory.LoadTree(m, selection) {
		project := Project{Inventory: inv, Judge: j}
		if host.Holds(m.Project, inv.Machine.Project) && (nearest || j.Policy.AdmitsProjects()) {
			project.findPolicy(m, m.Project)
		}
		projects = append(projects, project)
	}
	return projects, nil
}

// findPolicy gives the project the nearest policy on the way up to top.
func (p *Project) findPolicy(m host.Machine, top string) {
	found, err := policy.Nearest(m, p.Machine.Project, top)
	if mistake, ok := errors.AsType[*policy.Error](err); ok {
		p.Broken = new(rule.UnreadableConfig.Complete(rule.Finding{
			File: mistake.File, Project: filepath.Dir(mistake.File), Pos: mistake.Pos,
			Message: mistake.Cause, Remedy: "correct the policy; until then it is not applied",
		}))
	}
	p.Judge.Policy = p.Judge.Policy.InProject(found)
}

// Tree scans all the Projects as one.
func Tree(selection inventory.Options, options Options) (*Scan, error) {
	projects, err := projectsIn(selection, options.FindsPolicies, options.Judge)
	if err != nil {
		return nil, err
	}
	whole, verdict := &inventory.Inventory{Machine: options.Judge.Machine}, &judge.Verdict{}
	broken := map[string]rule.Finding{}
	for _, project := range projects {
		whole.Files, whole.Servers = append(whole.Files, project.Files...), append(whole.Servers, project.Servers...)
		if project.Broken != nil {
			broken[project.Broken.File] = *project.Broken
		}
		own := options
		own.Judge = project.Judge
		verdict.Add(Findings(project.Inventory, own))
	}
	verdict.Add(options.Judge.Decide(slices.Collect(maps.Values(broken))))
	verdict.Sort()
	s := finish(whole, verdict, options)
	s.Report.Extent = &report.Extent{Kind: report.OfTree, Clients: selection.Clients}
	if selection.Skips != nil {
		s.Report.Extent.Kind = report.OfFiles
	}
	return s, nil
}
