package inventory

import (
	"cmp"
	"slices"

	"github.com/mcpvet/mcpvet/internal/model/client"
)

// relate works out which entries hide or change others of the same name in the same client.
func relate(inv *Inventory) {
	type key struct {
		client *client.Client
		name   string
	}
	groups := map[key][]*Server{}
	for _, s := range inv.Servers {
		if s.Client.Precedence != client.Unknown && !s.Ignored && !s.Elsewhere {
			groups[key{s.Client, s.Name}] = append(groups[key{s.Client, s.Name}], s)
		}
	}
	for _, group := range groups {
		slices.SortStableFunc(group, func(a, b *Server) int { return cmp.Compare(a.rank(), b.rank()) })
		above := 0
		for _, lower := range group {
			for above < len(group) && group[above].rank() <= lower.rank() {
				above++
			}
			for _, higher := range group[above:] {
				if !lower.Source.Optional && lower.meets(higher) {
					cover(lower, higher)
				}
			}
		}
	}
	for _, s := range inv.Servers {
		// Without the user's files there is no telling whether one of them completes a project's entry.
		complete := inv.Live || s.Scope == client.User && !s.Source.Optional
		if s.Client.Merges && s.Partial && s.Transport == "" && s.Base == nil && !s.SwitchOnly && !s.Ignored && complete {
			s.Incomplete()
		}
	}
}

func cover(lower, higher *Server) {
	if higher.Client.Merges && higher.Scope != client.Plugin && (higher.Withheld() || !lower.Withheld()) {
		higher.Base = lower
	}
	// What the client does not read yet takes the place of nothing that it does.
	isPassedOver := higher.Withheld() && !lower.Withheld()
	if !higher.Source.Optional && !isPassedOver && (higher.Client.Merges || !higher.Refused()) {
		lower.HiddenBy = higher
	}
}

// meets reports whether two entries ever apply in the same project.
func (s *Server) meets(other *Server) bool {
	return s.Workspace == other.Workspace || s.Workspace == "" && !other.Elsewhere || other.Workspace == "" && !s.Elsewhere
}

func (s *Server) rank() int { return s.Source.Order(s.Scope) }
