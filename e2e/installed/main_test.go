// Package installed_test guards servers that come from the tests' own registries, with the real npm, uv and pipx.
package installed_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/start/upstream/upstreamtest"
)

func TestMain(m *testing.M) { harness.Main(m) }

func slow(t *testing.T) {
	if os.Getenv("MCPVET_TEST_ALL_LAUNCHERS") == "" {
		t.Skip("run it with: make test-launchers")
	}
}

const config = "~/.claude.json"

type entry struct {
	Command string            `json:"command"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
}

func entryOf(line string) entry {
	words := strings.Fields(line)
	return entry{Command: words[0], Args: words[1:]}
}

type entries = map[string]entry

// A world is a machine with its services.
type world struct {
	testing.TB
	host.Machine
	*upstreamtest.Services
}

func newWorld(t testing.TB) world {
	services := upstreamtest.New(t)
	m := services.Attach(hosttest.New(t))
	m.Environ = append(m.Environ, "npm_config_update_notifier=false", "npm_config_audit=false", "npm_config_fetch_retries=0",
		"UV_PYTHON_DOWNLOADS=never", "UV_HTTP_RETRIES=0")
	return world{t, m, services}
}

func (w world) configure(servers entries) {
	text, err := json.Marshal(map[string]entries{"mcpServers": servers})
	hosttest.Must(w, err)
	hosttest.Write(w, w.Machine, config, string(text))
}

func (w world) entry(name string) entry {
	var file struct{ MCPServers entries }
	text, err := os.ReadFile(hosttest.Path(w.Machine, config))
	hosttest.Must(w, err)
	hosttest.Must(w, json.Unmarshal(text, &file))
	return file.MCPServers[name]
}

// mcpvet runs a command, and wants that exit code and those words in its output.
func (w world) mcpvet(line string, exit int, want ...string) string {
	w.Helper()
	r := harness.Run(w, w.Machine, strings.Fields(line)...)
	said := strings.Join(strings.Fields(r.Stdout+r.Stderr), " ")
	if r.Exit != exit {
		w.Fatalf("%s: exit %d, want %d\n%s%s", line, r.Exit, exit, r.Stdout, r.Stderr)
	}
	for _, part := range want {
		if !strings.Contains(said, part) {
			w.Errorf("%s: no %q in\n%s%s", line, part, r.Stdout, r.Stderr)
		}
	}
	return said
}

func (w world) store() string { return filepath.Join(w.StateDir(), "packages") }

// copies lists the folders in the store that hold files.
func (w world) copies() []string {
	found, _ := filepath.Glob(filepath.Join(w.store(), "*/files"))
	return found
}

// stop makes a registry refuse everything. A request to it then fails the test.
func (w world) stop(registry *upstreamtest.Fake) {
	registry.Fail("", upstreamtest.Always, func(reply http.ResponseWriter, r *http.Request) {
		w.Errorf("the stopped registry is asked for %s", r.URL)
		reply.WriteHeader(http.StatusForbidden)
	})
}

// A session is a client's with one entry.
type session struct {
	cmd     *exec.Cmd
	stdin   io.WriteCloser
	replies *bufio.Reader
	stderr  bytes.Buffer
}

func (w world) start(e entry) *session {
	s := &session{cmd: harness.Command(w, w.Machine, "env", append([]string{e.Command}, e.Args...)...)}
	for name, value := range e.Env {
		s.cmd.Env = append(s.cmd.Env, name+"="+value)
	}
	s.cmd.Stderr = &s.stderr
	s.stdin, _ = s.cmd.StdinPipe()
	stdout, _ := s.cmd.StdoutPipe()
	s.replies = bufio.NewReader(stdout)
	hosttest.Must(w, s.cmd.Start())
	return s
}

// ask gives the reply, or "" if the server has ended.
func (s *session) ask(method, params string) string {
	fmt.Fprintf(s.stdin, `{"jsonrpc":"2.0","id":%q,"method":%[1]q,"params":%s}`+"\n", method, params)
	for {
		line, err := s.replies.ReadString('\n')
		var reply struct{ ID any }
		if err != nil || json.Unmarshal([]byte(line), &reply) == nil && reply.ID == method {
			return line
		}
	}
}

func (s *session) listTools() string {
	s.ask("initialize", `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"1"}}`)
	fmt.Fprintln(s.stdin, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return s.ask("tools/list", "{}")
}

func (s *session) end() (stderr string) {
	s.stdin.Close()
	_ = s.cmd.Wait()
	return s.stderr.String()
}

// facts are what the tests' servers tell of their own start.
type facts struct {
	Program, Dir, Library string
	Args, Path            []string
}

// call starts an entry and calls its one tool. The facts are empty if that fails.
func (w world) call(e entry) (f facts, stderr string) {
	s := w.start(e)
	s.listTools()
	var reply struct {
		Result struct{ StructuredContent *facts }
	}
	reply.Result.StructuredContent = &f
	_ = json.Unmarshal([]byte(s.ask("tools/call", `{"name":"facts"}`)), &reply)
	return f, s.end()
}

// fromStore wants a server to start from the store, with that release of its library.
func (w world) fromStore(name, library string) facts {
	w.Helper()
	f, stderr := w.call(w.entry(name))
	if !strings.HasPrefix(f.Program, w.store()) || f.Library != library {
		w.Fatalf("%s: got %+v, want the store and %s\n%s", name, f, library, stderr)
	}
	return f
}

// fromLauncher wants a server to start through its launcher, and run to say those words.
func (w world) fromLauncher(name, why string) {
	w.Helper()
	f, stderr := w.call(w.entry(name))
	log, _ := os.ReadFile(filepath.Join(w.StateDir(), "run.jsonl"))
	if f.Program == "" || strings.HasPrefix(f.Program, w.store()) || !strings.Contains(string(log), why) {
		w.Fatalf("%s: got %+v, want its launcher and %q\n%s%s", name, f, why, stderr, log)
	}
}
