package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/feature/fleet"
)

// Audit is the state of the servers in a registry.
type Audit struct {
	Header
	// Registry is null where there is none.
	Registry Optional        `json:"registry"`
	Summary  AuditSummary    `json:"summary"`
	Servers  []AuditedServer `json:"servers"`
	Alerts   []Alert         `json:"alerts"`
	// Findings are those of the probe rules, on the servers that were started.
	Findings []Finding `json:"findings"`
}

// AuditSummary counts servers.
type AuditSummary struct {
	Total        int `json:"total"`
	Healthy      int `json:"healthy"`
	Degraded     int `json:"degraded"`
	Unreachable  int `json:"unreachable"`
	SchemaErrors int `json:"schema_error"`
	Unchecked    int `json:"unchecked"`
	Drift        int `json:"drift"`
	RotationDue  int `json:"rotation_due"`
}

// AuditedServer is one entry of the registry.
type AuditedServer struct {
	ID                string       `json:"id"`
	Name              Optional     `json:"name"`
	Line              Place        `json:"line"`
	Tier              Optional     `json:"tier"`
	Status            fleet.Status `json:"status"`
	CheckedBy         Optional     `json:"checked_by"`
	Detail            Optional     `json:"detail"`
	LatencyMS         *int64       `json:"latency_ms"`
	LatestVersion     Optional     `json:"latest_version"`
	ConfiguredVersion Optional     `json:"configured_version"`
	Drift             *ToolDrift   `json:"drift"`
	// Rotation is set from 14 days before it is due, and DaysUntilRotation wherever it is known.
	Rotation          *Rotation `json:"rotation"`
	DaysUntilRotation *int      `json:"days_until_rotation"`
}

// ToolDrift is how a server's tools differ from the known ones.
type ToolDrift struct {
	Source  string   `json:"source"`
	Added   []string `json:"added"`
	Removed []string `json:"removed"`
	// Skipped says why there was no list.
	Skipped Optional `json:"skipped"`
}

// Rotation is a replacement of secrets that is near or late.
type Rotation struct {
	Urgency      fleet.Urgency `json:"urgency"`
	DaysUntilDue int           `json:"days_until_due"`
	Due          string        `json:"due"`
	CountedFrom  string        `json:"counted_from"`
	Keys         []string      `json:"keys"`
}

// Alert is one thing to act on.
type Alert struct {
	Priority fleet.Priority `json:"priority"`
	ID       string         `json:"id"`
	Message  string         `json:"message"`
	Action   string         `json:"action"`
}

// BuildAudit turns results into a report. This is where the registry's and the services' texts are masked.
func BuildAudit(header Header, registry string, results []fleet.Result, findings []Finding) *Audit {
	a := &Audit{Header: header, Registry: Optional(registry), Servers: []AuditedServer{}, Alerts: []Alert{}, Findings: List(findings)}
	statuses := map[fleet.Status]int{}
	for _, r := range results {
		row := auditedServer(r)
		if statuses[r.Status]++; r.Drift.Changed() {
			a.Summary.Drift++
		}
		if row.Rotation != nil {
			a.Summary.RotationDue++
		}
		a.Servers = append(a.Servers, row)
	}
	s := &a.Summary
	s.Total, s.Healthy, s.Degraded, s.Unreachable = len(results), statuses[fleet.Healthy], statuses[fleet.Degraded], statuses[fleet.Unreachable]
	s.SchemaErrors, s.Unchecked = statuses[fleet.SchemaError], statuses[fleet.Unchecked]
	for _, alert := range fleet.Alerts(results) {
		a.Alerts = append(a.Alerts, Alert(alert))
	}
	return a
}

func auditedServer(r fleet.Result) AuditedServer {
	masked := func(text string) Optional { return Optional(secret.Mask(text)) }
	row := AuditedServer{
		ID: secret.Mask(r.Entry.ID), Name: masked(r.Entry.Name), Line: Place(r.Entry.Line), Tier: Optional(r.Entry.Tier),
		Status: r.Status, CheckedBy: Optional(r.CheckedBy), Detail: masked(r.Detail),
		LatestVersion: masked(r.LatestVersion), ConfiguredVersion: masked(r.ConfiguredVersion),
	}
	if r.CheckedBy != "" {
		row.LatencyMS = new(r.Latency.Milliseconds())
	}
	if d := r.Drift; d != nil {
		row.Drift = &ToolDrift{d.Source, List(d.Added), List(d.Removed), masked(d.Skipped)}
	}
	if due := r.Rotation; due != nil {
		if row.DaysUntilRotation = &due.Days; due.Urgency != "" {
			row.Rotation = &Rotation{due.Urgency, due.Days, due.Due.Format(time.DateOnly), r.Entry.RotatedFrom, List(r.Entry.SecretKeys)}
		}
	}
	return row
}

// Count is how many alerts have that priority.
func (a *Audit) Count(priority fleet.Priority) (n int) {
	for _, alert := range a.Alerts {
		if alert.Priority == priority {
			n++
		}
	}
	return n
}

// Overview is the summary in one line.
func (a *Audit) Overview() string {
	s := a.Summary
	line := fmt.Sprintf("%s · %d healthy · %d degraded · %d unreachable", tty.Count(s.Total, "server"), s.Healthy, s.Degraded, s.Unreachable)
	if s.SchemaErrors > 0 {
		line += " · " + tty.Count(s.SchemaErrors, "schema error")
	}
	if s.Unchecked > 0 {
		line += fmt.Sprintf(" · %d unchecked", s.Unchecked)
	}
	return line + fmt.Sprintf(" · %d with drift · %s due", s.Drift, tty.Count(s.RotationDue, "rotation"))
}

func (a *Audit) date() string { return a.GeneratedAt.Format("2006-01-02 15:04 UTC") }

func (a *Audit) alertTally() string {
	if len(a.Alerts) == 0 {
		return "no alerts"
	}
	return fmt.Sprintf("%d P1, %d P2, %d P3", a.Count(fleet.P1), a.Count(fleet.P2), a.Count(fleet.P3))
}

func (a *Audit) byTier() [][]AuditedServer {
	return runs(a.Servers, func(a, b AuditedServer) bool { return a.Tier == b.Tier })
}

func (s AuditedServer) tierTitle() string {
	if s.Tier == "" {
		return "no valid tier"
	}
	return fmt.Sprintf("%s (SLA: %s)", s.Tier, cmp.Or(fleet.Tier(s.Tier).SLA(), "none"))
}

func (s AuditedServer) latency() string {
	if s.LatencyMS == nil {
		return ""
	}
	return fmt.Sprintf("%d ms", *s.LatencyMS)
}

// driftLines says how the tools differ, or why that is unknown.
func (s AuditedServer) driftLines() []string {
	d := s.Drift
	if d == nil {
		return nil
	}
	from := ""
	if d.Source == fleet.Readme {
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
func (a *Audit) uncompared() string {
	var ids []string
	for _, s := range a.Servers {
		if s.Drift == nil && s.Status != fleet.SchemaError {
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

func (a *Audit) rotationRows() [][]string {
	due := slices.DeleteFunc(slices.Clone(a.Servers), func(s AuditedServer) bool { return s.Rotation == nil })
	slices.SortStableFunc(due, func(a, b AuditedServer) int { return a.Rotation.DaysUntilDue - b.Rotation.DaysUntilDue })
	var rows [][]string
	for _, s := range due {
		r := s.Rotation
		rows = append(rows, []string{s.ID, string(r.Urgency), strconv.Itoa(r.DaysUntilDue), r.Due, strings.Join(r.Keys, ", ")})
	}
	return rows
}
