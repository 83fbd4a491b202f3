package probe_test

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

// A measured server was counted with another client and two other tokenizers.
type measured struct {
	Set, Package, Version, Bin, Protocol string
	Args                                 []string
	Env                                  map[string]string
	Tools, Tokens                        int
	InvalidSchemas                       bool `json:"invalid_schemas"`
}

func (r measured) name() string {
	return r.Set + "-" + strings.NewReplacer("@", "", "/", "-").Replace(r.Package)
}

func (r measured) program(t testing.TB) string {
	return filepath.Join(harness.NodeModules(t, r.Set), ".bin", r.Bin)
}

func measuredServers(t testing.TB, wanted func(measured) bool) []measured {
	var rows []measured
	if err := json.Unmarshal([]byte(read("testdata/servers.json")), &rows); err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(rows, func(r measured) bool { return !wanted(r) })
}

func inMainSet(r measured) bool { return r.Set == "servers" }

func configureMeasured(t testing.TB, m host.Machine, rows []measured) {
	servers := entries{}
	for _, r := range rows {
		servers[r.name()] = entry{"command": r.program(t), "args": r.Args, "env": r.Env}
	}
	configure(t, m, cursor, servers)
}

func checkMeasured(t *testing.T, rows []measured) {
	m := hosttest.New(t)
	configureMeasured(t, m, rows)
	d := run(t, m, 0, "cost", "--timeout", "2m")
	for _, r := range rows {
		// Each was measured in an install of its own. In the large set they share one zod, which writes
		// their schemas, and one server describes the machine that it finds itself on.
		slack := 0
		if r.Set == "extra-servers" {
			slack = r.Tokens / 10
		}
		if s := d.server(t, r.name()); s.Tools != r.Tools || max(s.Tokens-r.Tokens, r.Tokens-s.Tokens) > slack || s.Protocol != r.Protocol {
			t.Errorf("%s: %d tools, %d tokens, %s %s; want %d, %d, %s", r.name(), s.Tools, s.Tokens, s.Protocol, s.Detail, r.Tools, r.Tokens, r.Protocol)
		}
		invalid := false
		for _, f := range d.Findings {
			invalid = invalid || f.Server == r.name() && f.Rule == "invalid-schema"
		}
		if invalid != r.InvalidSchemas {
			t.Errorf("%s: invalid schemas is %v", r.name(), invalid)
		}
	}
	if d.count("tool-poisoning")+d.count("hidden-characters") > 0 {
		t.Errorf("false alarms: %+v", d.Findings)
	}
}

func TestRealServers(t *testing.T) { checkMeasured(t, measuredServers(t, inMainSet)) }

func TestEveryMeasuredServer(t *testing.T) {
	if os.Getenv("MCPVET_TEST_ALL_SERVERS") == "" {
		t.Skip("run it with: make test-all-servers")
	}
	checkMeasured(t, measuredServers(t, func(measured) bool { return true }))
}

func TestEverythingOnThreeTransports(t *testing.T) {
	m := hosttest.New(t)
	program := filepath.Join(harness.NodeModules(t, "servers"), ".bin/mcp-server-everything")
	listen := func(mode string, port int) string {
		cmd := harness.Command(t, m, program, mode)
		cmd.Env = append(cmd.Env, "PORT="+strconv.Itoa(port))
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = cmd.Wait() })
		address := fmt.Sprintf("127.0.0.1:%d", port)
		for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(50 * time.Millisecond) {
			if conn, err := net.Dial("tcp", address); err == nil {
				conn.Close()
				break
			}
		}
		return "http://" + address
	}
	// The namespace is this package's own, so the ports are free.
	streamable, sse := listen("streamableHttp", 3101)+"/mcp", listen("sse", 3102)+"/sse"
	configure(t, m, claude, entries{
		"stdio": {"command": program}, "http": {"type": "http", "url": streamable}, "sse": {"type": "sse", "url": sse},
		"fallback": {"type": "http", "url": sse},
	})
	d := run(t, m, 0, "cost")
	for name, transport := range map[string]string{"stdio": "stdio", "http": "http", "sse": "sse", "fallback": "sse"} {
		if s := d.server(t, name); s.Tools != 13 || s.Tokens != 1082 || s.Transport != transport {
			t.Errorf("got %+v", s)
		}
	}
}

func TestPlaywrightDrift(t *testing.T) {
	m := hosttest.New(t)
	use := func(set, bin string) {
		configure(t, m, cursor, entries{"playwright": {"command": filepath.Join(harness.NodeModules(t, set), ".bin", bin)}})
	}
	use("playwright-2025", "mcp-server-playwright")
	run(t, m, 0, "lock")
	use("servers", "playwright-mcp")
	d := run(t, m, 1, "lock", "--check")
	if d.count("tool-added") != 8 || d.count("tool-removed") != 8 || d.count("tool-changed") != 17 {
		t.Errorf("got %+v", d.Findings)
	}
	for _, change := range d.server(t, "playwright").Changes {
		if change.Tool == "browser_click" {
			wantIn(t, strings.Join(change.Details, "\n"), "parameter ref removed", "parameter target added, required", "parameter element is no longer required")
			return
		}
	}
	t.Error("browser_click is not among the changes")
}
