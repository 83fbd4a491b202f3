package render

import (
	"cmp"
	"maps"
	"slices"

	"github.com/mcpvet/mcpvet/internal/output/report"
)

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
