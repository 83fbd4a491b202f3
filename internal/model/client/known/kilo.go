package known

import (
	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// Kilo Code follows opencode today, and followed Roo Code before. All of it rests on reports.
var kilo = client.Client{
	ID: "kilo", Name: "Kilo Code",
	Key: document.Route{"mcp"},
	Places: []client.Place{
		{Path: "~/.config/kilo/kilo.json", Settings: true, Dialect: &kiloUserDialect},
		{Path: "~/.config/kilo/kilo.jsonc", Settings: true, Dialect: &kiloUserDialect},
		{Path: "./kilo.json", Settings: true},
		{Path: "./kilo.jsonc", Settings: true},
		{Path: "./.kilo/kilo.json", Settings: true},
		{Path: "./.kilo/kilo.jsonc", Settings: true},
		{Path: "./.kilocode/mcp.json", Legacy: true, Keys: []document.Route{{"mcpServers"}}, Dialect: &kiloLegacyDialect},
		{Path: "<app>/*/User/globalStorage/kilocode.kilo-code/settings/mcp_settings.json", Legacy: true, Keys: []document.Route{{"mcpServers"}}, Dialect: &kiloLegacyDialect},
	},
	Moves:   []client.Move{{Variable: "XDG_CONFIG_HOME", From: "~/.config"}},
	Dialect: kiloDialect(0),
}

// Only the user's own file expands variables.
var kiloUserDialect = kiloDialect(client.CurlyEnv | client.CurlyFile)

func kiloDialect(expands client.Style) client.Dialect {
	return client.Dialect{
		CommandList: true, EnvKey: "environment", NeedsType: client.AllEntries,
		Write: client.Types{Stdio: "local", HTTP: "remote", SSE: "remote"},
		Off:   []client.Switch{client.Enabled}, Extend: extendOpencode,
		Variables: client.Variables{Expands: expands, Others: client.Reported},
	}
}

var kiloLegacyDialect = client.Dialect{
	Write: client.Types{HTTP: "streamable-http", SSE: "sse"},
	Off:   []client.Switch{client.Disabled}, DenyKey: "disabledTools", ApproveKeys: []string{"alwaysAllow"},
	Variables: client.Variables{Expands: client.EnvColon | client.Editor},
}
