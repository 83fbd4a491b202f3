package rule

import (
	"slices"

	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var ignoredConfig = Rule{
	ID: "ignored-config", Severity: Medium, Traits: MayBreak,
	Summary: "stands where its client never looks",
	Fires:   "Servers under a key or in a file that the client never reads, a setting under a misspelled key or another client's, and a repeated key.",
	Quiet:   "A project that the client will ask you to trust.",
	Why:     "Nothing fails. The server or the setting is just not there.",
	Advice:  "Move it to where the finding says. For servers, `mcpvet fix` does that.",
	file: func(facts *Facts, file *inventory.File) []Finding {
		findings := fromProblems(file.Problems, client.Unread, Medium)
		isHostile := func(s *inventory.Server) bool {
			return s.File == file && s.Ignored && slices.ContainsFunc(OnItsOwn(facts.Machine, s), func(f Finding) bool { return f.Rule.Is(Hostile) })
		}
		for i := range findings {
			isOnAnEntry := slices.ContainsFunc(file.Servers, func(s *inventory.Server) bool { return s.Pos == findings[i].Pos })
			findings[i].Relocates = file.Instead != "" && !file.Named && isOnAnEntry
			// To move such an entry is to have it started.
			if findings[i].Fixable() && slices.ContainsFunc(facts.Servers, isHostile) {
				findings[i].Relocates = false
				findings[i].Edits, findings[i].Remedy = nil, "remove the entry that is reported as unsafe, then "+findings[i].Remedy
			}
		}
		return findings
	},
	entry: func(_ *Facts, s *inventory.Server) []Finding {
		return fromProblems(s.Problems, client.Unread, Medium)
	},
}
