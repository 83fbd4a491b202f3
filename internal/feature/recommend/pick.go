package recommend

import (
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/feature/stack"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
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
}

// Heavy reports whether the server has so many tools that it should be filtered.
func (p Pick) Heavy() bool { return p.Tools != nil && *p.Tools >= heavyTools }

// Unpinned reports a download whose version the catalog does not know.
func (p Pick) Unpinned() bool { return p.Package != "" && p.Version == "" && p.Integrity == "" }

// consider adds what this machine knows about an entry.
func (a *adviser) consider(e catalog.Entry) Pick {
	p := Pick{Entry: e}
	for _, server := range a.inventory.Servers {
		if !server.Elsewhere && server.LoadsSomewhere() && runs(server, e) {
			p.InstalledIn = append(p.InstalledIn, server.Client.ID)
		}
	}
	slices.Sort(p.InstalledIn)
	p.InstalledIn = slices.Compact(p.InstalledIn)
	if e.Package == "" {
		return p
	}
	lists, err := stored.ForPackage(a.machine, e.Ecosystem, e.Package)
	if err != nil {
		a.warnings = append(a.warnings, stack.Warning{File: "the smoke results of " + e.Name, Cause: err.Error()})
	}
	for _, listed := range lists {
		// Only a smoke test has conditions, and it runs the server without the user's filters.
		if listed.Conditions != (stored.Conditions{}) && (e.Version == "" || listed.Version == e.Version) {
			p.Tools, p.InstalledBytes = new(len(listed.Names)), listed.InstalledBytes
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
		return pkg != nil && pkg.Ecosystem == e.Ecosystem &&
			launch.CanonicalName(e.Ecosystem, pkg.Name) == launch.CanonicalName(e.Ecosystem, e.Package)
	}
	return launch.Join(append([]string{server.Command}, server.Args...)) == e.InstallCmd
}
