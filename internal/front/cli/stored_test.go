package cli_test

import (
	"encoding/base64"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/feature/lock"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
)

// storedMachine lays out a sample of stored files. With newer, each claims a version from the future.
func storedMachine(t *testing.T, sample string, newer bool) host.Machine {
	archive, err := txtar.ParseFile(sample)
	if err != nil {
		t.Fatal(err)
	}
	m := hosttest.New(t)
	version := regexp.MustCompile(`("mcpvet\.[\w-]+/|(?m:^)version = )\d+`)
	for _, file := range archive.Files {
		text := strings.ReplaceAll(string(file.Data), "ROOT", m.SystemRoot)
		if newer {
			text = version.ReplaceAllString(text, "${1}999")
		}
		name, isEncoded := strings.CutSuffix(file.Name, ".base64")
		if isEncoded {
			decoded, err := base64.StdEncoding.DecodeString(text)
			hosttest.Must(t, err)
			text = string(decoded)
		}
		hosttest.Write(t, m, name, text)
	}
	return m
}

func storedSamples(t *testing.T, folder string) []string {
	t.Helper()
	samples, _ := filepath.Glob(filepath.Join("testdata/stored", folder, "*.txtar"))
	if len(samples) == 0 {
		t.Fatal("there is no sample")
	}
	return samples
}

func TestStoredFilesOfEveryVersionOpenWhole(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	for _, sample := range storedSamples(t, ".") {
		m := storedMachine(t, sample, false)
		run := func(line string) clitest.Result { return clitest.Run(t, m, strings.Fields(line)...) }
		run("scan").Expect(t, 0, "medium policy-violation shared", "1 hidden by the policy")
		run("cost --no-spawn --json").Expect(t, 1, `"tokens": 37`, `"protocol": "2025-11-25"`, "budget of 20")
		run("lock --check --no-spawn wren").Expect(t, 0)
		run("lock --check --no-spawn --project-only").Expect(t, 1, "shared")
		run("catalog show lines").Expect(t, 0, "A wrapper around wc", "server.js")
		run("wrap --list").Expect(t, 0, "lines", "wc")
		run("audit --no-spawn --strict").Expect(t, 1, "OVERDUE", "WREN_TOKEN")
		run("undo --list").Expect(t, 0, "install wren", "install shared")
		run("undo -y").Expect(t, 0, "Restored 1 file")
		run("undo -y").Expect(t, 0, "Restored 1 file")
		if text, err := os.ReadFile(hosttest.Path(m, "~/.cursor/mcp.json")); string(text) != "{\n  // mine\n  \"mcpServers\": {}\n}\n" {
			t.Errorf("undo restored %q (%v)", text, err)
		}
		for _, path := range []string{lock.UserPath(m), hosttest.Path(m, "mcpvet.lock")} {
			checkLockSurvives(t, path)
		}
	}
}

// checkLockSurvives reads a lock and encodes it again, which must lose nothing.
func checkLockSurvives(t *testing.T, path string) {
	file, err := lock.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	text, err := json.Marshal(file)
	for _, want := range []string{"Sings a tune.", "Ask before singing.", `"readOnlyHint":true`, `"required":["tune"]`} {
		if !strings.Contains(string(text), want) {
			t.Errorf("%s lost %s (%v)", path, want, err)
		}
	}
}

func TestNewerStoredFilesAreRefused(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	m := storedMachine(t, "testdata/stored/1.txtar", true)
	for _, line := range []string{"scan", "cost --no-spawn --no-policy", "lock --no-spawn", "catalog list", "wrap --list", "undo -y", "remove wren -y"} {
		if result := clitest.Run(t, m, strings.Fields(line)...); result.Exit < 2 || !strings.Contains(result.Stderr, "999") {
			t.Errorf("%s: exit %d: %s", line, result.Exit, result.Stderr)
		}
	}
}

