package rule

import (
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var sensitiveEnvInline = Rule{
	ID: "sensitive-env-inline", Severity: High, Traits: Secret,
	Summary: "holds a literal under a secret-like name",
	Fires:   "A literal of no known shape under a secret-like name, in env, headers, flags or a URL's query. It is low for a key that is public by design, and for a default password where the entry names only loopback hosts.",
	Quiet:   "`MAX_TOKENS=4096`, a path to a key file, an empty value, and a reference even if it is misspelled.",
	Why:     "Most services' secrets have no shape to know them by, and leak all the same.",
	Advice:  "Take it out of the file with `mcpvet secret move`, or refer to a variable.",
	entry: func(facts *Facts, s *inventory.Server) []Finding {
		var findings []Finding
		add := func(value client.Value, name, literal, message string) {
			if len(secret.Find(literal)) > 0 {
				return
			}
			instead := referInstead(s, value, name)
			remedy, moves := moveOr(facts, s, value, instead)
			finding := Finding{
				Subject: name, Pos: value.Node.Pos, Message: message, Remedy: remedy,
				Secret: secretOf("a literal secret", literal), Moves: moves,
			}
			finding.Edits, finding.Successor = swapForReference(facts, s, value, literal)
			finding.Command = dropDefault(s, value, literal)
			if reason := excuseForAll(s, value, name, literal); reason != "" {
				finding = excused(finding, reason, instead)
			}
			findings = append(findings, finding)
		}
		for _, value := range s.Values {
			switch {
			case value.Role == client.Argument:
			case value.Role != client.Command && value.From == "" && secret.Inline(value.Name, value.Text):
				add(value, value.Name, value.Text, holder(value)+" holds a literal secret")
			case value.Role == client.Env || value.Role == client.Header:
				// The names inside such a value are part of it, and so are not shown.
				if inner := secret.InlineInText(value.Text); len(inner) > 0 {
					add(value, value.Name, value.Text, holder(value)+" holds a literal secret")
				}
			default:
				for _, named := range secret.InlineInText(value.Text) {
					add(value, named.Name, named.Value, holder(value)+" holds a literal secret as "+named.Name)
				}
			}
		}
		for _, named := range secret.InlineInArgs(s.Args) {
			add(s.Word(named.Arg), named.Name, named.Value, "an argument holds a literal secret as "+named.Name)
		}
		return findings
	},
}
