package known

import "github.com/mcpvet/mcpvet/internal/model/client"

// Qwen Code began as a fork of Gemini CLI. The user path and httpUrl were observed in 0.15; the rest rests on reports.
var qwen = client.Client{
	ID: "qwen", Name: "Qwen Code",
	Places: []client.Place{
		{Path: "~/.qwen/settings.json", Settings: true},
		{Path: "./.qwen/settings.json", Settings: true},
	},
	Dialect: client.Dialect{
		URLKeys: []string{"httpUrl", "url"}, SSEKey: "url", Untyped: client.SSE,
		AllowKey: "includeTools", DenyKey: "excludeTools", ApproveKeys: []string{"trust"},
		Variables: client.Variables{Expands: client.Braces | client.Bare, Others: client.Reported},
	},
	Precedence: client.Reported,
	Apply: func(site *client.Site, c *client.Client, entries []*client.Entry) []client.Problem {
		settings := site.Settings(c, "~/.qwen/settings.json", "./.qwen/settings.json")
		for _, e := range entries {
			applyAllowedAndExcluded(e, settings)
		}
		return nil
	},
}
