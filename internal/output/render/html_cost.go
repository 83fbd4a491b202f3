package render

import (
	"slices"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

func (p *page) costs() {
	if p.IsMerged() || len(p.Servers) == 0 {
		return
	}
	p.add(`<section id="tokens"><h2>Context cost</h2>`)
	if len(p.view.Costs.Servers) == 0 {
		p.add(`<p class="aside">Not measured yet. Run <code>mcpvet cost</code>, and export again.</p></section>`)
		return
	}
	byDate := func(a, b report.Bar) int { return a.At.Compare(b.At) }
	dates := slices.Compact([]string{
		slices.MinFunc(p.view.Costs.Servers, byDate).At.Format(time.DateOnly),
		slices.MaxFunc(p.view.Costs.Servers, byDate).At.Format(time.DateOnly),
	})
	p.add(`<div class="pair">`)
	p.bars("By server", p.view.Costs.Servers, 0)
	p.bars("By client", p.view.Costs.Clients, p.view.Costs.Budget)
	p.add(`</div><p class="aside legend">Tokens of tool definitions, as mcpvet cost measured them on %s.</p></section>`,
		strings.Join(dates, " to "))
}

func (p *page) bars(title string, bars []report.Bar, budget int) {
	if budget > 0 {
		title += ", against a budget of " + tty.Thousands(budget)
	}
	p.add(`<div class="card bars"><h3>%s</h3>`, title)
	longest := max(budget, 1)
	for _, bar := range bars {
		longest = max(longest, bar.Tokens)
	}
	for _, bar := range bars {
		class, detail, tokens := "", tty.Count(bar.Tools, "tool"), tty.Thousands(bar.Tokens)
		switch {
		case bar.Unknown:
			detail, tokens = bar.Detail, "unknown"
		case bar.Detail != "":
			detail += " · " + bar.Detail
		}
		if budget > 0 && bar.Tokens > budget {
			class, detail = "over", detail+" · over budget"
		}
		p.add(`<div class="bar %s"><span><b>%s</b> <small>%s</small></span><span class="tokens">%s</span>
<svg aria-hidden="true"><rect width="%.1f%%" height="100%%" rx="3"/></svg></div>`,
			class, bar.Name, detail, tokens, 100*float64(bar.Tokens)/float64(longest))
	}
	p.add(`</div>`)
}
