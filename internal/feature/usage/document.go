package usage

import (
	"cmp"
	"maps"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/model/history"
	"github.com/mcpvet/mcpvet/internal/model/tokens"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

func (l *ledger) serverUse(s *server) report.ServerUse {
	entries := s.listed()
	row := report.ServerUse{Name: s.name, Use: l.use(slices.Collect(maps.Values(s.tools))...), Entries: report.List(each(entries, l.entryUse))}
	clients := slices.Clone(s.callers)
	var stored []tooldef.Tool
	names := map[string]int{}
	for i, e := range row.Entries {
		clients, stored = append(clients, e.Client), append(stored, entries[i].stored...)
		if e.Tokens != nil && (row.Tokens == nil || *e.Tokens > *row.Tokens) {
			row.Tokens = e.Tokens
		}
		// It goes by its commonest name, or by the one that was asked for.
		names[e.Name] += 1 + len(entries)*score(slices.Contains(l.Names, entries[i].Name))
		if names[e.Name] > names[row.Name] {
			row.Name = e.Name
		}
	}
	row.Clients = report.List(lists.SortedSet(clients))
	row.Tools = l.toolUses(s.tools, stored)
	row.Status = standing(row.Calls, row.Doubt() != "")
	return row
}

func standing(calls int, isUnknown bool) report.Standing {
	switch {
	case calls > 0:
		return report.Used
	case isUnknown:
		return report.UseUnknown
	}
	return report.Unused
}

func (l *ledger) entryUse(e *entry) report.EntryUse {
	sessions, unknown := l.evidence(e)
	row := report.EntryUse{
		Name: e.Label(), Client: e.Client.ID, File: e.File.File, Line: report.Place(e.Pos.Line), Project: report.Optional(e.Workspace),
		Loads: e.LoadsSomewhere(), Unknown: report.Optional(unknown), Seen: spanOf(sessions),
		Use: l.use(slices.Collect(maps.Values(e.tools))...), Tools: l.toolUses(e.tools, e.stored),
	}
	row.Status, row.Signs = standing(row.Calls, unknown != ""), l.signsOf(e)
	offered := slices.DeleteFunc(slices.Clone(e.stored), func(tool tooldef.Tool) bool { return !e.Merged().Filter.Permits(tool.Name) })
	row.Offered = len(offered)
	for _, tool := range offered {
		row.Idle += score(e.tools[tool.Name] == nil)
	}
	switch {
	case len(offered) < len(e.stored):
		row.Tokens = new(tokens.Tools(offered...))
	case e.stored != nil:
		row.Tokens = &e.tokens
	}
	return row
}

// evidence gives the sessions in which the entry's calls would show, and why some calls may not.
func (l *ledger) evidence(e *entry) (sessions []history.Session, unknown string) {
	h := l.histories[e.Client]
	for _, session := range h.Sessions {
		// A session without a folder may have been in any project, and so says nothing of one.
		if e.Workspace == "" || session.Project != "" && l.appliesIn(e, session.Project) {
			sessions = append(sessions, session)
		}
	}
	unknown = cmp.Or(h.Unknown, e.doubt)
	if len(sessions) == 0 {
		unknown = cmp.Or(unknown, "no session was found in its project")
	}
	if unknown != "" && e.Guard() != nil && len(e.runs) > 0 && !e.sharesRuns && l.guardUnknown == "" {
		return sessionsOf(e.runs), ""
	}
	return sessions, unknown
}

// toolUses lists the tools that were called or are stored, the most used first.
func (l *ledger) toolUses(called tallies, stored []tooldef.Tool) []report.ToolUse {
	rows := map[string]report.ToolUse{}
	for name, sum := range called {
		rows[name] = report.ToolUse{Name: l.mask(name), Use: l.use(sum)}
	}
	for _, tool := range stored {
		row := report.ToolUse{Name: tool.Name, Listed: true, Use: l.use(called[tool.Name])}
		if l.ToolTokens {
			row.Tokens = l.tokensOf(tool)
		}
		rows[tool.Name] = row
	}
	return report.List(slices.SortedFunc(maps.Values(rows), func(a, b report.ToolUse) int { return cmp.Or(b.Calls-a.Calls, cmp.Compare(a.Name, b.Name)) }))
}

// tokensOf counts a definition once, however many entries have it.
func (l *ledger) tokensOf(tool tooldef.Tool) *int {
	if l.costs[string(tool.Raw)] == nil {
		l.costs[string(tool.Raw)] = new(tokens.Tools(tool))
	}
	return l.costs[string(tool.Raw)]
}
