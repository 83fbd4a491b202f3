package known

import "github.com/mcpvet/mcpvet/internal/model/client"

// These facts rest on reports.
var droid = client.Client{
	ID: "droid", Name: "Factory Droid", InTerminal: true,
	Places: []client.Place{{Path: "~/.factory/mcp.json"}, {Path: "./.factory/mcp.json"}},
	Dialect: client.Dialect{
		Write: client.Types{Stdio: "stdio", HTTP: "http", SSE: "sse"}, NeedsType: client.RemoteEntries,
		Off:       []client.Switch{client.Disabled},
		Variables: client.Variables{Expands: client.Braces, Others: client.Reported, Only: []client.Role{client.Env, client.Header}},
	},
}
