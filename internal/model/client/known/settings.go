package known

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// switchOffListed turns an entry off if the list under keys names it.
func switchOffListed(e *client.Entry, settings *document.Node, keys ...string) {
	if slices.Contains(settings.Get(keys...).Strings(), e.Name) {
		e.Off, e.Step = "listed in "+strings.Join(keys, "."), "take it off that list"
	}
}

// permissionName is how permission rules name a server. Its tools follow after two more underscores.
func permissionName(server string) string {
	return "mcp__" + strings.Map(func(r rune) rune {
		if r == '-' || r >= '0' && r <= '9' || r < 0x80 && r|0x20 >= 'a' && r|0x20 <= 'z' {
			return r
		}
		return '_'
	}, server)
}

// applyPermissions reads permissions.allow and permissions.deny, whose rules look like mcp__server__tool.
func applyPermissions(entries []*client.Entry, file client.Settings) {
	permissions := file.Root.Get("permissions")
	if permissions == nil {
		return
	}
	byName := map[string][]*client.Entry{"mcp__*": entries}
	for _, e := range entries {
		byName[permissionName(e.Name)] = append(byName[permissionName(e.Name)], e)
	}
	for _, rule := range permissions.Get("deny").Strings() {
		server, tool := splitPermission(rule)
		for _, e := range byName[server] {
			e.Filter.Deny = append(e.Filter.Deny, tool)
		}
	}
	for _, rule := range permissions.Get("allow").Elements() {
		// mcp__* works only to deny or to ask.
		if server, tool := splitPermission(rule.Text); tool == "*" && server != "mcp__*" {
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

func approveAll(e *client.Entry, file client.Settings, rule *document.Node, evidence client.Evidence, remedy string) {
	e.Report(rule.Text, client.Problem{
		Fault: client.Approved, Evidence: evidence, File: file.File, Pos: rule.Pos, Remedy: remedy,
		Message: "with " + rule.Text + ", " + e.Source.Client.Verb(evidence, "runs every tool of this server unasked"),
	})
}
