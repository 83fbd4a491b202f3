package render

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// origins holds each machine's newest scan. Its home is "" where the machine has several.
type origins map[string]report.Origin

func originsOf(r *report.Report) origins {
	newest := origins{}
	for _, origin := range r.Machines {
		known, seen := newest[origin.Machine]
		if seen && known.Home != origin.Home {
			known.Home, origin.Home = "", ""
		}
		if !seen || origin.GeneratedAt.After(known.GeneratedAt) {
			known = origin
		}
		newest[origin.Machine] = known
	}
	return newest
}

// who names a machine, with the user if it was scanned for all.
func who(machine, user string) string {
	if machine == "" || user == "" {
		return machine + user
	}
	return machine + " (" + user + ")"
}

// place gives a machine, file and line, as that machine's owner would write them.
func (o origins) place(machine, user, file string, line report.Place) string {
	return atLine(lists.JoinFilled(" ", who(machine, user), host.Portable("", string(o[machine].Home), file)), line)
}

func (o origins) places(findings []report.Finding) []string {
	return each(findings, func(f report.Finding) string { return o.place(f.Machine, f.User, string(f.File), f.Line) })
}

// runs is what an entry runs, in words that are the same on every machine.
func (o origins) runs(s report.Server) string {
	if s.Package != nil && s.Package.Ecosystem == launch.PyPI && s.RemoteURL == "" {
		// PyPI takes Mcp_Server and mcp-server for one package.
		return launch.PyPI + " " + launch.CanonicalName(launch.PyPI, s.Package.Name)
	}
	return o.atHome(s.Machine, s.Runs())
}

