package known

import (
	"strconv"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// Source: charmbracelet/crush (README, config.go, load.go, mcp/init.go, mcp/tools.go).
var crush = client.Client{
	ID: "crush", Name: "Crush", InTerminal: true,
	Protocol: client.Protocol{
		Limit:    client.Limit{Default: 10 * time.Second, Keys: timeoutIn(time.Second), Shared: true, ZeroIsUnset: true},
		Fallback: client.IfUntyped,
	},
	Key: document.Route{"mcp"},
	Places: []client.Place{
		{Path: "~/.config/crush/crush.json", Settings: true},
		{Path: "./crush.json", Settings: true, Upwards: client.ToGitRoot},
		{Path: "./.crush.json", Settings: true, Upwards: client.ToGitRoot, Rank: 1},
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
		Accepts: []string{"stdio", "http", "sse"}, NeedsType: client.AllEntries, NoCwd: true,
		Off: []client.Switch{client.Disabled}, OtherOff: client.Confirmed,
		AllowKey: "enabled_tools", DenyKey: "disabled_tools",
		Variables: client.Variables{
			Expands: client.Braces | client.Bare | client.Defaulted, Others: client.Confirmed, TildeInCommand: true, Substitutes: true,
		},
		Extend: func(e *client.Entry) {
			e.Partial = true
			allowAllIfEmpty(e)
		},
		Check: func(e *client.Entry) {
			crushKinds().check(e)
			refuseNested(e)
		},
		// All the files are decoded as one, so a wrongly typed value keeps Crush from starting.
		Loses: func(e *client.Entry, key string) client.Loss {
			if crushKinds().stopAt(e, key) && !e.Node.Is(document.Null) {
				return client.LosesConfig
			}
			return client.LosesEntry
		},
	},
	Rejects: client.Rejects{
		Comments: client.Confirmed, TrailingComma: client.Confirmed, BOM: client.Confirmed, Effect: "does not start", Fatal: true,
	},
	Precedence: client.Confirmed,
	Merges:     true,
	Apply:      applyCrush,
}

// Crush's decoder takes null for any value.
func crushKinds() kinds {
	return kinds{
		"type": aString.orNull(), "command": aString.orNull(), "url": aString.orNull(), "args": aList.withNulls(),
		"env": aMap.withNulls(), "headers": aMap.withNulls(), "disabled": aSwitch.orNull(), "oauth": aSwitch.orNull(),
		"enabled_tools": aList.withNulls(), "disabled_tools": aList.withNulls(),
		"timeout": {name: "a whole number", outer: document.Number, nullable: true, parses: func(text string) bool {
			_, err := strconv.Atoi(text)
			return err == nil
		}},
	}
}

func applyCrush(_ *client.Site, _ *client.Client, entries []*client.Entry) []client.Problem {
	typed := map[string]bool{}
	for _, e := range entries {
		typed[e.Name] = typed[e.Name] || !e.Ignored && !e.Source.InProject() && e.Node.Get("type") != nil
	}
	for _, e := range entries {
		// A project's entry takes its type from the user's, which it changes key by key.
		if typed[e.Name] && e.Node.Get("type") == nil {
			e.Problems = withoutSubject(e.Problems, "type")
		}
	}
	return refuseRemarks(entries)
}
