package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Catalog gives each entry a line, and if verbose its description and command too.
func (v View) Catalog(c *report.Catalog[catalog.Entry]) string {
	if len(c.Tools) == 0 {
		return "No entry matches.\n" + v.Next("", "mcpvet search WORD looks beyond the catalog")
	}
	var rows [][]string
	var details strings.Builder
	var provisional, replaced string
	for _, e := range c.Tools {
		name, tools, trust := secret.Printable(e.Name), "?", e.Trust
		if e.Tools != nil {
			tools = strconv.Itoa(*e.Tools)
		}
		if e.DeprecatedFor != "" {
			name, replaced = name+"†", " · † has a successor"
		}
		if e.Provisional {
			provisional = " · + some inputs are unknown"
		}
		if e.Trust == catalog.Verified {
			trust = v.Green(trust)
		}
		rows = append(rows, []string{secret.Printable(e.Category), name, e.Label(), secret.Printable(e.Classification), tools, trust})
		if v.Verbose {
			details.WriteString(v.Wrap("", "    ", v.Bold(name)+"  "+secret.Printable(e.Description)))
			details.WriteString(v.detail(e.InstallCmd) + "\n")
		}
	}
	columns := []tty.Column{
		{Title: "CATEGORY", Min: 13}, {Title: "SERVER", Min: 23}, {Title: "SCORE", Right: true},
		{Title: "TIER"}, {Title: "TOOLS", Right: true}, {Title: "TRUST"},
	}
	return v.Table(columns, rows) + "\n" + details.String() +
		v.Wrap("", "", tty.Count(len(c.Tools), "server")+v.Dim(provisional+replaced)) + v.Next("", "mcpvet catalog show NAME")
}

// CatalogEntry shows every known fact, with its date.
func (v View) CatalogEntry(c *report.Catalog[catalog.Entry]) string {
	e := c.Tools[0]
	var rows [][]string
	add := func(title, text string) {
		if text != "" {
			rows = append(rows, []string{v.Dim(title), secret.Printable(text)})
		}
	}
	add("Category", e.Category)
	add("Runs", e.InstallCmd)
	add("Needs", strings.Join(e.RequiredEnv, ", "))
	add("Sign-in", e.Auth)
	add("Source", cmp.Or(e.SourceURL, "unknown"))
	add("Successor", e.DeprecatedFor)
	add("Trust", trustInWords(e))
	if v.Verbose {
		add("Hash", e.Integrity)
	}
	add("Licence", cmp.Or(e.License, "unknown"))
	add("Score", scoreInWords(e))
	add("Repository", figuresInWords(e.Figures))
	add("Registry", listingInWords(e.Figures))
	if e.Downloads != nil {
		add("Downloads", fmt.Sprintf("%d a month%s", *e.Downloads, asOf(e.DownloadsAsOf)))
	}
	add("Tools", toolsInWords(e))
	if kind, _ := e.Toolsets.Parse(); kind != "" {
		add("Filter", fmt.Sprintf("%s (%s)", e.Toolsets, kind))
	}
	add("Notes", e.Notes)
	return v.Wrap("", "  ", strings.TrimSpace(v.Bold(secret.Printable(e.Name))+"  "+secret.Printable(e.Description))) + "\n" +
		v.Table([]tty.Column{{}, {Min: 20}}, rows) + "\n" + v.Next("", "mcpvet install "+e.Name)
}

func trustInWords(e catalog.Entry) string {
	switch {
	case e.Trust == catalog.Verified:
		return "verified: its hash was checked, not its code"
	case e.Package == "":
		return "candidate: it has no package to check"
	}
	return "candidate: no hash was checked; see mcpvet verify --update " + e.Name
}

func scoreInWords(e catalog.Entry) string {
	if e.Provisional {
		return e.Label() + " " + e.Classification + ", provisional until mcpvet catalog refresh"
	}
	return e.Label() + " " + e.Classification
}

