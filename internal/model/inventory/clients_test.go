package inventory

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
)

const (
	plain        = `{"mcpServers": {"wren": {"command": "wren-mcp"}}}`
	servers      = `{"servers": {"wren": {"command": "wren-mcp"}}}`
	table        = "[mcp_servers.wren]\ncommand = \"wren-mcp\"\n"
	listForm     = `{"mcp": {"wren": {"type": "local", "command": ["wren-mcp"]}}}`
	gooseForm    = "extensions:\n  dev: {type: builtin}\n  wren: {type: stdio, cmd: wren-mcp, args: [], enabled: true}\n"
	continueForm = "name: x\nversion: 0.0.1\nschema: v1\nmcpServers:\n  - {name: wren, command: wren-mcp}\n"
)

func TestEveryClient(t *testing.T) {
	// A path is on Linux unless it says otherwise. <app> is tried on all three systems.
	cases := []struct{ id, scope, path, content string }{
		{"claude-desktop", "user", "<app>/Claude/claude_desktop_config.json", plain},
		{"claude-desktop", "user", "~/.config/claude/claude_desktop_config.json", plain},
		{"claude-desktop", "user", "windows ~/AppData/Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude/claude_desktop_config.json", plain},
		{"claude-desktop", "plugin", "<app>/Claude/extensions-installations.json", `{"extensions": {"x.y": {"manifest": {"name": "wren", "server": {"mcp_config": {"command": "wren-mcp"}}}}}}`},
		{"claude-code", "user", "~/.claude.json", plain},
		{"claude-code", "local", "~/.claude.json", `{"projects": {"/srv/shop": ` + plain + `}}`},
		{"claude-code", "project", ".mcp.json", plain},
		{"claude-code", "project", "~/.mcp.json", plain},
		{"claude-code", "project", ".claude/agents/a.md", "---\nname: a\nmcpServers:\n  - github\n  - wren: {command: wren-mcp}\n---\ntext: [\n"},
		{"claude-code", "managed", "/etc/claude-code/managed-mcp.json", plain},
		{"claude-code", "managed", "darwin /Library/Application Support/ClaudeCode/managed-mcp.json", plain},
		{"claude-code", "managed", "windows /C:/Program Files/ClaudeCode/managed-mcp.json", plain},
		{"cursor", "user", "~/.cursor/mcp.json", plain},
		{"cursor", "project", ".cursor/mcp.json", plain},
		{"cursor", "plugin", "~/.cursor/plugins/cache/market/wren/1a2b/.mcp.json", plain},
		{"vscode", "user", "<app>/Code/User/mcp.json", servers},
		{"vscode", "user", "<app>/Code/User/profiles/-5a1/mcp.json", servers},
		{"vscode", "user", "<app>/Code - Insiders/User/settings.json", `{"mcp": ` + servers + `}`},
		{"vscode", "user", "~/.vscode-server/data/User/mcp.json", servers},
		{"vscode", "project", ".vscode/mcp.json", servers},
		{"vscode", "project", ".vscode/settings.json", `{"mcp.servers": {"wren": {"command": "wren-mcp"}}}`},
		{"vscode", "project", "shop.code-workspace", `{"settings": {"mcp": ` + servers + `}}`},
		{"vscode", "project", ".devcontainer/devcontainer.json", `{"customizations": {"vscode": {"mcp": ` + servers + `}}}`},
		{"windsurf", "user", "~/.codeium/windsurf/mcp_config.json", plain},
		{"windsurf", "user", "darwin ~/.config/devin/mcp_config.json", plain},
		{"windsurf", "user", "windows ~/AppData/Roaming/devin/mcp_config.json", plain},
		{"windsurf", "local", ".devin/mcp_config.local.json", plain},
		{"gemini", "user", "~/.gemini/settings.json", plain},
		{"gemini", "project", ".gemini/settings.json", plain},
		{"gemini", "plugin", "~/.gemini/extensions/x/gemini-extension.json", plain},
		{"gemini", "managed", "/etc/gemini-cli/system-defaults.json", plain},
		{"gemini", "managed", "darwin /Library/Application Support/GeminiCli/settings.json", plain},
		{"gemini", "managed", "windows /C:/ProgramData/gemini-cli/settings.json", plain},
		{"codex", "user", "~/.codex/config.toml", table},
		{"codex", "user", "~/.codex/work.config.toml", table},
		{"codex", "project", ".codex/config.toml", table},
		{"codex", "plugin", "~/.codex/plugins/cache/market/x/1.0.0/.mcp.json", plain},
		{"codex", "managed", "windows /C:/ProgramData/OpenAI/Codex/config.toml", table},
		{"opencode", "user", "windows ~/.config/opencode/opencode.jsonc", listForm},
		{"opencode", "project", ".opencode/opencode.json", `{"mcp": {"servers": {"wren": {"type": "local", "command": ["wren-mcp"]}}}}`},
		{"opencode", "managed", "darwin /Library/Application Support/opencode/opencode.json", listForm},
		{"copilot", "user", "~/.copilot/mcp-config.json", plain},
		{"copilot", "project", ".github/mcp.json", `{"wren": {"command": "wren-mcp"}}`},
		{"zed", "user", "windows ~/AppData/Roaming/Zed/settings.json", `{"context_servers": {"wren": {"command": "wren-mcp"}}}`},
		{"zed", "project", ".zed/settings.json", `{"context_servers": {"wren": {"command": {"path": "wren-mcp", "args": []}}}}`},
		{"cline", "user", "~/.cline/data/settings/cline_mcp_settings.json", `{"mcpServers": {"wren": {"transport": {"type": "stdio", "command": "wren-mcp"}}}}`},
		{"cline", "user", "<app>/Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json", plain},
		{"roo", "user", "<app>/Code/User/globalStorage/rooveterinaryinc.roo-cline/settings/mcp_settings.json", plain},
		{"kilo", "project", "kilo.jsonc", listForm},
		{"kilo", "project", ".kilocode/mcp.json", plain},
		{"continue", "user", "~/.continue/config.yaml", continueForm},
		{"continue", "project", ".continue/mcpServers/x.json", plain},
		{"goose", "user", "~/.config/goose/config.yaml", gooseForm},
		{"goose", "user", "windows ~/AppData/Roaming/Block/goose/config/config.yaml", gooseForm},
		{"amazonq", "user", "~/.aws/amazonq/cli-agents/x.json", plain},
		{"kiro", "user", "~/.kiro/settings/mcp.json", `{"powers": ` + plain + `}`},
		{"crush", "project", ".crush.json", `{"mcp": {"wren": {"type": "stdio", "command": "wren-mcp"}}}`},
		{"visual-studio", "user", "~/.mcp.json", servers},
		{"qwen", "user", "~/.qwen/settings.json", plain},
		{"amp", "user", "~/.config/amp/settings.json", `{"amp.mcpServers": {"wren": {"command": "wren-mcp"}}}`},
		{"antigravity", "user", "~/.gemini/antigravity/mcp_config.json", plain},
		{"droid", "project", ".factory/mcp.json", plain},
		{"junie", "project", ".junie/mcp/mcp.json", plain},
		{"jetbrains-ai", "user", "~/.ai/mcp/mcp.json", plain},
		{"copilot-jetbrains", "user", "windows ~/AppData/Local/github-copilot/intellij/mcp.json", servers},
		{"lm-studio", "user", "~/.cache/lm-studio/mcp.json", plain},
		{"trae", "user", "<app>/Trae/User/mcp.json", plain},
		{"warp", "project", ".warp/.mcp.json", plain},
		{"kimi", "user", "~/.kimi/mcp.json", plain},
		{"augment", "local", ".augment/settings.local.json", plain},
		{"rovodev", "user", "~/.rovodev/mcp.json", plain},
		{"vibe", "user", "~/.vibe/config.toml", "[[mcp_servers]]\nname = \"wren\"\ncommand = \"wren-mcp\"\n"},
		{"grok", "project", ".grok/config.toml", table},
	}
	apps := map[string]string{host.Linux: "~/.config", host.MacOS: "~/Library/Application Support", host.Windows: "~/AppData/Roaming"}
	covered := map[string]bool{}
	for _, c := range cases {
		covered[c.id] = true
		for system, app := range apps {
			path, named := strings.CutPrefix(c.path, system+" ")
			if !named && !strings.HasPrefix(path, "<app>") && (system != host.Linux || strings.HasPrefix(path, "darwin ") || strings.HasPrefix(path, "windows ")) {
				continue
			}
			t.Run(system+"/"+path, func(t *testing.T) {
				m := hosttest.New(t)
				m.OS = system
				file := hosttest.Write(t, m, strings.Replace(path, "<app>", app, 1), c.content)
				inv := Load(m, Options{})
				if len(inv.Servers) != 1 || len(inv.Files) != 1 {
					t.Fatalf("found %d servers in %d files, want one in one", len(inv.Servers), len(inv.Files))
				}
				s := inv.Servers[0]
				got := fmt.Sprint(s.Client.ID, s.Scope, s.Name, s.Command, host.SameFile(s.File.File, file), s.Problems, s.File.Problems, s.Pos.Line > 0 && s.Pos.Column > 0)
				if want := fmt.Sprint(c.id, client.Scope(c.scope), "wren", "wren-mcp", true, []int{}, []int{}, true); got != want {
					t.Errorf("got %s\nwant %s", got, want)
				}
			})
		}
	}
	for _, id := range known.IDs() {
		if !covered[id] {
			t.Errorf("%s has no case", id)
		}
	}
}

