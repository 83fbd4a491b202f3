// Package cost turns probed servers into what each client spends on them, and what would make that less.
package cost

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/feature/lock"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/tokens"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/configured"
)

// heavyTokens makes a server heavy however few its tools.
const heavyTokens = 5000

// Run probes the servers and says what they cost. With detailed, it also lists each one's costliest tools.
func Run(ctx context.Context, request configured.Request, detailed bool) (*report.Probe, error) {
	m := request.Judge.Machine
	survey, err := request.Run(ctx)
	if err != nil {
		return nil, err
	}
	lock.NoteChanges(m, survey)
	db, err := catalog.Open(m, "")
	if err != nil {
		return nil, err
	}
	for i, o := range survey.Outcomes {
		row := &survey.Report.Servers[i]
		row.Advice = report.List(advice(o, db))
		if detailed {
			row.Heaviest = heaviest(o)
		}
	}
	return survey.Judged(request.Judge, request.Inventory.Files...), nil
}

// Over lists the clients that are offered more tokens than the budget, each with its total.
func Over(document *report.Probe, budget int) []string {
	var over []string
	for _, c := range document.Clients {
		if c.Tokens > budget {
			over = append(over, fmt.Sprintf("%s (%s)", c.Client, tty.Thousands(c.Tokens)))
		}
	}
	return over
}

func heaviest(server *configured.Outcome) []report.ToolCost {
	const most = 10
	costs := make([]report.ToolCost, len(server.Tools))
	for i, tool := range server.Tools {
		costs[i] = report.ToolCost{Name: server.Mask(tool.Name), Tokens: tokens.Tools(tool)}
	}
	slices.SortStableFunc(costs, func(a, b report.ToolCost) int { return cmp.Compare(b.Tokens, a.Tokens) })
	return costs[:min(most, len(costs))]
}

// advice names the settings that would shrink a heavy server: its own, where the catalog knows one, and its clients'.
func advice(server *configured.Outcome, db *catalog.Catalog) []string {
	if len(server.Tools) < catalog.HeavyTools && server.Tokens < heavyTokens || len(server.Tools) < 2 {
		return nil
	}
	var advice []string
	listed, _ := server.Entries[0].InCatalog(db)
	if kind, name := listed.Toolsets.Parse(); name != "" {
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
