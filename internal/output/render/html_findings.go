package render

import (
	"html"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

func (p *page) findings() {
	p.add(`<section id="findings"><h2>Findings</h2>`)
	if len(p.Findings) > 0 {
		p.filters()
	}
	// The filters' own counts say the rest.
	if len(p.Findings) == 0 || p.Hidden.Total > 0 {
		p.add(`<p class="aside">%s</p>`, Summary(p.Findings, p.Hidden))
	}
	p.add(`<p class="aside" id="shown" role="status"></p><ul>`)
	groups := slices.Collect(slices.Chunk(p.labelled, 1))
	if p.IsMerged() {
		groups = foldKinds(shared(p.labelled))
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
	return lists.SortedSet(clients)
}

// filters stay hidden until the script shows them, so the page reads well without it.
func (p *page) filters() {
	counts := countBy(p.Findings, severityOf)
	servers := each(p.labelled, func(f report.Finding) string { return string(f.Server) })
	for _, row := range p.rows {
		if row.worst > 0 {
			servers = append(servers, row.label)
		}
	}
	servers = lists.SortedSet(servers)
	p.add(`<form id="filters" role="search" hidden><fieldset aria-label="Severity">`)
	for _, severity := range report.SeverityNames() {
		if counts[severity] > 0 {
			p.add(`<label class="%s"><input type="checkbox" name="severity" value="%[1]s" checked>%d %[1]s</label>`,
				severity, counts[severity])
		}
	}
	p.add(`</fieldset>`)
	p.choice("server", slices.DeleteFunc(servers, func(name string) bool { return name == "" }))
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
	title, others := string(f.Server), markup("")
	if servers := lists.SortedSet(each(group, func(f report.Finding) string { return string(f.Server) })); len(servers) > 1 {
		title = tty.Count(len(servers), "more server")
		others = markup(` data-others="` + html.EscapeString(join(servers, "\n", secret.Printable)) + `"`)
	}
	p.add(`<li class="card finding %s" data-severity="%[1]s" data-server="%s" data-clients="%s" data-count="%d"%s>`,
		f.Severity, f.Server, strings.Join(clientsOf(group), " "), len(group), others)
	p.add(`<div><h3><span class="badge %s">%[1]s</span> %s <span class="rule">%s</span></h3>`,
		f.Severity, title, f.Rule+novelty(f))
	if p.IsMerged() {
		p.list(origins.places(group), "place")
	} else if f.File != "" {
		p.add(`<p class="where">%s</p>`, lists.JoinFilled(" ", f.User, p.view.Where(string(f.File), f.Line)))
	}
	p.add(`</div><p>%s</p>`, f.Message)
	if slices.ContainsFunc(group, func(other report.Finding) bool { return other.Message != f.Message }) {
		p.add(`<p class="aside">That is the first. The others differ in their details, which the JSON report has.</p>`)
	}
	if len(group) == 1 {
		for _, variant := range variants(f) {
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
