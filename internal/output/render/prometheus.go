package render

import (
	"fmt"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Prometheus shows the audit in the text format. What is unknown has no sample, rather than a zero.
func Prometheus(a *report.Audit) string {
	// A repeated series makes node_exporter drop samples, and a repeated id is a schema error that the alerts count.
	servers := each(lists.GroupBy(a.Servers, labels), func(same []report.AuditedServer) report.AuditedServer { return same[0] })
	var out strings.Builder
	var metric string
	gauge := func(name, help string) {
		metric = "mcpvet_" + name
		fmt.Fprintf(&out, "# HELP %s %s\n# TYPE %[1]s gauge\n", metric, help)
	}
	sample := func(labels string, value any) { fmt.Fprintf(&out, "%s{%s} %v\n", metric, labels, value) }
	flag := map[bool]int{true: 1}

	gauge("audit_timestamp_seconds", "When the audit ran.")
	fmt.Fprintln(&out, metric, a.GeneratedAt.Unix())
	gauge("audit_alerts", "Alerts, by priority.")
	for _, priority := range []report.Priority{report.P1, report.P2, report.P3} {
		sample(label("priority", string(priority)), a.Count(priority))
	}
	gauge("audit_findings", "Findings of the probe rules, by severity.")
	severities := countBy(a.Findings, severityOf)
	for _, severity := range report.SeverityNames() {
		sample(label("severity", severity), severities[severity])
	}
	gauge("server_up", "1 if the server is known to be healthy.")
	for _, s := range servers {
		sample(labels(s), flag[s.Status == report.Healthy])
	}
	gauge("server_status", "1 for the status that the server has.")
	for _, s := range servers {
		for _, status := range report.AuditStatuses() {
			sample(labels(s)+","+label("status", string(status)), flag[s.Status == status])
		}
	}
	gauge("server_latency_seconds", "How long the health check took.")
	for _, s := range servers {
		if s.LatencyMS != nil {
			sample(labels(s)+","+label("checked_by", string(s.CheckedBy)), float64(*s.LatencyMS)/1000)
		}
	}
	gauge("server_tool_drift", "Tools that differ from known_tools.")
	for _, s := range servers {
		if s.Drift != nil && s.Drift.Skipped == "" {
			sample(labels(s)+","+label("change", "added"), len(s.Drift.Added))
			sample(labels(s)+","+label("change", "removed"), len(s.Drift.Removed))
		}
	}
	gauge("server_rotation_due_seconds", "Time until the secrets must be rotated, in whole days; negative once late.")
	for _, s := range servers {
		if s.DaysUntilRotation != nil {
			sample(labels(s), int64(*s.DaysUntilRotation)*24*60*60)
		}
	}
	return out.String()
}

func labels(s report.AuditedServer) string {
	return label("id", s.ID) + "," + label("tier", string(s.Tier))
}

func label(name, value string) string {
	return name + `="` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(secret.Printable(value)) + `"`
}
