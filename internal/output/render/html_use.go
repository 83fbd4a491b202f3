package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// use sets each scanned server's calls beside its cost. The page travels, so it names no project and no tool.
func (p *page) use() {
	u := p.view.Use
	if u == nil || !slices.ContainsFunc(u.History, func(h report.ClientHistory) bool { return h.Sessions > 0 }) {
		return
	}
	p.table("use", "Use beside cost", "Server", "Tokens", "Calls", "Errors", "Tools called", "Last call")
	isScanned := func(e report.EntryUse) bool {
		return slices.ContainsFunc(p.Files, func(file report.File) bool { return file.Path == e.File })
	}
	for _, s := range u.Servers {
		if slices.ContainsFunc(s.Entries, isScanned) {
			p.useRow(s)
		}
	}
	p.add(`</tbody></table></div><p class="aside legend"><span>Counted in the history that the clients keep:</span>`)
	for _, h := range u.History {
		p.add(`<span>%s</span>`, historyOnPage(h))
	}
	p.add(`</p></section>`)
}

func historyOnPage(h report.ClientHistory) string {
	if h.Sessions == 0 {
		return h.Client + ": unknown"
	}
	return historyInWords(h)
}

func (p *page) useRow(s report.ServerUse) {
	tokens, calls, class, tools, last := "not measured", tty.Thousands(s.Calls), "", "", ""
	if s.Tokens != nil {
		tokens = tty.Thousands(*s.Tokens)
	}
	switch s.Status {
	case report.Unused:
		calls, class = "unused", "drift"
	case report.UseUnknown:
		calls, class = "unknown", "idle"
	default:
		tools = calledShare(s.Tools)
	}
	if !s.Loads() {
		tokens, class = "not loaded", "idle"
	}
	if s.LastUsed != nil {
		last = s.LastUsed.Format(time.DateOnly)
	}
	failed := ""
	if s.Errors > 0 {
		failed = tty.Thousands(s.Errors)
	}
	p.add(`<tr><th scope="row"><b>%s</b><small>%s</small></th><td>%s</td><td><span class="cell %s">%s</span></td><td>%s</td><td>%s</td><td>%s</td></tr>`,
		s.Name, strings.Join(s.Clients, ", "), tokens, class, calls, failed, tools, last)
}

// calledShare counts the tools that were called, out of all where a list is stored.
func calledShare(tools []report.ToolUse) string {
	called := countBy(tools, func(t report.ToolUse) bool { return t.Calls > 0 })[true]
	if !slices.ContainsFunc(tools, func(t report.ToolUse) bool { return t.Listed }) {
		return strconv.Itoa(called)
	}
	return fmt.Sprintf("%d of %d", called, len(tools))
}
