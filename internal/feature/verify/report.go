package verify

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/output/report"
)

// BuildVerification describes a verifier's results, sorted by target.
func BuildVerification(header report.Header, v Verifier, results []Result) *report.Verification {
	document := &report.Verification{Header: header, Offline: v.Offline, Audited: !v.Offline && !v.NoAudit, Results: []report.VerifyResult{}}
	for _, r := range results {
		row := report.VerifyResult{
			Target: r.Label, Status: r.Status().String(), UsedBy: report.List(r.UsedBy), Checks: []report.VerifyCheck{},
			Resolved: report.Optional(r.Resolved.String()), Integrity: report.Optional(r.Integrity), ClearedBy: report.Optional(r.Clears),
		}
		for _, c := range r.Checks {
			row.Checks = append(row.Checks, report.VerifyCheck{
				Check: c.Name, Status: c.Status.String(), Detail: c.Detail,
				Severity: report.Optional(c.Severity), URL: report.Optional(c.URL),
			})
		}
		document.Results = append(document.Results, row)
	}
	slices.SortStableFunc(document.Results, func(a, b report.VerifyResult) int { return strings.Compare(a.Target, b.Target) })
	return document
}
