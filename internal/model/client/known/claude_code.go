package known

import (
	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// Source: code.claude.com/docs (mcp, managed-mcp, permissions, sub-agents), and version 2.1 as run.
var claudeCode = client.Client{
	ID: "claude-code", Name: "Claude Code", InTerminal: true,
	Log: &claudeCodeLog,
	Places: []client.Place{
		{
			Path: "~/.claude.json",
			Keys: []document.Route{{"mcpServers"}, {"projects", "*", "mcpServers"}},
			// The rest of the file is account data and history.
			Keep: []document.Route{
				{"mcpServers"}, {"projects", "*", "mcpServers"}, {"projects", "*", "disabledMcpServers"},
				{"projects", "*", "disabledMcpjsonServers"}, {"projects", "*", "enabledMcpjsonServers"},
				{"projects", "*", "enableAllProjectMcpServers"}, {"projects", "*", "hasTrustDialogAccepted"},
			},
			Rejects: &client.Rejects{
				Comments: client.Confirmed, TrailingComma: client.Confirmed, Empty: client.Confirmed,
				Effect: "calls the file corrupt and exits", Fatal: true,
			},
		},
		{Path: "./.mcp.json", Upwards: client.ToRoot, Readers: []string{"copilot", "vscode", "visual-studio", "qwen"}},
		{Path: "~/.mcp.json", Scope: client.Project, Rank: -5, Legacy: true},
		{Path: "<system>/managed-mcp.json"},
		{Path: "~/.claude/agents/*.md", Settings: true, Optional: true},
		{Path: "./.claude/agents/*.md", Settings: true, Optional: true},
		{Path: "~/.claude/settings.json", Settings: true, Instead: "~/.claude.json"},
		{Path: "~/.claude/mcp.json", Instead: "~/.claude.json"},
		{Path: "~/.claude/.mcp.json", Instead: "~/.claude.json"},
		{Path: "./.claude/settings.json", Settings: true, Instead: ".mcp.json"},
		{Path: "./.claude/settings.local.json", Scope: client.Local, Settings: true, Instead: ".mcp.json"},
		{Path: "./.claude/mcp.json", Instead: ".mcp.json"},
		{Path: "./.claude-plugin/plugin.json", Scope: client.Plugin, Settings: true, Dialect: &claudePluginDialect},
	},
	Moves: []client.Move{
		{Variable: "CLAUDE_CONFIG_DIR", From: "~/.claude.json", Append: ".claude.json"},
		{Variable: "CLAUDE_CONFIG_DIR", From: "~/.claude"},
	},
	System: client.SystemFolders{
		Linux: "/etc/claude-code", MacOS: "/Library/Application Support/ClaudeCode", Windows: "%ProgramFiles%/ClaudeCode",
	},
	Dialect: client.Dialect{
		Shape: client.Confirmed, Observed: true,
		Write:   client.Types{Stdio: "stdio", HTTP: "http", SSE: "sse"},
		Accepts: claudeTypes, NeedsType: client.RemoteEntries,
		OtherOff: client.Confirmed, OffHint: "switch it off with /mcp in Claude Code, or remove the entry",
		Variables: claudeCodeVariables,
		NoCwd:     true, Extend: extendClaudeCode, Check: checkClaudeCode,
	},
	Rejects:         client.Rejects{Comments: client.Confirmed, TrailingComma: client.Confirmed, Effect: "ignores the whole file"},
	Tools:           claudeCodeTools,
	Protocol:        claudeCodeProtocol,
	Start:           claudeCodeStart,
	AfterInstall:    client.Reminders{Project: "Claude Code will ask you to approve a project's server"},
	Precedence:      client.Confirmed,
	ProjectVariable: "CLAUDE_PROJECT_DIR",
	Discover:        discoverClaudeFiles,
	Recognise:       recogniseClaudePlugin,
	Toggles:         claudeToggles,
	Apply:           applyClaudeSettings,
	Compile:         compileClaudeLists,
}

func extendClaudeCode(e *client.Entry) {
	readClaudePlaceholder(e)
	reportIgnoredCwd(e)
	e.Cwd = ""
	for header := range e.With(client.Header) {
		for _, ref := range client.References(header.Text) {
			if ref.Style == client.Braces && (ref.Name == "NPM_TOKEN" || ref.Name == "ANTHROPIC_API_KEY") {
				e.Report(header.Name, client.Problem{
					Fault: client.Unexpanded, Pos: header.Node.Pos,
					Message: "Claude Code leaves ${" + ref.Name + "} empty in a header, even when it is set",
					Remedy:  "export the value under another name, and refer to that",
				})
			}
		}
	}
}
