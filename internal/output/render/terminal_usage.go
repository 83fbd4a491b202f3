package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Usage shows the servers by their calls, then how much history that rests on, and what is never used.
func (v View) Usage(d *report.Usage) string {
	if len(d.Servers) == 0 {
		return paragraphs(v.usageHistory(d), "No server is configured, and none was called.\n"+v.Next("", "mcpvet recommend suggests some"))
	}
	sections := []string{v.Table(useColumns("SERVER", tty.Column{Title: "TOOLS", Right: true}, tty.Column{Title: "CLIENTS"}), each(d.Servers, v.serverUseRow))}
	if v.Verbose {
		sections = append(sections, each(d.Servers, v.serverUseDetail)...)
	}
	return paragraphs(append(sections, v.usageHistory(d), v.usageEnding(d))...)
}

func useColumns(first string, last ...tty.Column) []tty.Column {
	return append([]tty.Column{
		{Title: first, Min: 12}, {Title: "CALLS", Right: true}, {Title: "ERRORS", Right: true}, {Title: "LAST USED"},
		{Title: "RESULTS", Right: true}, {Title: "TOKENS", Right: true},
	}, last...)
}

func (v View) useCells(name string, status report.Standing, use report.Use, tokens *int) []string {
	cells := []string{secret.Printable(name), tty.Thousands(use.Calls), "", dayOf(use.LastUsed), "", "–"}
	switch status {
	case report.Used:
		cells[2], cells[4] = tty.Thousands(use.Errors), sizeInWords(use.ResultBytes)
	case report.Unused:
		cells[3] = v.Yellow("unused")
	default:
		cells[1], cells[3] = "?", v.Dim("unknown")
	}
	if tokens != nil {
		cells[5] = tty.Thousands(*tokens)
	}
	return cells
}

func (v View) serverUseRow(s report.ServerUse) []string {
	called := countBy(s.Tools, func(tool report.ToolUse) bool { return tool.Calls > 0 })[true]
	tools := counted(called, "")
	if s.Tokens != nil && s.Status != report.UseUnknown {
		tools = fmt.Sprintf("%d/%d", called, len(s.Tools))
	}
	clients := tty.Count(len(s.Clients), "client")
	switch {
	case len(s.Entries) == 0:
		clients = v.Dim("no entry")
	case !s.Loads():
		clients = v.Dim("not loaded")
	case len(s.Clients) == 1:
		clients = s.Clients[0]
	}
	return append(v.useCells(s.Name, s.Status, s.Use, s.Tokens), strings.TrimSpace(tools), clients)
}

func (v View) serverUseDetail(s report.ServerUse) string {
	text := ""
	for _, e := range s.Entries {
		calls := tty.Count(e.Calls, "call") + " in " + tty.Count(e.Seen.Sessions, "session")
		if e.Unknown != "" {
			calls = lists.JoinFilled(", ", counted(e.Calls, "seen"), "unknown: "+string(e.Unknown))
		}
		text += v.detail(fmt.Sprintf("%s in %s (%s): %s", e.Name, e.Client, v.Where(e.File, e.Line), calls))
	}
	if len(s.Entries) == 0 {
		text += v.detail("in no config now; called by " + cmp.Or(strings.Join(s.Clients, ", "), "a client behind the guard"))
	}
	if len(s.Projects) > 0 {
		text += v.detail("used in " + strings.Join(each(s.Projects, v.Path), ", "))
	}
	uncalled := report.Unused
	if s.Doubt() != "" {
		uncalled = report.UseUnknown
	}
	rows := each(s.Tools, func(tool report.ToolUse) []string {
		status := uncalled
		if tool.Calls > 0 {
			status = report.Used
		}
		return append(v.useCells(tool.Name, status, tool.Use, tool.Tokens), strings.TrimSpace(counted(len(tool.Projects), "")))
	})
	return v.section(tty.Truncate(secret.Printable(s.Name), v.Columns()), text+v.tableIfAny(useColumns("TOOL", tty.Column{Title: "PROJECTS"}), rows))
}

// usageHistory has one line for each client with sessions, and one for each cause that leaves clients or servers unknown.
func (v View) usageHistory(d *report.Usage) string {
	var text string
	type gap struct {
		name  string
		cause report.Optional
	}
	var gaps []gap
	for _, h := range d.History {
		if h.Sessions == 0 {
			gaps = append(gaps, gap{h.Client, h.Unknown})
		} else {
			text += v.detail(historyInWords(h))
		}
	}
	for _, s := range d.Servers {
		isExplained := slices.ContainsFunc(d.History, func(h report.ClientHistory) bool { return h.Unknown == s.Doubt() })
		if s.Status == report.UseUnknown && !isExplained {
			gaps = append(gaps, gap{s.Name, s.Doubt()})
		}
	}
	for _, alike := range lists.GroupBy(gaps, func(g gap) string { return string(g.cause) }) {
		names := lists.SortedSet(each(alike, func(g gap) string { return g.name }))
		text += v.detail(fmt.Sprintf("%s: unknown (%s)", strings.Join(names, ", "), alike[0].cause))
	}
	title := "History"
	if d.Since != nil {
		title += " since " + dayOf(d.Since)
	}
	return v.section(title, cmp.Or(text, v.detail("no session was found")))
}

func historyInWords(h report.ClientHistory) string {
	noun, unconfirmed, unknown := "session", "", ""
	if h.Client == report.GuardLog {
		noun = "start"
	}
	if h.Unconfirmed {
		unconfirmed = "reader unconfirmed"
	}
	if h.Unknown != "" {
		unknown = "incomplete: " + string(h.Unknown)
	}
	return lists.JoinFilled("; ", fmt.Sprintf("%s: %s, %s to %s", h.Client, tty.Count(h.Sessions, noun), dayOf(h.From), dayOf(h.To)), unconfirmed, unknown)
}

func (v View) usageEnding(d *report.Usage) string {
	calls, idleTokens, lacksCost := 0, 0, false
	for _, s := range d.Servers {
		calls += s.Calls
		if s.Status == report.Unused && s.Tokens != nil && s.Loads() {
			idleTokens += *s.Tokens
		}
		lacksCost = lacksCost || s.Tokens == nil && s.Loads()
	}
	statuses := countBy(d.Servers, func(s report.ServerUse) string { return string(s.Status) })
	summary := tty.Count(calls, "call") + " · " + tty.Count(len(d.Servers), "server") + ": " + tally(statuses, "used", "unused", "unknown")
	if idleTokens > 0 {
		summary += " · the unused take " + tty.Count(idleTokens, "token")
	}
	step := d.Step
	if lacksCost && !slices.ContainsFunc(d.Servers, func(s report.ServerUse) bool { return s.Tokens != nil }) {
		step = "mcpvet cost measures what each server takes of the context"
	}
	if step == "" {
		return v.Wrap("", "  ", summary)
	}
	return v.Wrap("", "  ", summary) + v.Next("", step)
}

func dayOf(at *time.Time) string {
	if at == nil {
		return ""
	}
	return at.Format(time.DateOnly)
}

func sizeInWords(bytes int64) string {
	size, units := float64(bytes), []string{"B", "kB", "MB", "GB", "TB"}
	for size >= 999.5 && len(units) > 1 {
		size, units = size/1000, units[1:]
	}
	return fmt.Sprintf("%.3g %s", size, units[0])
}
