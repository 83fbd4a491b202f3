// Package run_test plays the client of mcpvet run, before mocks and real servers.
package run_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/model/runlog"
	"github.com/mcpvet/mcpvet/internal/start/probe/mock"
)

func TestMain(m *testing.M) {
	mock.Intercept()
	harness.Main(m)
}

func mocked(b mock.Behaviour) []string {
	program, args := b.Command()
	return append([]string{program}, args...)
}

// guarded is a server's command line behind mcpvet run, under the name heron.
func guarded(server []string, flags ...string) []string {
	return slices.Concat([]string{harness.Binary(), "run", "--name", "heron"}, flags, []string{"--"}, server)
}

// hosted is the same for a hosted server.
func hosted(address string, flags ...string) []string {
	return append([]string{harness.Binary(), "run", "--name", "heron", "--url", address}, flags...)
}

// configure makes a server the user's heron.
func configure(t testing.TB, m host.Machine, server []string, env map[string]string) {
	entry := map[string]any{"command": server[0], "args": server[1:]}
	if env != nil {
		entry["env"] = env
	}
	text, err := json.Marshal(map[string]any{"mcpServers": map[string]any{"heron": entry}})
	hosttest.Must(t, err)
	hosttest.Write(t, m, "~/.cursor/mcp.json", string(text))
}

func expect(t testing.TB, r harness.Result, exit int, texts ...string) {
	t.Helper()
	if r.Exit != exit {
		t.Fatalf("exit %d, want %d:\n%s%s", r.Exit, exit, r.Stdout, r.Stderr)
	}
	wantIn(t, r.Stdout+r.Stderr, texts...)
}

func wantIn(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%.3000s", part, text)
		}
	}
}

func logOf(m host.Machine) string {
	text, _ := os.ReadFile(runlog.Path(m))
	return string(text)
}

// A session is a client's connection to a program.
type session struct {
	t testing.TB
	*exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

func command(t testing.TB, m host.Machine, words []string) *exec.Cmd {
	return harness.Command(t, m, words[0], words[1:]...)
}

func open(t testing.TB, cmd *exec.Cmd) *session {
	in, err := cmd.StdinPipe()
	hosttest.Must(t, err)
	out, err := cmd.StdoutPipe()
	hosttest.Must(t, err)
	hosttest.Must(t, cmd.Start())
	s := &session{t, cmd, in, bufio.NewReader(out)}
	t.Cleanup(func() { s.close() })
	return s
}

func (s *session) close() (exit int) {
	s.in.Close()
	_ = s.Wait() // its outcome is the exit code
	return s.ProcessState.ExitCode()
}

// ask gives the answer to a request, and passes over all else.
func (s *session) ask(method, params string) string {
	s.t.Helper()
	fmt.Fprintf(s.in, `{"jsonrpc":"2.0","id":"q","method":%q,"params":%s}`+"\n", method, params)
	for {
		line, err := s.out.ReadString('\n')
		if err != nil {
			s.t.Fatalf("no answer to %s: %v", method, err)
		}
		if strings.Contains(line, `"id":"q"`) {
			return line
		}
	}
}

func (s *session) greet(capabilities string) {
	s.t.Helper()
	s.ask("initialize", `{"protocolVersion":"2025-11-25","clientInfo":{"name":"wren","version":"1"},"capabilities":`+capabilities+`}`)
	fmt.Fprintln(s.in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
}

func (s *session) list() string { return s.ask("tools/list", `{}`) }

func (s *session) call(tool string, size int) string {
	return s.ask("tools/call", fmt.Sprintf(`{"name":%q,"arguments":{"size":%d}}`, tool, size))
}
