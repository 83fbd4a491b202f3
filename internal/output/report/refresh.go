package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/feature/refresh"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

// Refresh is what a refresh of the catalog did.
type Refresh struct {
	Header
	// File is where figures are stored.
	File        string         `json:"file"`
	RateLimited bool           `json:"rate_limited"`
	Entries     []RefreshEntry `json:"entries"`
}

// RefreshEntry is one entry, with its rating afterwards.
type RefreshEntry struct {
	Name string `json:"name"`
	// Status is "updated", "current" (nothing to ask), "partial" or "failed".
	Status string `json:"status"`
	catalog.Rating
	Problems []string `json:"problems"`

	before catalog.Rating
}

// BuildRefresh describes the outcomes.
func BuildRefresh(header Header, file string, outcomes []refresh.Outcome) *Refresh {
	document := &Refresh{Header: header, File: file, Entries: []RefreshEntry{}}
	for _, o := range outcomes {
		row := RefreshEntry{Name: o.After.Name, Status: "current", Rating: o.After.Rating, Problems: []string{}, before: o.Before.Rating}
		switch {
		case o.Updated && len(o.Problems) > 0:
			row.Status = "partial"
		case o.Updated:
			row.Status = "updated"
		case len(o.Problems) > 0:
			row.Status = "failed"
		}
		for _, problem := range o.Problems {
			row.Problems = append(row.Problems, secret.Mask(problem.Error()))
			document.RateLimited = document.RateLimited || upstream.RateLimited(problem)
		}
		document.Entries = append(document.Entries, row)
	}
	return document
}

// Terminal shows the scores that were updated, then each problem once with the entries that had it.
func (r *Refresh) Terminal(v View) string {
	var rows [][]string
	var problems []string
	had, counts := map[string][]string{}, map[string]int{}
	for _, e := range r.Entries {
		name := secret.Printable(e.Name)
		if counts[e.Status]++; e.Status == "updated" || e.Status == "partial" {
			rows = append(rows, []string{name, e.before.Label(), e.Label(), secret.Printable(e.Classification)})
		}
		for _, problem := range e.Problems {
			if had[problem] = append(had[problem], name); len(had[problem]) == 1 {
				problems = append(problems, problem)
			}
		}
	}
	var out strings.Builder
	if len(rows) > 0 {
		out.WriteString(v.Table([]tty.Column{{Title: "SERVER"}, {Title: "WAS", Right: true}, {Title: "NOW", Right: true}, {Title: "TIER"}}, rows) + "\n")
	}
	for _, problem := range problems {
		names := had[problem]
		if shown := 6; len(names) > shown && !v.Verbose {
			names = append(slices.Clone(names[:shown]), fmt.Sprintf("and %d more", len(names)-shown))
		}
		out.WriteString(v.Wrap("", "  ", v.Yellow(secret.Printable(problem))) + v.Wrap("  ", "  ", strings.Join(names, ", ")) + "\n")
	}
	tally := []string{fmt.Sprintf("%d updated", counts["updated"])}
	for _, status := range []string{"current", "partial", "failed"} {
		if counts[status] > 0 {
			tally = append(tally, fmt.Sprintf("%d %s", counts[status], status))
		}
	}
	out.WriteString(v.Bold(strings.Join(tally, ", ")) + "\n")
	switch {
	case r.RateLimited:
		out.WriteString(v.Next("", "run it again later to resume; GITHUB_TOKEN raises GitHub's limit"))
	case len(problems) > 0:
		out.WriteString(v.Next("", "the old figures stand where a look-up failed; run it again to retry"))
	}
	return out.String()
}
