package report

import (
	"fmt"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/secret"
)

// Markdown shows the report as a document.
func (r *Report) Markdown(v View) string {
	var out strings.Builder
	fmt.Fprintf(&out, "# MCP servers\n\n%s. Scanned on %s by mcpvet %s.\n", r.Overview(), r.GeneratedAt.Format(time.DateOnly), EscapeMarkdown(r.Version))
	fmt.Fprintf(&out, "\n## Findings\n\nIn all: %s.\n", Tally(r.Findings))
	var rows [][]string
	for _, f := range r.Findings {
		message := f.Message
		for _, related := range f.Related {
			if related.Runs != "" {
				message += strings.TrimSuffix(fmt.Sprintf("; %s: %s (%s)", related.Client, related.Runs, related.Note), " ()")
			}
		}
		rows = append(rows, []string{f.Severity.String(), f.Rule, string(f.Server), v.Where(string(f.File), f.Line), message, f.Remedy})
	}
	out.WriteString(MarkdownTable([]string{"Severity", "Rule", "Server", "Where", "Problem", "Remedy"}, rows))

	rows = nil
	for _, s := range r.Servers {
		version := ""
		if s.Package != nil {
			version = string(s.Package.Version)
			if !s.Package.Pinned {
				version = strings.TrimSpace(version + " (unpinned)")
			}
		}
		rows = append(rows, []string{s.Name, s.Client, s.Scope, s.Runs(), version, v.Where(s.File, s.Line), string(s.Note)})
	}
	out.WriteString("\n## Servers\n" + MarkdownTable([]string{"Server", "Client", "Scope", "Runs", "Version", "Where", "Note"}, rows))

	rows = nil
	for _, file := range r.Files {
		rows = append(rows, []string{v.Where(file.Path, 0), file.Client, strings.Join(file.Readers, ", "), file.Scope, file.Status})
	}
	return out.String() + "\n## Files\n" + MarkdownTable([]string{"File", "Client", "Also read by", "Scope", "Status"}, rows)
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