func TestVariablesMovePathsUnlessTheHomeIsAStandIn(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	for _, c := range []struct{ variable, value, path, content string }{
		{"CLAUDE_CONFIG_DIR", "/moved", "/moved/.claude.json", plain},
		{"CODEX_HOME", "/moved", "/moved/config.toml", table},
		{"GEMINI_CLI_HOME", "/moved", "/moved/.gemini/settings.json", plain},
		{"GEMINI_CLI_SYSTEM_SETTINGS_PATH", "/moved/s.json", "/moved/s.json", plain},
		{"COPILOT_HOME", "/moved", "/moved/mcp-config.json", plain},
		{"XDG_CONFIG_HOME", "/moved", "/moved/opencode/opencode.json", listForm},
		{"XDG_CONFIG_HOME", "/mo[v]ed*", "/mo[v]ed*/Code/User/profiles/1/mcp.json", servers},
		{"OPENCODE_CONFIG", "/moved/o.json", "/moved/o.json", listForm},
		{"VSCODE_PORTABLE", "/moved", "/moved/user-data/User/mcp.json", servers},
		{"GOOSE_PATH_ROOT", "/moved", "/moved/config/config.yaml", gooseForm},
		{"CLINE_DIR", "/moved", "/moved/data/settings/cline_mcp_settings.json", plain},
		{"UNUSED", "/", "/etc/claude-code/managed-mcp.json", plain},
	} {
		m := hosttest.New(t)
		m.Environ = append(m.Environ, c.variable+"="+hosttest.Path(m, c.value))
		hosttest.Write(t, m, c.path, c.content)
		if found := len(Load(m, Options{}).Servers); found != 1 {
			t.Errorf("%s: found %d servers, want 1", c.variable, found)
		}
		if found := len(Load(m.WithHome(m.Home), Options{}).Servers); found != 0 {
			t.Errorf("%s: found %d servers outside a stand-in home", c.variable, found)
		}
	}
}

