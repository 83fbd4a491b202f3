package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// origins holds each machine's newest scan.
type origins map[string]report.Origin

func originsOf(r *report.Report) origins {
	newest := origins{}
	for _, origin := range r.Machines {
		if known, seen := newest[origin.Machine]; !seen || origin.GeneratedAt.After(known.GeneratedAt) {
			newest[origin.Machine] = origin
		}
	}
	return newest
}

// places gives each finding's machine, file and line, as that machine's owner would write them.
func (o origins) places(findings []report.Finding) []string {
	var places []string
	for _, f := range findings {
		file := host.Portable("", string(o[f.Machine].Home), string(f.File))
		places = append(places, atLine(strings.TrimSpace(f.Machine+" "+file), f.Line))
	}
	return places
}

// A use is one thing at one version, and the machines that have it switched on.
type use struct {
	runs, version string
	pkg           *report.Package
	machines      []string
}

// usage says who runs what, whatever each calls it.
func usage(r *report.Report) []*use {
	var uses []*use
	index := map[[2]string]*use{}
	for _, s := range r.Servers {
		if !s.Enabled {
			continue
		}
		if s.Package != nil && s.Package.Ecosystem == launch.PyPI {
			// PyPI takes Mcp_Server and mcp-server for one package.
			pkg := *s.Package
			pkg.Name = launch.CanonicalName(pkg.Ecosystem, pkg.Name)
			s.Package = &pkg
		}
		key := [2]string{s.Runs(), ""}
		if s.RemoteURL == "" {
			key[1] = strings.TrimPrefix(versionOf(s), "latest ")
		}
		if index[key] == nil {
			index[key] = &use{runs: key[0], version: key[1], pkg: s.Package}
			uses = append(uses, index[key])
		}
		index[key].machines = append(index[key].machines, s.Machine)
	}
	for _, u := range uses {
		u.machines = distinct(u.machines)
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

// shared groups the findings that say the same thing, on however many machines.
func shared(r *report.Report) [][]report.Finding {
	type key struct {
		severity                      report.Severity
		rule, server, message, remedy string
		isNew                         bool
	}
	var groups [][]report.Finding
	index := map[key]int{}
	for _, f := range r.Findings {
		k := key{f.Severity, f.Rule, string(f.Server), f.Message, f.Remedy, f.New}
		if _, seen := index[k]; !seen {
			index[k], groups = len(groups), append(groups, nil)
		}
		groups[index[k]] = append(groups[index[k]], f)
	}
	return groups
}

// novelty marks a finding that the machine's own report lacked.
func novelty(f report.Finding) string {
	if f.New {
		return " (new since the scan)"
	}
	return ""
}

func machinesOf(findings []report.Finding) []string {
	var machines []string
	for _, f := range findings {
		machines = append(machines, f.Machine)
	}
	return slices.Compact(machines)
}

// some lists the first few names, or all of them.
func some(names []string, all bool) string {
	if all || len(names) <= blockLines+1 {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:blockLines], ", "), len(names)-blockLines)
}

func (v View) machineTable(r *report.Report) string {
	if !v.Verbose {
		oldest := slices.MinFunc(r.Machines, func(a, b report.Origin) int { return a.GeneratedAt.Compare(b.GeneratedAt) })
		return v.Wrap("", "", v.Dim("oldest scan: "+secret.Printable(oldest.Machine)+", on "+oldest.GeneratedAt.Format(time.DateOnly)))
	}
	var rows [][]string
	for _, o := range r.Machines {
		rows = append(rows, printable(o.Machine, o.GeneratedAt.Format(time.DateOnly), o.Version, string(o.Project)))
	}
	return v.Table([]tty.Column{{Title: "MACHINE", Min: 20}, {Title: "SCANNED"}, {Title: "MCPVET", Min: 12}, {Title: "PROJECT", Min: 20}}, rows)
}

func (v View) usageTable(r *report.Report) string {
	var rows [][]string
	previous := ""
	for _, u := range usage(r) {
		runs := u.runs
		if u.runs == previous {
			runs = ""
		}
		previous = u.runs
		rows = append(rows, printable(runs, u.version, some(u.machines, v.Verbose)))
	}
	if len(rows) == 0 {
		return ""
	}
	return v.Table([]tty.Column{{Title: "RUNS", Min: 43}, {Title: "VERSION", Min: 12}, {Title: "MACHINES", Min: 16}}, rows)
}

func (v View) sharedFindings(r *report.Report) string {
	origins := originsOf(r)
	var blocks []string
	for _, group := range shared(r) {
		f := group[0]
		title := v.Severity(f.Severity) + "  " + v.Bold(f.Rule) + "  " + secret.Printable(string(f.Server)) + v.Yellow(novelty(f))
		block := v.Wrap("", "  ", title) + v.Wrap("  ", "    ", secret.Printable(f.Message))
		shown := group
		if !v.Verbose {
			shown = group[:min(blockLines, len(group))]
		}
		var out strings.Builder
		for _, place := range origins.places(shown) {
			out.WriteString(v.Wrap("  ", "    ", secret.Printable(place)))
		}
		if rest := machinesOf(group[len(shown):]); len(rest) > 0 {
			// What would fail the command is never cut short.
			out.WriteString(v.Wrap("  ", "    ", "also on "+secret.Printable(some(rest, f.Severity >= report.High))))
		}
		blocks = append(blocks, block+out.String()+v.Next("  ", f.Remedy))
	}
	return strings.Join(blocks, "\n")
}
