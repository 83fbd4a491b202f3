//go:build linux

package rig

var _ = Register(Client{
	ID: "gemini", Set: "clients", Package: "@google/gemini-cli", Program: ".bin/gemini",
	File: "~/.gemini/settings.json", ProjectFile: ".gemini/settings.json", Top: "mcpServers", Format: JSON,
	Settings: `{"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": false}}`,
	Trust:    map[string]string{"~/.gemini/trustedFolders.json": `{"<PROJECT>": "TRUST_FOLDER"}`},
	Keys:     map[string]string{"allow": "includeTools", "deny": "excludeTools"},
	Types:    map[string]string{"http": "http", "sse": "sse"},
	Second:   1000,
	Args:     []string{"-m", "gemini-2.5-pro", "--yolo", "-p", "hello"},
	Env: []string{
		"GOOGLE_GEMINI_BASE_URL=<MODEL>", "GEMINI_API_KEY=made-up", "GEMINI_CLI_NO_RELAUNCH=true",
		"NODE_COMPILE_CACHE=<MODULES>/.cache/node",
	},
})
