package trim

import (
	"context"
	"slices"
	"time"

	"github.com/mcpvet/mcpvet/internal/feature/lock"
	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/configured"
)

// staleAfter is the age at which a stored list is asked for again. A filter would hide a tool that it lacks.
const staleAfter = 7 * 24 * time.Hour

func storedSurvey(ctx context.Context, r configured.Request) (*configured.Survey, error) {
	r.NoSpawn, r.Withholds = true, lock.Withholding(r.Judge)
	return r.Run(ctx)
}

// Probe stores a list of tools for each requested server that lacks a recent one, as cost would.
func Probe(ctx context.Context, r configured.Request) (notes []string, err error) {
	survey, err := storedSurvey(ctx, r)
	if err != nil || r.NoSpawn {
		return nil, err
	}
	m := r.Judge.Machine
	var lacking []configured.Candidate
	for _, o := range survey.Outcomes {
		isRecent := m.Now().Sub(o.StoredAt) < staleAfter
		if !isRecent && (o.Skipped == "" || o.Skipped == configured.NotStored) {
			for _, entry := range o.Entries {
				lacking = append(lacking, configured.Candidate{Entry: entry})
			}
		}
	}
	outcomes, err := configured.Probe(ctx, m, lacking, r.Options)
	if err != nil && len(outcomes) == 0 {
		return nil, err
	}
	return configured.NewSurvey(m, r.Version, err).Notes, nil
}

// Figures compares what each client offers its model in two inventories, from the stored lists.
func Figures(ctx context.Context, j judge.Judge, usage *report.Usage, before, after *inventory.Inventory) ([]report.TrimmedClient, error) {
	var totals [2][]report.ClientCost
	for i, inv := range []*inventory.Inventory{before, after} {
		// A checkout's entry has a stored result only if the user once trusted it.
		survey, err := storedSurvey(ctx, configured.Request{Judge: j, Inventory: inv.ByReader(), Options: configured.Options{TrustProject: true}})
		if err != nil {
			return nil, err
		}
		totals[i] = survey.Report.Clients
	}
	figures := []report.TrimmedClient{}
	for _, was := range totals[0] {
		row := report.TrimmedClient{Client: was.Client, History: Uses{usage}.History(was.Client).Span, Before: was}
		row.After = report.ClientCost{Client: was.Client, Loading: was.Loading}
		if at := slices.IndexFunc(totals[1], func(c report.ClientCost) bool { return c.Client == was.Client }); at >= 0 {
			row.After = totals[1][at]
		}
		figures = append(figures, row)
	}
	return figures, nil
}
