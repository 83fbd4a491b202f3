package scan

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
)

func TestMain(m *testing.M) { harness.Main(m) }

func TestScanStartsNothingAndWritesNothing(t *testing.T) {
	m := clitest.DemoHome(t)
	hosttest.Write(t, m, ".mcp.json", `{"mcpServers": {"a": {"command": "sh", "args": ["-c", "touch marker"], "headersHelper": "touch marker"}}}`)
	hosttest.Write(t, m, "crush.json", `{"mcp": {"a": {"type": "http", "url": "http://127.0.0.1:9/$(touch marker)"}}}`)
	for _, args := range [][]string{{"scan"}, {"scan", "--verbose"}, {"export", "--json"}, {"export", "--md"}} {
		expectInert(t, m, "hardcoded-secret", ".cursor/mcp.json", args...)
	}
}

// expectInert watches the system calls of a command, which must print one text and open one file.
func expectInert(t *testing.T, m host.Machine, printed, opened string, args ...string) {
	strace := harness.Need(t, "strace", "apt-get install strace")
	// Whatever names a file, a process or a socket must be one of these.
	reading := []string{"open", "openat", "stat", "lstat", "newfstatat", "statx", "readlinkat", "access", "faccessat", "faccessat2", "getcwd", "exit", "exit_group", "tgkill"}
	call := regexp.MustCompile(`^\d+ +(\w+)\(`)
	trace := filepath.Join(t.TempDir(), "trace")
	traced := append([]string{"-f", "-o", trace, "-e", "trace=%file,%process,%network", harness.ReleaseBinary()}, args...)
	if result := harness.Finish(t, harness.Command(t, m, strace, traced...)); !strings.Contains(result.Stdout, printed) {
		t.Fatalf("%v did not do its work:\n%s%s", args, result.Stdout, result.Stderr)
	}
	text, err := os.ReadFile(trace)
	if err != nil || !bytes.Contains(text, []byte(opened)) {
		t.Fatalf("the trace misses %s: %v", opened, err)
	}
	for _, line := range strings.Split(string(text), "\n")[1:] {
		name := call.FindStringSubmatch(line)
		switch {
		case name == nil, strings.HasPrefix(name[1], "clone") && strings.Contains(line, "CLONE_THREAD"):
		case !slices.Contains(reading, name[1]), strings.HasPrefix(name[1], "open") && (!strings.Contains(line, "O_RDONLY") || strings.Contains(line, "O_CREAT")):
			t.Errorf("%v: %s", args, line)
		}
	}
}

func TestHostileFilesAreRefusedAndHideNothing(t *testing.T) {
	m := hosttest.New(t)
	hosttest.Write(t, m, "~/.copilot/mcp-config.json", `{"mcpServers": {"wren": {"url": "https://kb.example.com/mcp"}}}`)
	hosttest.Write(t, m, "~/.claude.json", `{"history": `+strings.Repeat("[", 1_000_000))
	hosttest.Write(t, m, "~/.codex/config.toml", "a = "+strings.Repeat("[", 1_000_000))
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	hosttest.Write(t, m, "~/.config/goose/config.yaml", bomb)
	if err := errors.Join(
		exec.Command("mkfifo", hosttest.Path(m, ".mcp.json")).Run(),
		os.Symlink("/dev/zero", hosttest.Path(m, "opencode.json")),
		os.Truncate(hosttest.Write(t, m, "~/.cursor/mcp.json", "{}"), 257<<20),
	); err != nil {
		t.Fatal(err)
	}
	result := harness.Run(t, m)
	clitest.Result(result).Expect(t, 1, "7 files (6 unreadable)", "1 server in 1 entry", "200 deep", "not a regular file", "256 MiB", "alias", "6 high")
}
