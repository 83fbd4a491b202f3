package known

import "github.com/mcpvet/mcpvet/internal/model/client"

// Source: cline/cline (schemas.ts, paths.ts, envExpansion.ts, McpHub.ts).
var cline = client.Client{
	ID: "cline", Name: "Cline",
	Places: []client.Place{
		{Path: "~/.cline/data/settings/cline_mcp_settings.json"},
		{Path: "<app>/*/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json", Legacy: true},
	},
	Moves: []client.Move{
		{Variable: "CLINE_MCP_SETTINGS_PATH", From: "~/.cline/data/settings/cline_mcp_settings.json"},
		{Variable: "CLINE_DATA_DIR", From: "~/.cline/data"},
		{Variable: "CLINE_DIR", From: "~/.cline"},
	},
	Dialect: client.Dialect{
		Shape: client.Confirmed,
		Write: client.Types{HTTP: "streamableHttp", SSE: "sse"}, Untyped: client.SSE,
		Off: []client.Switch{client.Disabled}, OtherOff: client.Confirmed, ApproveKeys: []string{"autoApprove"},
		Variables: client.Variables{Expands: client.EnvColon, Others: client.Confirmed},
	},
	Inherits: inheritsBasics,
}
