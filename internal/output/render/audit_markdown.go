package render

import (
	"fmt"
	"strings"

	"github.com/mcpvet/mcpvet/internal/output/report"
)

// AuditMarkdown shows the audit as a document.
func (v View) AuditMarkdown(a *report.Audit) string {
	var out strings.Builder
	fmt.Fprintf(&out, "# MCP fleet audit, %s\n\n%s.\n", auditDate(a), AuditOverview(a))
	section := func(title string, columns []string, rows [][]string) {
		if len(rows) > 0 {
			out.WriteString("\n## " + title + "\n" + MarkdownTable(columns, rows))
		}
	}
	var drift, findings, alerts [][]string
	for _, tier := range byTier(a) {
		var rows [][]string
		for _, s := range tier {
			rows = append(rows, []string{s.ID, string(s.Status), string(s.CheckedBy), latency(s), string(s.ConfiguredVersion), string(s.LatestVersion), string(s.Detail)})
			for _, line := range driftLines(s) {
				drift = append(drift, []string{s.ID, line})
			}
		}
		section(tierTitle(tier[0]), []string{"Server", "Status", "Checked by", "Latency", "Configured", "Latest", "Detail"}, rows)
	}
	section("Tool drift", []string{"Server", "Tools"}, drift)
	if rest := uncompared(a); rest != "" {
		out.WriteString("\n" + EscapeMarkdown(rest) + "\n")
	}
	section("Secret rotation", []string{"Server", "Urgency", "Days left", "Due", "Keys"}, rotationRows(a))
	for _, f := range a.Findings {
		findings = append(findings, []string{f.Severity.String(), f.Rule, string(f.Server), v.Where(string(f.File), f.Line), f.Message, f.Remedy})
	}
	section("Findings", []string{"Severity", "Rule", "Server", "Where", "Problem", "Remedy"}, findings)
	for _, alert := range a.Alerts {
		alerts = append(alerts, []string{string(alert.Priority), alert.ID, alert.Message, alert.Action})
	}
	return out.String() + "\n## Alerts\n\nIn all: " + alertTally(a) + ".\n" + MarkdownTable([]string{"Priority", "Server", "Problem", "Action"}, alerts)
}
