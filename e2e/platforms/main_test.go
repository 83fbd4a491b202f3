//go:build platforms && linux

// Package platforms runs what this machine can of other platforms: Windows under Wine, arm64 under qemu, and the
// container jail on Podman. A missing tool is a failure.
package platforms

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

func TestMain(m *testing.M) { harness.Main(m) }

const systemPath = "PATH=/usr/bin:/bin:/usr/sbin:/sbin"

// succeed gives all that a command wrote.
func succeed(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	// A pipe would stay open for as long as any daemon that it starts.
	log, err := os.CreateTemp(t.TempDir(), "output")
	hosttest.Must(t, err)
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	failed := cmd.Run()
	output, err := os.ReadFile(log.Name())
	hosttest.Must(t, err)
	if failed != nil {
		isNoise := func(line string) bool { return strings.HasPrefix(line, "=== ") || strings.Contains(line, "--- PASS") }
		t.Fatalf("%s: %v\n%s", cmd, failed, strings.Join(slices.DeleteFunc(strings.Split(string(output), "\n"), isNoise), "\n"))
	}
	return string(output)
}

// goFor runs the go command for a platform such as windows/amd64.
func goFor(t *testing.T, platform string, args ...string) string {
	t.Helper()
	system, processor, _ := strings.Cut(platform, "/")
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir, cmd.Env = hosttest.Repository(t), append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+processor)
	return succeed(t, cmd)
}

func build(t *testing.T, platform, pkg, name string) string {
	path := filepath.Join(t.TempDir(), name)
	goFor(t, platform, "build", "-o", path, pkg)
	return path
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}
