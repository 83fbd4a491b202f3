package edit_test

import (
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
)

const desktopJSON = "~/.config/Claude/claude_desktop_config.json"

// withWrens is the snapshot of one server with a token in three clients, one of them parked, and of another's.
func withWrens(t *testing.T) string {
	config := wren("WREN_TOKEN", "TOKEN_A")
	lark := strings.NewReplacer(`"wren"`, `"lark"`, "wren-mcp", "node").Replace(wren("LARK_TOKEN", "TOKEN_B"))
	from := installed(t, claudeJSON, config, desktopJSON, config, cursorFile, config, geminiJSON, lark)
	run(t, from, moveAll).Expect(t, 0)
	run(t, from, "disable wren --client cursor -y").Expect(t, 0)
	run(t, from, "snapshot -o laptop.json").Expect(t, 0)
	return hosttest.Path(from, "laptop.json")
}

func TestRestoreFromAsksOnceForEachSecret(t *testing.T) {
	t.Parallel()
	m := installed(t)
	shown := clitest.Answer(t, m, withSecrets("TOKEN_C\n\ny\n"), "restore", "--store", "file", "--from", withWrens(t)).
		Expect(t, 0, "wren (wren-mcp) needs WREN_TOKEN", "still to be set on this machine: LARK_TOKEN")
	if said := shown.Stdout + shown.Stderr; strings.Contains(said, "by hand") || strings.Contains(said, withSecrets("TOKEN_C")) {
		t.Error(said)
	}
	expectStates(t, m, "claude-code wren user true", "claude-desktop wren user true", "cursor wren user false", "gemini lark user true")
	run(t, m, "enable wren -y").Expect(t, 0)
	for _, id := range []string{"claude-code", "claude-desktop", "cursor"} {
		gets(t, m, id+" wren", "WREN_TOKEN=TOKEN_C")
	}
	nowhereIn(t, m.Home, withSecrets("TOKEN_C"))
}

func TestRestoreFromStoresWhatIsExportedOnlyForEntriesThatArrive(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	t.Parallel()
	file, m := withWrens(t), installed(t, "~/.config/mcpvet/policy.toml", "[deny]\ncommands = ['node']\n")
	m.Environ = append(m.Environ, withSecrets("WREN_TOKEN=TOKEN_C"), withSecrets("LARK_TOKEN=TOKEN_B"))
	run(t, m, "restore --store file --dry-run --from "+file).Expect(t, 1)
	if keys := storedKeys(t, m); keys != "" {
		t.Errorf("a dry run stored %s", keys)
	}
	run(t, m, "restore --store file -y --from "+file).Expect(t, 1, "refused lark", "policy-violation")
	if keys := storedKeys(t, m); keys != "WREN_TOKEN" {
		t.Errorf("stored %s", keys)
	}
	expectStates(t, m, "claude-code wren user true", "claude-desktop wren user true", "cursor wren user false")
	gets(t, m, "claude-desktop wren", "WREN_TOKEN=TOKEN_C")
}

func TestASecretCanFollowARestore(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	t.Parallel()
	m := installed(t)
	run(t, m, "restore --store file -y --from "+withWrens(t)).Expect(t, 0, "still to be set on this machine: LARK_TOKEN, WREN_TOKEN")
	clitest.Answer(t, m, withSecrets("TOKEN_C"), "secret", "set", "WREN_TOKEN", "--store", "file").Expect(t, 0, "{mcpvet:file:WREN_TOKEN}")
	run(t, m, "set wren --env 'WREN_TOKEN={mcpvet:file:WREN_TOKEN}' -y").Expect(t, 0, "mcpvet secret grant wren")
	run(t, m, "secret grant wren -y").Expect(t, 0, "to wren: wren-mcp; start it through mcpvet run")
	gets(t, m, "claude-desktop wren", "WREN_TOKEN=TOKEN_C")
}

func TestLeavingNamesWhatIsParked(t *testing.T) {
	t.Parallel()
	m := installed(t, cursorFile, wren("MODE", "quiet"))
	run(t, m, "disable wren -y").Expect(t, 0)
	run(t, m, "guard --all --off --plain -y").Expect(t, 0, "wren is parked", "mcpvet enable wren")
}
