package keychain_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/start/keychain"
)

const (
	reference  = "{mcpvet:file:WREN_TOKEN}"
	cursorFile = "~/.cursor/mcp.json"
	wren       = "npx -y wren-mcp@1.2.3 --read-only"
)

func token() string { return clitest.GitHubToken("w") }

func open(t testing.TB, m host.Machine, name string) *keychain.Store {
	store, err := keychain.Open(m, name)
	hosttest.Must(t, err)
	return store
}

// machine has WREN_TOKEN in its file store, and these variables in its shell.
func machine(t testing.TB, shell ...string) host.Machine {
	m := hosttest.New(t)
	m.Environ = slices.Concat(m.Environ, []string{"HOME=" + m.Home}, shell)
	_, err := open(t, m, secret.InFile).Add(t.Context(), map[string]secret.Value{"WREN_TOKEN": secret.NewValue(token())})
	hosttest.Must(t, err)
	return m
}

// write gives a file one entry, wren, that starts a command line through run.
func write(t testing.TB, m host.Machine, file, line string, variables ...string) {
	env := map[string]string{}
	for _, pair := range variables {
		name, value, _ := strings.Cut(pair, "=")
		env[name] = value
	}
	words := append(launch.GuardFlags{State: m.StateDir(), Name: "wren"}.Words("/opt/mcpvet"), strings.Fields(line)...)
	text, err := json.Marshal(map[string]any{"mcpServers": map[string]any{"wren": map[string]any{"command": words[0], "args": words[1:], "env": env}}})
	hosttest.Must(t, err)
	hosttest.Write(t, m, file, string(text))
}

func grant(t testing.TB, m host.Machine, line string, variables ...string) {
	t.Helper()
	write(t, m, cursorFile, line, variables...)
	clitest.Run(t, m, "secret", "grant", "wren", "--yes").Expect(t, 0)
}

// start resolves a launch in the project, with these variables over the shell's.
func start(t testing.TB, m host.Machine, line string, variables ...string) (keychain.Launch, error) {
	return keychain.Resolve(t.Context(), m, strings.Fields(line), slices.Concat(m.Environ, variables), m.Project)
}

func started(t testing.TB, m host.Machine, line string, variables ...string) keychain.Launch {
	t.Helper()
	l, err := start(t, m, line, variables...)
	hosttest.Must(t, err)
	return l
}

func variable(l keychain.Launch, name string) string {
	return host.Machine{Environ: l.Environ}.Getenv(name)
}

func script(t testing.TB, m host.Machine, name, body string) {
	hosttest.Must(t, os.Chmod(hosttest.Write(t, m, name, "#!/bin/sh\n"+body+"\n"), 0o700))
}

func failsWith(t testing.TB, err error, texts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want %q", texts)
	}
	for _, text := range texts {
		if !strings.Contains(err.Error(), text) || strings.Contains(err.Error(), token()) {
			t.Errorf("want %q, and no secret, in: %v", text, err)
		}
	}
}
