package known

import "github.com/mcpvet/mcpvet/internal/model/client"

// These facts rest on the client tables of other tools.
var antigravity = client.Client{
	ID: "antigravity", Name: "Antigravity",
	Places: []client.Place{
		{Path: "~/.gemini/config/mcp_config.json"},
		{Path: "~/.gemini/antigravity/mcp_config.json", Legacy: true},
		{Path: "./.agents/mcp_config.json"},
	},
	Dialect: client.Dialect{URLKeys: []string{"serverUrl"}},
}
