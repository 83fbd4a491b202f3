package known

import "github.com/mcpvet/mcpvet/internal/model/client"

// These facts rest on the client tables of other tools.
var warp = client.Client{
	ID: "warp", Name: "Warp",
	Places:  []client.Place{{Path: "~/.warp/.mcp.json"}, {Path: "./.warp/.mcp.json"}},
	Dialect: client.Dialect{CwdKey: "working_directory"},
}
