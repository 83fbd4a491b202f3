//go:build linux

package rig

var _ = Register(Client{
	ID: "kilo", Set: "extra-clients", Package: "@kilocode/cli-PLATFORM", Program: "@kilocode/cli-PLATFORM/bin/kilo",
	File: "~/.config/kilo/kilo.json", ProjectFile: "kilo.json", Top: "mcp", Format: JSON,
	Keys:    map[string]string{"env": "environment"},
	Types:   map[string]string{"stdio": "local", "http": "remote", "sse": "remote"},
	Second:  1000,
	Reshape: joinCommandAndArgs,
	Args:    []string{"run", "-m", "rig/m", "--title", "rig", "--auto", "hello"},
	Env: []string{
		`KILO_CONFIG_CONTENT={"provider": {"rig": {"npm": "@ai-sdk/openai-compatible",` +
			` "options": {"baseURL": "<MODEL>/v1", "apiKey": "made-up"}, "models": {"m": {"tool_call": true}}}}}`,
		"KILO_DISABLE_DEFAULT_PLUGINS=1", "KILO_DISABLE_AUTOUPDATE=1", "KILO_DISABLE_MODELS_FETCH=1", "KILO_TELEMETRY_LEVEL=off",
	},
	Subset: basicsAnd(`var-env-bare-env var-header-bare-env type-missing file-trailing-comma project-bad-entry`),
})
