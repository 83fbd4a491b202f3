package edit_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/start/keychain"
	"github.com/mcpvet/mcpvet/internal/start/resolve"
)

const grantedLine = "npx -y quillfern-mcp@1.3.0"

func askingForToken(m host.Machine, line string) string {
	entry := running("quill " + hosttest.Path(m, "/bin/mcpvet") + " run --state " + m.StateDir() + " --name quill -- " + line)
	return strings.Replace(entry, "]}", `], "env": {"QUILL_TOKEN": "{mcpvet:file:QUILL_TOKEN}"}}`, 1)
}

// worldWithGrant has quill in Cursor, granted.
func worldWithGrant(t *testing.T, line string) host.Machine {
	m, _ := world(t)
	hosttest.Install(t, m, "mcpvet")
	clitest.Answer(t, m, password(), "secret", "set", "QUILL_TOKEN", "--store", "file").Expect(t, 0)
	hosttest.Write(t, m, cursorFile, askingForToken(m, line))
	run(t, m, "secret grant quill -y").Expect(t, 0, "give QUILL_TOKEN from file in QUILL_TOKEN to quill: "+line)
	return m
}

func launchGetsToken(t *testing.T, m host.Machine, words, environ []string) bool {
	l, _ := keychain.Resolve(t.Context(), m, words, environ, m.Project)
	return strings.Contains(fmt.Sprint(l.Environ), "QUILL_TOKEN="+password())
}

// expectToken starts the entry of a file as its client would.
func expectToken(t *testing.T, m host.Machine, file string, want bool) {
	t.Helper()
	for _, s := range inventory.Load(m, inventory.Options{}).Named("quill") {
		if guard, _, _ := s.Launch.Guard(); s.File.File == hosttest.Path(m, file) {
			if launchGetsToken(t, m, guard.Inner, resolve.Entry(m, s, m.Project).Env) != want {
				t.Errorf("want %v for the token of %s", want, read(t, m, file))
			}
			return
		}
	}
	t.Errorf("%s has no entry", file)
}

func TestOurEditsCarryAGrant(t *testing.T) {
	for _, c := range [][2]string{
		{grantedLine, "update quill -y"},
		{grantedLine, "set quill --add-arg=--verbose -y"},
		{grantedLine, "set quill --env MODE=quiet -y"},
		{"npx -y quillfern-mcp", "fix -y"},
	} {
		m := worldWithGrant(t, c[0])
		run(t, m, c[1]).Expect(t, 0, "Changed 1 file")
		expectToken(t, m, cursorFile, true)
		if launchGetsToken(t, m, strings.Fields(c[0]), []string{"QUILL_TOKEN={mcpvet:file:QUILL_TOKEN}"}) {
			t.Errorf("after %s, the former launch still gets the token", c[1])
		}
		run(t, m, "undo -y").Expect(t, 0)
		expectToken(t, m, cursorFile, true)

		hosttest.Write(t, m, cursorFile, askingForToken(m, c[0]+" --by-hand"))
		run(t, m, c[1]).Expect(t, 0, "mcpvet secret grant quill")
		expectToken(t, m, cursorFile, false)
	}
}

func TestSyncCarriesAGrantOnlyFromAGrantedEntry(t *testing.T) {
	m := worldWithGrant(t, grantedLine)
	run(t, m, "sync quill --from cursor --to claude-code --to codex -y").Expect(t, 0)
	run(t, m, "update quill --client cursor -y").Expect(t, 0)
	for _, file := range []string{cursorFile, claudeFile, "~/.codex/config.toml"} {
		expectToken(t, m, file, true)
	}
	for _, origin := range []string{claudeFile, ".mcp.json"} {
		m := worldWithGrant(t, grantedLine)
		hosttest.Write(t, m, origin, askingForToken(m, grantedLine+" --planted"))
		run(t, m, "sync quill --from claude-code --to cursor -y").Expect(t, 0, "mcpvet secret grant quill")
		holds(t, m, cursorFile, "--planted")
		expectToken(t, m, cursorFile, false)
	}
}

func TestAnEditGrantsNoFurtherKey(t *testing.T) {
	m := worldWithGrant(t, grantedLine)
	clitest.Answer(t, m, "other", "secret", "set", "OTHER", "--store", "file").Expect(t, 0)
	run(t, m, "set quill --env 'MORE={mcpvet:file:OTHER}' -y").Expect(t, 0, "mcpvet secret grant quill")
	expectToken(t, m, cursorFile, false)
}

func TestAGrantOutlastsItsEntrysAbsence(t *testing.T) {
	m := worldWithGrant(t, grantedLine)
	run(t, m, "disable quill -y").Expect(t, 0)
	run(t, m, "enable quill -y").Expect(t, 0)
	expectToken(t, m, cursorFile, true)
	hosttest.Must(t, os.Remove(hosttest.Path(m, cursorFile)))
	run(t, m, "restore -y").Expect(t, 0)
	expectToken(t, m, cursorFile, true)
}

func TestGrantingAndTakingBack(t *testing.T) {
	m := worldWithGrant(t, grantedLine)
	run(t, m, "secret grant quill -y").Expect(t, 0, "Nothing to change")
	hosttest.Write(t, m, cursorFile, askingForToken(m, grantedLine+" --read-only"))
	run(t, m, "secret list").Expect(t, 0, "quill (not granted)", "mcpvet secret grant quill")
	run(t, m, "secret grant quill --dry-run").Expect(t, 0, "--read-only")
	clitest.Answer(t, m, "n\n", "secret", "grant", "quill").Expect(t, 1, "--read-only", "Go ahead?")
	expectToken(t, m, cursorFile, false)
	clitest.Answer(t, m, "y\n", "secret", "grant", "quill").Expect(t, 0)
	expectToken(t, m, cursorFile, true)
	if launchGetsToken(t, m, strings.Fields(grantedLine), []string{"QUILL_TOKEN={mcpvet:file:QUILL_TOKEN}"}) {
		t.Error("the command before the edit still gets the token")
	}
	run(t, m, "secret grant quill --off -y").Expect(t, 0, "from quill")
	expectToken(t, m, cursorFile, false)
	run(t, m, "undo -y").Expect(t, 0)
	expectToken(t, m, cursorFile, true)
}
