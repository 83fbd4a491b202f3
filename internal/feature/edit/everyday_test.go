package edit_test

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

func TestSyncVersionOnlyChangesOnlyTheVersion(t *testing.T) {
	t.Parallel()
	m, _ := world(t)
	check := staged(t, m, map[string]string{
		claudeJSON: entryQ(`"command": "npx", "args": ["-y", "quillfern-mcp@1.4.2", "/srv"], "env": {"A": "1"}`),
		cursorJSON: npxQ(`@‹1.3.0→1.4.2›", "/other", /* why */ "--headless"`),
		codexTOML:  "[mcp_servers.q]\ncommand = 'op'\nargs = ['run', '--', 'npx', 'quillfern-mcp‹→@1.4.2›']\n",
		geminiJSON: entryQ(`"command": "wren-mcp"`),
	})
	run(t, m, "sync q --from claude-code --version-only -y").Expect(t, 0, "sync q: 1.3.0 → 1.4.2", "does not run quillfern-mcp")
	check()
}

func TestSyncAndReplaceSayWhatIsLost(t *testing.T) {
	t.Parallel()
	m, _ := world(t)
	hosttest.Write(t, m, claudeJSON, npxQ(`@1.3.0"`))
	hosttest.Write(t, m, codexTOML, "[mcp_servers.q]\ncommand = 'npx'\nargs = ['-y', 'quillfern-mcp@1.4.2', '--headless']\nenv = { MODE = 'violet' }\nstartup_timeout_sec = 60\n")
	const lost = "q: 1.4.2 → 1.3.0 (a downgrade); loses --headless, MODE"
	for line, want := range map[string]string{
		"sync q --from claude-code": "sync " + lost,
		"install npm:quillfern-mcp@1.3.0 --as q --client codex --global --replace": "replace " + lost + ", its setting startup_timeout_sec",
	} {
		var change report.Change
		hosttest.Must(t, json.Unmarshal([]byte(run(t, m, line+" --dry-run --json").Expect(t, 0).Stdout), &change))
		if len(change.Steps) != 1 || change.Steps[0].What != want {
			t.Errorf("%s: steps %q, want %q", line, change.Steps, want)
		}
	}
	run(t, m, "install npm:quillfern-mcp@1.3.0 --as q --client codex --global --replace -y").Expect(t, 0, "mcpvet set", "mcpvet update")
}

func TestADeclinedSyncLeavesItsCopy(t *testing.T) {
	t.Parallel()
	m, _ := world(t)
	check := staged(t, m, map[string]string{
		claudeJSON: `{"mcpServers": {"a": {"command": "wren-mcp", "args": ["1"]}, "b": {"command": "wren-mcp", "args": ["2"]}}}`,
		cursorJSON: `{"mcpServers": {"a": {"command": "wren-mcp", "args": ["x"]}, "b": {"command": "wren-mcp", "args": ["‹y→2›"]}}}`,
	})
	clitest.Answer(t, m, "c\nn\ny\n", "sync", "a", "b", "--from", "claude-code").Expect(t, 0)
	check()
}

func TestSyncOfSeveralGoesOnPastARefusal(t *testing.T) {
	t.Parallel()
	for _, names := range []string{"--all", "a b c"} {
		m, _ := world(t)
		hosttest.Write(t, m, claudeJSON, `{"mcpServers": {"a": {"command": "wren-mcp"}, "b": {"command": "node", "args": ["/srv/b.js"]}, "c": {"command": "wren-mcp", "args": ["c"]}}}`)
		hosttest.Write(t, m, ".mcpvet.toml", "[deny]\ncommands = ['node']")
		run(t, m, "sync -y --from claude-code --to cursor "+names).Expect(t, 1, "refused b", "policy-violation", "add a", "add c")
		holds(t, m, cursorJSON, `"a"`, `"c"`, `!"b"`)
		run(t, m, "sync --from claude-code").Expect(t, 2, "--all")
		run(t, m, "sync a --all --from claude-code").Expect(t, 2, "--all")
	}
}

func TestSyncIsUnfinishedBesideAnUnreadableFile(t *testing.T) {
	t.Parallel()
	m, _ := world(t)
	check := staged(t, m, map[string]string{claudeJSON: npxQ(`@1.4.2"`), cursorJSON: npxQ(`@‹1.3.0→1.4.2›"`), geminiJSON: `{"mcpServers": {`})
	run(t, m, "sync q --from claude-code -y").Expect(t, 3, "could not be read", "Changed 1 file")
	run(t, m, "sync q --from claude-code --to cursor -y").Expect(t, 0)
	run(t, m, "sync q --from claude-code --to gemini --to codex -y").Expect(t, 3, "Changed 1 file")
	check()
}

func TestInstallTakesAPlainValue(t *testing.T) {
	t.Parallel()
	m, _ := world(t)
	const install = "install npm:quillfern-mcp@1.4.2 --as q -y --env "
	run(t, m, install+"WREN_TOKEN="+password()).Expect(t, 2, "never its value")
	run(t, m, install+"FILE=/x.json").Expect(t, 0, "install q: quillfern-mcp 1.4.2")
	holds(t, m, ".mcp.json", `"FILE": "/x.json"`)
	run(t, m, "install https://kb.example.com/mcp -y --env FILE=/x.json").Expect(t, 2, "no environment")
}

