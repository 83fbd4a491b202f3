package render

import (
	"slices"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// pageRows is how many rows of a merged report's list are in sight at first.
const pageRows = 20

// fleet opens a merged report: the totals, the worst packages and the answers.
func (p *page) fleet() {
	counts := byWorst(p.Report)
	p.add(`<ul class="totals" id="totals" aria-label="Machines by their worst finding">`)
	tile := func(class string, count int, words string) {
		p.add(`<li class="card %s"><b>%s</b><small>%s</small></li>`, class, tty.Thousands(count), words)
	}
	for _, severity := range []report.Severity{report.Critical, report.High, report.Medium} {
		tile(severity.String(), counts[severity], severity.String())
	}
	tile("", counts[report.Low]+counts[report.Info]+counts[0], "milder or none")
	if p.Expected != nil {
		tile("high", len(p.Expected.Silent), "silent")
	}
	p.add(`</ul><p class="aside legend">Machines, by their worst finding. Findings in all: %s.</p>`, Summary(p.Findings, p.Hidden))
	for _, line := range answers(p.Report) {
		p.add(`<p class="answer">%s</p>`, sentence(line))
	}
	foldedList(p, "worst", "Worst packages", worstUses(p.Report), worstShown, func(u *use) {
		p.add(`<span><span class="badge %s">%[1]s</span> <b>%s</b> <small>%s</small></span>`, u.severity, clip(u.title(), 120), strings.Join(u.rules, ", "))
		p.list(u.machines, "machine")
	})
	foldedList(p, "silent", "Silent or new", rollCall(p.Report), pageRows, func(list roll) {
		p.add(`<span>%s</span>`, list.title)
		p.list(list.machines, "machine")
	})
	for _, alike := range byChange(p.Report) {
		foldedList(p, alike[0].kind, alike[0].heading(), alike, worstShown, func(c change) {
			if c.severity > 0 {
				p.add(`<span><span class="badge %s">%[1]s</span> %s</span>`, c.severity, c.what)
			} else {
				p.add(`<span>%s</span>`, c.what)
			}
			p.list(c.machines, "machine")
		})
	}
	uses := usage(p.Report)
	if len(uses) > worstShown {
		uses = mostUsed(uses)
	}
	foldedList(p, "versions", "Who runs what", uses, worstShown, func(u *use) {
		p.add(`<span>%s <code>%s</code></span>`, u.runs, u.version)
		p.list(u.machines, "machine")
	})
}

func (p *page) machines() {
	oldestFirst := slices.SortedStableFunc(slices.Values(p.Machines), func(a, b report.Origin) int { return a.GeneratedAt.Compare(b.GeneratedAt) })
	foldedList(p, "sources", "Machines, oldest scan first", oldestFirst, worstShown, func(o report.Origin) {
		p.add(`<span>%s</span><small>%s, by mcpvet %s</small>`, who(o.Machine, o.User), o.GeneratedAt.Format(time.DateOnly), o.Version)
	})
}

// foldedList is a section whose rows wrap on a narrow screen. Those past the first few are folded away.
func foldedList[T any](p *page, id, title string, items []T, most int, row func(T)) {
	if len(items) == 0 {
		return
	}
	p.add(`<section id="%s"><h2>%s</h2><ul class="card rows">`, id, title)
	for i, item := range items {
		if i == most {
			p.add(`</ul><details><summary>%s more</summary><ul class="card rows">`, tty.Thousands(len(items)-most))
		}
		p.add(`<li>`)
		row(item)
		p.add(`</li>`)
	}
	p.add(`</ul>`)
	if len(items) > most {
		p.add(`</details>`)
	}
	p.add(`</section>`)
}

// foldKinds keeps a rule whose wording differs by machine from filling the page: each server then has one card,
// and past the first few they share one.
func foldKinds(groups [][]report.Finding) (folded [][]report.Finding) {
	for _, kind := range byKind(groups) {
		if len(kind) <= pageRows {
			folded = append(folded, kind...)
			continue
		}
		cards := lists.GroupBy(slices.Concat(kind...), func(f report.Finding) report.Optional { return f.Server })
		slices.SortStableFunc(cards, func(a, b []report.Finding) int { return len(b) - len(a) })
		if len(cards) > pageRows+1 {
			cards = append(cards[:pageRows], slices.Concat(cards[pageRows:]...))
		}
		folded = append(folded, cards...)
	}
	return folded
}