func (o origins) atHome(machine, text string) string {
	if home := string(o[machine].Home); len(home) > 1 && strings.Contains(text, home) {
		return strings.ReplaceAll(strings.ReplaceAll(text, home+"/", "~/"), home+`\`, `~\`)
	}
	return text
}

// A use is one thing at one version, and the machines that have it.
type use struct {
	runs, version string
	pkg           *report.Package
	machines      []string
	// severity is that of its worst findings, and rules are theirs.
	severity report.Severity
	rules    []string
}

func (o origins) useOf(s report.Server) [2]string {
	if s.RemoteURL != "" {
		return [2]string{o.runs(s)}
	}
	return [2]string{o.runs(s), strings.TrimPrefix(s.Pin(), "latest ")}
}

// usage says who runs what, whatever each calls it. Asked for a package, it also names users, and entries that are off.
func usage(r *report.Report) []*use {
	var uses []*use
	index, origins, asked := map[[2]string]*use{}, originsOf(r), len(r.Packages) > 0
	for _, s := range r.Servers {
		if !s.Enabled && !asked {
			continue
		}
		key, machine := origins.useOf(s), s.Machine
		if !s.Enabled {
			key[1] += " (off)"
		}
		if asked {
			machine = who(s.Machine, s.User)
		}
		if index[key] == nil {
			index[key] = &use{runs: key[0], version: key[1], pkg: s.Package}
			uses = append(uses, index[key])
		}
		index[key].machines = append(index[key].machines, machine)
	}
	for _, u := range uses {
		u.machines = lists.SortedSet(u.machines)
	}
	slices.SortFunc(uses, func(a, b *use) int {
		if a.runs != b.runs || a.pkg == nil || b.pkg == nil {
			return strings.Compare(a.runs, b.runs)
		}
		newer, _ := advisory.Compare(a.pkg.Ecosystem, b.version, a.version)
		return cmp.Or(newer, strings.Compare(b.version, a.version))
	})
	return uses
}

// mostUsed puts first what the most machines run.
func mostUsed(uses []*use) []*use {
	return slices.SortedStableFunc(slices.Values(uses), func(a, b *use) int { return cmp.Compare(len(b.machines), len(a.machines)) })
}

// worstUses lists what has a finding of medium or worse, with the machines that have its worst. The worst come first.
func worstUses(r *report.Report) []*use {
	var uses []*use
	index, origins := map[[2]string]*use{}, originsOf(r)
	// The findings are sorted, so each use meets its worst first.
	for i, owners := range r.Owners() {
		f := r.Findings[i]
		if f.Server == "" || len(owners) == 0 || f.Severity < report.Medium {
			continue
		}
		key := origins.useOf(r.Servers[owners[0]])
		if index[key] == nil {
			index[key] = &use{runs: key[0], version: key[1], severity: f.Severity}
			uses = append(uses, index[key])
		}
		if u := index[key]; u.severity == f.Severity {
			u.machines, u.rules = append(u.machines, f.Machine), append(u.rules, f.Rule)
		}
	}
	for _, u := range uses {
		u.machines, u.rules = lists.SortedSet(u.machines), lists.SortedSet(u.rules)
	}
	return slices.SortedStableFunc(slices.Values(mostUsed(uses)), func(a, b *use) int { return cmp.Compare(b.weight(), a.weight()) })
}

// weight puts malware on one machine above any other critical finding on all of them.
func (u *use) weight() report.Severity {
	if u.severity == report.Critical && slices.ContainsFunc(u.rules, func(id string) bool { return rule.ByID(id).Is(rule.Malware) }) {
		return u.severity + 1
	}
	return u.severity
}

func (u *use) title() string { return lists.JoinFilled(" ", u.runs, u.version) }

// byWorst counts the machines by their worst finding.
func byWorst(r *report.Report) map[report.Severity]int {
	worst, counts := map[string]report.Severity{}, map[report.Severity]int{}
	for _, f := range r.Findings {
		worst[f.Machine] = max(worst[f.Machine], f.Severity)
	}
	for machine := range originsOf(r) {
		counts[worst[machine]]++
	}
	return counts
}

// machineTally words that: "machines by worst finding: 2 critical, 40 with none".
func machineTally(r *report.Report) string {
	counts := byWorst(r)
	var parts []string
	for severity := report.Critical; severity >= report.Info; severity-- {
		parts = append(parts, counted(counts[severity], severity.String()))
	}
	return "machines by worst finding: " + cmp.Or(lists.JoinFilled(", ", append(parts, counted(counts[0], "with none"))...), "none has reported")
}

// leftOutOfFleet counts the machines with projects that none of their scans read.
func leftOutOfFleet(r *report.Report) string {
	partial := map[string]bool{}
	for _, o := range r.Machines {
		if o.Extent != nil && o.Extent.LeftOut > 0 {
			partial[o.Machine] = true
		}
	}
	for _, o := range r.Machines {
		if o.Extent != nil && o.Extent.Kind == report.OfProjects && o.Extent.LeftOut == 0 {
			delete(partial, o.Machine)
		}
	}
	if len(partial) == 0 {
		return ""
	}
	return "not read: other projects on " + tty.Count(len(partial), "machine") + "; see export --all-projects"
}

// shared groups the findings that say the same thing, on however many machines.
func shared(findings []report.Finding) [][]report.Finding {
	type key struct {
		severity                      report.Severity
		rule, server, message, remedy string
		isNew                         bool
	}
	return lists.GroupBy(findings, func(f report.Finding) key {
		return key{f.Severity, f.Rule, string(f.Server), f.Message, f.Remedy, f.New}
	})
}

// byKind cuts shared findings into those of one rule and severity, with the most widespread first in each.
func byKind(groups [][]report.Finding) [][][]report.Finding {
	kinds := runs(groups, func(a, b []report.Finding) bool { return a[0].Rule == b[0].Rule && a[0].Severity == b[0].Severity })
	for _, kind := range kinds {
		slices.SortStableFunc(kind, func(a, b []report.Finding) int { return cmp.Compare(len(b), len(a)) })
	}
	return kinds
}

func machinesOf(findings []report.Finding) []string {
	return lists.SortedSet(each(findings, func(f report.Finding) string { return f.Machine }))
}

// novelty marks a finding that the machine's own report lacked.
func novelty(f report.Finding) string {
	if f.New {
		return " (new since the scan)"
	}
	return ""
}

// some lists the first few names, or all of them.
func some(names []string, all bool) string { return upTo(names, blockLines, all) }

func upTo(names []string, most int, all bool) string {
	if all {
		most = len(names)
	}
	return tty.Some(names, most, most+1)
}

func originRow(o report.Origin) []string {
	return []string{who(o.Machine, o.User), o.GeneratedAt.Format(time.DateOnly), o.Version, string(o.Project)}
}
