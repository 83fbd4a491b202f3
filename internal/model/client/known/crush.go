package known

import (
	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// Source: charmbracelet/crush (README, config.go, load.go).
var crush = client.Client{
	ID: "crush", Name: "Crush",
	Key: document.Route{"mcp"},
	Places: []client.Place{
		{Path: "~/.config/crush/crush.json", Settings: true},
		{Path: "./crush.json", Settings: true},
		{Path: "./.crush.json", Settings: true, Rank: 1},
		{Path: "~/.config/crush/crushrc", Settings: true, Script: true},
		{Path: "./crushrc", Settings: true, Script: true},
		{Path: "./.crushrc", Settings: true, Script: true},
	},
	Moves: []client.Move{
		{Variable: "CRUSH_GLOBAL_CONFIG", From: "~/.config/crush"},
		{Variable: "XDG_CONFIG_HOME", From: "~/.config"},
	},
	Dialect: client.Dialect{
		Shape:   client.Confirmed,
		Write:   client.Types{Stdio: "stdio", HTTP: "http", SSE: "sse"},
		Accepts: []string{"stdio", "http", "sse"}, NeedsType: client.AllEntries,
		Off: []client.Switch{client.Disabled}, OtherOff: client.Confirmed,
		AllowKey: "enabled_tools", DenyKey: "disabled_tools",
		Variables: client.Variables{Expands: client.Braces | client.Bare | client.Defaulted, Others: client.Confirmed, Substitutes: true},
	},
}
