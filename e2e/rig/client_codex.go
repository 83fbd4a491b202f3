//go:build linux

package rig

var _ = Register(Client{
	ID: "codex", Set: "clients", Package: "@openai/codex", Program: ".bin/codex",
	File: "~/.codex/config.toml", ProjectFile: ".codex/config.toml", Top: "mcp_servers", Format: TOML,
	Trust:  map[string]string{"~/.codex/config.toml": `{"projects": {"<PROJECT>": {"trust_level": "trusted"}}}`},
	Keys:   map[string]string{"headers": "http_headers", "timeout": "startup_timeout_sec", "allow": "enabled_tools", "deny": "disabled_tools"},
	Second: 1,
	Args: []string{
		// A model that Codex does not know gets every tool up front.
		"exec", "--skip-git-repo-check", "--model", "rig",
		"-c", `model_provider="rig"`, "-c", `model_providers.rig={name="rig", base_url="<MODEL>/v1", wire_api="responses"}`,
		// Without a grace period, the first request waits for each server up to that server's own limit.
		"-c", "mcp_optional_startup_grace_ms=0", "hello",
	},
})
