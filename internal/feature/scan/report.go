package scan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// finish turns an inventory and its findings into a report. This is where entries are masked.
func finish(inv *inventory.Inventory, verdict *judge.Verdict, options Options) *Scan {
	m, label := inv.Machine, options.Judge.Label
	r := &report.Report{
		Header: report.NewHeader("report", options.Version, m.Now()), Machine: report.Optional(label),
		Home: report.Optional(m.Home), Project: report.Optional(m.Project), Policies: report.List(verdict.Policies), Hidden: verdict.Hidden,
		Files: []report.File{}, Servers: make([]report.Server, 0, len(inv.Servers)), Findings: report.List(verdict.Rows),
	}
	r.Advisories = advisory.On(options.Judge.Machine).Age()
	for _, file := range inv.Files {
		row := report.File{
			Machine: label, Path: file.File, Client: file.Client.ID, Readers: report.List(slices.Sorted(slices.Values(file.Readers))),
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
	for _, s := range servers {
		row := serverRow(inv, s)
		row.Machine = label
		r.Servers = append(r.Servers, row)
	}
	return &Scan{Options: options, Verdict: verdict, Inventory: inv, Report: r}
}

// unreadable is the scan of one file or folder that cannot be read.
func unreadable(path string, cause error, remedy string, options Options) *Scan {
	inv := &inventory.Inventory{Machine: options.Judge.Machine, Files: []*inventory.File{{Source: inventory.OwnFile(path), Err: cause}}}
	verdict := Findings(inv, options)
	for i, f := range verdict.Rows {
		if string(f.File) == path {
			verdict.Rows[i].Remedy = remedy
		}
	}
	return finish(inv, verdict, options)
}

// add takes in the scan of another user or project. sort follows the last.
func (s *Scan) add(part *Scan) {
	r, more := s.Report, part.Report
	r.Files, r.Servers, r.Findings = append(r.Files, more.Files...), append(r.Servers, more.Servers...), append(r.Findings, more.Findings...)
	r.Policies = append(r.Policies, more.Policies...)
	r.Hidden.Join(more.Hidden)
	if more.Extent != nil {
		r.Extent.LeftOut += more.Extent.LeftOut
	}
	for _, note := range part.Notes {
		s.note(note)
	}
}

func (s *Scan) sort() {
	r := s.Report
	slices.SortStableFunc(r.Files, func(a, b report.File) int { return strings.Compare(a.Path, b.Path) })
	slices.SortStableFunc(r.Servers, func(a, b report.Server) int { return strings.Compare(a.Name, b.Name) })
	report.SortFindings(r.Findings)
	slices.Sort(r.Policies)
	r.Policies = slices.Compact(r.Policies)
}

func (s *Scan) note(text string) {
	s.Notes = lists.AppendNew(s.Notes, text)
}

func serverRow(inv *inventory.Inventory, s *inventory.Server) report.Server {
	command, args := s.Shown()
	status := s.Status()
	if status.State == inventory.Off {
		status.Reason = "off: " + status.Reason
	}
	row := report.Server{
		Name: s.Label(), Client: s.Client.ID, Scope: string(s.Scope), Project: report.Optional(s.Project),
		File: s.File.File, Line: report.Place(s.Pos.Line), Column: report.Place(s.Pos.Column),
		Enabled: s.Enabled(), Loads: status.State == inventory.Loads, Note: report.Optional(status.Reason), Step: s.NextStep(),
		Transport: report.Optional(s.Transport), Command: report.Optional(command), Args: report.List(args),
		URL: report.Optional(s.Mask(s.URL)), RemoteURL: report.Optional(s.Mask(s.Launch.RemoteURL)),
		Env: variables(inv, s, client.Env), Headers: variables(inv, s, client.Header), Guard: guardRow(s),
	}
	for range s.With(client.Helper) {
		row.HeadersHelper = true
	}
	if setting := s.Filter.ShutOutBy(); row.Loads && setting != "" {
		row.Loads, row.Note = false, report.Optional("it starts, and "+s.Mask(setting)+" hides all its tools")
	}
	if pkg := s.Launch.Package; pkg != nil {
		row.Package = &report.Package{Ecosystem: pkg.Ecosystem, Name: s.Mask(pkg.Name), Version: report.Optional(s.Mask(pkg.Version)), Pinned: s.Launch.Pinned}
	}
	return row
}

func guardRow(s *inventory.Server) *report.Guard {
	guard := s.Guard()
	if guard == nil {
		return nil
	}
	row := &report.Guard{Locked: guard.Locked}
	if jail := guard.Jail.Mapped(s.Mask); jail.On {
		row.Jail = &report.Jail{Read: report.List(jail.Read), Write: report.List(jail.Write), Hosts: report.List(jail.Hosts)}
	}
	if guard.Tools != nil {
		row.Tools = &[]string{}
		for _, tool := range guard.Tools {
			*row.Tools = append(*row.Tools, s.Mask(tool))
		}
	}
	return row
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
