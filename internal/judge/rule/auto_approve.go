package rule

import (
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var autoApprove = Rule{
	ID: "auto-approve", Severity: Medium,
	Summary: "lets every tool run unasked",
	Fires:   "`trust: true`, `*` among the approved tools, a permission rule for a whole server, and their equivalents.",
	Quiet:   "A list of named tools, and a key that this client ignores.",
	Why:     "The approval also covers tools that the server adds later, and calls that an injected prompt makes.",
	Advice:  "Approve the harmless tools by name.",
	entry: func(_ *Facts, s *inventory.Server) []Finding {
		findings := fromProblems(s.Problems, client.Approved, Medium)
		return findings[:min(len(findings), 1)]
	},
}
