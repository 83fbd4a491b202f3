package known

import (
	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// These facts rest on the client tables of other tools.
var vibe = client.Client{
	ID: "vibe", Name: "Mistral Vibe", InTerminal: true,
	Key:     document.Route{"mcp_servers"},
	Places:  []client.Place{{Path: "~/.vibe/config.toml", Settings: true}},
	Dialect: client.Dialect{Listed: true, TypeKey: "transport", Write: client.Types{Stdio: "stdio", HTTP: "http"}},
}
