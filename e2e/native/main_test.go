//go:build platforms

// Package native is the smoke run: the built binary does its main jobs on whatever system this test runs on.
// It needs no other program and no network but loopback.
package native

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/probe/mock"
)

const (
	// emulatorVariable names a program to start the binary with.
	emulatorVariable = "MCPVET_TEST_EMULATOR"
	// keychainVariable allows writing to the system's keychain, which no scratch home stands in for.
	keychainVariable = "MCPVET_TEST_KEYCHAIN"

	cursorFile = "~/.cursor/mcp.json"
)

func TestMain(m *testing.M) {
	mock.Intercept()
	harness.InterceptBrowser()
	if harness.ReleaseBinary() == "" {
		println("MCPVET_TEST_BINARY must name the binary")
		os.Exit(1)
	}
	os.Exit(m.Run())
}

type object = map[string]any

func machine(t *testing.T) host.Machine {
	m := hosttest.New(t)
	m.OS = runtime.GOOS
	m.Environ = append(m.Environ, "MCPVET_HOME="+m.Home, "HOME="+m.Home, "USERPROFILE="+m.Home)
	for _, name := range []string{"SystemRoot", "ComSpec", "PATHEXT", "TEMP"} {
		if value, set := os.LookupEnv(name); set {
			m.Environ = append(m.Environ, name+"="+value)
		}
	}
	return m
}

func command(t *testing.T, m host.Machine, program string, args ...string) *exec.Cmd {
	if emulator := os.Getenv(emulatorVariable); emulator != "" {
		program, args = emulator, append([]string{program}, args...)
	}
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env = m.WorkDir, m.Environ
	return cmd
}

func run(t *testing.T, m host.Machine, exit int, args ...string) string {
	t.Helper()
	result := harness.Finish(t, command(t, m, harness.ReleaseBinary(), args...))
	if result.Exit != exit {
		t.Fatalf("%v: exit %d, want %d\n%s%s", args, result.Exit, exit, result.Stdout, result.Stderr)
	}
	return result.Stdout
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	hosttest.Must(t, err)
	return string(text)
}

func configure(t *testing.T, m host.Machine, file string, servers object) (path string) {
	text, err := json.MarshalIndent(object{"mcpServers": servers}, "", "  ")
	hosttest.Must(t, err)
	return hosttest.Write(t, m, file, string(text))
}

func mocked(s mock.Behaviour) object {
	program, args := s.Command()
	return object{"command": program, "args": args}
}

// script writes a program for the system's shell into a folder with a space in its name.
func script(t *testing.T, m host.Machine, name, posix, batch string) string {
	text := "#!/bin/sh\n" + posix + "\n"
	if m.OS == host.Windows {
		name, text = name+".cmd", "@echo off\r\n"+batch+"\r\n"
	}
	path := hosttest.Write(t, m, "~/my tools/"+name, text)
	hosttest.Must(t, os.Chmod(path, 0o700))
	return filepath.Clean(path)
}

// toolsOf starts the one configured server.
func toolsOf(t *testing.T, m host.Machine) string {
	t.Helper()
	var cost report.Probe
	text := run(t, m, 0, "cost", "--json")
	hosttest.Must(t, json.Unmarshal([]byte(text), &cost))
	if len(cost.Servers) != 1 || cost.Servers[0].Status != "ok" {
		t.Fatal(text)
	}
	return strings.Join(cost.Servers[0].ToolNames, " ")
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until " + what)
		}
	}
}
