package rule

import (
	"slices"

	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
)

var invalidSchema = Rule{
	ID: "invalid-schema", Severity: Medium,
	Summary: "has a tool that clients may refuse",
	Fires:   "An input schema whose root is not an object, a `required` name without its property, a `$ref` that leads nowhere or to the network, two tools of one name or one without, a union at the top of an input schema, an invalid `x-mcp-header`, and any fault for which the entry's client drops one tool of several.",
	Quiet:   "Local `$ref`s, unions inside a schema or in a client that rewrites them, and objects or arrays that leave their contents open.",
	Why:     "Clients drop such a tool, and some model APIs refuse the whole request.",
	Advice:  "Update the server. An old release often breaks when its dependencies move on.",

	SharedRemedy: "update the server, or report this to its author",
}

// refusedTools gives the faults that concern every client, and then those that concern only some.
func (p Probed) refusedTools() []Finding {
	problems := tooldef.Lint(p.Listing)
	findings := p.findings(&invalidSchema, problems)
	passingOn := p
	passingOn.Entries = slices.DeleteFunc(slices.Clone(p.Entries), func(s *inventory.Server) bool { return s.Client.Protocol.RewritesUnions })
	if len(passingOn.Entries) > 0 || len(p.Entries) == 0 {
		findings = append(findings, passingOn.findings(&invalidSchema, tooldef.TopUnions(p.Listing))...)
	}
	for _, entry := range p.Entries {
		alone := p
		alone.Entries = []*inventory.Server{entry}
		for _, drop := range p.Dropped(entry) {
			if !slices.ContainsFunc(problems, func(named tooldef.Problem) bool { return named.Tool == drop.Tool }) {
				drop.What += ", so " + entry.Client.Name + " drops the tool"
				findings = append(findings, alone.findings(&invalidSchema, []tooldef.Problem{drop})...)
			}
		}
	}
	return findings
}
