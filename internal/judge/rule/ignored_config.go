package rule

import (
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var ignoredConfig = Rule{
	ID: "ignored-config", Severity: Medium, Traits: MayBreak,
	Summary: "stands where its client never looks",
	Fires:   "Servers under a key or in a file that the client never reads, variables or headers under another client's key, and a repeated key.",
	Quiet:   "A project that the client will ask you to trust.",
	Why:     "Nothing fails. The server or the setting is just not there.",
	Advice:  "Move it to where the finding says.",
	file: func(_ *Facts, file *inventory.File) []Finding {
		return fromProblems(file.Problems, client.Unread, Medium)
	},
	entry: func(_ *Facts, s *inventory.Server) []Finding {
		return fromProblems(s.Problems, client.Unread, Medium)
	},
}
