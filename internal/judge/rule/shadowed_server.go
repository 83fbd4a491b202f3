package rule

import (
	"fmt"

	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var shadowedServer = Rule{
	ID: "shadowed-server", Severity: Low,
	Summary: "is hidden by a different entry of the same name",
	Fires:   "An entry that its client passes over for a different one in a higher scope.",
	Quiet:   "An identical copy, and an entry that only switches another off or adds to it.",
	Why:     "Edits to the hidden entry change nothing, and a checkout can put its own server behind a name that you trust.",
	Advice:  "Remove or rename one of the two.",
	entry: func(facts *Facts, s *inventory.Server) []Finding {
		winner := s.HiddenBy
		if winner == nil || winner.Transport == "" || s.Transport == "" {
			return nil
		}
		if variants, _ := variantsOf(facts.Machine, []*inventory.Server{s, winner}); len(variants) < 2 {
			return nil
		}
		return []Finding{{
			Message: fmt.Sprintf("%s the different %s entry in %s instead",
				s.Client.Verb(s.Client.Precedence, "loads"), winner.Scope, facts.Machine.Display(winner.File.File)),
			Remedy: "remove or rename one of the two", Command: removeOneOf(s, winner),
			Related: []Related{{Server: winner}},
		}}
	},
}

// removeOneOf takes out the project's entry if there is one, and else the user-wide one.
func removeOneOf(hidden, winner *inventory.Server) string {
	switch {
	case hidden.Source.InProject() && !winner.Source.InProject():
		return onEntry(hidden, "remove")
	case winner.Source.InProject() && !hidden.Source.InProject():
		return onEntry(winner, "remove")
	case hidden.Scope == client.User && winner.Scope != client.User:
		return onEntry(hidden, "remove")
	}
	return ""
}
