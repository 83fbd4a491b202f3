package scan

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/feature/cost"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/configured"
)

// Costs reads what the last cost measured for the scanned entries. It starts nothing.
func (r *Result) Costs(ctx context.Context) (report.Costs, error) {
	m := r.Inventory.Machine
	// A checkout's entry has a stored result only if the user once trusted it.
	servers, err := configured.Probe(ctx, m, configured.Select(m, r.Inventory.Servers, true), configured.Options{NoSpawn: true})
	if err != nil {
		return report.Costs{}, err
	}
	costs := report.Costs{Budget: r.Policy.Budget()}
	for _, s := range servers {
		if !s.Listed() {
			continue
		}
		bar := report.Bar{Name: s.Name, Detail: strings.Join(s.Clients(), ", "), Tools: len(s.Tools), Tokens: s.Tokens, At: s.StoredAt}
		same := slices.IndexFunc(costs.Servers, func(b report.Bar) bool { return b.Name == bar.Name && b.Tokens == bar.Tokens })
		if same < 0 {
			costs.Servers = append(costs.Servers, bar)
		} else {
			costs.Servers[same].Detail += ", " + bar.Detail
		}
	}
	for _, total := range cost.Totals(servers) {
		bar := report.Bar{Name: total.Client.ID, Tools: total.Tools, Tokens: total.Tokens}
		if total.Uncounted > 0 {
			bar.Detail, bar.Unknown = tty.Count(total.Uncounted, "server")+" not measured", total.Tools == 0
		}
		costs.Clients = append(costs.Clients, bar)
	}
	for _, bars := range [][]report.Bar{costs.Servers, costs.Clients} {
		slices.SortStableFunc(bars, func(a, b report.Bar) int { return cmp.Compare(b.Tokens, a.Tokens) })
	}
	return costs, nil
}
