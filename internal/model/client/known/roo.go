package known

import "github.com/mcpvet/mcpvet/internal/model/client"

// Source: Roo Code's docs and McpHub.ts. The user path and the off switch rest on reports.
var roo = client.Client{
	ID: "roo", Name: "Roo Code",
	Places: []client.Place{
		{Path: "<app>/Code/User/globalStorage/rooveterinaryinc.roo-cline/settings/mcp_settings.json"},
		{Path: "<app>/*/User/globalStorage/rooveterinaryinc.roo-cline/settings/mcp_settings.json", Legacy: true},
		{Path: "./.roo/mcp.json"},
	},
	Dialect: client.Dialect{
		Shape:   client.Confirmed,
		Write:   client.Types{HTTP: "streamable-http", SSE: "sse"},
		Accepts: []string{"stdio", "streamable-http", "sse"}, NeedsType: client.RemoteEntries,
		Off: []client.Switch{client.Disabled}, OtherOff: client.Reported,
		DenyKey: "disabledTools", ApproveKeys: []string{"alwaysAllow"},
		Variables: client.Variables{Expands: client.EnvColon | client.Editor, Others: client.Confirmed},
	},
	Precedence: client.Confirmed,
}