func TestSnapshotsAndParkedEntriesOfEveryVersionOpenWhole(t *testing.T) {
	for _, sample := range storedSamples(t, "keeping") {
		m := storedMachine(t, sample, false)
		clitest.Run(t, m, "restore", "-y").Expect(t, 0, "restore lost in Cursor", "kb.example.com")
		clitest.Run(t, m, "enable", "resting", "quiet", "-y").Expect(t, 0, "+ // for the shop", "-enabled = false")
		file := hosttest.Path(m, "laptop.json")
		clitest.Run(t, hosttest.New(t), "restore", "--from", file, "-y").Expect(t, 0, "add lost", "add resting", "startup_timeout_sec = 90")

		newer := storedMachine(t, sample, true)
		for _, line := range []string{"restore -y", "snapshot", "disable quiet -y", "enable quiet -y", "restore -y --from laptop.json"} {
			if result := clitest.Run(t, newer, strings.Fields(line)...); !strings.Contains(result.Stdout+result.Stderr, "999") {
				t.Errorf("%s: exit %d: %s", line, result.Exit, result.Stderr)
			}
		}
	}
}

func TestSealedFilesOfEveryVersionOpenWhole(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	for _, sample := range storedSamples(t, "sealing") {
		m := sealedMachine(t, sample, false)
		clitest.Run(t, m, "undo", "-y").Expect(t, 0, `-{"mcpServers": {"wren": {"command": "wren-mcp", "env": {"WREN_TOKEN": "${WREN_TOKEN}"`)
		clitest.Run(t, m, "restore", "-y").Expect(t, 0, "lost.example.com")

		m = sealedMachine(t, sample, false)
		clitest.Run(t, m, "enable", "kb", "-y").Expect(t, 0)
		if text, err := os.ReadFile(hosttest.Path(m, "~/.cursor/mcp.json")); !strings.Contains(string(text), "sample-7value") {
			t.Errorf("enable wrote %q (%v)", text, err)
		}
		clitest.Run(t, sealedMachine(t, sample, true), "undo", "-y").Expect(t, 3, "999")
	}
}

func TestThePointerToTheOwnPolicyOpens(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	const sample = "testdata/stored/own-policy/1.txtar"
	clitest.Run(t, storedMachine(t, sample, false), "run", "--", "wren-mcp").Expect(t, 1, "dotfiles")
	clitest.Run(t, storedMachine(t, sample, true), "run", "--", "wren-mcp").Expect(t, 2, "999")
	clitest.Run(t, storedMachine(t, "testdata/stored/own-policy/1-machine.txtar", false), "run", "--", "wren-mcp").Expect(t, 1, "It is retired; ask #platform")
}

func TestTheFirstBackupsOpenOnceTheyAreSealed(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	m := storedMachine(t, "testdata/stored/1.txtar", false)
	hosttest.Write(t, m, ".cursor/mcp.json", `{"mcpServers": {"gh": {"command": "node", "env": {"GH_TOKEN": "`+clitest.GitHubToken("a")+`"}}}}`)
	clitest.Run(t, m, "secret", "move", "-y", "--store", "file").Expect(t, 0)
	if plain, _ := filepath.Glob(filepath.Join(m.StateDir(), "backups/*/*.json")); len(plain) > 0 {
		t.Errorf("%q are in the clear", plain)
	}
	for range 3 {
		clitest.Run(t, m, "undo", "-y").Expect(t, 0, "Restored 1 file")
	}
	if text, err := os.ReadFile(hosttest.Path(m, "~/.cursor/mcp.json")); string(text) != "{\n  // mine\n  \"mcpServers\": {}\n}\n" {
		t.Errorf("undo restored %q (%v)", text, err)
	}
}

func TestUnusedServersOfEveryVersionOpenWhole(t *testing.T) {
	for _, sample := range storedSamples(t, "unused") {
		clitest.Run(t, storedMachine(t, sample, false), "recommend", "-v").Expect(t, 0, "never called in 31 sessions up to 2026-12-01", "mcpvet install redis")
		clitest.Run(t, storedMachine(t, sample, true), "recommend").Expect(t, 0, "999")
	}
}
