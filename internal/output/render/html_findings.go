package render

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/output/report"
)

func (p *page) findings() {
	p.add(`<section id="findings"><h2>Findings</h2>`)
	if len(p.Findings) > 0 {
		p.filters()
	}
	// The filters' own counts say the rest.
	if len(p.Findings) == 0 || p.Hidden.Total > 0 {
		p.add(`<p class="aside">%s</p>`, Summary(p.Report))
	}
	p.add(`<p class="aside" id="shown" role="status"></p><ul>`)
	groups := slices.Collect(slices.Chunk(p.Findings, 1))
	if len(p.Machines) > 0 {
		groups = shared(p.Report)
	}
	origins := originsOf(p.Report)
	for _, group := range groups {
		p.finding(group, origins)
	}
	p.add(`</ul></section>`)
}

func clientsOf(findings []report.Finding) []string {
	var clients []string
	for _, f := range findings {
		if f.Client != "" {
			clients = append(clients, string(f.Client))
		}
		for _, related := range f.Related {
			clients = append(clients, related.Client)
		}
	}
	slices.Sort(clients)
	return slices.Compact(clients)
}

// filters stay hidden until the script shows them, so the page reads well without it.
func (p *page) filters() {
	counts := map[report.Severity]int{}
	var servers []string
	for _, f := range p.Findings {
		counts[f.Severity]++
		if f.Server != "" {
			servers = append(servers, string(f.Server))
		}
	}
	slices.Sort(servers)
	p.add(`<form id="filters" role="search" hidden><fieldset aria-label="Severity">`)
	for severity := report.Critical; severity >= report.Info; severity-- {
		if counts[severity] > 0 {
			p.add(`<label class="%s"><input type="checkbox" name="severity" value="%[1]s" checked>%d %[1]s</label>`, severity, counts[severity])
		}
	}
	p.add(`</fieldset>`)
	p.choice("server", slices.Compact(servers))
	p.choice("client", clientsOf(p.Findings))
	p.add(`<input type="search" name="words" aria-label="Search the findings" placeholder="Search"></form>`)
}

func (p *page) choice(name string, options []string) {
	p.add(`<select name="%s" aria-label="Filter by %[1]s"><option value="">All %[1]ss</option>`, name)
	for _, option := range options {
		p.add(`<option value="%s">%[1]s</option>`, option)
	}
	p.add(`</select>`)
}

func (p *page) finding(group []report.Finding, origins origins) {
	f := group[0]
	p.add(`<li class="card finding %s" data-severity="%[1]s" data-server="%s" data-clients="%s" data-count="%d">`,
		f.Severity, f.Server, strings.Join(clientsOf(group), " "), len(group))
	p.add(`<div><h3><span class="badge %s">%s</span> %s <span class="rule">%s</span></h3>`, f.Severity, f.Severity, f.Server, f.Rule+novelty(f))
	if len(p.Machines) > 0 {
		var places []string
		for _, each := range group {
			places = append(places, origins.where(each))
		}
		p.list(places, "place")
	} else if f.File != "" {
		p.add(`<p class="where">%s</p>`, p.view.Where(string(f.File), f.Line))
	}
	p.add(`</div><p>%s</p>`, f.Message)
	if len(group) == 1 {
		for _, variant := range runs(f.Related, func(a, b report.Related) bool { return a.Runs == b.Runs && a.Note == b.Note }) {
			p.variant(variant)
		}
	}
	p.add(`<p class="remedy">%s</p></li>`, f.Remedy)
}

func (p *page) variant(copies []report.Related) {
	first := copies[0]
	if first.Runs == "" {
		return
	}
	class, holders := "", strings.Join(clientsOf([]report.Finding{{Related: copies}}), ", ")
	if first.Note != "" {
		class, holders = "drift", holders+" ("+string(first.Note)+")"
	}
	p.add(`<p class="variant"><span class="cell %s">%s</span> %s</p>`, class, first.Runs, holders)
}
