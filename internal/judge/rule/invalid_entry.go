package rule

import (
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var invalidEntry = Rule{
	ID: "invalid-entry", Severity: High, Traits: Spelling | Breaks,
	Summary: "is an entry that its client skips or dies on",
	Fires:   "A missing or wrong type, a misspelled key or another client's, a value of the wrong type, a name that the client refuses, a whole command line in `command`, and a server's flag before docker's image.",
	Quiet:   "The same entry in a client that accepts it.",
	Why:     "Most clients drop such an entry without a word, and Codex CLI and opencode refuse their whole config.",
	Advice:  "Spell the entry as the finding says.",
	file: func(_ *Facts, file *inventory.File) []Finding {
		return fromProblems(file.Problems, client.Invalid, High)
	},
	entry: func(_ *Facts, s *inventory.Server) []Finding {
		findings := fromProblems(s.Problems, client.Invalid, High)
		if s.Ignored || len(findings) > 0 {
			return findings
		}
		return fromProblems(s.LaunchFaults(), client.Invalid, High)
	},
}
