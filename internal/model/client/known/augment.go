package known

import "github.com/mcpvet/mcpvet/internal/model/client"

// These facts rest on the client tables of other tools.
var augment = client.Client{
	ID: "augment", Name: "Augment",
	Places: []client.Place{
		{Path: "~/.augment/settings.json", Settings: true},
		{Path: "./.augment/settings.json", Settings: true},
		{Path: "./.augment/settings.local.json", Scope: client.Local, Settings: true},
	},
}
