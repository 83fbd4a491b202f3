package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// AuditOverview is the summary in one line.
func AuditOverview(a *report.Audit) string {
	s := a.Summary
	line := fmt.Sprintf("%s · %d healthy · %d degraded · %d unreachable",
		tty.Count(s.Total, "server"), s.Healthy, s.Degraded, s.Unreachable)
	if s.SchemaErrors > 0 {
		line += " · " + tty.Count(s.SchemaErrors, "schema error")
	}
	due := fmt.Sprintf("%d with drift · %s due", s.Drift, tty.Count(s.RotationDue, "rotation"))
	return lists.JoinFilled(" · ", line, counted(s.Unchecked, "unchecked"), due)
}

func auditDate(a *report.Audit) string { return a.GeneratedAt.Format("2006-01-02 15:04 UTC") }

func alertTally(a *report.Audit) string {
	if len(a.Alerts) == 0 {
		return "no alerts"
	}
	return fmt.Sprintf("%d P1, %d P2, %d P3", a.Count(report.P1), a.Count(report.P2), a.Count(report.P3))
}

func tierTitle(s report.AuditedServer) string {
	if s.Tier == "" {
		return "no valid tier"
	}
	return fmt.Sprintf("%s (SLA: %s)", s.Tier, cmp.Or(s.SLA, "none"))
}

func latency(s report.AuditedServer) string {
	if s.LatencyMS == nil {
		return ""
	}
	return fmt.Sprintf("%d ms", *s.LatencyMS)
}

// driftLines says how the tools differ, or why that is unknown.
func driftLines(s report.AuditedServer) []string {
	d := s.Drift
	if d == nil {
		return nil
	}
	from := ""
	if d.Source == report.FromReadme {
		from = ", from the README"
	}
	var lines []string
	if len(d.Removed) > 0 {
		lines = append(lines, "removed (breaking)"+from+": "+strings.Join(d.Removed, ", "))
	}
	if len(d.Added) > 0 {
		lines = append(lines, "added"+from+": "+strings.Join(d.Added, ", "))
	}
	if d.Skipped != "" {
		lines = append(lines, "skipped: "+string(d.Skipped))
	}
	return lines
}

// uncompared names the valid entries whose tools had nothing to be compared with, so that silence is not read as no drift.
func uncompared(a *report.Audit) string {
	var ids []string
	for _, s := range a.Servers {
		if s.Drift == nil && s.Status != report.SchemaError {
			ids = append(ids, s.ID)
		}
	}
	const named = 6
	switch {
	case len(ids) == 0:
		return ""
	case len(ids) > named:
		return "No list of tools to compare for " + tty.Count(len(ids), "server") + "."
	}
	return "No list of tools to compare for " + strings.Join(ids, ", ") + "."
}

// rotationRows lists the rotations that are near or late, soonest first. separator stands between their keys.
func rotationRows(a *report.Audit, separator string) [][]string {
	due := slices.DeleteFunc(slices.Clone(a.Servers), func(s report.AuditedServer) bool { return s.Rotation == nil })
	slices.SortStableFunc(due, func(a, b report.AuditedServer) int { return a.Rotation.DaysUntilDue - b.Rotation.DaysUntilDue })
	return each(due, func(s report.AuditedServer) []string {
		r := s.Rotation
		return []string{s.ID, r.Urgency, strconv.Itoa(r.DaysUntilDue), r.Due, strings.Join(r.Keys, separator)}
	})
}
