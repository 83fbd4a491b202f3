package rule

import (
	"strconv"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var ineffectiveDisable = Rule{
	ID: "ineffective-disable", Severity: Medium,
	Summary: "has an off switch that its client ignores",
	Fires:   "`\"disabled\": true` or `\"enabled\": false` in a client that does not obey that key. The entry counts as enabled.",
	Quiet:   "A client's own switch, and an entry that is off by other means too, unless its client warns of the key.",
	Why:     "You believe that the server is off, and it starts every time.",
	Advice:  "Use the client's own switch, or remove the entry.",
	entry: func(_ *Facts, s *inventory.Server) []Finding {
		findings := fromProblems(s.Problems, client.DeadSwitch, Medium)
		if s.Enabled() {
			return findings
		}
		if !s.Dialect().WarnsOfUnknown || !s.Source.Owned() {
			return nil
		}
		// The key goes only once a real switch has taken over.
		for i := range findings {
			f, key := &findings[i], strconv.Quote(findings[i].Subject)
			f.Severity, f.Message = Low, "the server is off by other means, and "+s.Client.Name+" warns of "+key+" at each start"
			f.Remedy, f.Edits, f.EditsIn = "remove "+key, []document.Edit{document.Delete(s.Route.To(f.Subject))}, ""
		}
		return findings
	},
}
