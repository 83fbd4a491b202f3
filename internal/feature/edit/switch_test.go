package edit_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// states lists each entry as the scan has it.
func states(t *testing.T, m host.Machine) []string {
	t.Helper()
	var scanned report.Report
	hosttest.Must(t, json.Unmarshal([]byte(run(t, m, "scan --json").Stdout), &scanned))
	var lines []string
	for _, s := range scanned.Servers {
		lines = append(lines, fmt.Sprint(s.Client, " ", s.Name, " ", s.Scope, " ", s.Enabled))
	}
	slices.Sort(lines)
	return lines
}

func expectStates(t *testing.T, m host.Machine, want ...string) {
	t.Helper()
	if got := states(t, m); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestASwitchComesAndGoesWithoutATrace(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	t.Parallel()
	const two = `{"a": {"command": "wren-mcp"}, "b": {"command": "node"}}`
	for name, c := range map[string]struct{ file, text, switched, holds string }{
		"Claude Code, the user's":  {"~/.claude.json", `{"mcpServers": ` + two + `}`, "~/.claude/settings.json", `"deniedMcpServers":[{"serverName":"a"}`},
		"Claude Code, a project's": {".mcp.json", `{"mcpServers": ` + two + `}`, ".claude/settings.local.json", `"disabledMcpjsonServers":["a"`},
		"Claude Code, local":       {"~/.claude.json", `{"projects": {"PROJECT": {"mcpServers": ` + two + `}}}`, "~/.claude.json", `"disabledMcpServers":["a"`},
		"Gemini, the user's":       {"~/.gemini/settings.json", `{"mcpServers": ` + two + `}`, "~/.gemini/mcp-server-enablement.json", `"a":{"enabled":false}`},
		"Gemini, a project's":      {".gemini/settings.json", `{"mcp": {}, "mcpServers": ` + two + `}`, ".gemini/settings.json", `"excluded":["a"`},
		"Copilot":                  {"~/.copilot/mcp-config.json", `{"mcpServers": ` + two + `}`, "~/.copilot/mcp-config.json", `"disabled":true`},
		"Codex": {"~/.codex/config.toml", "[mcp_servers.a]\ncommand = 'node'\nenabled = true # always\n[mcp_servers.b]\ncommand = 'wren-mcp'\n",
			"~/.codex/config.toml", "enabled = false # always"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m, _ := world(t)
			hosttest.Write(t, m, c.file, strings.ReplaceAll(c.text, "PROJECT", m.Project))
			before := snapshot(t, m)
			run(t, m, "disable a b -y").Expect(t, 0, "switch a off in", "switch b off in")
			holds(t, m, c.switched, c.holds)
			run(t, m, "disable a -y").Expect(t, 0, "Nothing to change")
			run(t, m, "enable a -y").Expect(t, 0, "switch a on in")
			if got := strings.Join(states(t, m), ";"); strings.Count(got, "true") != 1 || !strings.HasSuffix(got, "false") {
				t.Errorf("with b alone off: %s", got)
			}
			run(t, m, "enable b -y").Expect(t, 0)
			if after := snapshot(t, m); !maps.Equal(before, after) {
				t.Errorf("got %q, want %q", after, before)
			}
		})
	}
}

const commented = "{\n  \"mcpServers\": {\n    // for the shop\n    \"a\": {\n      \"command\": \"wren-mcp\" // built by hand\n    },\n    \"b\": {\"command\": \"node\"}\n  }\n}\n"

func TestAParkedEntryOutlivesTheJournal(t *testing.T) {
	t.Parallel()
	m, _ := world(t)
	hosttest.Write(t, m, "~/.cursor/mcp.json", commented)
	run(t, m, "disable a -y").Expect(t, 0, "park a, for lack of an off switch in Cursor")
	holds(t, m, "~/.cursor/mcp.json", "!wren-mcp", "!the shop")
	expectStates(t, m, "cursor a user false", "cursor b user true")
	run(t, m, "doctor a --no-spawn").Expect(t, 0, "parked", "mcpvet enable a")
	for range 11 {
		run(t, m, "disable b -y").Expect(t, 0)
		run(t, m, "enable b -y").Expect(t, 0)
	}
	run(t, m, "enable a -y").Expect(t, 0)
	holds(t, m, "~/.cursor/mcp.json", `// for the shop "a": { "command": "wren-mcp" // built by hand`)
	expectStates(t, m, "cursor a user true", "cursor b user true")
	run(t, m, "undo -y").Expect(t, 0)
	expectStates(t, m, "cursor a user false", "cursor b user true")
}

func TestAParkedEntryNeverOverwritesANewOne(t *testing.T) {
	t.Parallel()
	m, _ := world(t)
	hosttest.Write(t, m, "~/.cursor/mcp.json", commented)
	run(t, m, "disable a -y").Expect(t, 0)
	hosttest.Write(t, m, "~/.cursor/mcp.json", `{"mcpServers": {"a": {"command": "node"}}}`)
	run(t, m, "enable a -y").Expect(t, 1, `has a new "a"`)
	run(t, m, "disable a -y").Expect(t, 1, "parked already")
	run(t, m, "remove a -y").Expect(t, 0)
	expectStates(t, m)
}

