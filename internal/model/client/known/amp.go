package known

import (
	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// These facts rest on reports.
var amp = client.Client{
	ID: "amp", Name: "Amp",
	Key: document.Route{"amp.mcpServers"},
	Places: []client.Place{
		{Path: "~/.config/amp/settings.json", Settings: true},
		{Path: "~/.config/amp/settings.jsonc", Settings: true},
		{Path: "./.amp/settings.json", Settings: true},
		{Path: "./.amp/settings.jsonc", Settings: true},
	},
	Dialect: client.Dialect{Variables: client.Variables{Expands: client.Braces, Others: client.Reported}},
	Tools:   client.Tools{FilterHint: "amp.tools.disable"},
}
