package recommend

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/feature/stack"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/stored"
)

// heavyTools is the number of tools from which a server is shown apart, with its filter.
const heavyTools = 30

// Pick is a server that suits the project. Its Tools are those of the last smoke test, if there was one.
type Pick struct {
	catalog.Entry
	Needs    []string
	Evidence []stack.Sign
	// Alternatives are the servers that it covers.
	Alternatives []string
	// InstalledIn lists the ids of the clients that run it in this project.
	InstalledIn []string
	// InstalledBytes is 0 unless a smoke test has measured it.
	InstalledBytes int64
	// Mode is the narrow mode in which Entry stands, if any. OwnKeys are its variables that the application reads too.
	Mode    catalog.Mode
	OwnKeys []string
	// CLI is a program of the project's scripts that does much the same.
	CLI string
}

// Heavy reports whether the server has so many tools that it should be filtered.
func (p Pick) Heavy() bool { return p.Tools != nil && *p.Tools >= heavyTools }

// floats reports a download whose version the catalog does not know.
func (p Pick) floats() bool { return p.Package != "" && p.Version == "" && p.Integrity == "" }

// approximate also holds where the count is of the whole server, and the pick is of a mode.
func (p Pick) approximate() bool {
	return p.Approximate() || p.Tools != nil && p.Mode.Name != "" && p.Mode.Tools == nil
}

// placeholders lists the arguments that only the user can supply. Install knows a directory by itself.
func (p Pick) placeholders() (names []string) {
	for _, arg := range p.RequiredArgs {
		if strings.HasPrefix(arg, "<") && strings.HasSuffix(arg, ">") && !strings.Contains(arg, "directory") {
			names = append(names, arg)
		}
	}
	return names
}

// consider adds what this machine and the project say about an entry. One that is yet to be installed is narrowed.
func (a *adviser) consider(n *need, e catalog.Entry) Pick {
	p := a.withTrial(Pick{Entry: e})
	for _, server := range a.inventory.Servers {
		if loadsHere(server) && runs(server, e) {
			p.InstalledIn = append(p.InstalledIn, server.Client.ID)
		}
	}
	slices.Sort(p.InstalledIn)
	p.InstalledIn = slices.Compact(p.InstalledIn)
	if p.InstalledIn == nil {
		p.Entry, p.Mode, p.OwnKeys = p.Narrowed(), e.Narrow, applicationKeys(a.project, n, e)
	}
	return p
}

// withTrial takes the count and the size from the last smoke test.
func (a *adviser) withTrial(p Pick) Pick {
	e := p.Entry
	if e.Package == "" {
		return p
	}
	lists, err := stored.ForPackage(a.machine, e.Ecosystem, e.Package)
	if err != nil {
		a.Warnings = append(a.Warnings, "the smoke results of "+e.Name+": "+err.Error())
	}
	for _, listed := range lists {
		// Only a smoke test has conditions, and it runs the server without the user's filters.
		if listed.Conditions != (stored.Conditions{}) && (e.Version == "" || listed.Version == e.Version) {
			p.Tools, p.InstalledBytes = new(len(listed.Names)), listed.InstalledBytes
			p.MeasuredVersion, p.ToolsSource = e.Version, ""
			break
		}
	}
	return p
}

func runs(server *inventory.Server, e catalog.Entry) bool {
	switch pkg := server.Launch.Package; {
	case e.Ecosystem == catalog.Remote:
		return e.ServedAt(server.Endpoint())
	case e.Package != "":
		return pkg != nil && e.HasPackage(pkg.Ecosystem, pkg.Name)
	}
	return launch.Join(append([]string{server.Command}, server.Args...)) == e.InstallCmd
}

// Row masks the pick into a row of the advice.
func (p Pick) Row() report.AdvisedServer {
	_, breakdown := catalog.Rate(p.Inputs())
	server := report.AdvisedServer{
		Name: secret.Mask(p.Name), Category: p.Category, Description: secret.Mask(p.Description),
		InstallCmd: p.ShownCommand(), RequiredEnv: report.List(p.RequiredEnv),
		Score: *p.Score, Provisional: p.Provisional, Breakdown: breakdown, Classification: p.Classification,
		Trust: p.Trust, Tools: p.Tools, Filter: report.Optional(p.Toolsets),
		Installed: len(p.InstalledIn) > 0, InstalledIn: report.List(p.InstalledIn),
		Needs: report.List(p.Needs), Evidence: []report.ProjectSign{}, Alternatives: report.List(p.Alternatives),
		Notes:  report.Optional(secret.Mask(p.Notes)),
		Tokens: p.Tokens, Approximate: p.approximate(), ScoredOn: report.Optional(p.ScoredOn()),
		Mode: report.Optional(secret.Mask(p.Mode.Name)), ModeEnv: report.List(p.Mode.ShownEnv()),
		OwnKeys: report.List(p.OwnKeys), CLI: report.Optional(p.CLI), NeedsArgs: report.List(p.placeholders()),
	}
	if p.Ecosystem == catalog.Remote {
		server.Transport = cmp.Or(p.Transport, "http")
	}
	if p.Package != "" {
		server.Pinned = new(!p.floats())
	}
	for _, sign := range p.Evidence {
		server.Evidence = append(server.Evidence, report.ProjectSign{
			Kind: sign.Kind.String(), Name: secret.Mask(sign.Name), File: secret.Mask(sign.File),
		})
	}
	return server
}
