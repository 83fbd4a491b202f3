package known

import (
	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// Source: zed-industries/zed (ContextServerSettingsContent) for the shape; the rest rests on reports.
var zed = client.Client{
	ID: "zed", Name: "Zed",
	Key: document.Route{"context_servers"},
	Places: []client.Place{
		{Path: "~/.config/zed/settings.json", NotOn: host.Windows, Settings: true},
		{Path: "<app>/Zed/settings.json", On: host.Windows, Settings: true},
		{Path: "./.zed/settings.json", Settings: true},
	},
	Moves: []client.Move{{Variable: "XDG_CONFIG_HOME", From: "~/.config"}},
	Dialect: client.Dialect{
		Shape: client.Confirmed,
		Off:   []client.Switch{client.Enabled}, OtherOff: client.Reported,
		Variables: client.Variables{Others: client.Reported},
		// An entry with neither a command nor a URL configures an extension.
		Extend: func(e *client.Entry) { e.Partial = true },
	},
}
