package known

import "github.com/mcpvet/mcpvet/internal/model/client"

// These facts rest on the client tables of other tools.
var kimi = client.Client{
	ID: "kimi", Name: "Kimi Code", InTerminal: true,
	Places: []client.Place{
		{Path: "~/.kimi-code/mcp.json"},
		{Path: "~/.kimi/mcp.json", Legacy: true},
		{Path: "./.kimi-code/mcp.json"},
	},
	Dialect: client.Dialect{
		Off: []client.Switch{client.Enabled}, AllowKey: "enabledTools", DenyKey: "disabledTools",
		Forward: client.Forward{Bearer: "bearerTokenEnvVar"},
	},
}
