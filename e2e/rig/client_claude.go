//go:build linux

package rig

var _ = Register(Client{
	ID: "claude-code", Set: "clients", Package: "@anthropic-ai/claude-code", Program: "@anthropic-ai/claude-code-PLATFORM/claude",
	File: "~/.claude.json", ProjectFile: ".mcp.json", Top: "mcpServers", Format: JSON,
	Trust: map[string]string{
		"~/.claude.json":          `{"projects": {"<PROJECT>": {"hasTrustDialogAccepted": true}}}`,
		"~/.claude/settings.json": `{"enableAllProjectMcpServers": true}`,
	},
	Types:  map[string]string{"stdio": "stdio", "http": "http", "sse": "sse"},
	Second: 1000,
	Args:   []string{"-p", "hello", "--allowedTools", "mcp__" + Sound},
	Env: []string{
		"ANTHROPIC_BASE_URL=<MODEL>", "ANTHROPIC_API_KEY=made-up", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1",
		// The first request waits until every server has connected or failed. Each server's own limit, MCP_TIMEOUT, stays.
		"MCP_CONNECTION_NONBLOCKING=false", "MCP_CONNECT_TIMEOUT_MS=900000", "MCP_SERVER_CONNECTION_BATCH_SIZE=16",
	},
	OwnTools: []string{"__authenticate", "__complete_authentication"},
})
