package cost

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/configured"
)

// Stored reads what the last cost measured for the entries of an inventory. It starts nothing.
func Stored(ctx context.Context, j judge.Judge, inv *inventory.Inventory) (report.Costs, error) {
	// A checkout's entry has a stored result only if the user once trusted it.
	survey, err := configured.Request{Judge: j, Inventory: inv, Options: configured.Options{NoSpawn: true, TrustProject: true}}.Run(ctx)
	if err != nil {
		return report.Costs{}, err
	}
	costs := report.Costs{Budget: j.Policy.Budget()}
	for _, s := range survey.Outcomes {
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
	for _, total := range survey.Report.Clients {
		bar := report.Bar{Name: total.Client, Tools: total.Tools, Tokens: total.Tokens}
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
