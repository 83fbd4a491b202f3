package dist

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

func TestMain(m *testing.M) { harness.Main(m) }

// succeed runs a program that must exit with 0, and returns its standard output.
func succeed(t *testing.T, m host.Machine, program string, args ...string) string {
	t.Helper()
	got := harness.Finish(t, harness.Command(t, m, program, args...))
	if got.Exit != 0 {
		t.Fatalf("%s %q: exit %d\n%s%s", program, args, got.Exit, got.Stdout, got.Stderr)
	}
	return got.Stdout
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// builder is a scratch machine that shares this one's Go caches.
func builder(t *testing.T) host.Machine {
	t.Helper()
	m := hosttest.New(t)
	m.Environ = append(m.Environ, "GOPROXY=off")
	// Go's telemetry process would still be writing to the home when the test removes it.
	hosttest.Write(t, m, "~/.config/go/telemetry/mode", "off")
	for _, name := range []string{"GOCACHE", "GOMODCACHE"} {
		value, err := exec.Command("go", "env", name).Output()
		if err != nil {
			t.Fatal(err)
		}
		m.Environ = append(m.Environ, name+"="+strings.TrimSpace(string(value)))
	}
	return m
}

// user is a machine with no checkout near, and one server that only the binary's embedded records can fault.
func user(t *testing.T) host.Machine {
	t.Helper()
	m := hosttest.New(t)
	hosttest.Write(t, m, "~/.cursor/mcp.json",
		`{"mcpServers": {"files": {"command": "npx", "args": ["-y", "@modelcontextprotocol/server-filesystem@2025.3.28"]}}}`)
	return m
}

// checkScan runs an installed mcpvet on a machine that user made.
func checkScan(t *testing.T, m host.Machine, program string, args ...string) {
	t.Helper()
	got := harness.Finish(t, harness.Command(t, m, program, args...))
	if got.Exit != 1 || !strings.Contains(got.Stdout, "known-vulnerable-package") || !strings.Contains(got.Stdout, "CVE-2025-53109") {
		t.Errorf("%s: exit %d, want 1 and a vulnerable package:\n%s%s", program, got.Exit, got.Stdout, got.Stderr)
	}
}
