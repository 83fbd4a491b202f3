package known

import (
	"path/filepath"
	"strings"

	"github.com/mcpvet/mcpvet/internal/model/client"
)

// Source: cursor.com/docs/mcp. Plugins, permissions and the off switch rest on reports.
var cursor = client.Client{
	ID: "cursor", Name: "Cursor",
	Log: &cursorLog,
	Places: []client.Place{
		{Path: "~/.cursor/mcp.json"},
		{Path: "./.cursor/mcp.json", Readers: []string{"visual-studio"}},
	},
	Dialect: client.Dialect{
		Shape: client.Confirmed, SplitsCommand: true,
		OtherOff: client.Reported, OffHint: "switch it off in Cursor's MCP settings, or remove the entry",
		Variables: client.Variables{
			Expands: client.EnvColon | client.Editor, Others: client.Confirmed, Doubtful: client.Braces | client.Defaulted,
		},
	},
	Tools:      client.Tools{Loading: client.Deferred},
	Precedence: client.Reported,
	Discover:   cursorPlugins,
	Apply:      applyCursorPermissions,
}

var cursorPluginFile = client.Place{
	Scope: client.Plugin, Bare: true, Optional: true,
	Dialect: &client.Dialect{Variables: client.Variables{Expands: client.EnvColon | client.Editor | client.Braces | client.Defaulted}},
}

func cursorPlugins(site *client.Site, c *client.Client) []client.Source {
	var sources []client.Source
	for _, folder := range []string{"local/*", "cache/*", "cache/*/*", "cache/*/*/*"} {
		for _, root := range site.Paths(c, "~/.cursor/plugins/"+folder) {
			for _, file := range site.Glob(root, "*mcp.json") {
				if name := filepath.Base(file); name == "mcp.json" || name == ".mcp.json" {
					provided := map[string]string{"CURSOR_PLUGIN_ROOT": root, "CLAUDE_PLUGIN_ROOT": root}
					sources = append(sources, client.Source{Place: &cursorPluginFile, File: file, Provided: provided})
				}
			}
		}
	}
	return sources
}

func applyCursorPermissions(site *client.Site, c *client.Client, entries []*client.Entry) []client.Problem {
	for _, file := range site.Settings(c, "~/.cursor/permissions.json", "./.cursor/permissions.json") {
		for _, rule := range file.Root.Get("mcpAllowlist").Elements() {
			for _, e := range entries {
				if rule.Text == e.Name+":*" || rule.Text == "*:*" {
					approveAll(e, file, rule, client.Reported, "allow single tools instead, as "+e.Name+":TOOL")
				}
			}
		}
	}
	return nil
}

var cursorLog = client.Log{
	Files: []string{"<app>/Cursor/logs/*/window*/exthost/anysphere.cursor-mcp/MCP *.log"},
	Owns: func(file, server string) bool {
		name := filepath.Base(file)
		return name == "MCP user-"+server+".log" || strings.HasPrefix(name, "MCP project-") && strings.HasSuffix(name, "-"+server+".log")
	},
	Failure: errorLine,
}
