package render

import (
	"cmp"
	"crypto/sha256"
	_ "embed" // for the style and the script
	"encoding/base64"
	"fmt"
	"html"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

var (
	//go:embed html.css
	pageStyle string
	//go:embed html.js
	pageScript string
)

// markup is HTML of our own making.
type markup string

// page builds HTML. html/template would add megabytes to the binary.
type page struct {
	strings.Builder
	*report.Report
	view View
	// rows are those of the grid, and labelled the findings with their rows' labels in place of the bare names.
	rows     []gridRow
	labelled []report.Finding
}

// add escapes every string among the values, so that only markup can become markup.
func (p *page) add(format markup, values ...any) {
	for i, value := range values {
		switch text := value.(type) {
		case markup, int, float64:
		default:
			values[i] = html.EscapeString(secret.Printable(fmt.Sprint(text)))
		}
	}
	fmt.Fprintf(p, string(format)+"\n", values...)
}

// WriteHTML writes one page that needs no other file. Its content security policy forbids every request.
func WriteHTML(w io.Writer, r *report.Report, v View) error {
	p := &page{Report: r, view: v}
	p.add(`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src '%s'; script-src '%s'; img-src data:; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1"><meta name="color-scheme" content="light dark">
<title>MCP servers · mcpvet</title><link rel="icon" href="data:,"><style>%s</style></head><body>`,
		hashSource(pageStyle), hashSource(pageScript), markup(pageStyle))
	p.add(`<header><h1>MCP servers</h1><p>%s</p><p class="aside">%s</p></header><main>`, Overview(r), provenance(r))
	p.rows, p.labelled = gridOf(r)
	if text := v.leftOut(r); text != "" {
		p.add(`<p class="aside">%s</p>`, sentence(text))
	}
	if r.IsMerged() {
		p.fleet()
	}
	p.grid()
	p.costs()
	p.use()
	p.findings()
	p.sources()
	p.add(`</main><script>%s</script></body></html>`, markup(pageScript))
	_, err := io.WriteString(w, p.String())
	return err
}

func hashSource(text string) markup {
	sum := sha256.Sum256([]byte(text))
	return markup("sha256-" + base64.StdEncoding.EncodeToString(sum[:]))
}

// A gridRow is the entries of one name that run the same. Its label sets it apart from its namesakes.
type gridRow struct {
	copies      []report.Server
	label, runs string
	worst       report.Severity
}

func gridOf(r *report.Report) (rows []gridRow, labelled []report.Finding) {
	origins, rowOf := originsOf(r), map[entryKey]int{}
	for _, namesakes := range runs(byServer(r), func(a, b []report.Server) bool { return a[0].Name == b[0].Name }) {
		for _, copies := range namesakes {
			row := gridRow{copies: copies, label: copies[0].Name, runs: clip(origins.runs(usualCopy(copies, nil)), 120)}
			if len(r.Users) > 0 {
				row.runs = copies[0].User + ": " + row.runs
			}
			if len(namesakes) > 1 {
				row.label += " (" + row.runs + ")"
			}
			for _, s := range copies {
				rowOf[keyOf(s)] = len(rows)
			}
			rows = append(rows, row)
		}
	}
	labelled = slices.Clone(r.Findings)
	for i, owners := range r.Owners() {
		f := &labelled[i]
		if f.Server == "" {
			continue
		}
		for _, owner := range owners {
			row := &rows[rowOf[keyOf(r.Servers[owner])]]
			row.worst = max(row.worst, f.Severity)
			if len(owners) == 1 {
				f.Server = report.Optional(row.label)
			}
		}
	}
	return rows, labelled
}

// table opens a section whose table scrolls by itself on a narrow screen, also from the keyboard.
func (p *page) table(id markup, title string, columns ...string) {
	p.add(`<section id="%s"><h2 id="%[1]s-title">%s</h2><div class="card scroll" tabindex="0" role="group" aria-labelledby="%[1]s-title"><table><thead><tr>`,
		id, title)
	for _, column := range columns {
		p.add(`<th scope="col">%s</th>`, column)
	}
	p.add(`</tr></thead><tbody>`)
}

func (p *page) grid() {
	if len(p.Servers) == 0 {
		return
	}
	clients := slices.Sorted(maps.Keys(countBy(p.Servers, func(s report.Server) string { return s.Client })))
	drifted, rows := driftedEntries(p.Report), p.rows
	if p.IsMerged() && len(rows) > pageRows {
		slices.SortStableFunc(rows, func(a, b gridRow) int {
			return cmp.Or(cmp.Compare(b.worst, a.worst), cmp.Compare(len(b.copies), len(a.copies)))
		})
		rows = rows[:pageRows]
	}
	p.table("grid", "Servers by client", slices.Concat([]string{"Server"}, clients, []string{"Worst finding"})...)
	for _, row := range rows {
		copies := row.copies
		p.add(`<tr><th scope="row"><b>%s</b><small>%s</small></th>`, copies[0].Name, row.runs)
		for _, client := range clients {
			p.cell(copies, client, drifted)
		}
		if severity := row.worst; severity > 0 {
			p.add(`<td><a class="badge %s" href="#findings" data-server="%s" aria-label="%[1]s: show the findings of %[2]s">%[1]s</a></td></tr>`,
				severity, row.label)
		} else {
			p.add(`<td class="aside">none</td></tr>`)
		}
	}
	p.add(`</tbody></table></div>`)
	if len(rows) < len(p.rows) {
		p.add(`<p class="aside legend">These are the %d worst of %d.</p>`, len(rows), len(p.rows))
	}
	p.add(`<p class="aside legend"><span><span class="cell drift">≠</span> has drifted from its copies</span>
<span><span class="cell idle">○</span> is off, or will not load</span></p></section>`)
}

// cell shows each different copy that one client has of a server.
func (p *page) cell(copies []report.Server, client string, drifted map[entryKey]bool) {
	p.add(`<td data-client="%s">`, client)
	const mostVersions = 3
	shown := map[string]bool{}
	for _, s := range copies {
		if s.Client != client {
			continue
		}
		class, sign, state := "", "", "loads"
		if !s.Loads {
			class, sign, state = "idle", "○ ", cmp.Or(string(s.Note), "does not load")
		}
		if drifted[keyOf(s)] {
			class, sign, state = "drift", "≠ "+sign, "has drifted; "+state
		}
		text := cmp.Or(string(s.Transport), "entry")
		if s.Package != nil {
			text = clip(cmp.Or(string(s.Package.Version), "latest"), 20)
		}
		if !shown[sign+text] && (!p.IsMerged() || len(shown) < mostVersions) {
			p.add(`<span class="cell %s" title="%s">%s</span>`, class, state, sign+text)
		}
		shown[sign+text] = true
	}
	if p.IsMerged() && len(shown) > mostVersions {
		p.add(`<small>+%d</small>`, len(shown)-mostVersions)
	}
	p.add(`</td>`)
}

// list folds a long list away.
func (p *page) list(items []string, noun string) {
	if len(items) <= blockLines {
		p.add(`<p class="where">%s</p>`, strings.Join(items, ", "))
		return
	}
	p.add(`<details><summary>%s</summary><p class="where" tabindex="0">%s</p></details>`, tty.Count(len(items), noun), strings.Join(items, ", "))
}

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

func (p *page) sources() {
	if p.IsMerged() {
		p.machines()
		return
	}
	p.table("sources", "Files", withUser(p.Report, "User", "File", "Client", "Scope", "Status")...)
	for _, file := range p.Files {
		p.add(`<tr>`)
		if len(p.Users) > 0 {
			p.add(`<td>%s</td>`, file.User)
		}
		p.add(`<th scope="row"><code>%s</code></th><td>%s</td><td>%s</td><td>%s</td></tr>`, p.view.Path(file.Path), file.Client, file.Scope, file.Status)
	}
	p.add(`</tbody></table></div></section>`)
}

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
		p.add(`<p class="where">%s</p>`, joinFilled(" ", f.User, p.view.Where(string(f.File), f.Line)))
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
