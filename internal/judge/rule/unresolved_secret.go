package rule

import (
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var unresolvedSecret = Rule{
	ID: "unresolved-secret", Severity: Medium, Traits: Breaks,
	Summary: "refers to a stored secret that nothing fills in",
	Fires:   "`{mcpvet:keychain:KEY}` or `{mcpvet:file:KEY}` in an entry that does not start through `mcpvet run`.",
	Quiet:   "The same behind `mcpvet run`. Whether the secret is there is for `doctor` to say, as a scan opens no store.",
	Why:     "The server gets the reference itself in place of the secret.",
	Advice:  "Have `mcpvet secret grant NAME` put `mcpvet run` in front, or write the client's own reference.",
	entry: func(_ *Facts, s *inventory.Server) []Finding {
		if merged := s.Merged(); s.Ignored || merged.Guard() != nil || merged.Launch.Has(launch.Guard) {
			return nil
		}
		var findings []Finding
		for _, value := range s.Values {
			if stored := s.StoredSecrets(value); len(stored) > 0 && value.Role != client.Other {
				remedy := launch.Join([]string{"mcpvet", "secret", "grant", s.Label()})
				if s.WhyNoRun() != "" {
					remedy = referInstead(s, value, stored[0].Key)
				}
				findings = append(findings, Finding{
					Subject: holder(value), Pos: value.Node.Pos, Remedy: remedy,
					Message: holder(value) + " refers to the stored secret " + stored[0].Key + ", which only mcpvet run fills in",
				})
			}
		}
		return oncePerSubject(findings)
	},
}
