package render

import (
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Audit shows the summary, the servers by tier, drift, rotations, and last what to do.
func (v View) Audit(a *report.Audit) string {
	title := v.Bold("Fleet audit") + " of " + v.Where(string(a.Registry), 0) + ", " + auditDate(a)
	head := strings.ReplaceAll(v.Wrap("", "  ", title)+v.Wrap("", "", keepTogether(AuditOverview(a))), noBreak, " ")
	closing := alertTally(a)
	if len(a.Findings)+a.Hidden.Total > 0 {
		closing += "; findings: " + Summary(a.Findings, a.Hidden)
	}
	return paragraphs(head, v.tiers(a), v.drift(a), v.rotations(a), v.Findings(a.Findings),
		v.section("Alerts", join(a.Alerts, "", v.alert)), v.Wrap("", "", v.Bold(closing)))
}

const noBreak = "\u00a0"

// keepTogether lets a summary wrap only after its dots.
func keepTogether(summary string) string {
	return strings.ReplaceAll(strings.ReplaceAll(summary, " ", noBreak), "·"+noBreak, "· ")
}

// tiers is one table, so that its columns line up, with a heading before each tier.
func (v View) tiers(a *report.Audit) string {
	rows := each(a.Servers, func(s report.AuditedServer) []string {
		return []string{
			secret.Printable(s.ID), v.status(string(s.Status)), string(s.CheckedBy), latency(s),
			secret.Printable(string(s.ConfiguredVersion)), secret.Printable(string(s.LatestVersion)), "",
		}
	})
	// The empty last column keeps every row on one line.
	table := v.tableIfAny([]tty.Column{
		{Title: "SERVER", Min: 12}, {Title: "STATUS"}, {Title: "CHECKED BY"}, {Title: "LATENCY", Right: true},
		{Title: "CONFIGURED", Min: 10}, {Title: "LATEST", Min: 10}, {},
	}, rows)
	lines := strings.SplitAfter(table, "\n")
	var out strings.Builder
	out.WriteString(lines[0])
	for i, s := range a.Servers {
		if i == 0 || s.Tier != a.Servers[i-1].Tier {
			out.WriteString("\n" + v.Bold(tierTitle(s)) + "\n")
		}
		out.WriteString(lines[i+1])
		if s.Detail != "" {
			out.WriteString(v.Wrap("  ", "  ", secret.Printable(string(s.Detail))))
		}
	}
	return out.String()
}

func (v View) drift(a *report.Audit) string {
	var out strings.Builder
	for _, s := range a.Servers {
		for _, line := range driftLines(s) {
			out.WriteString(v.Wrap("", "  ", secret.Printable(s.ID+"  "+line)))
		}
	}
	if rest := uncompared(a); rest != "" {
		out.WriteString(v.Wrap("", "", secret.Printable(rest)))
	}
	return v.section("Tool drift", out.String())
}

func (v View) rotations(a *report.Audit) string {
	// A comma after the longest key would wrap to a line of its own.
	rows := each(rotationRows(a, " "), func(row []string) []string { return printable(row...) })
	columns := []tty.Column{{Title: "SERVER", Min: 12}, {Title: "URGENCY"}, {Title: "DAYS LEFT", Right: true},
		{Title: "DUE"}, {Title: "KEYS", Min: 24}}
	return v.section("Secret rotation", v.tableIfAny(columns, rows))
}

func (v View) alert(alert report.Alert) string {
	text := v.Bold(secret.Printable(alert.ID)) + "  " + secret.Printable(alert.Message)
	// A command that would be cut by the edge gets a line of its own, to be copied whole.
	next := v.Next("    ", alert.Action)
	if step, arguments, found := strings.Cut(alert.Action, ": mcpvet "); found && strings.Count(next, "\n") > 1 {
		next = v.Next("    ", step+":") + v.Wrap("      ", "        ", "mcpvet "+secret.Printable(arguments))
	}
	return v.Wrap(v.status(string(alert.Priority))+"  ", "    ", text) + next
}
