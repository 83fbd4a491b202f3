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
	return each(findings, func(f report.Finding) string {
		file := host.Portable("", string(o[f.Machine].Home), string(f.File))
		return atLine(strings.TrimSpace(f.Machine+" "+file), f.Line)
	})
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
	return groupBy(r.Findings, func(f report.Finding) key {
		return key{f.Severity, f.Rule, string(f.Server), f.Message, f.Remedy, f.New}
	})
}

// novelty marks a finding that the machine's own report lacked.
func novelty(f report.Finding) string {
	if f.New {
		return " (new since the scan)"
	}
	return ""
}

// some lists the first few names, or all of them.
func some(names []string, all bool) string {
	if all || len(names) <= blockLines+1 {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:blockLines], ", "), len(names)-blockLines)
}

func originRow(o report.Origin) []string {
	return []string{o.Machine, o.GeneratedAt.Format(time.DateOnly), o.Version, string(o.Project)}
}

func (v View) machineTable(r *report.Report) string {
	if !v.Verbose {
		oldest := slices.MinFunc(r.Machines, func(a, b report.Origin) int { return a.GeneratedAt.Compare(b.GeneratedAt) })
		return v.Wrap("", "", v.Dim("oldest scan: "+secret.Printable(oldest.Machine)+", on "+oldest.GeneratedAt.Format(time.DateOnly)))
	}
	rows := each(r.Machines, func(o report.Origin) []string { return printable(originRow(o)...) })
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
	return v.tableIfAny([]tty.Column{{Title: "RUNS", Min: 43}, {Title: "VERSION", Min: 12}, {Title: "MACHINES", Min: 16}}, rows)
}

func (v View) sharedFindings(r *report.Report) string {
	origins := originsOf(r)
	return join(shared(r), "\n", func(group []report.Finding) string {
		f := group[0]
		title := v.Severity(f.Severity) + "  " + v.Bold(f.Rule) + "  " + secret.Printable(string(f.Server)) + v.Yellow(novelty(f))
		block := v.Wrap("", "  ", title) + v.detail(f.Message)
		shown := group
		if !v.Verbose {
			shown = group[:min(blockLines, len(group))]
		}
		block += join(origins.places(shown), "", v.detail)
		rest := slices.Compact(each(group[len(shown):], func(f report.Finding) string { return f.Machine }))
		if len(rest) > 0 {
			// What would fail the command is never cut short.
			block += v.detail("also on " + some(rest, f.Severity >= report.High))
		}
		return block + v.Next("  ", f.Remedy)
	})
}
