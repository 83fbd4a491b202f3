package known

import "github.com/mcpvet/mcpvet/internal/model/client"

// These facts rest on the client tables of other tools.
var rovoDev = client.Client{
	ID: "rovodev", Name: "Rovo Dev", InTerminal: true,
	Places:  []client.Place{{Path: "~/.rovodev/mcp.json"}},
	Dialect: client.Dialect{TypeKey: "transport", Write: client.Types{Stdio: "stdio", HTTP: "http", SSE: "sse"}},
	Apply: func(site *client.Site, c *client.Client, entries []*client.Entry) []client.Problem {
		for _, file := range site.Settings(c, "~/.rovodev/config.yml") {
			for _, e := range entries {
				switchOffListedIn(e, client.Settings{Root: file.Root}, "mcp", "disabledMcpServers")
			}
		}
		return nil
	},
}
