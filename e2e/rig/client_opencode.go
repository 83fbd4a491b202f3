//go:build linux

package rig

var _ = Register(Client{
	ID: "opencode", Set: "clients", Package: "opencode-PLATFORM", Program: "opencode-PLATFORM/bin/opencode",
	File: "~/.config/opencode/opencode.json", ProjectFile: "opencode.json", Top: "mcp", Format: JSON,
	Keys:    map[string]string{"env": "environment"},
	Types:   map[string]string{"stdio": "local", "http": "remote", "sse": "remote"},
	Second:  1000,
	Reshape: joinCommandAndArgs,
	Args:    []string{"run", "-m", "rig/m", "--title", "rig", "hello"},
	Env: []string{
		`OPENCODE_CONFIG_CONTENT={"provider": {"rig": {"npm": "@ai-sdk/openai-compatible",` +
			` "options": {"baseURL": "<MODEL>/v1", "apiKey": "made-up"}, "models": {"m": {"tool_call": true}}}}}`,
		"OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1",
	},
})

// joinCommandAndArgs makes one list of them. Arguments that are no list stay under their own key.
func joinCommandAndArgs(entry object) {
	command, has := entry["command"]
	if !has {
		return
	}
	args, isList := entry["args"].([]any)
	if isList {
		delete(entry, "args")
	}
	entry["command"] = append([]any{command}, args...)
}
