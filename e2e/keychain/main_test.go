//go:build linux

// Package keychain_test runs the binary beside a real gnome-keyring, a real pass and a real npx.
package keychain_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
)

func TestMain(m *testing.M) { harness.Main(m) }

const inKeychain = "{mcpvet:keychain:WREN_TOKEN}"

func run(t *testing.T, m host.Machine, input string, args ...string) clitest.Result {
	t.Helper()
	cmd := harness.Command(t, m, harness.Binary(), args...)
	cmd.Stdin = strings.NewReader(input)
	return clitest.Result(harness.Finish(t, cmd))
}

// program writes one that leaves the token that it gets in a file of the home folder.
func program(t *testing.T, m host.Machine, name, file string) string {
	path := hosttest.Write(t, m, name, "#!/bin/sh\nprintf %s \"$TOKEN\" >"+hosttest.Path(m, file)+"\n")
	hosttest.Must(t, os.Chmod(path, 0o700))
	return path
}

// take reads and removes what a program has left.
func take(m host.Machine, file string) string {
	text, _ := os.ReadFile(hosttest.Path(m, file))
	os.Remove(hosttest.Path(m, file))
	return string(text)
}

// An entry is the user's own, and granted.
type entry struct {
	machine   host.Machine
	words     []string
	reference string
}

func grant(t *testing.T, m host.Machine, reference string, command ...string) entry {
	words := slices.Concat(launch.GuardFlags{State: m.StateDir(), Name: "wren"}.Words(harness.Binary()), command)
	text, err := json.Marshal(map[string]any{"mcpServers": map[string]any{"wren": map[string]any{
		"command": "mcpvet", "args": words[1:], "env": map[string]string{"TOKEN": reference},
	}}})
	hosttest.Must(t, err)
	hosttest.Write(t, m, "~/.cursor/mcp.json", string(text))
	run(t, m, "", "secret", "grant", "wren", "--yes").Expect(t, 0)
	return entry{m, words, reference}
}

// start starts the entry as a client that passes on nothing but HOME and PATH. Its input stays open.
func (e entry) start(t *testing.T, more ...string) clitest.Result {
	cmd := harness.Command(t, e.machine, e.words[0], e.words[1:]...)
	cmd.Env = slices.DeleteFunc(cmd.Env, func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return !slices.Contains([]string{"HOME", "MCPVET_HOME", "PATH", "GORACE"}, name)
	})
	cmd.Env = slices.Concat(cmd.Env, more, []string{"TOKEN=" + e.reference})
	input, err := cmd.StdinPipe()
	hosttest.Must(t, err)
	_, err = input.Write([]byte(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{}}` + "\n"))
	hosttest.Must(t, err)
	return clitest.Result(harness.Finish(t, cmd))
}
