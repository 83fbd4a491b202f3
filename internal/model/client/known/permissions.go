package known

import (
	"cmp"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// applyPermissions reads permissions.allow and permissions.deny, whose rules look like mcp__server__tool.
func applyPermissions(entries []*client.Entry, file client.Settings) {
	permissions := file.Root.Get("permissions")
	if permissions == nil {
		return
	}
	byName := map[string][]*client.Entry{}
	for _, e := range entries {
		byName[permissionName(e.Name)] = append(byName[permissionName(e.Name)], e)
	}
	hiding := client.ToolRule{Hides: true, Setting: "permissions.deny in " + file.Shown}
	for _, rule := range permissions.Get("deny").Strings() {
		server, tool := splitPermission(rule)
		concerned := byName[server]
		if rule == "*" || strings.Contains(server, "*") {
			concerned = entries
		} else {
			rule = server + "__" + tool
		}
		for _, e := range concerned {
			addToolPattern(e, permissionName(e.Name)+"__", rule, client.Match, hiding)
		}
	}
	for _, rule := range permissions.Get("allow").Elements() {
		// A wildcard for the server works only to deny or to ask.
		if server, tool := splitPermission(rule.Text); tool == "*" {
			for _, e := range byName[server] {
				approveAll(e, file, rule, client.Confirmed, "allow single tools instead, as "+server+"__TOOL")
			}
		}
	}
}

func splitPermission(rule string) (server, tool string) {
	name, isMCP := strings.CutPrefix(rule, "mcp__")
	if !isMCP {
		return "", ""
	}
	name, tool, _ = strings.Cut(name, "__")
	return "mcp__" + name, cmp.Or(tool, "*")
}

// addToolPattern reads a pattern for the names that a client gives to tools: prefix, and then the tool's plain name.
func addToolPattern(e *client.Entry, prefix, pattern string, match func(pattern, name string) bool, rule client.ToolRule) {
	fixed := pattern
	if wildcard := strings.IndexAny(pattern, "*?"); wildcard >= 0 {
		fixed = pattern[:min(wildcard, len(prefix))]
	}
	switch {
	case strings.HasSuffix(pattern, "*") && match(pattern, prefix):
		e.Filter.Add(rule)
	case strings.HasPrefix(pattern, prefix), fixed != pattern && strings.HasPrefix(prefix, fixed):
		rule.Covers = func(tool string) bool { return match(pattern, prefix+plainName(tool, "")) }
		e.Filter.Add(rule)
	}
}

func approveAll(e *client.Entry, file client.Settings, rule *document.Node, evidence client.Evidence, remedy string) {
	e.Report(rule.Text, client.Problem{
		Fault: client.Approved, Evidence: evidence, File: file.File, Pos: rule.Pos, Remedy: remedy,
		Message: "with " + rule.Text + ", " + e.Source.Client.Verb(evidence, "runs every tool of this server unasked"),
	})
}
