package known

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// Source: GitHub Copilot CLI 1.0 as run. It also reads a project's .mcp.json, which is listed under Claude Code.
var copilot = client.Client{
	ID: "copilot", Name: "Copilot CLI", InTerminal: true,
	Log: &copilotLog,
	Places: []client.Place{
		{Path: "~/.copilot/mcp-config.json", Loose: true},
		{Path: "./.github/mcp.json", Bare: true, Rejects: &client.Rejects{Comments: client.Confirmed, TrailingComma: client.Confirmed, BOM: client.Confirmed, Effect: "ignores the whole file"}},
	},
	Moves:  []client.Move{{Variable: "COPILOT_HOME", From: "~/.copilot"}},
	System: copilotSystem,
	Dialect: client.Dialect{
		Shape: client.Confirmed, Observed: true,
		Write:   client.Types{Stdio: "local", HTTP: "http", SSE: "sse"},
		Accepts: []string{"local", "stdio", "http", "streamable-http", "sse"}, Untyped: client.HTTP,
		Off: []client.Switch{client.Disabled}, OtherOff: client.Confirmed, AllowKey: "tools", DenyKey: "excludeTools",
		Extras: func(string) []document.Field {
			return []document.Field{{Key: "tools", Value: document.NewStrings([]string{"*"})}}
		},
		Variables: copilotVariables,
		Check:     checkCopilot,
	},
	Rejects:      client.Rejects{Empty: client.Confirmed, Effect: "exits with an error", Fatal: true},
	Tools:        copilotTools,
	Protocol:     copilotProtocol,
	Start:        copilotStart,
	Borrows:      "claude-code",
	AfterInstall: client.Reminders{Project: "Copilot CLI reads a project's file only in a folder that you trust"},
	Precedence:   client.Confirmed,
	Toggles:      copilotToggles,
	Apply:        applyCopilotSettings,
	Compile:      compileCopilotLists,
}

var copilotLog = client.Log{
	Files: []string{"~/.copilot/logs/process-*.log"},
	Failure: func(lines []string, server string) (string, time.Time) {
		line := lines[len(lines)-1]
		_, fields, _ := strings.Cut(line, "MCP server connection failed ")
		var failure map[string]string
		if json.Unmarshal([]byte(fields), &failure) != nil || failure["server_name"] != server {
			return "", time.Time{}
		}
		// The server's own words say most, and the rest is long.
		return strings.TrimPrefix(failure["stderr_detail"]+"; "+failure["raw_error"], "; "), timeOf(line)
	},
}
