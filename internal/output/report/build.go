package report

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// Build turns an inventory and its findings into a report. This is where entries are masked.
func Build(version string, inv *inventory.Inventory, findings []rule.Finding) *Report {
	m := inv.Machine
	r := &Report{
		Header: NewHeader("report", version, m.Now()), Home: Optional(m.Home), Project: Optional(m.Project),
		Policies: []string{}, Files: []File{}, Servers: make([]Server, 0, len(inv.Servers)), Findings: Findings(m, findings),
	}
	for _, file := range inv.Files {
		row := File{
			Path: file.File, Client: file.Client.ID, Readers: List(slices.Sorted(slices.Values(file.Readers))),
			Scope: string(file.DefaultScope()), Status: "ok",
		}
		if file.Err != nil {
			row.Status = "unreadable"
		}
		r.Files = append(r.Files, row)
	}
	slices.SortFunc(r.Files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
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
			row.Loads, row.Note = false, Optional(why)
		}
		r.Servers = append(r.Servers, row)
	}
	return r
}

func serverRow(inv *inventory.Inventory, s *inventory.Server) Server {
	command, args := s.Shown()
	row := Server{
		Name: s.Label(), Client: s.Client.ID, Scope: string(s.Scope), Project: Optional(s.Project),
		File: s.File.File, Line: Place(s.Pos.Line), Column: Place(s.Pos.Column),
		Enabled: s.Enabled(), Loads: s.Loads() && s.HiddenBy == nil, Note: Optional(note(s)),
		Transport: Optional(s.Transport), Command: Optional(command), Args: List(args),
		URL: Optional(s.Mask(s.URL)), RemoteURL: Optional(s.Mask(s.Launch.RemoteURL)),
		Env: variables(inv, s, client.Env), Headers: variables(inv, s, client.Header),
	}
	if pkg := s.Launch.Package; pkg != nil {
		row.Package = &Package{Ecosystem: pkg.Ecosystem, Name: s.Mask(pkg.Name), Version: Optional(s.Mask(pkg.Version)), Pinned: s.Launch.Pinned}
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

func variables(inv *inventory.Inventory, s *inventory.Server, role client.Role) []Variable {
	rows := []Variable{}
	for value := range s.With(role) {
		row := Variable{Name: s.Mask(value.Name), State: "literal"}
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
	slices.SortStableFunc(rows, func(a, b Variable) int { return strings.Compare(a.Name, b.Name) })
	return rows
}

// Findings turns completed findings into rows, in the same order.
func Findings(m host.Machine, findings []rule.Finding) []Finding {
	rows := make([]Finding, 0, len(findings))
	seen := make(map[string]int, len(findings))
	for _, f := range findings {
		row := Finding{
			Rule: f.Rule.ID, Severity: f.Severity, Message: f.Message, Remedy: f.Remedy,
			Server: Optional(f.Name), Client: Optional(f.Client), File: Optional(f.File),
			Line: Place(f.Pos.Line), Column: Place(f.Pos.Column), Related: []Related{}, Fixable: f.Fixable(),
		}
		identity := identity(m, f)
		if seen[identity]++; seen[identity] > 1 {
			identity += "\x00" + strconv.Itoa(seen[identity])
		}
		sum := sha256.Sum256([]byte(identity))
		row.Fingerprint = hex.EncodeToString(sum[:8])
		for _, related := range f.Related {
			s := related.Server
			row.Related = append(row.Related, Related{
				Server: s.Label(), Client: s.Client.ID, File: s.File.File, Line: Place(s.Pos.Line),
				Runs: Optional(related.Runs), Note: Optional(related.Note),
			})
		}
		rows = append(rows, row)
	}
	return rows
}

// identity is what a fingerprint is made of: names, and paths relative to the project or the home folder.
func identity(m host.Machine, f rule.Finding) string {
	project := m.Project
	_, belongs := host.Within(f.Project, f.File)
	if _, inside := host.Within(project, f.Project); belongs && !inside && f.Project != m.Home {
		// Another checkout's file, named on the command line or found above the project.
		project = f.Project
	}
	portable := func(path string) string {
		if rest, ok := within(project, path); ok && f.Project != "" {
			return "./" + rest
		}
		return Portable("", m.Home, path)
	}
	// Which of a file's drifted entries bears the finding depends on their order.
	name := f.Name
	for _, related := range f.Related {
		if related.Server.File.File == f.File {
			name = min(name, related.Server.Label())
		}
	}
	return strings.Join([]string{f.Rule.ID, f.Client, portable(f.File), portable(f.Project), name, f.Subject}, "\x00")
}

// Portable spells a path of any system with forward slashes: relative in the project, with ~/ in the home folder.
func Portable(project, home, path string) string {
	if rest, ok := within(project, path); ok && project != home {
		return rest
	}
	if rest, ok := within(home, path); ok {
		return "~/" + rest
	}
	return slashed(path)
}

// within is host.Within for paths that may come from another system.
func within(dir, path string) (rest string, ok bool) {
	if dir, path = slashed(dir), slashed(path); dir == "" || dir == path {
		return ".", dir != ""
	}
	return strings.CutPrefix(path, strings.TrimSuffix(dir, "/")+"/")
}

func slashed(path string) string {
	if strings.HasPrefix(path, "/") {
		return path
	}
	return strings.ReplaceAll(path, `\`, "/")
}
