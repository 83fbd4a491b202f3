// Package cost turns probed servers into what each client spends on them, and what would make that less.
package cost

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/tokens"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
	"github.com/mcpvet/mcpvet/internal/start/configured"
)

// heavyTokens makes a server heavy however few its tools.
const heavyTokens = 5000

// Total is what one client offers its model, after its tool filters.
type Total struct {
	Client        *client.Client
	Tools, Tokens int
	// Uncounted is how many of the client's servers gave no list, which makes the rest a lower bound.
	Uncounted int
}

// Totals sums the servers for each client that loads any, sorted by id.
func Totals(servers []*configured.Server) []Total {
	var totals []Total
	for _, server := range servers {
		var counted []*client.Client
		for _, entry := range server.Entries {
			c := entry.Client
			if server.Idle || slices.Contains(counted, c) {
				continue
			}
			counted = append(counted, c)
			i := slices.IndexFunc(totals, func(t Total) bool { return t.Client == c })
			if i < 0 {
				i, totals = len(totals), append(totals, Total{Client: c})
			}
			totals[i].add(server, entry)
		}
	}
	slices.SortFunc(totals, func(a, b Total) int { return strings.Compare(a.Client.ID, b.Client.ID) })
	return totals
}

func (t *Total) add(server *configured.Server, entry *inventory.Server) {
	offered := offeredBy(server.Tools, entry)
	t.Tools += len(offered)
	switch {
	case !server.Listed():
		t.Uncounted++
	case len(offered) == len(server.Tools):
		t.Tokens += server.Tokens
	default:
		t.Tokens += tokens.Tools(offered...)
	}
}

// offeredBy is the tools that pass an entry's filter.
func offeredBy(tools []tooldef.Tool, entry *inventory.Server) []tooldef.Tool {
	return slices.DeleteFunc(slices.Clone(tools), func(tool tooldef.Tool) bool { return !entry.Filter.Permits(tool.Name) })
}

// Weight is what one tool costs. Name is the server's own text.
type Weight struct {
	Name   string
	Tokens int
}

// Heaviest gives the costliest tools, costliest first.
func Heaviest(tools []tooldef.Tool, most int) []Weight {
	weights := make([]Weight, len(tools))
	for i, tool := range tools {
		weights[i] = Weight{tool.Name, tokens.Tools(tool)}
	}
	slices.SortStableFunc(weights, func(a, b Weight) int { return cmp.Compare(b.Tokens, a.Tokens) })
	return weights[:min(most, len(weights))]
}

// Advice names the settings that would shrink a heavy server: its own, where the catalog knows one, and its clients'.
func Advice(server *configured.Server, db *catalog.Catalog) []string {
	if len(server.Tools) < catalog.HeavyTools && server.Tokens < heavyTokens || len(server.Tools) < 2 {
		return nil
	}
	var advice []string
	if kind, name := ownFilter(server.Entries[0], db).Parse(); name != "" {
		advice = append(advice, fmt.Sprintf("the server's %s %s", kind, name))
	}
	for _, entry := range server.Entries {
		c := entry.Client
		if hint := c.FilterHint() + " in " + c.Name; c.FilterHint() != "" && !entry.Filter.Limits() && !slices.Contains(advice, hint) {
			advice = append(advice, hint)
		}
	}
	return advice
}

func ownFilter(entry *inventory.Server, db *catalog.Catalog) catalog.Filter {
	known, found := db.ForURL(entry.Endpoint())
	if pkg := entry.Launch.Package; !found && pkg != nil {
		known, _ = db.ForPackage(pkg.Ecosystem, pkg.Name)
	}
	return known.Toolsets
}
