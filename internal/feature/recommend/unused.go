package recommend

import (
	"slices"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// passesOverUnused skips all the servers for a need if one of them was tried and never called, as its rival would
// fare no better. A query asks for the need outright, and what is installed again is wanted.
func (a *adviser) passesOverUnused(servers []Pick) bool {
	at := slices.IndexFunc(servers, func(p Pick) bool { return a.unused.Find(a.machine, p.Name) != nil })
	if at < 0 || a.query != "" || slices.ContainsFunc(servers, func(p Pick) bool { return len(p.InstalledIn) > 0 }) {
		return false
	}
	for _, p := range servers {
		reason := "it does the job of " + servers[at].Name + ", which you never called"
		if tried := a.unused.Find(a.machine, p.Name); tried != nil {
			reason = "tried, and never called in " + tty.Count(tried.Sessions, "session") + " up to " + tried.At.Format(time.DateOnly)
		}
		a.Skipped = append(a.Skipped, report.SkippedServer{Name: p.Name, Rule: Unused, Reason: reason, Superseded: true})
	}
	return true
}
