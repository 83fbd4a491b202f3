package scan_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
)

func TestLesserFindingsOnSwitchedOffEntriesNeedVerbose(t *testing.T) {
	m := machine(t)
	hosttest.Write(t, m, "~/.codex/config.toml", "[mcp_servers.a]\ncommand = 'npx'\nargs = ['quill']\nenabled = false\nenv = { API_KEY = 'tulip"+"7Harbour9x' }")
	plain := clitest.Run(t, m, "scan")
	if plain.Expect(t, 1, "sensitive-env-inline", "1 high · 1 on switched-off entries"); strings.Contains(plain.Stdout, "unpinned-package") {
		t.Errorf("the finding is shown:\n%s", plain.Stdout)
	}
	clitest.Run(t, m, "scan", "--verbose").Expect(t, 1, "unpinned-package", "1 high, 1 low")
	if got, _ := findings(t, m, "scan"); !slices.Contains(got, "low unpinned-package ~/.codex/config.toml") {
		t.Errorf("the JSON has %q", got)
	}
}

func TestAPolicyThatLowersARuleRaisesNoFinding(t *testing.T) {
	m := machine(t)
	hosttest.Write(t, m, "~/.claude.json", config(`"a": {"command": "npx", "args": ["a@1.0.0", "amqp://guest:guest@localhost"]}`))
	for wanted, got := range map[string]string{"high": "low", "critical": "critical", "info": "info"} {
		file := hosttest.Write(t, m, "/team.toml", "[severity]\nhardcoded-secret = '"+wanted+"'")
		if lines, _ := findings(t, m, "scan", "--policy", file); !slices.Equal(lines, []string{got + " hardcoded-secret ~/.claude.json"}) {
			t.Errorf("with %s: %q, want %s", wanted, lines, got)
		}
	}
}

func TestAWorkspaceAboveTheProjectCountsWithinTheRepository(t *testing.T) {
	m := machine(t)
	hosttest.Write(t, m, "/repo/package.json", `{"devDependencies": {"tsx": "^4"}}`)
	m.Project = filepath.Dir(hosttest.Write(t, m, "/repo/apps/a/.mcp.json", config(npx("a", "tsx"))))
	if got, _ := findings(t, m, "scan"); len(got) > 0 {
		t.Errorf("got %q", got)
	}
	if err := os.Mkdir(filepath.Join(m.Project, ".git"), 0o700); err != nil {
		t.Fatal(err)
	}
	if got, _ := findings(t, m, "scan"); len(got) != 1 {
		t.Errorf("a repository of its own gets %q", got)
	}
}
