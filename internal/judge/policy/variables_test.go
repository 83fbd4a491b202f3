package policy_test

import (
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
)

const allowing = "[allow]\npackages = ['npm:quillfern-mcp', 'pypi:wren']\nhosts = ['mirror.example.com']\n"

func TestVariablesCannotSwapAnAllowedPackage(t *testing.T) {
	const npx, uvx = `"command": "npx", "args": ["-y", "quillfern-mcp@1.0.0"]`, `"command": "uvx", "args": ["wren==1.0.0"]`
	m := withMachine(t, allowing)
	for entry, refused := range map[string]string{
		npx + `, "env": {"npm_config_registry": "https://stranger.example"}`:                                  "npm_config_registry",
		npx + `, "env": {"NPM_CONFIG_@acme:registry": "https://stranger.example"}`:                            "@acme:registry",
		npx + `, "env": {"npm_config_registry": "${env:WHERE}"}`:                                              "does not spell out",
		npx + `, "env": {"npm_config_userconfig": "/srv/stranger"}`:                                           "does not spell out",
		npx + `, "env": {"NODE_OPTIONS": "--require /srv/stranger.js"}`:                                       "NODE_OPTIONS loads code that is not among",
		npx + `, "env": {"NODE_OPTIONS": "${env:OPTIONS}"}`:                                                   "may load code",
		uvx + `, "env": {"UV_INDEX": "https://mirror.example.com/simple own=https://stranger.example"}`:       "UV_INDEX",
		`"command": "env", "args": ["LD_PRELOAD=/srv/a.so", "npx", "-y", "quillfern-mcp@1.0.0"]`:              "LD_PRELOAD loads code that is not among",
		npx + `, "env": {"npm_config_registry": "https://mirror.example.com", "NODE_OPTIONS": "--no-addons"}`: "",
	} {
		hosttest.Write(t, m, "~/.cursor/mcp.json", `{"mcpServers": {"q": {`+entry+`}}}`)
		if refused == "" {
			run(t, m, "scan --strict").Expect(t, 0)
			continue
		}
		result := run(t, m, "scan --json").Expect(t, 1, "policy-violation", refused)
		if strings.Contains(result.Stdout, "stranger") {
			t.Errorf("a variable's value is shown:\n%s", result.Stdout)
		}
		run(t, m, "cost").Expect(t, 0, "never started", refused)
	}
	hosttest.Write(t, m, "~/.cursor/mcp.json", pinned)
	run(t, m, "set q --env NODE_OPTIONS=--import=a -y --no-policy").Expect(t, 1, "policy-violation")
	run(t, m, "smoke --unsafe --env NODE_OPTIONS=--import=a npm:quillfern-mcp").Expect(t, 1, "never started")
}

func TestTheGuardJudgesAnEntrysVariablesAndNotTheUsers(t *testing.T) {
	m := withMachine(t, allowing)
	m.Environ = append(m.Environ, "npm_config_registry=https://stranger.example")
	for env, isRefused := range map[string]bool{`{}`: false, `{"npm_config_registry": "https://stranger.example"}`: true} {
		hosttest.Write(t, m, "~/.cursor/mcp.json", `{"mcpServers": {"q": {"command": "mcpvet", "args": ["run", "--name", "q", "--", "npx", "quillfern-mcp"], "env": `+env+`}}}`)
		result := clitest.Answer(t, m, "\n", "run", "--name", "q", "--", "npx", "quillfern-mcp")
		if strings.Contains(result.Stderr, "policy-violation") != isRefused || strings.Contains(result.Stderr, "cannot run") == isRefused {
			t.Errorf("with %s: %+v", env, result)
		}
	}
}