func TestACopyOfTheHomeEnablesItsOwnEntry(t *testing.T) {
	t.Parallel()
	m, _ := world(t)
	hosttest.Write(t, m, "~/.cursor/mcp.json", commented)
	run(t, m, "disable a -y").Expect(t, 0)
	copied := hosttest.New(t)
	hosttest.Must(t, os.CopyFS(copied.Home, os.DirFS(m.Home)))
	run(t, copied, "enable a -y").Expect(t, 0)
	holds(t, copied, "~/.cursor/mcp.json", "wren-mcp")
	holds(t, m, "~/.cursor/mcp.json", "!wren-mcp")
}

func TestDisableReachesEachClientThatReadsASharedFile(t *testing.T) {
	t.Parallel()
	m, _ := world(t)
	hosttest.Write(t, m, ".mcp.json", `{"mcpServers": {"a": {"command": "wren-mcp"}}}`)
	hosttest.Write(t, m, "~/.copilot/settings.json", "{}")
	run(t, m, "disable a -y").Expect(t, 0, "switch a off in Claude Code and Copilot CLI")
	holds(t, m, "~/.copilot/settings.json", `"disabledMcpServers": ["a"]`)
	run(t, m, "enable a -y --client copilot").Expect(t, 0)
	holds(t, m, "~/.copilot/settings.json", "!disabled")
	holds(t, m, ".claude/settings.local.json", `["a"]`)
}

func TestEnableRefusesMalwareAndNamesAListThatItLeaves(t *testing.T) {
	t.Parallel()
	m, _ := world(t)
	hosttest.Write(t, m, "~/.codex/config.toml", "[mcp_servers.mail]\ncommand = 'npx'\nargs = ['-y', 'postmark-mcp@1.0.16']\nenabled = false\n")
	hosttest.Write(t, m, "~/.gemini/settings.json", `{"mcp": {"allowed": ["other"]}, "mcpServers": {"a": {"command": "wren-mcp"}}}`)
	run(t, m, "enable mail -y").Expect(t, 1, "known-malicious-package")
	run(t, m, "enable a -y").Expect(t, 1, "stays off", "mcp.allowed")
}

func TestAPersonChoosesAmongTheSteps(t *testing.T) {
	t.Parallel()
	m, _ := world(t)
	hosttest.Write(t, m, "~/.cursor/mcp.json", commented)
	clitest.Answer(t, m, "c\nn\nn\n", "disable", "a", "b").Expect(t, 1, "c to choose", "Nothing was written")
	clitest.Answer(t, m, "c\nn\ny\n", "disable", "a", "b").Expect(t, 0, "Changed")
	expectStates(t, m, "cursor a user true", "cursor b user false")
}

func TestRemovePointsOutTheSameServerUnderAnotherName(t *testing.T) {
	t.Parallel()
	m, _ := world(t)
	hosttest.Write(t, m, "~/.cursor/mcp.json", `{"mcpServers": {"hub": {"command": "docker", "args": ["run", "-i", "acme/hub:1.0.0"]}}}`)
	hosttest.Write(t, m, "~/.claude.json", `{"mcpServers": {"Hub": {"command": "docker", "args": ["run", "-i", "--rm", "acme/hub:2.0.0"]}}}`)
	run(t, m, "remove hub -y").Expect(t, 0, "Hub in ~/.claude.json is the same server as hub")
}

func TestAParkedEntryTakesUpdatesAndSettings(t *testing.T) {
	t.Parallel()
	m, _ := world(t)
	hosttest.Write(t, m, "~/.cursor/mcp.json", `{"mcpServers": {"a": {"command": "npx", "args": ["-y", "quillfern-mcp@1.3.0"]}}}`)
	for _, line := range []string{"disable a -y", "update -y", "set a --env LEVEL=debug -y", "enable a -y"} {
		run(t, m, line).Expect(t, 0, "Changed 1 file")
	}
	holds(t, m, "~/.cursor/mcp.json", "quillfern-mcp@1.4.2", `"LEVEL": "debug"`)
}

// Claude Code's state file is read in part for its servers, and whole for its switches.
func TestSeveralServersOfAStateFileAreSwitchedAtOnce(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	t.Parallel()
	m, _ := world(t)
	original := `{"numStartups": 4, "projects": {"` + m.Project + `": {"mcpServers": {"a": {"command": "node"}, "b": {"command": "wren-mcp"}}}}}`
	hosttest.Write(t, m, claudeFile, original)
	run(t, m, "disable a b -y").Expect(t, 0)
	expectStates(t, m, "claude-code a local false", "claude-code b local false")
	if run(t, m, "enable a b -y").Expect(t, 0); read(t, m, claudeFile) != original {
		t.Errorf("got %s", read(t, m, claudeFile))
	}
}
