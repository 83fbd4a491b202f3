package render

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Markdown shows the report as a document.
func (v View) Markdown(r *report.Report) string {
	var out strings.Builder
	fmt.Fprintf(&out, "# MCP servers\n\n%s. %s.\n", Overview(r), EscapeMarkdown(provenance(r)))
	fmt.Fprintf(&out, "\n## Findings\n\nIn all: %s.\n", Summary(r.Findings, r.Hidden))
	if len(r.Machines) > 0 {
		return out.String() + mergedMarkdown(r)
	}
	out.WriteString(MarkdownTable(findingTitles, v.findingRows(r.Findings)))

	var rows [][]string
	for _, s := range r.Servers {
		rows = append(rows, []string{s.Name, s.Client, s.Scope, s.Runs(), versionOf(s), v.Where(s.File, s.Line), string(s.Note)})
	}
	out.WriteString("\n## Servers\n" + MarkdownTable([]string{"Server", "Client", "Scope", "Runs", "Version", "Where", "Note"}, rows))

	rows = nil
	for _, file := range r.Files {
		rows = append(rows, []string{v.Where(file.Path, 0), file.Client, strings.Join(file.Readers, ", "), file.Scope, file.Status})
	}
	return out.String() + "\n## Files\n" + MarkdownTable([]string{"File", "Client", "Also read by", "Scope", "Status"}, rows)
}

var findingTitles = []string{"Severity", "Rule", "Server", "Where", "Problem", "Remedy"}

func (v View) findingRows(findings []report.Finding) (rows [][]string) {
	for _, f := range findings {
		where := v.Where(string(f.File), f.Line)
		rows = append(rows, []string{f.Severity.String(), f.Rule, string(f.Server), where, explained(f), f.Remedy})
	}
	return rows
}

func mergedMarkdown(r *report.Report) string {
	var rows [][]string
	origins := originsOf(r)
	for _, group := range shared(r) {
		f := group[0]
		places := strings.Join(origins.places(group), ", ")
		rows = append(rows, []string{f.Severity.String(), f.Rule + novelty(f), string(f.Server), places, f.Message, f.Remedy})
	}
	text := MarkdownTable(findingTitles, rows)

	rows = nil
	for _, u := range usage(r) {
		rows = append(rows, []string{u.runs, u.version, strconv.Itoa(len(u.machines)), strings.Join(u.machines, ", ")})
	}
	text += "\n## Who runs what\n" + MarkdownTable([]string{"Runs", "Version", "Count", "Machines"}, rows)

	rows = nil
	for _, origin := range r.Machines {
		rows = append(rows, []string{origin.Machine, origin.GeneratedAt.Format(time.DateOnly), origin.Version, string(origin.Project)})
	}
	return text + "\n## Machines\n" + MarkdownTable([]string{"Machine", "Scanned", "mcpvet", "Project"}, rows)
}

// MarkdownTable lays out rows after a blank line, escaping every cell. With no rows it gives nothing.
func MarkdownTable(titles []string, rows [][]string) string {
	if len(rows) == 0 {
		return ""
	}
	var out strings.Builder
	out.WriteString("\n| " + strings.Join(titles, " | ") + " |\n|" + strings.Repeat(" --- |", len(titles)) + "\n")
	for _, row := range rows {
		out.WriteString("|")
		for _, cell := range row {
			out.WriteString(" " + EscapeMarkdown(cell) + " |")
		}
		out.WriteString("\n")
	}
	return out.String()
}

// EscapeMarkdown keeps outside text from becoming markup, HTML, a link or a new cell.
func EscapeMarkdown(text string) string {
	text = secret.Printable(text)
	var out strings.Builder
	for i, r := range text {
		inWord := r == '_' && i > 0 && i+1 < len(text) && isAlphanumeric(text[i-1]) && isAlphanumeric(text[i+1])
		switch {
		case r == '<':
			out.WriteString("&lt;")
		case r == '>':
			out.WriteString("&gt;")
		case r == '&':
			out.WriteString("&amp;")
		case strings.ContainsRune("\\`*_[]|~$", r) && !inWord:
			out.WriteString(`\` + string(r))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

func isAlphanumeric(c byte) bool { return c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z' }

// AuditMarkdown shows the audit as a document.
func (v View) AuditMarkdown(a *report.Audit) string {
	var out strings.Builder
	fmt.Fprintf(&out, "# MCP fleet audit, %s\n\n%s.\n", auditDate(a), AuditOverview(a))
	section := func(title string, columns []string, rows [][]string) {
		if len(rows) > 0 {
			out.WriteString("\n## " + title + "\n" + MarkdownTable(columns, rows))
		}
	}
	var drift, alerts [][]string
	for _, tier := range runs(a.Servers, func(a, b report.AuditedServer) bool { return a.Tier == b.Tier }) {
		var rows [][]string
		for _, s := range tier {
			rows = append(rows, []string{
				s.ID, string(s.Status), string(s.CheckedBy), latency(s),
				string(s.ConfiguredVersion), string(s.LatestVersion), string(s.Detail),
			})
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
	section("Findings", findingTitles, v.findingRows(a.Findings))
	for _, alert := range a.Alerts {
		alerts = append(alerts, []string{string(alert.Priority), alert.ID, alert.Message, alert.Action})
	}
	return out.String() + "\n## Alerts\n\nIn all: " + alertTally(a) + ".\n" +
		MarkdownTable([]string{"Priority", "Server", "Problem", "Action"}, alerts)
}
