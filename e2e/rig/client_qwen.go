//go:build linux

package rig

var _ = Register(Client{
	ID: "qwen", Set: "extra-clients", Package: "@qwen-code/qwen-code", Program: ".bin/qwen",
	File: "~/.qwen/settings.json", ProjectFile: ".qwen/settings.json", Top: "mcpServers", Format: JSON,
	// Without tool search the model gets every tool up front.
	Settings: `{"privacy": {"usageStatisticsEnabled": false}, "tools": {"toolSearch": {"enabled": false}}}`,
	Keys:     map[string]string{"allow": "includeTools", "deny": "excludeTools", "timeout": "discoveryTimeoutMs"},
	Types:    map[string]string{"http": "http"},
	Second:   1000,
	Reshape:  typeAsURLKey,
	Args:     []string{"--auth-type", "openai", "-p", "hello"},
	Env: []string{
		"OPENAI_BASE_URL=<MODEL>/v1", "OPENAI_API_KEY=made-up", "OPENAI_MODEL=rig", "QWEN_CODE_NO_RELAUNCH=true",
		"QWEN_CODE_LEGACY_MCP_BLOCKING=1", "NODE_COMPILE_CACHE=<MODULES>/.cache/node",
	},
	Subset: basicsAnd(`var-args-dollar var-env-default var-url-braces var-header-braces var-env-unset-unused args-number args-null
		header-number filter-allow-unknown filter-deny sse-type-on-http-server command-whole-line name-dot
		file-comment file-trailing-comma file-bom project-trusted`),
})

func typeAsURLKey(entry object) {
	if entry["type"] == "http" {
		merge(entry, object{"httpUrl": entry["url"], "url": "DROP", "type": "DROP"})
	}
}
