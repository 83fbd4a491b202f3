package scan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Build turns an inventory and its findings into a report. This is where entries are masked.
func Build(version string, inv *inventory.Inventory, findings []rule.Finding) *report.Report {
	m := inv.Machine
	r := &report.Report{
		Header: report.NewHeader("report", version, m.Now()), Home: report.Optional(m.Home), Project: report.Optional(m.Project),
		Policies: []string{}, Files: []report.File{}, Servers: make([]report.Server, 0, len(inv.Servers)), Findings: judge.Rows(m, findings),
	}
	for _, file := range inv.Files {
		row := report.File{
			Path: file.File, Client: file.Client.ID, Readers: report.List(slices.Sorted(slices.Values(file.Readers))),
			Scope: string(file.DefaultScope()), Status: "ok",
		}
		if file.Err != nil {
			row.Status = "unreadable"
		}
		r.Files = append(r.Files, row)
	}
	slices.SortFunc(r.Files, func(a, b report.File) int { return strings.Compare(a.Path, b.Path) })
	servers := slices.Clone(inv.Servers)
	slices.SortFunc(servers, func(a, b *inventory.Server) int {
		return cmp.Or(
			strings.Compare(a.Name, b.Name), strings.Compare(a.Client.ID, b.Client.ID), strings.Compare(a.File.File, b.File.File),
			cmp.Compare(a.Pos.Line, b.Pos.Line), cmp.Compare(a.Pos.Column, b.Pos.Column),
		)
	})
	stopped := rule.Stopped(findings)
	for _, s := range servers {
		row := serverRow(inv, s)
		if why := stopped(s); why != "" && row.Loads {
			row.Loads, row.Note = false, report.Optional(why)
		}
		r.Servers = append(r.Servers, row)
	}
	return r
}

func serverRow(inv *inventory.Inventory, s *inventory.Server) report.Server {
	command, args := s.Shown()
	row := report.Server{
		Name: s.Label(), Client: s.Client.ID, Scope: string(s.Scope), Project: report.Optional(s.Project),
		File: s.File.File, Line: report.Place(s.Pos.Line), Column: report.Place(s.Pos.Column),
		Enabled: s.Enabled(), Loads: s.Loads() && s.HiddenBy == nil, Note: report.Optional(note(s)),
		Transport: report.Optional(s.Transport), Command: report.Optional(command), Args: report.List(args),
		URL: report.Optional(s.Mask(s.URL)), RemoteURL: report.Optional(s.Mask(s.Launch.RemoteURL)),
		Env: variables(inv, s, client.Env), Headers: variables(inv, s, client.Header),
	}
	if pkg := s.Launch.Package; pkg != nil {
		row.Package = &report.Package{Ecosystem: pkg.Ecosystem, Name: s.Mask(pkg.Name), Version: report.Optional(s.Mask(pkg.Version)), Pinned: s.Launch.Pinned}
	}
	return row
}

func note(s *inventory.Server) string {
	switch {
	case s.Off != "":
		return "off: " + s.Off
	case s.Ignored:
		return "its client never reads it here"
	case s.Refused():
		return "its client refuses it"
	case s.HiddenBy != nil:
		return "the " + string(s.HiddenBy.Scope) + " entry of this name takes its place"
	}
	return s.Waiting
}

func variables(inv *inventory.Inventory, s *inventory.Server, role client.Role) []report.Variable {
	rows := []report.Variable{}
	for value := range s.With(role) {
		row := report.Variable{Name: s.Mask(value.Name), State: "literal"}
		switch {
		case len(rule.Unset(inv, s, value)) > 0:
			row.State = "unset"
		case value.From != "" || secret.HasReference(value.Text):
			row.State = "reference"
		case value.Text == "":
			row.State = "empty"
		}
		rows = append(rows, row)
	}
	slices.SortStableFunc(rows, func(a, b report.Variable) int { return strings.Compare(a.Name, b.Name) })
	return rows
}
