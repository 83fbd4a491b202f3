package cli_test

import (
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
)

func TestASharedFlagMeansOneThing(t *testing.T) {
	m := hosttest.New(t)
	meanings := map[string]string{
		"--strict": "fail on warnings too", "--no-spawn": "start no server", "--yes": "ask nothing",
		"--dry-run": "show the", "--no-audit": "do not ask OSV",
	}
	for _, path := range cli.CommandPaths() {
		for line := range strings.Lines(clitest.Run(t, m, append(path, "--help")...).Stdout) {
			for flag, meaning := range meanings {
				_, usage, isIts := strings.Cut(line, " "+flag+"  ")
				if isIts && !strings.HasPrefix(line, "  mcpvet") && !strings.HasPrefix(strings.TrimSpace(usage), meaning) {
					t.Errorf("%v: %s does not start with %q: %s", path, flag, meaning, line)
				}
			}
		}
	}
}

func TestARepeatedFlagIsPointedOut(t *testing.T) {
	m := hosttest.New(t)
	hosttest.Write(t, m, "a.toml", "")
	hosttest.Write(t, m, "b.toml", "")
	for line, want := range map[string]string{
		"--policy a.toml --policy=b.toml":                          "--policy",
		"fix --policy a.toml --dry-run --policy b.toml":            "--policy",
		"export --fail-on low --fail-on none":                      "--fail-on",
		"wrap n --tool n:date --out a --output b":                  "--out",
		"scan --policy a.toml --policy a.toml --json --json=false": "",
		"scan --client cursor --client codex --project . --cwd ./": "",
	} {
		said := clitest.Run(t, m, strings.Fields(line)...).Expect(t, 0).Stderr
		if strings.Contains(said, want+" takes one value, so only the last counts") != (want != "") {
			t.Errorf("%s says %q", line, said)
		}
	}
}
