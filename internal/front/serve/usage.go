package serve

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

func summariseUsage(u *report.Usage, out *lines) {
	for _, h := range u.History {
		seen := tty.Count(h.Sessions, "session")
		if h.From != nil && h.To != nil {
			seen += ", " + h.From.Format(time.DateOnly) + " to " + h.To.Format(time.DateOnly)
		}
		if h.Unknown != "" {
			seen += "; unknown: " + string(h.Unknown)
		}
		out.add("history of %s: %s", h.Client, seen)
	}
	worstFirst := []report.Standing{report.Unused, report.Used, report.UseUnknown}
	servers := slices.SortedStableFunc(slices.Values(u.Servers), func(a, b report.ServerUse) int {
		return slices.Index(worstFirst, a.Status) - slices.Index(worstFirst, b.Status)
	})
	addEach(out, servers, "server", func(s report.ServerUse) {
		out.add("%s %s (%s): %s", s.Status, s.Name, strings.Join(s.Clients, ", "), strings.Join(factsOfUse(s), ", "))
	})
	out.add("unused means no call in this history; to see what could be cut, the user runs: mcpvet trim --dry-run")
}

func factsOfUse(s report.ServerUse) []string {
	facts := []string{"tokens not measured"}
	if s.Tokens != nil {
		facts[0] = tty.Count(*s.Tokens, "token")
	}
	if len(s.Entries) > 0 && !s.Loads() {
		facts[0] = "not loaded"
	}
	if s.Doubt() != "" {
		facts = append(facts, "calls may be missing ("+string(s.Doubt())+")")
	}
	if s.Calls == 0 {
		return facts
	}
	facts = append(facts, tty.Count(s.Calls, "call"), tty.Count(s.Errors, "error"))
	idle := slices.DeleteFunc(slices.Clone(s.Tools), func(t report.ToolUse) bool { return t.Calls > 0 })
	if len(idle) > 0 && s.Doubt() == "" {
		facts = append(facts, fmt.Sprintf("%d of %d tools never called", len(idle), len(s.Tools)))
	}
	if s.LastUsed != nil {
		facts = append(facts, "last on "+s.LastUsed.Format(time.DateOnly))
	}
	return facts
}