func figuresInWords(f catalog.Figures) string {
	var parts []string
	if f.Stars != nil {
		parts = append(parts, tty.Count(*f.Stars, "star"))
	}
	if f.OpenIssues != nil {
		parts = append(parts, tty.Count(*f.OpenIssues, "open issue"))
	}
	if f.LastCommitDays != nil {
		parts = append(parts, "idle for "+tty.Count(*f.LastCommitDays, "day"))
	}
	if f.Archived {
		parts = append(parts, "archived")
	}
	if len(parts) == 0 {
		return "unknown"
	}
	return strings.Join(parts, ", ") + asOf(f.LastChecked)
}

func listingInWords(f catalog.Figures) string {
	switch {
	case f.InRegistry == nil:
		return "unknown"
	case *f.InRegistry:
		return "listed in the official one" + asOf(f.RegistryChecked)
	}
	return "not listed in the official one" + asOf(f.RegistryChecked)
}

func toolsInWords(e catalog.Entry) string {
	if e.Tools == nil {
		return "unknown"
	}
	text := strconv.Itoa(*e.Tools)
	if e.Tokens != nil {
		text += ", in " + tty.Count(*e.Tokens, "token")
	}
	if e.MeasuredVersion != "" {
		text += ", at " + e.MeasuredVersion
	}
	return text + asOf(e.MeasuredOn)
}

func asOf(date string) string {
	if date == "" {
		return ""
	}
	return " (as of " + date + ")"
}

// Score shows the sum.
func (v View) Score(s *report.Score) string {
	row := func(title string, points float64, note string) []string {
		return []string{title, fmt.Sprintf("%.2f", points), v.Dim(note)}
	}
	b := s.Breakdown
	return v.Table([]tty.Column{{}, {Right: true}, {}}, [][]string{
		row("popularity", b.Popularity, "of 20"),
		row("recency", b.Recency, "of 40"),
		row("registry", b.Registry, "of 30"),
		row("install command", b.InstallCmd, "of 15"),
		row("low issues", b.LowIssues, "of 5"),
		row("licence", b.License, "-10 unless OSI-approved"),
		{v.Bold("health score"), v.Bold(fmt.Sprintf("%.2f", s.HealthScore)), v.Bold(s.Classification)},
	})
}

// Refresh shows the scores that were updated, then each problem once with the entries that had it.
func (v View) Refresh(r *report.Refresh) string {
	var rows [][]string
	var problems []string
	had, counts := map[string][]string{}, countBy(r.Entries, func(e report.RefreshEntry) string { return e.Status })
	for _, e := range r.Entries {
		name := secret.Printable(e.Name)
		if e.Status == "updated" || e.Status == "partial" {
			rows = append(rows, []string{name, e.Before.Label(), e.Label(), secret.Printable(e.Classification)})
		}
		for _, problem := range e.Problems {
			had[problem] = append(had[problem], name)
			if len(had[problem]) == 1 {
				problems = append(problems, problem)
			}
		}
	}
	var out strings.Builder
	if len(rows) > 0 {
		columns := []tty.Column{{Title: "SERVER"}, {Title: "WAS", Right: true}, {Title: "NOW", Right: true}, {Title: "TIER"}}
		out.WriteString(v.Table(columns, rows) + "\n")
	}
	for _, problem := range problems {
		names := had[problem]
		if shown := 6; len(names) > shown && !v.Verbose {
			names = append(slices.Clone(names[:shown]), fmt.Sprintf("and %d more", len(names)-shown))
		}
		out.WriteString(v.Wrap("", "  ", v.Yellow(secret.Printable(problem))) + v.Wrap("  ", "  ", strings.Join(names, ", ")) + "\n")
	}
	updated := fmt.Sprintf("%d updated", counts["updated"])
	out.WriteString(v.Bold(joinFilled(", ", updated, tally(counts, "current", "partial", "failed"))) + "\n")
	switch {
	case r.RateLimited:
		out.WriteString(v.Next("", "run it again later to resume; GITHUB_TOKEN raises GitHub's limit"))
	case len(problems) > 0:
		out.WriteString(v.Next("", "the old figures stand where a look-up failed; run it again to retry"))
	}
	return out.String()
}
