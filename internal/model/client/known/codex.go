package known

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// Source: openai/codex (config/src/mcp_types.rs, rmcp-client/src/utils.rs), and 0.177 as run.
var codex = client.Client{
	ID: "codex", Name: "Codex CLI", InTerminal: true,
	Key: document.Route{"mcp_servers"},
	Places: []client.Place{
		{Path: "~/.codex/config.toml", Settings: true},
		{Path: "./.codex/config.toml", Settings: true, Upwards: client.ToGitRoot},
		{Path: "~/.codex/*.config.toml", Settings: true, Optional: true, Rank: 1},
		{Path: "<system>/config.toml", Settings: true, Rank: -35},
		{Path: "<system>/managed_config.toml", Settings: true},
	},
	Moves:  []client.Move{{Variable: "CODEX_HOME", From: "~/.codex"}},
	System: client.SystemFolders{Linux: "/etc/codex", MacOS: "/etc/codex", Windows: "%ProgramData%/OpenAI/Codex"},
	Dialect: client.Dialect{
		Shape: client.Confirmed, Observed: true, Fatal: true,
		HeadersKey: "http_headers", Untyped: client.HTTP, NoSSE: true, RequiredKey: "required",
		Off: []client.Switch{client.Enabled}, OtherOff: client.Confirmed,
		AllowKey: "enabled_tools", DenyKey: "disabled_tools",
		Variables: codexVariables,
		Forward:   codexForward,
		Extend:    extendCodex, Check: checkCodex, Loses: codexLoses,
	},
	Tools:        codexTools,
	Protocol:     codexProtocol,
	Start:        codexStart,
	AfterInstall: client.Reminders{Project: "Codex CLI reads a project's file only once you trust the project"},
	Precedence:   client.Confirmed,
	Merges:       true,
	Inherits:     codexInherits,
	Discover:     codexPlugins,
	Apply:        applyCodexSettings,
	Compile:      compileCodexRequirements,
}

func extendCodex(e *client.Entry) {
	// Another file may supply the rest. The inventory checks that one does.
	e.Partial = true
	if e.Transport == client.SSE {
		e.Report("type", client.Problem{
			Minor: true, Message: "Codex CLI has no SSE transport, and will speak Streamable HTTP to this URL",
			Remedy: e.NoSSERemedy(),
		})
	}
	// It reads no type.
	if e.Transport != "" && e.Transport != client.Stdio {
		e.Transport = client.HTTP
	}
	if key := "default_tools_approval_mode"; e.Node.Get(key).Scalar() == "approve" {
		e.Report(key, client.Problem{
			Fault: client.Approved, Message: "with " + e.Pair(key, "approve") + ", Codex CLI runs every tool of this server unasked",
			Remedy: "write " + e.Pair(key, "writes") + ", and approve single tools under tools.NAME",
		})
	}
}

var (
	codexPluginDialect  = client.Dialect{Forward: codexForward}
	codexPluginFile     = client.Place{Scope: client.Plugin, Bare: true, Optional: true, Keys: codexPluginKeys, Dialect: &codexPluginDialect}
	codexPluginManifest = client.Place{Scope: client.Plugin, Settings: true, Optional: true, Keys: codexPluginKeys, Dialect: &codexPluginDialect}
	codexPluginKeys     = []document.Route{{"mcpServers"}, {"mcp_servers"}}
)

func codexPlugins(site *client.Site, c *client.Client) []client.Source {
	var sources []client.Source
	config := site.Settings(c, "~/.codex/config.toml")
	for _, plugin := range site.Paths(c, "~/.codex/plugins/cache/*/*") {
		versions := site.Glob(plugin, "*")
		if len(versions) == 0 {
			continue
		}
		root := slices.MaxFunc(versions, func(a, b string) int {
			if order, ok := advisory.Compare("npm", filepath.Base(a), filepath.Base(b)); ok {
				return order
			}
			return strings.Compare(a, b)
		})
		template := client.Source{Off: "the plugin is not enabled", Provided: map[string]string{"PLUGIN_ROOT": root, "CLAUDE_PLUGIN_ROOT": root}}
		id := filepath.Base(plugin) + "@" + filepath.Base(filepath.Dir(plugin))
		template.Step = fmt.Sprintf("write enabled = true under [plugins.%q] in ~/.codex/config.toml", id)
		for _, file := range config {
			if state := file.Root.Get("plugins", id); state != nil && !state.Get("enabled").IsFalse() {
				template.Off, template.Step = "", ""
			}
		}
		sources = append(sources, pluginSources(site, c, template, root, ".codex-plugin", &codexPluginFile, &codexPluginManifest)...)
	}
	return sources
}
