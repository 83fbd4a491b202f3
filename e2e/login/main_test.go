// Package login_test runs mcpvet login, and the commands that use its logins, against OAuth servers on loopback.
package login_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	oauthmock "github.com/mcpvet/mcpvet/internal/start/oauth/mock"
	"github.com/mcpvet/mcpvet/internal/start/probe/mock"
)

const cursor = "~/.cursor/mcp.json"

type object = map[string]any

func TestMain(m *testing.M) {
	harness.InterceptBrowser()
	harness.Main(m)
}

// newMachine has a person at its browser who agrees to everything.
func newMachine(t *testing.T) host.Machine {
	m := hosttest.New(t)
	m.Environ = append(m.Environ, harness.Browser())
	return m
}

func newServer(t *testing.T, options oauthmock.Options) *oauthmock.Server {
	return oauthmock.New(t, mock.Behaviour{Tools: []string{mock.Tool("sing", "Sings.")}}.Streamable(false), options)
}

func write(t *testing.T, m host.Machine, file string, content any) {
	text, err := json.Marshal(content)
	hosttest.Must(t, err)
	hosttest.Write(t, m, file, string(text))
}

func configure(t *testing.T, m host.Machine, file string, entry object) {
	write(t, m, file, object{"mcpServers": object{"wren": entry}})
}

func bridged(m host.Machine, address string) object {
	return object{"command": harness.Binary(), "args": []string{"run", "--state", m.WithHome(m.Home).StateDir(), "--name", "wren", "--url", address}}
}

// run gives all that a command line printed, with its lines joined.
func run(t *testing.T, m host.Machine, line string, exit int, texts ...string) string {
	t.Helper()
	return expect(t, harness.Run(t, m, strings.Fields(line)...), exit, texts...)
}

func expect(t *testing.T, ran harness.Result, exit int, texts ...string) string {
	t.Helper()
	said := strings.Join(strings.Fields(ran.Stdout+" "+ran.Stderr), " ")
	if ran.Exit != exit {
		t.Fatalf("exit %d, not %d: %s", ran.Exit, exit, said)
	}
	for _, text := range texts {
		if !strings.Contains(said, text) {
			t.Errorf("%q is not in: %s", text, said)
		}
	}
	return said
}

// wantHidden fails if a secret is in what was said, or in any file of the home.
func wantHidden(t *testing.T, m host.Machine, said string, secrets []string) {
	t.Helper()
	hosttest.Must(t, filepath.WalkDir(m.Home, func(path string, _ fs.DirEntry, err error) error {
		text, _ := os.ReadFile(path) // a folder has none
		said += string(text)
		return err
	}))
	for _, value := range secrets {
		if strings.Contains(said, value) {
			t.Errorf("%s is in the clear", value)
		}
	}
}
