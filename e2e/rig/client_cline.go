//go:build linux

package rig

var _ = Register(Client{
	ID: "cline", Set: "extra-clients", Package: "@cline/cli-PLATFORM", Program: "@cline/cli-PLATFORM/bin/cline",
	File: "~/.cline/data/settings/cline_mcp_settings.json", Top: "mcpServers", Format: JSON,
	Types:  map[string]string{"http": "streamableHttp", "sse": "sse"},
	Second: 1,
	// The CLI has been run here before.
	Trust: map[string]string{"~/.cline/data/logs/cline.log": `{}`},
	// Without --act it offers a few tools of its own, and no server's.
	Args: []string{"--act", "--auto-approve", "true", "say hello"},
	Env:  []string{"CLINE_SESSION_BACKEND_MODE=local", "CLINE_NO_AUTO_UPDATE=1"},
	TurnFiles: map[string]string{
		"~/.cline/data/settings/providers.json": `{"version": 1, "lastUsedProvider": "openai-compatible", "providers": {"openai-compatible": {
			"settings": {"provider": "openai-compatible", "apiKey": "made-up", "model": "rig", "baseUrl": "<MODEL>/v1"},
			"updatedAt": "2026-01-01T00:00:00.000Z", "tokenSource": "manual"}}}`,
	},
	Subset: basicsAnd(`var-header-env-colon type-missing-on-url type-missing-on-sse http-type-on-sse-server env-on-url
		headers-on-command timeout-string cwd-empty url-no-scheme file-comment file-bom`),
})
