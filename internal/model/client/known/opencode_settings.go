package known

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

var opencodeTools = client.Tools{Loading: client.Upfront, FilterHint: `"tools": {"SERVER_TOOL": false}`, Outside: &opencodeToolRules}

var opencodeToolRules = client.OutsideFilter{
	Edits: func(config *document.Node, server string, keep, _ []string) []document.Edit {
		// The last rule that matches decides, so the broad one comes first.
		var edits []document.Edit
		for _, rule := range config.Get("tools").Members() {
			if tool, ours := strings.CutPrefix(rule.Key, server+"_"); ours && tool != "*" && rule.Value.IsTrue() && !slices.Contains(keep, tool) {
				edits = append(edits, document.Set(document.Route{"tools", rule.Key}, document.NewBool(false)))
			}
		}
		edits = append(edits, document.Set(document.Route{"tools", server + "_*"}, document.NewBool(false)))
		for _, tool := range keep {
			edits = append(edits, document.Set(document.Route{"tools", server + "_" + tool}, document.NewBool(true)))
		}
		return edits
	},
}

func applyOpencodeTools(site *client.Site, c *client.Client, entries []*client.Entry) []client.Problem {
	var templates []string
	for _, place := range c.Places {
		templates = append(templates, place.Path)
	}
	settings := site.Settings(c, templates...)
	for _, e := range entries {
		for _, file := range append(settings[:len(settings):len(settings)], client.Settings{Root: e.Root}) {
			for _, rule := range slices.Concat(file.Root.Get("tools").Members(), file.Root.Get("permission").Members()) {
				applyOpencodeRule(e, rule.Key, rule.Value.IsFalse() || rule.Value.Scalar() == "deny")
			}
		}
	}
	return nil
}

// applyOpencodeRule reads one rule about SERVER_TOOL. A later rule overrides an earlier one.
func applyOpencodeRule(e *client.Entry, pattern string, hidden bool) {
	tool, named := strings.CutPrefix(pattern, e.Name+"_")
	if !named {
		if !strings.HasSuffix(pattern, "*") || !client.Match(pattern, e.Name+"_") {
			return
		}
		tool = "*"
	}
	switch {
	case tool == "*" && hidden:
		e.Filter = client.Filter{Allow: []string{}}
	case tool == "*":
		e.Filter = client.Filter{}
	case hidden:
		e.Filter.Deny = append(e.Filter.Deny, tool)
	case e.Filter.Allow != nil:
		e.Filter.Allow = append(e.Filter.Allow, tool)
	}
}
