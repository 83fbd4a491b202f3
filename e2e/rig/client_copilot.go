//go:build linux

package rig

var _ = Register(Client{
	ID: "copilot", Set: "clients", Package: "@github/copilot", Program: "@github/copilot-PLATFORM/copilot",
	File: "~/.copilot/mcp-config.json", ProjectFile: ".mcp.json", Top: "mcpServers", Format: JSON,
	Trust:  map[string]string{"~/.copilot/config.json": `{"trustedFolders": ["<PROJECT>"]}`},
	Keys:   map[string]string{"allow": "tools", "deny": "excludeTools"},
	Types:  map[string]string{"stdio": "local", "http": "http", "sse": "sse"},
	Second: 1000,
	Args:   []string{"-p", "hello", "--allow-all-tools"},
	Env: []string{
		"COPILOT_OFFLINE=true", "COPILOT_PROVIDER_BASE_URL=<MODEL>/v1", "COPILOT_MODEL=rig", "COPILOT_AUTO_UPDATE=false",
		// Copilot unpacks itself into its cache, which takes longer than a turn.
		"XDG_CACHE_HOME=<MODULES>/.cache",
	},
})
