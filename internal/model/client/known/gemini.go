package known

import (
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// Source: google-gemini/gemini-cli (configuration.md, mcp-server.md, environmentSanitization.ts), and 0.72 as run.
var gemini = client.Client{
	ID: "gemini", Name: "Gemini CLI", ProjectAlias: "workspacePath", InTerminal: true,
	Places: []client.Place{
		{Path: "~/.gemini/settings.json", Settings: true},
		{Path: "./.gemini/settings.json", Settings: true},
		{Path: "<system>/settings.json", Settings: true},
		{Path: "<system>/system-defaults.json", Settings: true, Rank: -35},
		{Path: "~/.gemini/extensions/*/gemini-extension.json", Scope: client.Plugin, Settings: true},
	},
	Moves: []client.Move{
		{Variable: "GEMINI_CLI_HOME", From: "~"},
		{Variable: "GEMINI_CLI_SYSTEM_SETTINGS_PATH", From: "<system>/settings.json"},
		{Variable: "GEMINI_CLI_SYSTEM_DEFAULTS_PATH", From: "<system>/system-defaults.json"},
	},
	System: client.SystemFolders{
		Linux: "/etc/gemini-cli", MacOS: "/Library/Application Support/GeminiCli", Windows: "%ProgramData%/gemini-cli",
	},
	Dialect: client.Dialect{
		Shape: client.Confirmed, Observed: true,
		URLKeys: []string{"url", "httpUrl"}, Write: client.Types{HTTP: "http", SSE: "sse"},
		OtherOff: client.Confirmed, OffHint: `run "gemini mcp disable NAME", or list it in mcp.excluded`, WarnsOfUnknown: true,
		AllowKey: "includeTools", DenyKey: "excludeTools", ApproveKeys: []string{"trust"},
		Variables: geminiVariables,
		Coerces:   true, Extend: extendGemini, Check: checkGemini, Loses: geminiLoses,
	},
	Rejects: client.Rejects{
		TrailingComma: client.Confirmed, BOM: client.Confirmed, Empty: client.Confirmed, Effect: "will not start", Fatal: true,
	},
	Tools:        geminiTools,
	Protocol:     geminiProtocol,
	Start:        geminiStart,
	AfterInstall: client.Reminders{Project: "Gemini CLI starts servers only in a folder that you trust"},
	Precedence:   client.Confirmed,
	Inherits:     geminiInherits,
	Toggles:      geminiToggles,
	Apply:        applyGeminiSettings,
	Compile:      compileGeminiLists,
}