func TestSwitchesOutsideTheEntry(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	plugin := `{"version": 2, "plugins": {"kit@market": [{"installPath": "HOME/kit"}]}}`
	for name, c := range map[string]struct {
		files   map[string]string
		enabled bool
	}{
		"disabled for this project":   {map[string]string{"~/.claude.json": `{"mcpServers": {"wren": {"command": "x"}}, "projects": {"HOME/project": {"disabledMcpServers": ["wren"]}}}`}, false},
		"disabled for another":        {map[string]string{"~/.claude.json": `{"mcpServers": {"wren": {"command": "x"}}, "projects": {"/srv": {"disabledMcpServers": ["wren"]}}}`}, true},
		"project server not approved": {map[string]string{".mcp.json": plain, ".claude/settings.local.json": `{"disabledMcpjsonServers": ["wren"]}`}, false},
		"denied by an administrator":  {map[string]string{"~/.claude.json": plain, "/etc/claude-code/managed-settings.json": `{"deniedMcpServers": [{"serverCommand": ["wren-mcp"]}]}`}, false},
		"plugin on":                   {map[string]string{"~/.claude/plugins/installed_plugins.json": plugin, "~/kit/.mcp.json": `{"wren": {"command": "x"}}`, "~/.claude/settings.json": `{"enabledPlugins": {"kit@market": true}}`}, true},
		"plugin off":                  {map[string]string{"~/.claude/plugins/installed_plugins.json": plugin, "~/kit/.claude-plugin/plugin.json": plain}, false},
		"excluded":                    {map[string]string{"~/.gemini/settings.json": `{"mcp": {"excluded": ["wren"]}, "mcpServers": {"wren": {"command": "x"}}}`}, false},
		"excluded by a checkout":      {map[string]string{"~/.gemini/settings.json": plain, ".gemini/settings.json": `{"mcp": {"excluded": ["wren"]}}`}, true},
		"not allowed":                 {map[string]string{"~/.gemini/settings.json": `{"mcp": {"allowed": ["a"]}, "mcpServers": {"wren": {"command": "x"}}}`}, false},
		"Copilot's list":              {map[string]string{"~/.copilot/mcp-config.json": plain, "~/.copilot/settings.json": `{"disabledMcpServers": ["wren"]}`}, false},
		"untrusted project":           {map[string]string{".codex/config.toml": table, "~/.codex/config.toml": "[projects.\"HOME/project\"]\ntrust_level = \"untrusted\"\n"}, false},
		"Codex plugin on":             {map[string]string{"~/.codex/plugins/cache/m/x/1.0.0/.mcp.json": plain, "~/.codex/config.toml": "[plugins.\"x@m\"]\nenabled = true\n"}, true},
		"Rovo's list":                 {map[string]string{"~/.rovodev/mcp.json": plain, "~/.rovodev/config.yml": "mcp:\n  disabledMcpServers: [wren]\n"}, false},
		"extension off": {map[string]string{
			"~/.config/Claude/extensions-installations.json":     `{"extensions": {"x": {"manifest": {"server": {"mcp_config": {"command": "node"}}}}}}`,
			"~/.config/Claude/Claude Extensions Settings/x.json": `{"isEnabled": false}`,
		}, false},
	} {
		m := hosttest.New(t)
		for path, content := range c.files {
			hosttest.Write(t, m, path, strings.ReplaceAll(content, "HOME", m.Home))
		}
		if found := Load(m, Options{}).Servers; len(found) != 1 || found[0].Enabled() != c.enabled {
			t.Errorf("%s: found %d servers; want one, with enabled %v", name, len(found), c.enabled)
		}
	}
}

func TestToolFilters(t *testing.T) {
	m := hosttest.New(t)
	hosttest.Write(t, m, "~/.claude.json", plain)
	hosttest.Write(t, m, ".claude/settings.json", `{"permissions": {"deny": ["mcp__wren__write_*", "mcp__other__read"], "allow": ["mcp__wren__list"]}}`)
	hosttest.Write(t, m, "~/.codex/config.toml", table+"enabled_tools = [\"read\", \"write_file\"]\ndisabled_tools = [\"write_file\"]\n")
	hosttest.Write(t, m, "~/.config/opencode/opencode.json", listForm)
	hosttest.Write(t, m, "opencode.json", `{"tools": {"wren*": false, "wren_read": true}}`)
	found := Load(m, Options{}).Servers
	if len(found) != 3 {
		t.Fatalf("found %d servers, want 3", len(found))
	}
	for _, s := range found {
		if !s.Filter.Permits("read") || s.Filter.Permits("write_file") || !s.Filter.Limits() {
			t.Errorf("%s has the filter %+v", s.Client.ID, s.Filter)
		}
	}
}
