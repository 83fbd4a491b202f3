package report

import (
	"fmt"

	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
)

// Score is a health score with the points that make it up.
type Score struct {
	Header
	HealthScore    float64           `json:"health_score"`
	Classification string            `json:"classification"`
	Breakdown      catalog.Breakdown `json:"breakdown"`
}

// BuildScore scores the inputs.
func BuildScore(header Header, inputs catalog.Inputs) *Score {
	rating, breakdown := catalog.Rate(inputs)
	return &Score{header, *rating.Score, rating.Classification, breakdown}
}

// Terminal shows the sum.
func (s *Score) Terminal(v View) string {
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
