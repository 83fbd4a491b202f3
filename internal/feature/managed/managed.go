// Package managed compiles a policy into the lists that clients take from an administrator, and previews their effect.
// What a list cannot hold safely is left out and stops, so that no list admits more than the policy does.
package managed

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// systems are the folders of the output.
var systems = []struct{ folder, os string }{{"linux", host.Linux}, {"macos", host.MacOS}, {"windows", host.Windows}}

// Compile resolves the judge's policy against the entries of a report, which is masked. It writes nothing.
func Compile(j judge.Judge, r *report.Report) (*report.Compilation, error) {
	roster := rosterOf(j.Policy)
	hasLists := roster.Closed || slices.ContainsFunc(j.Policy, deniesAny)
	if !hasLists {
		return nil, host.Mistakef("no policy in force has an [allow] or a [deny] list, so there is nothing to compile; name one with --policy FILE")
	}
	groups := resolve(j, r)
	for _, g := range groups {
		roster.Candidates = append(roster.Candidates, g.Candidate)
	}
	result := &report.Compilation{Entries: []report.Effect{}}
	compiled := map[string]*client.Lists{}
	for _, c := range known.Clients {
		if c.Compile == nil {
			continue
		}
		lists := c.Compile(c, roster)
		compiled[c.ID] = &lists
		for _, file := range lists.Files {
			if file.Largest > 0 && len(file.Content) > file.Largest {
				return nil, host.Mistakef("%s of %s would be larger than the %d KiB that it reads; name fewer hosts, or allow in place of denying", file.Name, c.Name, file.Largest>>10)
			}
		}
		result.Clients = append(result.Clients, report.ClientLimits{Client: c.ID, Name: c.Name, Limits: lists.Limits})
		addFiles(result, c, lists.Files)
	}
	slices.SortFunc(result.Files, func(a, b report.ManagedFile) int { return strings.Compare(a.Path, b.Path) })
	for _, g := range groups {
		for _, id := range g.Clients {
			if g.Entries > 0 {
				result.Entries = append(result.Entries, effectOn(g, id, compiled[id]))
			}
		}
	}
	slices.SortStableFunc(result.Entries, func(a, b report.Effect) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Client, b.Client))
	})
	return result, nil
}

// addFiles lists a file once, however many clients read it.
func addFiles(result *report.Compilation, c *client.Client, files []client.ListFile) {
	for _, file := range files {
		for _, system := range systems {
			path := system.folder + "/" + file.PathOn(system.os)
			switch at := slices.IndexFunc(result.Files, func(other report.ManagedFile) bool { return other.Path == path }); {
			case file.PathOn(system.os) == "":
			case at >= 0:
				result.Files[at].Clients = append(result.Files[at].Clients, c.ID)
			default:
				result.Files = append(result.Files, report.ManagedFile{Path: path, System: system.folder, Clients: []string{c.ID}, Content: file.Content})
			}
		}
	}
}

// effectOn says what becomes of a group in one client. lists is nil for a client that has none.
func effectOn(g *group, id string, lists *client.Lists) report.Effect {
	e := report.Effect{
		Name: g.Name, Client: id, Runs: g.runs, Machines: slices.Compact(slices.Sorted(slices.Values(g.machines))),
		Permitted: g.refusal == "", Effect: report.Runs, Reason: report.Optional(g.refusal),
	}
	if g.unseen != "" {
		e.Reason = report.Optional("no report holds " + g.unseen + ", for which the policy may refuse it on its own machine")
	}
	switch {
	case lists == nil:
	case lists.Unsure != nil && lists.Unsure(g.Candidate):
		e.Effect, e.Reason = report.Depends, "a variable supplies its host, and it runs where that is an allowed one"
	case lists.Stops(g.Candidate) != "":
		e.Effect, e.Reason = report.Stops, report.Optional(cmp.Or(g.refusal, lists.Stops(g.Candidate)))
	}
	return e
}
