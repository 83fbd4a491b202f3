package known

import (
	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// Source: block/goose (config-files.md). The remote form rests on reports.
var goose = client.Client{
	ID: "goose", Name: "Goose",
	Key: document.Route{"extensions"},
	Places: []client.Place{
		{Path: "~/.config/goose/config.yaml", NotOn: host.Windows, Settings: true},
		{Path: "<app>/Block/goose/config/config.yaml", On: host.Windows, Settings: true},
	},
	Moves: []client.Move{{Variable: "XDG_CONFIG_HOME", From: "~/.config"}},
	Dialect: client.Dialect{
		Shape:      client.Confirmed,
		BuiltIn:    []string{"builtin", "platform", "frontend", "inline_python"},
		CommandKey: "cmd", EnvKey: "envs", URLKeys: []string{"uri"},
		Write: client.Types{Stdio: "stdio", HTTP: "streamable_http", SSE: "sse"}, NeedsType: client.AllEntries,
		Off: []client.Switch{client.Enabled}, OtherOff: client.Confirmed, AllowKey: "available_tools",
		Forward: client.Forward{Env: "env_keys", FromKeyring: true},
		Extras: func(name string) []document.Field {
			return []document.Field{{Key: "name", Value: document.NewString(name)}, {Key: "enabled", Value: document.NewBool(true)}}
		},
		Extend: func(e *client.Entry) {
			// Goose writes an empty list for "all tools".
			if len(e.Filter.Allow) == 0 {
				e.Filter.Allow = nil
			}
		},
	},
}
