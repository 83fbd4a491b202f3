package refresh

import (
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

// Report describes the outcomes.
func Report(header report.Header, file string, outcomes []Outcome) *report.Refresh {
	document := &report.Refresh{Header: header, File: file, Entries: []report.RefreshEntry{}}
	for _, o := range outcomes {
		row := report.RefreshEntry{
			Name: o.After.Name, Status: "current", Rating: o.After.Rating, Problems: []string{}, Before: o.Before.Rating,
		}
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