func TestAVariableThatTheClientKeepsIsPointedOut(t *testing.T) {
	t.Parallel()
	const install = "install --as q -y --env GITHUB_TOKEN --client "
	for _, lines := range [][]string{{install + "copilot --global -- wren-mcp"}, {install + "cursor --global -- wren-mcp", "sync q -y --from cursor --to copilot"}} {
		m, _ := world(t)
		var last clitest.Result
		for _, line := range lines {
			last = run(t, m, line)
		}
		last.Expect(t, 0, "keeps GITHUB_TOKEN to itself")
		holds(t, m, copilotJSON, `"GITHUB_TOKEN": "${MCP_GITHUB_TOKEN}"`)
	}
	m, _ := world(t)
	run(t, m, install+"copilot -- wren-mcp").Expect(t, 0, "keeps GITHUB_TOKEN to itself")
}

// drift gives the one such finding in sight, or the zero one.
func drift(t *testing.T, m host.Machine) report.Finding {
	t.Helper()
	var r report.Report
	hosttest.Must(t, json.Unmarshal([]byte(run(t, m, "scan --json").Stdout), &r))
	for _, f := range r.Findings {
		if f.Rule == "config-drift" {
			return f
		}
	}
	return report.Finding{}
}

func TestADeliberateDifferenceIsAcceptedOnceAndHidesNoOther(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	t.Parallel()
	m, _ := world(t)
	folder := strconv.Quote(m.Project)
	hosttest.Write(t, m, claudeJSON, npxQ(`@1.4.2", `+folder))
	hosttest.Write(t, m, cursorJSON, npxQ(`@1.3.0", "--headless"`))
	found := drift(t, m)
	run(t, m, "scan").Expect(t, 0, "~/.config/mcpvet/policy.toml", found.Accept)
	hosttest.Write(t, m, "~/.config/mcpvet/policy.toml", found.Accept)
	if want := "mcpvet sync q --from claude-code --version-only"; drift(t, m).Remedy != want {
		t.Fatalf("the version is not mended alone: %+v", drift(t, m))
	}
	run(t, m, strings.TrimPrefix(found.Remedy, "mcpvet ")+" -y").Expect(t, 0)
	holds(t, m, cursorJSON, `"quillfern-mcp@1.4.2", "--headless"`)
	run(t, m, "scan --strict").Expect(t, 0, "1 hidden by the policy")
	run(t, m, "scan --strict --project "+t.TempDir()).Expect(t, 0, "1 hidden by the policy")
	for _, later := range []string{`@1.3.0", "--headless"`, `-fork@1.4.2", "--headless"`, `@1.4.2", "--headless", "--more"`} {
		hosttest.Write(t, m, cursorJSON, npxQ(later))
		if drift(t, m).Rule == "" {
			t.Errorf("the later drift %s is hidden", later)
		}
	}
}

func TestDriftNeverSuggestsAFlaggedSource(t *testing.T) {
	t.Parallel()
	files := func(version string) string {
		return entryQ(`"command": "npx", "args": ["-y", "@modelcontextprotocol/server-filesystem` + version + `", "/srv"]`)
	}
	for name, c := range map[string]struct {
		files map[string]string
		want  string
	}{
		"vulnerable": {map[string]string{claudeJSON: files("@2025.3.28"), cursorJSON: files("")}, "mcpvet fix"},
		"off": {map[string]string{
			codexTOML: "[mcp_servers.q]\ncommand = 'npx'\nargs = ['quillfern-mcp@1.4.2']\nenabled = false", cursorJSON: npxQ(`@1.3.0"`),
		}, "--from cursor --version-only"},
		"denied": {map[string]string{
			claudeJSON: npxQ(`@1.4.2"`), cursorJSON: npxQ(`@1.3.0"`), ".mcpvet.toml": "deny.packages = ['npm:quillfern-mcp@>=1.4']",
		}, "--from cursor --version-only"},
		"refused": {map[string]string{
			claudeJSON: entryQ(`"command": "npx", "args": ["-y", "quillfern-mcp@1.4.2"], "env": []`), cursorJSON: npxQ(`@1.3.0"`),
		}, "--from cursor --version-only"},
	} {
		m, _ := world(t)
		staged(t, m, c.files)
		if found := drift(t, m); !strings.Contains(found.Remedy, c.want) || found.Accept != "" {
			t.Errorf("%s: got %+v, want %q and nothing to accept", name, found, c.want)
		}
	}
}

func TestAPinIsNotTakenForNewerThanLatest(t *testing.T) {
	t.Parallel()
	m, _ := world(t)
	hosttest.Write(t, m, claudeFile, running("q npx quillfern-mcp@latest --headless"))
	hosttest.Write(t, m, cursorFile, running("q npx quillfern-mcp@1.3.0"))
	if remedy := drift(t, m).Remedy; !strings.HasPrefix(remedy, "mcpvet fix") {
		t.Errorf("the remedy is %q", remedy)
	}
	run(t, m, "sync q --from cursor --version-only --dry-run").Expect(t, 0, "latest → 1.3.0 (may be a downgrade)")
}
