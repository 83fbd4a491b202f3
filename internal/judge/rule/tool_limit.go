package rule

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
)

var toolLimit = Rule{
	ID: "tool-limit", Severity: Medium,
	Summary: "has more tools, or longer names, than its client takes",
	Fires:   "More tools from all of a client's servers, or a longer tool name, than that client takes.",
	Quiet:   "Tools that the client drops or its filter hides, and clients with no known limit.",
	Why:     "The client drops or renames tools, or refuses the request.",
	Advice:  "Hide the tools that you do not use, or switch a server off.",
}

// A load is the tools of one client, and the entry that brings most of them.
type load struct {
	largest     *inventory.Server
	most, total int
}

func overLimits(servers []Probed) []Finding {
	var findings []Finding
	loads := map[*client.Client]load{}
	for _, p := range servers {
		for i, entry := range p.Entries {
			if slices.ContainsFunc(p.Entries[:i], func(other *inventory.Server) bool { return other.Client == entry.Client }) {
				continue
			}
			offered := tooldef.Listing{Tools: p.Offered(entry)}.Names()
			l := loads[entry.Client]
			l.total += len(offered)
			if len(offered) > l.most {
				l.largest, l.most = entry, len(offered)
			}
			loads[entry.Client] = l
			for _, name := range offered {
				if limit := entry.Client.Tools.MaxName; limit > 0 && len(name) > limit {
					findings = append(findings, toolLimit.Complete(Finding{
						Server: entry, Subject: p.Line(name), Remedy: "hide that tool, or ask its author for a shorter name",
						Message: fmt.Sprintf("%s takes names of %d characters, and %s has %d", entry.Client.Name, limit, p.Line(name), len(name)),
					}))
				}
			}
		}
	}
	for c, l := range loads {
		if limit := c.Tools.MaxCount; limit > 0 && l.total > limit {
			findings = append(findings, toolLimit.Complete(Finding{
				Server: l.largest, Severity: atMost(Medium, c.Tools.CountEvidence),
				Message: fmt.Sprintf("%s %d tools and is offered %d, of which %d are this server's", c.Verb(c.Tools.CountEvidence, "takes"), limit, l.total, l.most),
				Remedy:  "hide unused tools with " + cmp.Or(c.FilterHint(), "the client's settings") + ", or switch a server off",
			}))
		}
	}
	return findings
}
