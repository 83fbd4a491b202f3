package known

import "github.com/mcpvet/mcpvet/internal/model/client"

// These facts rest on the client tables of other tools.
var lmStudio = client.Client{
	ID: "lm-studio", Name: "LM Studio",
	Places: []client.Place{{Path: "~/.lmstudio/mcp.json"}, {Path: "~/.cache/lm-studio/mcp.json", Legacy: true}},
}
