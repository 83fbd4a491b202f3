package known

import (
	"fmt"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// Source: continuedev/continue (docs, deep-dives/mcp.mdx).
var continueDev = client.Client{
	ID: "continue", Name: "Continue",
	Places: []client.Place{
		{Path: "~/.continue/config.yaml", Settings: true},
		{Path: "./.continue/mcpServers/*.yaml"},
		{Path: "./.continue/mcpServers/*.yml"},
		{Path: "./.continue/mcpServers/*.json", Legacy: true, Dialect: &continueJSONDialect},
		{Path: "~/.continue/mcpServers/*.yaml", Legacy: true},
		{Path: "~/.continue/mcpServers/*.json", Legacy: true, Dialect: &continueJSONDialect},
	},
	Dialect: client.Dialect{
		Shape: client.Confirmed, Listed: true, HeadersIn: "requestOptions",
		Write:     client.Types{HTTP: "streamable-http", SSE: "sse"},
		Accepts:   []string{"stdio", "sse", "streamable-http"},
		Variables: client.Variables{Expands: client.Secrets, Others: client.Reported},
		Preamble: func(name string) []document.Field {
			return []document.Field{
				{Key: "name", Value: document.NewString(name)}, {Key: "version", Value: document.NewString("0.0.1")},
				{Key: "schema", Value: document.NewString("v1")},
			}
		},
		// "uses" names a block that is defined elsewhere.
		Extend: func(e *client.Entry) { e.Partial = e.Node.Get("uses") != nil },
	},
	Apply: checkContinueHeaders,
}

// JSON files there are copies from other clients.
var continueJSONDialect = client.Dialect{Variables: client.Variables{Expands: client.Secrets}}

func checkContinueHeaders(_ *client.Site, _ *client.Client, entries []*client.Entry) []client.Problem {
	for _, e := range entries {
		if e.Ignored || !e.Dialect().Listed {
			continue
		}
		for _, key := range []string{"name", "version"} {
			if e.Root.Get(key) == nil {
				e.Refuse("header", fmt.Sprintf("the file has no %q of its own", key), "start the file with name, version and schema: v1")
				break
			}
		}
		if e.Node.Get("name") == nil && !e.Partial {
			e.Refuse("name", "the entry has no name", "add "+e.Pair("name", "NAME"))
		}
	}
	return nil
}
