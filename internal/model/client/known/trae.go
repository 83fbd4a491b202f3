package known

import "github.com/mcpvet/mcpvet/internal/model/client"

// These facts rest on the client tables of other tools.
var trae = client.Client{
	ID: "trae", Name: "Trae",
	Places: []client.Place{{Path: "<app>/Trae/User/mcp.json"}, {Path: "./.trae/mcp.json"}},
}
