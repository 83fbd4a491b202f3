package known

import "github.com/mcpvet/mcpvet/internal/model/client"

// These facts rest on the client tables of other tools.
var junie = client.Client{
	ID: "junie", Name: "Junie",
	Places: []client.Place{{Path: "~/.junie/mcp/mcp.json"}, {Path: "./.junie/mcp/mcp.json"}},
}
