package known

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// Anthropic documents little of this file, so the facts here rest on users' reports.
// Source for an extension's manifest: modelcontextprotocol/mcpb (MANIFEST.md, shared/config.ts).
var claudeDesktop = client.Client{
	ID: "claude-desktop", Name: "Claude Desktop",
	Protocol: client.Protocol{Reported: true, Limit: client.Limit{Default: time.Minute}, Refuses: typeScript1Quirks, Messages: typeScriptMessages},
	Log:      &claudeDesktopLog,
	Places: []client.Place{
		{Path: claudeStoreFolder + "/claude_desktop_config.json", On: host.Windows, Legacy: true},
		{Path: "<app>/Claude/claude_desktop_config.json"},
		{Path: "<app>/claude/claude_desktop_config.json", On: host.Linux, Legacy: true},
	},
	Dialect: client.Dialect{
		Shape: client.Reported, StdioOnly: true,
		OtherOff: client.Reported, OffHint: "remove the entry",
		Variables: client.Variables{Others: client.Reported},
		NoCwd:     true, Extend: reportIgnoredCwd,
	},
	Start: client.Start{FromDesktop: true},
	Rejects: client.Rejects{
		Comments: client.Reported, TrailingComma: client.Reported, BOM: client.Reported, Effect: "loads no server from it",
	},
	AfterInstall: client.Reminders{User: "quit Claude Desktop before this is written: while it runs, it reportedly overwrites outside edits"},
	Inherits:     inheritsBasics,
	Discover:     claudeDesktopExtensions,
	Apply:        ignoreOutsideStore,
}

func reportIgnoredCwd(e *client.Entry) {
	if e.Cwd != "" {
		e.Report("cwd", client.Problem{
			Fault: client.Unread, Minor: true, Message: e.Source.Client.Verb(e.Dialect().Shape, `ignores "cwd"`),
			Remedy: "remove it, and give the server absolute paths or its own folder flag",
		})
	}
}

const claudeStoreFolder = "<local>/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude"

var claudeExtensionDialect = client.Dialect{
	BundledRuntime: true,
	Variables:      client.Variables{Expands: client.Braces | client.Input | client.Editor},
	// The app itself works out how to run an extension of the type "uv".
	Extend: func(e *client.Entry) { e.Partial = e.Node.Get("type").Scalar() == "uv" },
}

// ignoreOutsideStore marks the files that Windows hides from the MSIX app, as its own folder has one of that name.
func ignoreOutsideStore(site *client.Site, c *client.Client, entries []*client.Entry) []client.Problem {
	var problems []client.Problem
	for _, name := range []string{"claude_desktop_config.json", "extensions-installations.json"} {
		for _, live := range site.Paths(c, claudeStoreFolder+"/"+name) {
			if _, err := os.Stat(live); err != nil {
				continue
			}
			hidden := slices.DeleteFunc(slices.Clone(entries), func(e *client.Entry) bool {
				return e.Source.File != filepath.Join(appDirOn(site.Machine, host.Windows), "Claude", name)
			})
			for _, problem := range client.IgnoreFiles(hidden, "reportedly reads only the file of this name in its package's folder", "move them to "+site.Machine.Display(live)) {
				problem.Evidence = client.Reported
				problems = append(problems, problem)
			}
		}
	}
	return problems
}

func appDirOn(m host.Machine, system string) string {
	m.OS = system
	return m.AppDir()
}

// extensionPlatform is a manifest's word for the system that an app's folder is from: a stand-in home may be from any.
func extensionPlatform(m host.Machine, dir string) string {
	switch filepath.Dir(dir) {
	case appDirOn(m, host.Linux):
		return "linux"
	case appDirOn(m, host.MacOS):
		return "darwin"
	}
	return "win32"
}

// withOverrides swaps a platform's command, args and env in. What they replace stays in the entry, as it may hold a secret.
func withOverrides(config *document.Node, platform string) *document.Node {
	overrides := config.Get("platform_overrides", platform)
	if !overrides.Is(document.Map) {
		return config
	}
	used, unused := document.NewMap(), document.NewMap()
	for _, field := range overrides.Fields {
		if slices.Contains([]string{"command", "args", "env"}, field.Key) && !field.Value.Is(document.Null) {
			used.Fields = append(used.Fields, field)
		}
	}
	for _, field := range config.Fields {
		switch {
		case field.Key == "platform_overrides":
			unused.Fields = append(unused.Fields, slices.DeleteFunc(slices.Clone(field.Value.Fields), func(f document.Field) bool { return f.Key == platform })...)
		case used.Get(field.Key) != nil:
			unused.Fields = append(unused.Fields, field)
		default:
			used.Fields = append(used.Fields, field)
		}
	}
	used.Pos, used.Fields = config.Pos, append(used.Fields, document.Field{Key: "platform_overrides", Value: unused})
	return used
}

func claudeDesktopExtensions(site *client.Site, c *client.Client) []client.Source {
	var sources []client.Source
	for _, app := range []string{"<app>/Claude", "<app>/claude", claudeStoreFolder} {
		for _, index := range site.Settings(c, app+"/extensions-installations.json") {
			dir := filepath.Dir(index.File)
			for _, extension := range index.Root.Get("extensions").Members() {
				id := filepath.Base(extension.Key)
				route := document.Route{"extensions", extension.Key, "manifest", "server"}
				if server := index.Root.Get(route...); server.Get("mcp_config") != nil || server.Get("type").Scalar() != "uv" {
					route = route.To("mcp_config")
				}
				place := &client.Place{Scope: client.Plugin, Dialect: &claudeExtensionDialect, Keys: []document.Route{route}}
				source := client.Source{
					Place: place, File: index.File,
					Single: cmp.Or(extension.Value.Get("manifest", "name").Scalar(), extension.Key),
					Reshape: func(config *document.Node) *document.Node {
						return withOverrides(config, extensionPlatform(site.Machine, dir))
					},
					Provided: map[string]string{
						"__dirname": filepath.Join(dir, "Claude Extensions", id),
						"HOME":      site.Machine.Home,
						"DESKTOP":   filepath.Join(site.Machine.Home, "Desktop"),
						"DOCUMENTS": filepath.Join(site.Machine.Home, "Documents"),
						"DOWNLOADS": filepath.Join(site.Machine.Home, "Downloads"),
					},
				}
				if site.ReadSettings(c, place, filepath.Join(dir, "Claude Extensions Settings", id+".json")).Get("isEnabled").IsFalse() {
					source.Off, source.Step = "the extension is switched off", "switch it on under Extensions in Claude Desktop's settings"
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
