// Package fleet_test runs audit against real servers, a real npm registry and health endpoints, with loopback only.
package fleet_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/start/probe/mock"
	"github.com/mcpvet/mcpvet/internal/start/upstream/upstreamtest"
)

func TestMain(m *testing.M) {
	mock.Intercept()
	harness.Main(m)
}

const (
	registryFile = "~/.claude/mcp-registry.json"
	cursorFile   = "~/.cursor/mcp.json"
)

type object = map[string]any

// audited is the JSON contract as a user's script reads it.
type audited struct {
	Summary  map[string]int
	Servers  []row
	Alerts   []struct{ Priority, ID, Message, Action string }
	Findings []struct{ Rule, Server string }

	harness.Result `json:"-"`
}

type row struct {
	ID, Tier, Status, Detail string
	CheckedBy                string `json:"checked_by"`
	Latest                   string `json:"latest_version"`
	Configured               string `json:"configured_version"`
	Drift                    *struct {
		Source, Skipped string
		Added, Removed  []string
	}
	Rotation *struct {
		Urgency string
		Days    int `json:"days_until_due"`
		Keys    []string
	}
}

// String is the row without what varies from run to run.
func (r row) String() string {
	text := strings.TrimSpace(r.ID + " " + r.Status + " " + r.CheckedBy)
	if d := r.Drift; d != nil {
		text += fmt.Sprintf(", %s +%v -%v%s", d.Source, d.Added, d.Removed, d.Skipped)
	}
	if r.Rotation != nil {
		text += fmt.Sprintf(", %s %d", r.Rotation.Urgency, r.Rotation.Days)
	}
	return text
}

func run(t testing.TB, m host.Machine, exit int, args ...string) harness.Result {
	t.Helper()
	result := harness.Run(t, m, args...)
	if result.Exit != exit {
		t.Fatalf("%v: exit %d, want %d\n%s%s", args, result.Exit, exit, result.Stdout, result.Stderr)
	}
	return result
}

// audit runs with --json, and checks the exit code and the published schema.
func audit(t testing.TB, m host.Machine, exit int, args ...string) audited {
	t.Helper()
	a := audited{Result: run(t, m, exit, append([]string{"audit", "--json"}, args...)...)}
	if err := json.Unmarshal([]byte(a.Stdout), &a); err != nil {
		t.Fatalf("%v\n%s", err, a.Stdout)
	}
	schema, err := jsonschema.NewCompiler().Compile(filepath.Join(hosttest.Repository(t), "docs/schemas/audit.schema.json"))
	if err != nil {
		t.Fatal(err)
	}
	instance, _ := jsonschema.UnmarshalJSON(strings.NewReader(a.Stdout))
	if err := schema.Validate(instance); err != nil {
		t.Errorf("%v\n%s", err, a.Stdout)
	}
	return a
}

func (a audited) wantRows(t testing.TB, want ...string) {
	t.Helper()
	var got []string
	for _, r := range a.Servers {
		got = append(got, r.String())
	}
	if !slices.Equal(got, want) {
		t.Errorf("got rows:\n%s\nwant:\n%s\nin:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"), a.Stdout)
	}
}

// entry is a valid entry of the registry, with further keys and values.
func entry(id, pkg, tier string, more ...any) object {
	e := object{"id": id, "package": pkg, "transport": "stdio", "tier": tier, "known_tools": []string{}, "last_checked": "2026-01-01"}
	for i := 0; i < len(more); i += 2 {
		e[more[i].(string)] = more[i+1]
	}
	return e
}

// dueIn is a date from which a rotation of 90 days has that many days and a half to go.
func dueIn(days int) string {
	return time.Now().UTC().AddDate(0, 0, days-90).Add(12 * time.Hour).Format(time.RFC3339)
}

func write(t testing.TB, m host.Machine, file string, value any) string {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	return hosttest.Write(t, m, file, string(data))
}

func read(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func mocked(s mock.Behaviour) object {
	program, args := s.Command()
	return object{"command": program, "args": args}
}

func offering(names ...string) (s mock.Behaviour) {
	for _, name := range names {
		s.Tools = append(s.Tools, mock.Tool(name, "Does a thing."))
	}
	return s
}

// endpoints answers /STATUS with that status, and never answers /hang.
func endpoints(t testing.TB) *upstreamtest.Fake {
	server := upstreamtest.NewFake(t)
	server.Fail("/hang", upstreamtest.Always, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	for _, status := range []int{200, 204, 401, 503} {
		server.Fail("/"+strconv.Itoa(status), upstreamtest.Always, upstreamtest.Status(status))
	}
	return server
}

// faked is a machine whose outside services are all fakes.
func faked(t testing.TB) (host.Machine, *upstreamtest.Services) {
	fakes := upstreamtest.New(t)
	return fakes.Attach(hosttest.New(t)), fakes
}

func wantIn(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}
