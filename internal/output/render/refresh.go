package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Refresh shows the scores that were updated, then each problem once with the entries that had it.
func (v View) Refresh(r *report.Refresh) string {
	var rows [][]string
	var problems []string
	had, counts := map[string][]string{}, map[string]int{}
	for _, e := range r.Entries {
		name := secret.Printable(e.Name)
		if counts[e.Status]++; e.Status == "updated" || e.Status == "partial" {
			rows = append(rows, []string{name, e.Before.Label(), e.Label(), secret.Printable(e.Classification)})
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
