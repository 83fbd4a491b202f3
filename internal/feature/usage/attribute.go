package usage

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
	"github.com/mcpvet/mcpvet/internal/model/history"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
)

// callee is whose tool was called. entry is nil where the client has none for it now, and server too for the client's own tool.
type callee struct {
	server *server
	entry  *entry
	tool   string
}

// attribute finds the callee of every target in the transcripts.
func (l *ledger) attribute() map[*history.Target]callee {
	callees := map[*history.Target]callee{}
	// Raw names go first, as they teach us what the encoded ones stand for.
	for _, wantsEncoded := range []bool{false, true} {
		for _, c := range known.Clients {
			reader, _ := history.ReaderFor(c)
			for _, call := range l.histories[c].Calls {
				_, isDone := callees[call.Target]
				if !isDone && wantsEncoded == (call.Encoded != "") {
					callees[call.Target] = l.calleeOf(c, reader, *call.Target)
				}
			}
		}
	}
	return callees
}

func (l *ledger) calleeOf(c *client.Client, reader history.Reader, t history.Target) callee {
	if reader.IsOwn != nil && reader.IsOwn(t.Encoded) && !slices.ContainsFunc(l.entries[c], func(e *entry) bool { return e.lists(reader, t.Encoded) }) {
		l.doubtRivals(c, nil, reader, t)
		return callee{}
	}
	e := l.bestEntry(l.entries[c], reader, t)
	if e != nil && l.appliesIn(e, t.Project) {
		l.doubtRivals(c, e, reader, t)
		return callee{e.of, e, e.of.toolOf(e.Name, reader, t)}
	}
	for _, namesake := range l.entries[c] {
		if namesake.fits(reader, t) {
			namesake.doubt = "its name was called from outside its project, as from a worktree or before a move"
		}
	}
	// The entry has gone, or its project has moved. The same name elsewhere is the best that we know.
	for _, s := range l.servers {
		e = cmp.Or(e, l.bestEntry(s.entries, reader, t))
	}
	if e != nil {
		return callee{e.of, nil, e.of.toolOf(e.Name, reader, t)}
	}
	return l.goneCallee(reader, t)
}

// doubtRivals marks the other entries that an encoded call may have gone to. The winner is nil for the client's own tool.
func (l *ledger) doubtRivals(c *client.Client, winner *entry, reader history.Reader, t history.Target) {
	isSettled := winner == nil || winner.lists(reader, t.Encoded)
	for _, e := range l.entries[c] {
		isRival := (winner == nil || e.Name != winner.Name) && e.fits(reader, t) && l.appliesIn(e, t.Project)
		switch {
		case !isRival:
		case e.stored == nil:
			e.doubt = "a call fits its name and another; mcpvet cost may tell them apart"
		case !isSettled || e.lists(reader, t.Encoded):
			e.doubt = "a call fits its name and another"
		}
	}
}

// goneCallee is for a server that no config has. Its raw name may be known from another client, or from the guard's log.
func (l *ledger) goneCallee(reader history.Reader, t history.Target) callee {
	if t.Encoded == "" {
		s := l.goneServer(t.Server)
		s.isRaw = true
		return callee{server: s, tool: s.toolOf(t.Server, reader, t)}
	}
	longest := ""
	for name, s := range l.gone {
		isBetter := cmp.Or(len(name)-len(longest), cmp.Compare(name, longest)) > 0
		if s.isRaw && isBetter && strings.HasPrefix(t.Encoded, reader.ToolName(name, "")) {
			longest = name
		}
	}
	if longest != "" {
		return callee{server: l.gone[longest], tool: l.gone[longest].toolOf(longest, reader, t)}
	}
	whole := strings.TrimPrefix(t.Encoded, reader.Prefix)
	if name, tool, isSplit := strings.Cut(whole, reader.Separator); isSplit && reader.Separator != "" {
		return callee{server: l.goneServer(name), tool: tool}
	}
	return callee{server: l.goneServer(whole), tool: whole}
}

// bestEntry picks among the entries whose name fits: one that applies in the project, that lists the very tool, with the
// longest name, that loads, and of the narrowest scope.
func (l *ledger) bestEntry(entries []*entry, reader history.Reader, t history.Target) (best *entry) {
	var highest []int
	for _, e := range entries {
		if !e.fits(reader, t) {
			continue
		}
		isShadowedHere := e.Status().State == inventory.Shadowed && l.site.IsThisProject(t.Project)
		rank := []int{
			score(l.appliesIn(e, t.Project)), score(e.lists(reader, t.Encoded)), len(e.Name),
			score(e.LoadsSomewhere() && !isShadowedHere), e.File.Order(e.Scope), len(e.Workspace),
		}
		if slices.Compare(rank, highest) > 0 {
			best, highest = e, rank
		}
	}
	return best
}

func score(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

func (e *entry) fits(reader history.Reader, t history.Target) bool {
	if t.Encoded == "" {
		return e.Name == t.Server
	}
	return strings.HasPrefix(t.Encoded, reader.ToolName(e.Name, "")) || e.lists(reader, t.Encoded)
}

func (e *entry) lists(reader history.Reader, encoded string) bool {
	if encoded == "" {
		return false
	}
	if e.encoded[reader.ClientID] == nil {
		e.encoded[reader.ClientID] = each(e.stored, func(tool tooldef.Tool) string { return reader.ToolName(e.Name, tool.Name) })
	}
	return slices.Contains(e.encoded[reader.ClientID], encoded)
}

// appliesIn takes a project that is not known for any.
func (l *ledger) appliesIn(e *entry, project string) bool {
	if e.Workspace == "" || project == "" {
		return true
	}
	_, isInside := host.WithinPortable(e.Project, project)
	return isInside || l.site.Names(project, e.Workspace)
}

// toolOf gives the server's own name for the tool, where that is known.
func (s *server) toolOf(entryName string, reader history.Reader, t history.Target) string {
	if t.Encoded == "" && t.Tool != "" && (s.rawTools[t.Tool] || !reader.Unconfirmed) {
		s.rawTools[t.Tool] = true
		return t.Tool
	}
	for _, tool := range slices.Sorted(maps.Keys(s.rawTools)) {
		// VS Code has the tool's own name, but for its dots.
		if t.Encoded == "" && strings.ReplaceAll(tool, ".", "_") == t.Tool || t.Encoded != "" && reader.ToolName(entryName, tool) == t.Encoded {
			return tool
		}
	}
	if t.Encoded == "" {
		return t.Tool
	}
	return strings.TrimPrefix(t.Encoded, reader.ToolName(entryName, ""))
}

// goneServer is the server of that name which no config has.
func (l *ledger) goneServer(name string) *server {
	if l.gone[name] == nil {
		l.gone[name] = &server{name: l.mask(name), tools: tallies{}, rawTools: map[string]bool{}}
	}
	return l.gone[name]
}
