package render

import (
	"cmp"
	"fmt"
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
			details.WriteString(v.Wrap("", "    ", v.Bold(name)+"  "+secret.Printable(e.Description)) + v.Wrap("  ", "    ", secret.Printable(e.InstallCmd)) + "\n")
		}
	}
	columns := []tty.Column{
		{Title: "CATEGORY", Min: 13}, {Title: "SERVER", Min: 23}, {Title: "SCORE", Right: true}, {Title: "TIER"}, {Title: "TOOLS", Right: true}, {Title: "TRUST"},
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
