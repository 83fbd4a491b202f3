package recommend

import (
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

func loadsHere(s *inventory.Server) bool { return !s.Elsewhere && s.LoadsSomewhere() }

// usualClient is the one with the most servers in this project, and among equals the one that install writes to.
func usualClient(inv *inventory.Inventory) *client.Client {
	counts, usual := map[*client.Client]int{}, known.Default
	for _, s := range inv.Servers {
		if loadsHere(s) {
			counts[s.Client]++
		}
	}
	for _, s := range inv.Servers {
		if counts[s.Client] > counts[usual] {
			usual = s.Client
		}
	}
	return usual
}

// total adds the picks that would be installed to what the client has, by the catalog's counts and before any filter.
func (a *adviser) total(c *catalog.Catalog) *report.AdviceTotal {
	t := &report.AdviceTotal{Client: a.client.ID, ClientName: a.client.Name, ToolLimit: report.Known(a.client.Tools.MaxCount)}
	add := func(e Pick) {
		t.Servers++
		t.Approximate = t.Approximate || e.approximate()
		if e.Tools == nil {
			t.WithoutTools++
		} else {
			t.Tools += *e.Tools
		}
		if e.Tokens == nil {
			t.WithoutTokens++
		} else {
			t.Tokens += *e.Tokens
		}
	}
	for _, s := range a.inventory.Servers {
		if s.Client == a.client && loadsHere(s) {
			e, _ := s.InCatalog(c)
			add(Pick{Entry: e})
			t.Present++
		}
	}
	for _, p := range a.picks {
		if p.InstalledIn == nil {
			add(p)
		}
	}
	return t
}

// command installs the picks that are missing, but for those that wait for an argument. It is "" if there is none.
func (a *adviser) command() string {
	var names, flags []string
	narrow := false
	for _, p := range a.picks {
		if p.InstalledIn != nil || p.placeholders() != nil {
			continue
		}
		names, narrow = append(names, p.Name), narrow || p.Mode.Name != ""
		for _, key := range p.OwnKeys {
			flags = append(flags, "--own-env="+key)
		}
	}
	if names == nil {
		return ""
	}
	if narrow {
		flags = append(flags, "--narrow")
	}
	if a.client != known.Default {
		flags = append(flags, "--client="+a.client.ID)
	}
	if a.db != "" {
		flags = append(flags, "--db="+a.db)
	}
	if a.machine.Project != a.machine.WorkDir {
		flags = append(flags, "--project="+a.machine.Project)
	}
	return secret.Mask(launch.Join(slices.Concat([]string{"mcpvet", "install"}, names, slices.Compact(flags))))
}
