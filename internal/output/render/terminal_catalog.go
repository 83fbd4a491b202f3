package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/lists"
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
	var provisional, replaced, approximate, old string
	for _, e := range c.Tools {
		name, score, tools, trust := secret.Printable(e.Name), e.Label(), figure(e.Tools, e.Approximate()), e.Trust
		if e.Approximate() {
			approximate = " · " + approximateMark
		}
		if catalog.IsOld(e.ScoredOn(), c.GeneratedAt) {
			score, old = score+"*", " · "+oldMark()
		}
		if e.Retired() != "" {
			name, replaced = name+"†", " · † retired"
		}
		if e.Provisional {
			provisional = " · + some inputs are unknown"
		}
		if e.Trust == catalog.Verified {
			trust = v.Green(trust)
		}
		rows = append(rows, []string{secret.Printable(e.Category), name, score, secret.Printable(e.Classification), tools, trust})
		if v.Verbose {
			details.WriteString(v.Wrap("", "    ", v.Bold(name)+"  "+secret.Printable(e.Description)))
			details.WriteString(v.detail(e.InstallCmd) + "\n")
		}
	}
	columns := []tty.Column{
		{Title: "CATEGORY", Min: 13}, {Title: "SERVER", Min: 23}, {Title: "SCORE", Right: true},
		{Title: "CLASS"}, {Title: "TOOLS", Right: true}, {Title: "TRUST"},
	}
	return v.Table(columns, rows) + "\n" + details.String() +
		v.Wrap("", "", tty.Count(len(c.Tools), "server")+v.Dim(provisional+old+approximate+replaced)) + v.Next("", "mcpvet catalog show NAME")
}

const approximateMark = "~ approximate"

func oldMark() string { return fmt.Sprintf("* figures over %d days old", catalog.OldAfterDays) }

// figure shows a count that may be unknown or approximate.
func figure(count *int, approximate bool) string {
	switch {
	case count == nil:
		return "?"
	case approximate:
		return "~" + strconv.Itoa(*count)
	}
	return strconv.Itoa(*count)
}

// CatalogEntry shows every known fact, with its date.
func (v View) CatalogEntry(c *report.Catalog[catalog.Entry]) string {
	e, now := c.Tools[0], c.GeneratedAt
	var rows [][]string
	add := func(title, text string) {
		if text != "" {
			rows = append(rows, []string{v.Dim(title), secret.Printable(text)})
		}
	}
	add("Category", e.Category)
	add("Runs", e.InstallCmd)
	add("Unpinned", e.Unpinned)
	add("Needs", strings.Join(e.RequiredEnv, ", "))
	add("Sign-in", e.Auth)
	add("Source", cmp.Or(e.SourceURL, "unknown"))
	add("Successor", e.DeprecatedFor)
	add("Withdrawn", e.Withdrawn)
	add("Trust", trustInWords(e))
	if v.Verbose {
		add("Hash", e.Integrity)
	}
	add("Licence", cmp.Or(e.License, "unknown"))
	add("Score", scoreInWords(e, now))
	add("Repository", figuresInWords(e.Figures, now))
	add("Registry", listingInWords(e.Figures, now))
	if e.Downloads != nil {
		add("Downloads", fmt.Sprintf("%d a month%s", *e.Downloads, asOf(e.DownloadsAsOf, now)))
	}
	add("Tools", toolsInWords(e, now))
	add("Our trial", e.Unlisted)
	add("Narrow", modeInWords(e.Narrow))
	if kind, _ := e.Toolsets.Parse(); kind != "" {
		add("Filter", fmt.Sprintf("%s (%s)", e.Toolsets, kind))
	}
	add("Notes", e.Notes)
	next := "mcpvet install " + e.Name
	if e.Retired() != "" {
		next = "it is retired; mcpvet catalog list --category " + e.Category + " shows others"
	}
	return v.Wrap("", "  ", strings.TrimSpace(v.Bold(secret.Printable(e.Name))+"  "+secret.Printable(e.Description))) + "\n" +
		v.Table([]tty.Column{{}, {Min: 20}}, rows) + "\n" + v.Next("", next)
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

func scoreInWords(e catalog.Entry, now time.Time) string {
	text := e.Label() + " " + e.Classification
	switch old := catalog.IsOld(e.ScoredOn(), now); {
	case old && e.Provisional:
		return text + ", provisional and from old figures until mcpvet catalog refresh"
	case old:
		return text + ", from old figures until mcpvet catalog refresh"
	case e.Provisional:
		return text + ", provisional until mcpvet catalog refresh"
	}
	return text
}

func figuresInWords(f catalog.Figures, now time.Time) string {
	var counts, activity []string
	if f.Stars != nil {
		counts = append(counts, tty.Count(*f.Stars, "star"))
	}
	if f.OpenIssues != nil {
		counts = append(counts, tty.Count(*f.OpenIssues, "open issue"))
	}
	if f.LastCommitDays != nil {
		activity = append(activity, "idle for "+tty.Count(*f.LastCommitDays, "day"))
	}
	if f.Archived {
		activity = append(activity, "archived")
	}
	if len(counts)+len(activity) == 0 {
		return "unknown"
	}
	return lists.JoinFilled(", ", strings.Join(counts, ", ")+asOf(f.CountsAsOf, now), strings.Join(activity, ", ")) + asOf(f.LastChecked, now)
}

func listingInWords(f catalog.Figures, now time.Time) string {
	switch {
	case f.InRegistry == nil:
		return "unknown"
	case *f.InRegistry:
		return "listed in the official one" + asOf(f.RegistryChecked, now)
	}
	return "not listed in the official one" + asOf(f.RegistryChecked, now)
}

func toolsInWords(e catalog.Entry, now time.Time) string {
	if e.Tools == nil {
		return "unknown"
	}
	text := figure(e.Tools, e.Approximate())
	if e.Tokens != nil {
		text += ", in " + tty.Count(*e.Tokens, "token")
	}
	if e.MeasuredVersion != "" {
		text += ", at " + e.MeasuredVersion
	}
	if e.ToolsSource != "" {
		text += ", by " + e.ToolsSource
	}
	return text + asOf(e.MeasuredOn, now)
}

func modeInWords(mode catalog.Mode) string {
	if mode.Name == "" {
		return ""
	}
	text := mode.Name + ", with " + lists.JoinFilled(" ", slices.Concat(mode.Env, mode.Args, []string{mode.URL})...)
	if mode.Tools != nil && mode.Tokens != nil {
		text += ": " + tty.Count(*mode.Tools, "tool") + " in " + tty.Count(*mode.Tokens, "token")
	}
	return text
}

func asOf(date string, now time.Time) string {
	switch {
	case date == "":
		return ""
	case catalog.IsOld(date, now):
		return " (old: as of " + date + ")"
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
		columns := []tty.Column{{Title: "SERVER"}, {Title: "WAS", Right: true}, {Title: "NOW", Right: true}, {Title: "CLASS"}}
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
	out.WriteString(v.Bold(lists.JoinFilled(", ", updated, tally(counts, "current", "partial", "failed"))) + "\n")
	switch {
	case r.RateLimited:
		out.WriteString(v.Next("", "run it again later to resume; GITHUB_TOKEN raises GitHub's limit"))
	case len(problems) > 0:
		out.WriteString(v.Next("", "the old figures stand where a look-up failed; run it again to retry"))
	}
	return out.String()
}
