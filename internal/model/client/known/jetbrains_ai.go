package known

import "github.com/mcpvet/mcpvet/internal/model/client"

// These facts rest on the client tables of other tools.
var jetBrainsAI = client.Client{
	ID: "jetbrains-ai", Name: "JetBrains AI Assistant",
	Places: []client.Place{{Path: "~/.ai/mcp/mcp.json"}, {Path: "./.ai/mcp/mcp.json"}},
}
