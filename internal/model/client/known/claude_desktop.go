package known

import (
	"cmp"
	"path/filepath"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// Anthropic documents little of this file, so every fact here rests on users' reports.
var claudeDesktop = client.Client{
	ID: "claude-desktop", Name: "Claude Desktop",
	Log: &claudeDesktopLog,
	Places: []client.Place{
		{Path: "<app>/Claude/claude_desktop_config.json"},
		{Path: "<app>/claude/claude_desktop_config.json", On: host.Linux, Legacy: true},
		{Path: claudeStoreFolder + "/claude_desktop_config.json", On: host.Windows, Legacy: true},
	},
	Dialect: client.Dialect{
		Shape: client.Reported, StdioOnly: true,
		OtherOff: client.Reported, OffHint: "remove the entry",
		Variables: client.Variables{Others: client.Reported},
	},
	Rejects: client.Rejects{
		Comments: client.Reported, TrailingComma: client.Reported, BOM: client.Reported, Effect: "loads no server from it",
	},
	AfterInstall: client.Reminders{User: "quit Claude Desktop before this is written: while it runs, it reportedly overwrites outside edits"},
	Inherits:     inheritsBasics,
	Discover:     claudeDesktopExtensions,
}

const claudeStoreFolder = "<local>/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude"

var claudeExtensionDialect = client.Dialect{
	BundledRuntime: true,
	Variables:      client.Variables{Expands: client.Braces | client.Input | client.Editor},
}

func claudeDesktopExtensions(site *client.Site, c *client.Client) []client.Source {
	var sources []client.Source
	for _, app := range []string{"<app>/Claude", "<app>/claude", claudeStoreFolder} {
		for _, index := range site.Settings(c, app+"/extensions-installations.json") {
			dir := filepath.Dir(index.File)
			for _, extension := range index.Root.Get("extensions").Members() {
				id := filepath.Base(extension.Key)
				place := &client.Place{
					Scope: client.Plugin, Dialect: &claudeExtensionDialect,
					Keys: []document.Route{{"extensions", extension.Key, "manifest", "server", "mcp_config"}},
				}
				source := client.Source{
					Place: place, File: index.File,
					Single: cmp.Or(extension.Value.Get("manifest", "name").Scalar(), extension.Key),
					Provided: map[string]string{
						"__dirname": filepath.Join(dir, "Claude Extensions", id),
						"HOME":      site.Machine.Home,
						"DESKTOP":   filepath.Join(site.Machine.Home, "Desktop"),
						"DOCUMENTS": filepath.Join(site.Machine.Home, "Documents"),
						"DOWNLOADS": filepath.Join(site.Machine.Home, "Downloads"),
					},
				}
				if site.ReadSettings(c, place, filepath.Join(dir, "Claude Extensions Settings", id+".json")).Get("isEnabled").IsFalse() {
					source.Off = "the extension is switched off"
				}
				sources = append(sources, source)
			}
		}
	}
	return sources
}

var claudeDesktopLog = client.Log{
	Files:   []string{"~/Library/Logs/Claude/mcp-server-*.log", "<app>/Claude/logs/mcp-server-*.log", claudeStoreFolder + "/logs/mcp-server-*.log"},
	Owns:    func(file, server string) bool { return filepath.Base(file) == "mcp-server-"+server+".log" },
	Failure: errorLine,
}
