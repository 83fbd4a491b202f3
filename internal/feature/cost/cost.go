// Package cost turns probed servers into what each client spends on them, and what would make that less.
package cost

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/feature/lock"
	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/tokens"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/configured"
	"github.com/mcpvet/mcpvet/internal/start/probe"
)

// heavyTokens makes a server heavy however few its tools.
const heavyTokens = 5000

// Run probes the servers and says what they cost. With detailed, it also lists each one's costliest tools.
func Run(ctx context.Context, request configured.Request, detailed bool) (*report.Probe, error) {
	m := request.Judge.Machine
	request.Withholds = lock.Withholding(request.Judge)
	survey, err := request.Run(ctx)
	if err != nil {
		return nil, err
	}
	if err := lock.NoteChanges(request.Judge, survey); err != nil {
		return nil, err
	}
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
	survey.Report.Servers = splitRefused(survey)
	return survey.Judged(request.Judge, request.Inventory.Files...), nil
}

// splitRefused gives the clients that cannot use a server a failed row of their own.
func splitRefused(survey *configured.Survey) []report.ProbedServer {
	rows := []report.ProbedServer{}
	for i, o := range survey.Outcomes {
		row := survey.Report.Servers[i]
		if !o.Listed() {
			rows = append(rows, row)
			continue
		}
		var refused []report.ProbedServer
		for _, entry := range o.Entries {
			switch v := o.Verdict(entry); {
			case v.Unsure:
				row.Warnings = append(slices.Clip(row.Warnings), v.Failure.Detail)
			case v.Failure != nil:
				failed := configured.Row(o.Name, "", probe.Result{Failure: v.Failure}, o.StoredAt)
				failed.Clients, failed.Changes = []string{entry.Client.ID}, row.Changes
				refused = append(refused, failed)
			}
		}
		row.Clients = o.Served()
		if len(row.Clients) > 0 {
			rows = append(rows, row)
		}
		rows = append(rows, refused...)
	}
	return rows
}

// Stored reads what the last cost measured for the entries of an inventory. It starts nothing.
func Stored(ctx context.Context, j judge.Judge, inv *inventory.Inventory) (report.Costs, error) {
	// A checkout's entry has a stored result only if the user once trusted it.
	options := configured.Options{NoSpawn: true, TrustProject: true, Withholds: lock.Withholding(j)}
	survey, err := configured.Request{Judge: j, Inventory: inv, Options: options}.Run(ctx)
	if err != nil {
		return report.Costs{}, err
	}
	costs := report.Costs{Budget: j.Policy.Budget()}
	for _, s := range survey.Outcomes {
		if len(s.Served()) == 0 {
			continue
		}
		bar := report.Bar{Name: s.Name, Detail: strings.Join(s.Served(), ", "), Tools: len(s.Tools), Tokens: s.Tokens, At: s.StoredAt}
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

// IsHeavy reports whether so many tools, of so many tokens, are worth a filter.
func IsHeavy(tools, tokens int) bool {
	return tools >= catalog.HeavyTools || tokens >= heavyTokens && tools > 1
}

// advice names the settings that would shrink a heavy server: its own, where the catalog knows one, and its clients'.
func advice(server *configured.Outcome, db *catalog.Catalog) []string {
	if !IsHeavy(len(server.Tools), server.Tokens) {
		return nil
	}
	var advice []string
	listed, _ := server.Entries[0].InCatalog(db)
	if kind, name := listed.Toolsets.Parse(); name != "" {
		advice = append(advice, fmt.Sprintf("the server's %s %s", kind, name))
	}
	if slices.ContainsFunc(server.Entries, func(s *inventory.Server) bool {
		return s.Source.Owned() && !s.Checkout && s.Endpoint() == "" && !s.Filter.Limits()
	}) {
		advice = append(advice, launch.Join([]string{"mcpvet", "set", server.Name, "--tools", "LIST"}))
	}
	for _, entry := range server.Entries {
		c := entry.Client
		if c.FilterHint() != "" && !entry.Filter.Limits() {
			advice = lists.AppendNew(advice, c.FilterHint()+" in "+c.Name)
		}
	}
	return advice
}
