package rule

import (
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var ineffectiveDisable = Rule{
	ID: "ineffective-disable", Severity: Medium,
	Summary: "has an off switch that its client ignores",
	Fires:   "`\"disabled\": true` or `\"enabled\": false` in a client that does not obey that key. The entry counts as enabled.",
	Quiet:   "A client's own switch, and an entry that is off by other means too.",
	Why:     "You believe that the server is off, and it starts every time.",
	Advice:  "Use the client's own switch, or remove the entry.",
	entry: func(_ *Facts, s *inventory.Server) []Finding {
		if !s.Enabled() {
			return nil
		}
		return fromProblems(s.Problems, client.DeadSwitch, Medium)
	},
}
