//go:build linux

package rig

import (
	"maps"
	"slices"
)

var _ = Register(Client{
	ID: "continue", Set: "extra-clients", Package: "@continuedev/cli", Program: ".bin/cn",
	File: "~/.continue/config.yaml", Top: "mcpServers", Format: Format{Name: "yaml", HasNull: true, Encode: encodeListed},
	Settings: `{"name": "rig", "version": "1.0.0", "schema": "v1",
		"models": [{"name": "rig", "provider": "openai", "model": "rig", "apiKey": "made-up", "apiBase": "${{ secrets.RIG_MODEL }}"}]}`,
	Keys:    map[string]string{"timeout": "connectionTimeout"},
	Types:   map[string]string{"http": "streamable-http", "sse": "sse"},
	Second:  1000,
	Reshape: nestHeaders,
	Args:    []string{"--auto", "-p", "hello"},
	Env: []string{
		"RIG_MODEL=<MODEL>/v1", "CONTINUE_CLI_ENABLE_TELEMETRY=0", "CONTINUE_METRICS_ENABLED=0", "NODE_COMPILE_CACHE=<MODULES>/.cache/node",
	},
	BareTools: true,
	Quits:     "MCP server(s) failed to load:",
	Subset:    basicsAnd(`type-missing-on-url type-missing-on-sse env-on-url timeout-string`),
})

func nestHeaders(entry object) {
	if headers, has := entry["headers"]; has {
		merge(entry, object{"requestOptions": object{"headers": headers}, "headers": "DROP"})
	}
}

// encodeListed makes a list of the servers. JSON is YAML too.
func encodeListed(document object) string {
	servers, _ := document["mcpServers"].(object)
	var list []any
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		entry, _ := servers[name].(object)
		list = append(list, merge(object{"name": name}, entry))
	}
	return JSON.Encode(merge(maps.Clone(document), object{"mcpServers": list}))
}
