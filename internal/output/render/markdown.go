package render

import (
	"fmt"
	"html"
	"strconv"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Markdown shows the report as a document.
func (v View) Markdown(r *report.Report) string {
	var out strings.Builder
	fmt.Fprintf(&out, "# MCP servers\n\n%s. %s.\n", Overview(r), escapeMarkdown(provenance(r)))
	if r.IsMerged() {
		out.WriteString(answersMarkdown(r))
	}
	if text := v.leftOut(r); text != "" {
		out.WriteString("\n" + escapeMarkdown(sentence(text)) + "\n")
	}
	fmt.Fprintf(&out, "\n## Findings\n\nIn all: %s.\n", Summary(r.Findings, r.Hidden))
	if r.IsMerged() {
		return out.String() + mergedMarkdown(r)
	}
	findings := each(r.Findings, func(f report.Finding) []string { return withUser(r, f.User, v.findingRow(f)...) })
	out.WriteString(markdownTable(withUser(r, "User", findingTitles...), findings))

	servers := each(r.Servers, func(s report.Server) []string {
		return withUser(r, s.User, s.Name, s.Client, s.Scope, s.Runs(), s.Pin(), v.Where(s.File, s.Line), string(s.Note))
	})
	out.WriteString("\n## Servers\n" + markdownTable(withUser(r, "User", "Server", "Client", "Scope", "Runs", "Version", "Where", "Note"), servers))

	files := each(r.Files, func(file report.File) []string {
		return withUser(r, file.User, v.Where(file.Path, 0), file.Client, strings.Join(file.Readers, ", "), file.Scope, file.Status)
	})
	return out.String() + "\n## Files\n" + markdownTable(withUser(r, "User", "File", "Client", "Also read by", "Scope", "Status"), files)
}

var findingTitles = []string{"Severity", "Rule", "Server", "Where", "Problem", "Remedy"}

func (v View) findingRow(f report.Finding) []string {
	return []string{f.Severity.String(), f.Rule, string(f.Server), v.Where(string(f.File), f.Line), explained(f), f.Remedy}
}

// answersMarkdown is what a merged report opens with.
func answersMarkdown(r *report.Report) string {
	text := join(append([]string{machineTally(r)}, answers(r)...), "", func(line string) string { return "\n" + escapeMarkdown(sentence(line)) + "\n" })
	section := func(title string, columns []string, rows [][]string) {
		if len(rows) > 0 {
			text += "\n## " + title + "\n" + markdownTable(columns, rows)
		}
	}
	worst := worstUses(r)
	section("Worst packages", []string{"Severity", "Runs", "Machines", "Rules"}, each(worst[:min(len(worst), worstShown)], func(u *use) []string {
		return []string{u.severity.String(), u.title(), strconv.Itoa(len(u.machines)), strings.Join(u.rules, ", ")}
	}))
	section("Silent or new", []string{"Which", "Count", "Machines"}, each(rollCall(r), func(list roll) []string {
		return []string{list.title, strconv.Itoa(len(list.machines)), strings.Join(list.machines, ", ")}
	}))
	section("Changes", []string{"Change", "Severity", "What", "Count", "Machines"}, each(changesOf(r), func(c change) []string {
		return []string{c.kind, c.grade(), c.what, strconv.Itoa(len(c.machines)), strings.Join(c.machines, ", ")}
	}))
	return text
}

func mergedMarkdown(r *report.Report) string {
	origins := originsOf(r)
	findings := each(shared(r.Findings), func(group []report.Finding) []string {
		f, places := group[0], strings.Join(origins.places(group), ", ")
		return []string{f.Severity.String(), f.Rule + novelty(f), string(f.Server), places, f.Message, f.Remedy}
	})
	uses := each(usage(r), func(u *use) []string {
		return []string{u.runs, u.version, strconv.Itoa(len(u.machines)), strings.Join(u.machines, ", ")}
	})
	return markdownTable(findingTitles, findings) +
		"\n## Who runs what\n" + markdownTable([]string{"Runs", "Version", "Count", "Machines"}, uses) +
		"\n## Machines\n" + markdownTable([]string{"Machine", "Scanned", "mcpvet", "Project"}, each(r.Machines, originRow))
}

// markdownTable lays out rows after a blank line, escaping every cell. With no rows it gives nothing.
func markdownTable(titles []string, rows [][]string) string {
	if len(rows) == 0 {
		return ""
	}
	head := "\n| " + strings.Join(titles, " | ") + " |\n|" + strings.Repeat(" --- |", len(titles)) + "\n"
	return head + join(rows, "", func(row []string) string { return "| " + join(row, " | ", escapeMarkdown) + " |\n" })
}

// escapeMarkdown keeps outside text from becoming markup, HTML, a link or a new cell.
// No escape keeps every renderer from making a link of an address, so that becomes code.
func escapeMarkdown(text string) string {
	var out strings.Builder
	for text = secret.Printable(text); text != ""; {
		end := strings.IndexAny(text, " |`\\<>[]")
		if end < 0 {
			end = len(text)
		}
		word := text[:max(end, 1)]
		text = text[len(word):]
		if isAddress(word) {
			address := strings.TrimRight(word, ",;")
			out.WriteString("`" + address + "`" + word[len(address):])
		} else {
			out.WriteString(escapeMarks(word))
		}
	}
	return out.String()
}

// isAddress reports whether a word may be taken for a URL or a mail address.
func isAddress(word string) bool {
	_, domain, _ := strings.Cut(word[1:], "@")
	isMail := strings.Contains(domain, ".") && strings.Trim(domain, "0123456789.,;:)") != ""
	return isMail || strings.Contains(word, "://") || strings.Contains(strings.ToLower(word), "www.")
}

func escapeMarks(text string) string {
	var out strings.Builder
	for i, r := range text {
		inWord := r == '_' && i > 0 && i+1 < len(text) && isAlphanumeric(text[i-1]) && isAlphanumeric(text[i+1])
		switch {
		case strings.ContainsRune("<>&", r):
			out.WriteString(html.EscapeString(string(r)))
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
			out.WriteString("\n## " + title + "\n" + markdownTable(columns, rows))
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
		out.WriteString("\n" + escapeMarkdown(rest) + "\n")
	}
	section("Secret rotation", []string{"Server", "Urgency", "Days left", "Due", "Keys"}, rotationRows(a, ", "))
	section("Findings", findingTitles, each(a.Findings, v.findingRow))
	for _, alert := range a.Alerts {
		alerts = append(alerts, []string{string(alert.Priority), alert.ID, alert.Message, alert.Action})
	}
	return out.String() + "\n## Alerts\n\nIn all: " + alertTally(a) + ".\n" +
		markdownTable([]string{"Priority", "Server", "Problem", "Action"}, alerts)
}
