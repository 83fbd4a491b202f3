//go:build linux

package keychain_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/start/keychain"
)

func TestAServerGetsItsSecretFromTheKeyring(t *testing.T) {
	m := harness.StartKeyring(t).Attach(hosttest.New(t))
	wren := grant(t, m, inKeychain, program(t, m, "/bin/wren-mcp", "~/got"))
	for _, value := range []string{strings.Repeat("x", keychain.LargestValue), "grüße\n\"two\"", clitest.GitHubToken("a")} {
		run(t, m, value+"\n", "secret", "set", "WREN_TOKEN").Expect(t, 0, "keychain store", "wren")
		result := wren.start(t)
		if take(m, "~/got") != value {
			t.Errorf("the server lacks %.10q: %s", value, result.Stderr)
		}
	}
	hosttest.Must(t, filepath.WalkDir(m.Home, func(path string, _ fs.DirEntry, err error) error {
		if text, _ := os.ReadFile(path); strings.Contains(string(text), clitest.GitHubToken("a")) {
			t.Errorf("%s holds the secret", path)
		}
		return err
	}))
	run(t, m, "", "secret", "remove", "WREN_TOKEN", "--yes").Expect(t, 0, "would not start: wren")
	wren.start(t).Expect(t, 3, "mcpvet secret set WREN_TOKEN")
}

func TestStateFoldersShareNoItem(t *testing.T) {
	keyring := harness.StartKeyring(t)
	own, other := keyring.Attach(hosttest.New(t)), keyring.Attach(hosttest.New(t))
	run(t, own, "mine", "secret", "set", "WREN_TOKEN").Expect(t, 0)
	wren := grant(t, own, inKeychain, program(t, own, "/bin/wren-mcp", "~/got"))
	hosttest.Must(t, os.CopyFS(other.StateDir(), os.DirFS(own.StateDir())))
	grant(t, other, inKeychain, program(t, other, "/bin/wren-mcp", "~/got")).start(t).Expect(t, 3, "no such secret")
	run(t, other, "theirs", "secret", "set", "WREN_TOKEN").Expect(t, 0)
	run(t, other, "", "secret", "remove", "WREN_TOKEN", "--yes").Expect(t, 0)
	wren.start(t)
	if got := take(own, "~/got"); got != "mine" {
		t.Errorf("the first folder's server gets %q", got)
	}
}

func TestALockedKeyring(t *testing.T) {
	keyring := harness.StartKeyring(t)
	m := keyring.Attach(hosttest.New(t))
	run(t, m, "mine", "secret", "set", "WREN_TOKEN").Expect(t, 0)
	wren := grant(t, m, inKeychain, program(t, m, "/bin/wren-mcp", "~/got"))
	keyring.Lock(t)
	wren.start(t).Expect(t, 3, "keychain is locked; unlock it")
	run(t, m, "new", "secret", "set", "OTHER").Expect(t, 3, "keychain is locked", "--store file")
	run(t, m, "", "secret", "remove", "WREN_TOKEN", "--yes").Expect(t, 3, "keychain is locked")
	list := run(t, m, "", "secret", "list", "--json").Expect(t, 0, "WREN_TOKEN", `"missing": false`)
	if _, err := os.Stat(filepath.Join(m.StateDir(), "secrets.age")); err == nil || strings.Contains(list.Stdout, "OTHER") {
		t.Error("the secret went somewhere else")
	}
}

func TestWithoutAKeyring(t *testing.T) {
	m := hosttest.New(t)
	program(t, m, "/bin/dbus-launch", "~/launched")
	for _, address := range []string{"", "autolaunch:", "unix:path=" + hosttest.Path(m, "~/gone")} {
		m.Environ = append(m.Environ, "TOKEN=x", "DBUS_SESSION_BUS_ADDRESS="+address)
		run(t, m, "mine", "secret", "set", "WREN_TOKEN").Expect(t, 3, "no D-Bus session", "--store file")
	}
	if take(m, "~/launched") != "" {
		t.Error("dbus-launch was run")
	}
	run(t, harness.StartBus(t).Attach(m), "mine", "secret", "set", "WREN_TOKEN").Expect(t, 3, "no keychain answers", "--store file")
}

func TestWritersSideBySide(t *testing.T) {
	m := harness.StartKeyring(t).Attach(hosttest.New(t))
	var writers sync.WaitGroup
	for i := range 6 {
		writers.Go(func() { run(t, m, fmt.Sprint("value", i), "secret", "set", fmt.Sprint("KEY", i)) })
	}
	writers.Wait()
	for i := range 6 {
		run(t, m, "", "secret", "list").Expect(t, 0, fmt.Sprint("KEY", i))
		run(t, m, fmt.Sprint("value", i), "secret", "set", fmt.Sprint("KEY", i)).Expect(t, 0, "has that value already")
	}
}

func TestAMovedStateFolderSaysTheWayBack(t *testing.T) {
	m := harness.StartKeyring(t).Attach(hosttest.New(t))
	server := program(t, m, "/bin/wren-mcp", "~/got")
	hosttest.Write(t, m, "~/.gemini/settings.json", `{"mcpServers": {"gh": {"command": "`+server+`", "env": {"GH_TOKEN": "`+clitest.GitHubToken("a")+`"}}}}`)
	run(t, m, "mine", "secret", "set", "WREN_TOKEN").Expect(t, 0)
	wren := grant(t, m, inKeychain, server)
	clitest.Result(harness.Finish(t, harness.Command(t, m, harness.ReleaseBinary(), "secret", "move", "-y"))).Expect(t, 0)

	moved := m
	moved.Home = hosttest.Path(m, "/new-home")
	moved.Project, moved.WorkDir = moved.Home, moved.Home
	hosttest.Must(t, os.MkdirAll(filepath.Dir(moved.StateDir()), 0o700))
	hosttest.Must(t, os.Rename(m.StateDir(), moved.StateDir()))
	hosttest.Write(t, moved, "~/.gemini/settings.json", "{}")
	run(t, moved, "", "undo", "-y").Expect(t, 3, "make that path a link")
	inMoved := wren
	inMoved.words = slices.Clone(wren.words)
	inMoved.words[slices.Index(wren.words, m.StateDir())] = moved.StateDir()
	inMoved.start(t).Expect(t, 3, "move it back")
	wren.start(t).Expect(t, 3, "move it back")

	hosttest.Must(t, errors.Join(os.RemoveAll(m.StateDir()), os.Symlink(moved.StateDir(), m.StateDir())))
	if result := wren.start(t); take(m, "~/got") != "mine" {
		t.Errorf("behind a link the server lacks its secret: %s", result.Stderr)
	}
	run(t, m, "", "undo", "-y").Expect(t, 0)
}
