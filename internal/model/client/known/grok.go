package known

import (
	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// These facts rest on the client tables of other tools.
var grok = client.Client{
	ID: "grok", Name: "Grok CLI", InTerminal: true,
	Key:     document.Route{"mcp_servers"},
	Places:  []client.Place{{Path: "~/.grok/config.toml", Settings: true}, {Path: "./.grok/config.toml", Settings: true}},
	Dialect: client.Dialect{Off: []client.Switch{client.Enabled}},
}
