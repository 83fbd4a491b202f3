package rule

import (
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var autoApprove = Rule{
	ID: "auto-approve", Severity: Medium,
	Summary: "lets every tool run unasked",
	Fires:   "`trust: true`, `*` among the approved tools, a permission rule for a whole server, and their equivalents.",
	Quiet:   "A list of named tools, and a key that this client ignores.",
	Why:     "The approval also covers tools that the server adds later, and calls that an injected prompt makes.",
	Advice:  "Take the approval away with `mcpvet fix --rule auto-approve`, and approve the harmless tools by name.",
	entry: func(facts *Facts, s *inventory.Server) []Finding {
		findings := fromProblems(s.Problems, client.Approved, Medium)
		findings = findings[:min(len(findings), 1)]
		for i, f := range findings {
			findings[i].Offer = withdrawApproval(facts.Machine, s, f)
			findings[i].Caution = s.Client.Name + " will ask before it calls a tool, and may refuse the call where nobody can answer"
		}
		return findings
	},
}

// withdrawApproval takes away the approval of all tools, and leaves those of single ones.
func withdrawApproval(m host.Machine, s *inventory.Server, f Finding) func(*document.Document) []document.Edit {
	if f.File != "" {
		isUsers := host.Holds(m.Home, f.File)
		if !isUsers && !host.Holds(m.Project, f.File) {
			return nil
		}
		return func(settings *document.Document) []document.Edit { return unlist(settings.Root, nil, f.Pos) }
	}
	node, route := s.Node.Get(f.Subject), s.Route.To(f.Subject)
	switch {
	case !isEditable(s) || f.Subject == "sandboxEnabled": // to take a sandbox away is no cure
		return nil
	case node.Is(document.List):
		return offering(without(node, route, "*"))
	}
	return offering(document.Delete(route))
}

// unlist takes the item that stands at a place, and its repeats, out of its list.
func unlist(n *document.Node, route document.Route, at document.Pos) (edits []document.Edit) {
	for _, item := range n.Elements() {
		if item.Pos == at {
			return []document.Edit{without(n, route, item.Text)}
		}
	}
	for _, field := range n.Members() {
		edits = append(edits, unlist(field.Value, route.To(field.Key), at)...)
	}
	return edits
}

func without(list *document.Node, route document.Route, text string) document.Edit {
	items := slices.DeleteFunc(slices.Clone(list.Items), func(item *document.Node) bool { return item.Text == text })
	return document.Set(route, document.NewList(items...))
}
