package rule

import (
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var placeholderValue = Rule{
	ID: "placeholder-value", Severity: Medium, Traits: MayBreak,
	Summary: "still holds an example's placeholder",
	Fires:   "`<YOUR_KEY>`, `YOUR_TOKEN_HERE`, `/path/to/dir` and the like, in the command, arguments, URL, env or headers.",
	Quiet:   "References and empty values.",
	Why:     "The server starts and then fails on its first call, or does not start at all.",
	Advice:  "Put in the real value, as a reference if it is a secret.",
	entry: func(_ *Facts, s *inventory.Server) []Finding {
		var findings []Finding
		for _, value := range s.Values {
			if value.Role == client.Other || !secret.Placeholder(value.Text) {
				continue
			}
			remedy := "put in the real value"
			if v := s.Dialect().Variables; v.Spell(value.Name) != "" && v.In(value.Role) && secret.SensitiveName(value.Name) {
				remedy = referInstead(s, value, value.Name)
			}
			findings = append(findings, Finding{
				Subject: holder(value), Pos: value.Node.Pos, Message: holder(value) + " holds a placeholder", Remedy: remedy,
			})
		}
		return oncePerSubject(findings)
	},
}
