package fleet

import (
	"time"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Report turns results into a report. This is where the registry's and the services' texts are masked.
func Report(header report.Header, registry string, results []Checkup, judged report.Judged) *report.Audit {
	a := &report.Audit{
		Header: header, Registry: report.Optional(registry), Servers: []report.AuditedServer{},
		Alerts: report.List(Alerts(results)), Judged: judged,
	}
	statuses := map[report.AuditStatus]int{}
	for _, r := range results {
		row := auditedServer(r)
		statuses[r.Status]++
		if r.Drift.Changed() {
			a.Summary.Drift++
		}
		if row.Rotation != nil {
			a.Summary.RotationDue++
		}
		a.Servers = append(a.Servers, row)
	}
	s := &a.Summary
	s.Total, s.Healthy, s.Degraded = len(results), statuses[report.Healthy], statuses[report.Degraded]
	s.Unreachable, s.SchemaErrors, s.Unchecked = statuses[report.Unreachable], statuses[report.SchemaError], statuses[report.Unchecked]
	return a
}

func auditedServer(r Checkup) report.AuditedServer {
	masked := func(text string) report.Optional { return report.Optional(secret.Mask(text)) }
	row := report.AuditedServer{
		ID: secret.Mask(r.Entry.ID), Name: masked(r.Entry.Name), Line: report.Place(r.Entry.Line), Tier: report.Optional(r.Entry.Tier),
		SLA: r.Entry.Tier.SLA(), Status: r.Status, CheckedBy: report.Optional(r.CheckedBy), Detail: masked(r.Detail),
		LatestVersion: masked(r.LatestVersion), ConfiguredVersion: masked(r.ConfiguredVersion),
	}
	if r.CheckedBy != "" {
		row.LatencyMS = new(r.Latency.Milliseconds())
	}
	if d := r.Drift; d != nil {
		row.Drift = &report.ToolDrift{
			Source: d.Source, Added: report.List(d.Added), Removed: report.List(d.Removed), Skipped: masked(d.Skipped),
		}
	}
	if due := r.Rotation; due != nil {
		row.DaysUntilRotation = &due.Days
		if due.Urgency != "" {
			row.Rotation = &report.Rotation{
				Urgency: string(due.Urgency), DaysUntilDue: due.Days, Due: due.Due.Format(time.DateOnly),
				CountedFrom: r.Entry.RotatedFrom, Keys: report.List(r.Entry.SecretKeys),
			}
		}
	}
	return row
}
