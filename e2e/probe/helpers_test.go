package probe_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/start/probe/mock"
)

// document is the JSON contract as a user's script reads it.
type document struct {
	Servers []server
	Clients []struct {
		Client, Loading string
		Tools, Tokens   int
	}
	Findings []struct{ Rule, Severity, Server, Message string }

	harness.Result `json:"-"`
}

type server struct {
	Name, Status, Detail, Protocol, Transport, Sandbox, Version string
	Clients, Warnings                                           []string
	Tools, Tokens                                               int
	Class                                                       string   `json:"failure_class"`
	InstalledBytes                                              int      `json:"installed_bytes"`
	StoredAt                                                    string   `json:"stored_at"`
	ToolNames                                                   []string `json:"tool_names"`
	Changes                                                     []struct {
		Kind, Tool string
		Details    []string
	}
}

// run runs a command with --json, and checks its output against the published schema and its exit code.
func run(t testing.TB, m host.Machine, exit int, command string, args ...string) document {
	t.Helper()
	d := document{Result: harness.Run(t, m, append([]string{command, "--json"}, args...)...)}
	if err := json.Unmarshal([]byte(d.Stdout), &d); err != nil || d.Exit != exit {
		t.Fatalf("%s %v: exit %d, want %d; %v\n%s%s", command, args, d.Exit, exit, err, d.Stdout, d.Stderr)
	}
	schema, err := jsonschema.NewCompiler().Compile(filepath.Join(hosttest.Repository(t), "docs/schemas/probe.schema.json"))
	if err != nil {
		t.Fatal(err)
	}
	instance, _ := jsonschema.UnmarshalJSON(strings.NewReader(d.Stdout))
	if err := schema.Validate(instance); err != nil {
		t.Errorf("%v\n%s", err, d.Stdout)
	}
	return d
}

func (d document) server(t testing.TB, name string) server {
	t.Helper()
	for _, s := range d.Servers {
		if s.Name == name {
			return s
		}
	}
	t.Fatalf("no server %s in:\n%s", name, d.Stdout)
	return server{}
}

func (d document) count(rule string) (n int) {
	for _, finding := range d.Findings {
		if finding.Rule == rule {
			n++
		}
	}
	return n
}

type (
	entry   = map[string]any
	entries = map[string]entry
)

// mocked is a config entry for a mock, with further keys and values.
func mocked(s mock.Behaviour, more ...any) entry {
	program, args := s.Command()
	e := entry{"command": program, "args": args}
	for i := 0; i < len(more); i += 2 {
		e[more[i].(string)] = more[i+1]
	}
	return e
}

func encode(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

func configure(t testing.TB, m host.Machine, file string, servers entries) {
	hosttest.Write(t, m, file, encode(map[string]any{"mcpServers": servers}))
}

// codexEntry is a mock in Codex's TOML, open for more keys.
func codexEntry(name string, s mock.Behaviour) string {
	program, args := s.Command()
	return "[mcp_servers." + name + "]\ncommand = " + encode(program) + "\nargs = " + encode(args) + "\n"
}

func read(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

func wantIn(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

const (
	cursor = "~/.cursor/mcp.json"
	claude = "~/.claude.json"
	gemini = "~/.gemini/settings.json"
	codex  = "~/.codex/config.toml"
)
