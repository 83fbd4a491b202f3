package managed

import (
	"cmp"
	"slices"

	"github.com/mcpvet/mcpvet/internal/judge/policy"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// rosterOf adds up the layers' hosts: what any of them denies, and what all of them allow.
func rosterOf(layers policy.Layers) *client.Roster {
	roster := &client.Roster{Allow: []client.Host{{Name: "*"}}}
	for _, p := range layers {
		allow, deny, limited := p.Hosts()
		for _, h := range deny {
			roster.Deny = append(roster.Deny, client.Host(h))
		}
		if limited {
			roster.Closed, roster.Allow = true, common(roster.Allow, allow)
		}
	}
	return roster
}

// common keeps the narrower of two patterns. Where they merely overlap, the hosts in use are listed instead.
func common(hosts []client.Host, others []policy.Host) (both []client.Host) {
	for _, a := range hosts {
		for _, b := range others {
			narrow := client.Host{Port: cmp.Or(a.Port, b.Port)}
			switch {
			case client.Match(a.Name, b.Name):
				narrow.Name = b.Name
			case client.Match(b.Name, a.Name):
				narrow.Name = a.Name
			}
			if narrow.Name != "" && (b.Port == "" || b.Port == narrow.Port) && !slices.Contains(both, narrow) {
				both = append(both, narrow)
			}
		}
	}
	return both
}

func deniesAny(p *policy.Policy) bool {
	deny := p.Describe().Deny
	return len(deny.Packages)+len(deny.Hosts)+len(deny.Commands) > 0
}
