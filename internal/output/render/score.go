package render

import (
	"fmt"

	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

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
