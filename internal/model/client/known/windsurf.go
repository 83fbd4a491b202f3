package known

import (
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// Windsurf became Devin Desktop in 2026, and both sets of files are in use. Source: docs.windsurf.com and
// docs.devin.ai for the shape and the tool limit; the paths rest on reports.
var windsurf = client.Client{
	ID: "windsurf", Name: "Windsurf",
	Places: []client.Place{
		{Path: "~/.config/devin/mcp_config.json", NotOn: host.Windows, Dialect: &devinDialect},
		{Path: "<app>/devin/mcp_config.json", On: host.Windows, Dialect: &devinDialect},
		{Path: "./.devin/mcp_config.json", Dialect: &devinDialect},
		{Path: "~/.codeium/windsurf/mcp_config.json", Legacy: true},
		{Path: "~/.codeium/mcp_config.json", Legacy: true},
		{Path: "./.devin/mcp_config.local.json", Scope: client.Local, Legacy: true, Dialect: &devinDialect},
		{Path: "~/.config/devin/config.json", NotOn: host.Windows, Settings: true, Legacy: true, Dialect: &devinDialect},
		{Path: "<app>/devin/config.json", On: host.Windows, Settings: true, Legacy: true, Dialect: &devinDialect},
		{Path: "./.devin/config.json", Settings: true, Legacy: true, Dialect: &devinDialect},
		{Path: "./.devin/config.local.json", Scope: client.Local, Settings: true, Legacy: true, Dialect: &devinDialect},
	},
	Moves: []client.Move{{Variable: "XDG_CONFIG_HOME", From: "~/.config"}},
	Dialect: client.Dialect{
		Shape: client.Reported, URLKeys: []string{"serverUrl", "url"},
		Off: []client.Switch{client.Disabled}, OtherOff: client.Reported, DenyKey: "disabledTools",
		Variables: client.Variables{Expands: client.EnvColon | client.File, Others: client.Reported},
	},
	Tools: client.Tools{MaxCount: 100, CountEvidence: client.Confirmed},
	Apply: applyDevinPermissions,
}

var devinDialect = client.Dialect{
	Shape: client.Reported, URLKeys: []string{"url", "serverUrl"}, TypeKey: "transport", Write: client.Types{SSE: "sse"},
	Off: []client.Switch{client.Disabled}, OtherOff: client.Reported, DenyKey: "disabledTools",
	Variables: client.Variables{Expands: client.EnvColon | client.File, Others: client.Reported},
}

func applyDevinPermissions(site *client.Site, c *client.Client, entries []*client.Entry) []client.Problem {
	user := "~/.config/devin/config.json"
	if site.Machine.OS == host.Windows {
		user = "<app>/devin/config.json"
	}
	for _, file := range site.Settings(c, user, "./.devin/config.json", "./.devin/config.local.json") {
		applyPermissions(entries, file)
	}
	return nil
}
