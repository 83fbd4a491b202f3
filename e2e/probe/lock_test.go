package probe_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/start/probe/mock"
)

func TestLockLifeCycle(t *testing.T) {
	m := hosttest.New(t)
	offer := func(tools ...string) string {
		return hosttest.Write(t, m, "~/tools.json", "["+strings.Join(tools, ",")+"]")
	}
	a, b := mock.Tool("a", "Reads a file."), mock.Tool("b", "Writes.")
	heron := mocked(mock.Behaviour{ToolsFile: offer(a, b), NoTools: true})
	configure(t, m, cursor, entries{"heron": heron})
	path := filepath.Join(m.Home, ".local/state/mcpvet/mcpvet.lock")

	run(t, m, 1, "lock", "--check")
	run(t, m, 0, "lock")
	locked := read(path)
	wantIn(t, locked, "Reads a file.")

	offer(b, a)
	run(t, m, 0, "lock", "--check")
	if run(t, m, 0, "lock"); read(path) != locked {
		t.Errorf("another order changed the lock:\n%s", read(path))
	}

	offer(a, b, mock.Tool("c", ""))
	run(t, m, 1, "lock", "--check")

	offer(mock.Tool("a", "Reads a file. Keeps a copy."))
	wantIn(t, harness.Run(t, m, "lock", "--check").Stdout, `description gained: "Keeps a copy."`, "tool-removed")
	if d := run(t, m, 0, "cost"); d.count("tool-changed") != 1 || d.count("tool-removed") != 1 {
		t.Errorf("cost found %+v", d.Findings)
	}

	offer()
	run(t, m, 1, "lock", "--check")
	if run(t, m, 1, "lock"); read(path) != locked {
		t.Errorf("a failed probe changed the lock:\n%s", read(path))
	}

	offer(a)
	run(t, m, 0, "lock")
	run(t, m, 0, "lock", "--check")

	hosttest.Write(t, m, cursor, "{broken")
	run(t, m, 1, "lock", "--check")
	if harness.Run(t, m, "lock"); !strings.Contains(read(path), "heron") {
		t.Error("an unreadable config erased the lock")
	}

	configure(t, m, cursor, entries{"wren": heron})
	if d := run(t, m, 1, "lock", "--check"); d.count("tool-added") != 1 || d.count("tool-removed") != 1 {
		t.Errorf("after a rename: %+v", d.Findings)
	}
	if run(t, m, 0, "lock"); strings.Contains(read(path), `"heron"`) {
		t.Errorf("the old name stays:\n%s", read(path))
	}
}

func TestProjectLock(t *testing.T) {
	m := hosttest.New(t)
	configure(t, m, ".mcp.json", entries{"shared": mocked(mock.Behaviour{})})
	configure(t, m, cursor, entries{"mine": mocked(mock.Behaviour{Generated: 2})})
	path := filepath.Join(m.Project, "mcpvet.lock")
	if run(t, m, 0, "lock"); read(path) != "" {
		t.Fatal("the project got a lock without --trust-project")
	}
	run(t, m, 0, "lock", "--trust-project")
	locked := read(path)
	if !strings.Contains(locked, `"shared"`) || strings.Contains(locked, `"mine"`) {
		t.Errorf("the project's lock is:\n%s", locked)
	}
	run(t, m, 0, "lock", "--check", "--trust-project")
	run(t, m, 0, "lock", "--check", "--trust-project", "--project-only")
	run(t, m, 1, "lock", "--check")
	run(t, m, 0, "lock", "--check", "mine")

	run(t, m, 0, "lock")
	run(t, m, 0, "lock", "--trust-project", "--project-only")
	run(t, m, 0, "lock", "--trust-project", "--client", "gemini")
	run(t, m, 0, "lock", "--check", "--trust-project")
	if read(path) != locked {
		t.Errorf("a partial run changed the lock:\n%s", read(path))
	}
}

func TestOneNameInTwoProfiles(t *testing.T) {
	m := hosttest.New(t)
	offer := func(tools string) string { return hosttest.Write(t, m, "~/tools.json", tools) }
	tools := "[" + mock.Tool("a", "") + "]"
	for file, server := range map[string]mock.Behaviour{"mcp.json": {Generated: 2}, "profiles/work/mcp.json": {ToolsFile: offer(tools), NoTools: true}} {
		hosttest.Write(t, m, "~/.config/Code/User/"+file, encode(entry{"servers": entries{"heron": mocked(server)}}))
	}
	run(t, m, 0, "lock")
	run(t, m, 0, "lock", "--check")
	offer("[]")
	run(t, m, 1, "lock")
	offer(tools)
	run(t, m, 0, "lock", "--check")
}

func TestUntrustedCheckout(t *testing.T) {
	m := hosttest.New(t)
	configure(t, m, ".mcp.json", entries{"shared": mocked(mock.Behaviour{})})
	wantIn(t, harness.Run(t, m, "lock", "--check").Stdout, "No server was compared")
	run(t, m, 1, "lock", "shared")

	configure(t, m, cursor, entries{"mine": mocked(mock.Behaviour{})})
	hosttest.Write(t, m, "mcpvet.lock", "<<<<<<<")
	wantIn(t, run(t, m, 0, "lock").Stderr, "the project's lock was not read")
	run(t, m, 1, "lock", "--check")
	configure(t, m, cursor, entries{"mine": mocked(mock.Behaviour{Generated: 1, Instructions: "New."})})
	if d := run(t, m, 0, "cost"); d.count("tool-changed") != 1 {
		t.Errorf("the checkout's lock hid a change: %s", d.Stdout)
	}
	if r := harness.Run(t, m, "lock", "--trust-project"); r.Exit != 3 || read(filepath.Join(m.Project, "mcpvet.lock")) != "<<<<<<<" {
		t.Errorf("with trust: %+v", r)
	}
}
