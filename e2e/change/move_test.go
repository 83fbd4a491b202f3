//go:build linux

package change_test

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var leakyFiles = []string{"~/.claude.json", "~/.cursor/mcp.json", "~/.gemini/settings.json"}

func leakyConfig() string {
	return `{"mcpServers": {"wren": {"command": "printenv", "args": ["GH_TOKEN"], "env": {"GH_TOKEN": "` + clitest.GitHubToken("a") + `"}}}}`
}

// leakyHome has a token in three configs, and in the backups and the snapshot of an earlier change.
func leakyHome(t *testing.T, m host.Machine) host.Machine {
	for _, file := range leakyFiles {
		hosttest.Write(t, m, file, leakyConfig())
	}
	clitest.Run(t, m, "set", "-y", "wren", "--env", "MODE=fast").Expect(t, 0)
	return m
}

func released(t *testing.T, m host.Machine, line string) clitest.Result {
	t.Helper()
	return clitest.Result(harness.Finish(t, harness.Command(t, m, harness.ReleaseBinary(), strings.Fields(line)...)))
}

func checkNoTokenInTheClear(t *testing.T, m host.Machine) {
	t.Helper()
	hosttest.Must(t, filepath.WalkDir(m.Home, func(path string, _ fs.DirEntry, err error) error {
		if text, _ := os.ReadFile(path); strings.Contains(string(text), clitest.GitHubToken("a")) {
			t.Errorf("%s holds the token", path)
		}
		return err
	}))
}

func checkUndoneTwice(t *testing.T, m host.Machine) {
	t.Helper()
	released(t, m, "undo -y").Expect(t, 0)
	released(t, m, "undo -y").Expect(t, 0)
	for _, file := range leakyFiles {
		if text, err := os.ReadFile(hosttest.Path(m, file)); string(text) != leakyConfig() {
			t.Fatalf("undo made %s of %s (%v)", text, file, err)
		}
	}
}

func TestMoveIntoARealKeychain(t *testing.T) {
	keyring := harness.StartKeyring(t)
	m := leakyHome(t, keyring.Attach(hosttest.New(t)))
	released(t, m, "secret move -y").Expect(t, 0, "keep GH_TOKEN in the keychain")
	checkNoTokenInTheClear(t, m)
	checkUndoneTwice(t, m)

	released(t, m, "fix -y --offline").Expect(t, 0, "start it through mcpvet run")
	checkNoTokenInTheClear(t, m)
	entry := inventory.Load(m, inventory.Options{}).Servers[0]
	server := harness.Command(t, m, entry.Command, entry.Args...)
	server.Env = append(server.Env, "GH_TOKEN="+entry.Node.Get("env", "GH_TOKEN").Text)
	if result := harness.Finish(t, server); !strings.Contains(result.Stdout, clitest.GitHubToken("a")) {
		t.Errorf("the server got %+v", result)
	}

	keyring.Lock(t)
	released(t, m, "undo -y").Expect(t, 3, "the keychain is locked", "nothing is lost")
	released(t, m, "remove -y wren").Expect(t, 0)
	released(t, m, "restore -y wren").Expect(t, 3, "the keychain is locked")
	released(t, m, "undo --list").Expect(t, 0, "remove wren", "fix")
	checkNoTokenInTheClear(t, m)
}

func TestAKilledMoveLosesNothing(t *testing.T) {
	const move = "secret move -y --store file"
	m, random := leakyHome(t, hosttest.New(t)), rand.New(rand.NewPCG(1, 2))
	start := time.Now()
	released(t, m, move).Expect(t, 0)
	window, halfway := time.Since(start), 0
	for kills := 0; kills < 8 || halfway < 3 && kills < 150; kills++ {
		m = leakyHome(t, hosttest.New(t))
		cmd := harness.Command(t, m, harness.ReleaseBinary(), strings.Fields(move)...)
		hosttest.Must(t, cmd.Start())
		time.Sleep(time.Duration(random.Int64N(int64(window))))
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		_, unbegun := os.Stat(filepath.Join(m.StateDir(), "secrets.key"))
		if unbegun == nil && !cmd.ProcessState.Exited() {
			halfway++
		}
		released(t, m, move).Expect(t, 0)
		checkNoTokenInTheClear(t, m)
		checkUndoneTwice(t, m)
	}
	if t.Logf("%d kills fell among the writes", halfway); halfway == 0 {
		t.Error("no kill fell among the writes, so recovery was not tested")
	}
}
