package known

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/client"
	"github.com/mcpvet/mcpvet/internal/document"
)

// switchOffListed turns an entry off if the list under keys names it.
func switchOffListed(e *client.Entry, settings *document.Node, keys ...string) {
	if slices.Contains(settings.Get(keys...).Strings(), e.Name) {
		e.Off = "listed in " + strings.Join(keys, ".")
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
func applyPermissions(e *client.Entry, file client.Settings, evidence client.Evidence) {
	permissions := file.Root.Get("permissions")
	if permissions == nil {
		return
	}
	server := permissionName(e.Name)
	for _, rule := range permissions.Get("deny").Strings() {
		if tool, ok := strings.CutPrefix(rule, server+"__"); ok {
			e.Filter.Deny = append(e.Filter.Deny, tool)
		} else if rule == server || rule == "mcp__*" {
			e.Filter.Deny = append(e.Filter.Deny, "*")
		}
	}
	for _, rule := range permissions.Get("allow").Elements() {
		if rule.Text == server || rule.Text == server+"__*" {
			approveAll(e, file, rule, evidence, "allow single tools instead, as "+server+"__TOOL")
			return
		}
	}
}

func approveAll(e *client.Entry, file client.Settings, rule *document.Node, evidence client.Evidence, remedy string) {
	e.Report(rule.Text, client.Problem{
		Fault: client.Approved, Evidence: evidence, File: file.File, Pos: rule.Pos, Remedy: remedy,
		Message: "with " + rule.Text + ", " + e.Source.Client.Verb(evidence, "runs every tool of this server unasked"),
	})
}
