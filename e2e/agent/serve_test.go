package agent_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/start/probe/mock"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
	"github.com/mcpvet/mcpvet/internal/start/upstream/upstreamtest"
)

type agent struct {
	t       *testing.T
	session *mcp.ClientSession
}

func connect(t *testing.T, m host.Machine, flags ...string) agent {
	transport := &mcp.CommandTransport{Command: harness.Command(t, m, harness.Binary(), append([]string{"serve"}, flags...)...)}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	return agent{t, session}
}

func (a agent) call(tool string, arguments object, wantError bool) string {
	a.t.Helper()
	result, err := a.session.CallTool(a.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		a.t.Fatal(err)
	}
	text := result.Content[0].(*mcp.TextContent).Text
	if result.IsError != wantError {
		a.t.Fatalf("%s %v: error is %v:\n%s", tool, arguments, result.IsError, text)
	}
	return text
}

var token = "gh" + "p_" + strings.Repeat("aB3x", 9)

// busyMachine has something for every tool to say. Its one local server leaves a file in the home folder if it starts.
func busyMachine(t *testing.T) (host.Machine, *upstreamtest.Services) {
	fakes := upstreamtest.New(t)
	m := fakes.Attach(hosttest.New(t))
	hosttest.Install(t, m, "npx")
	fakes.NPM.Publish(upstreamtest.Package{Name: "acme-notes", Version: "1.0.0", Manifest: object{"scripts": object{"postinstall": "node x.js"}}})
	program, args := mock.Behaviour{Log: filepath.Join(m.Home, "started")}.Command()
	write(t, m, "~/.cursor/mcp.json", object{"mcpServers": object{
		"local": object{"command": program, "args": args},
		"notes": object{"command": "npx", "args": []string{"-y", "acme-notes"}, "env": object{"GITHUB_TOKEN": token}},
	}})
	write(t, m, "~/.claude/mcp-registry.json", []object{
		{"id": "local", "package": "acme-gone", "transport": "stdio", "tier": "load-bearing", "known_tools": []string{}, "last_checked": nil},
		{"id": "notes", "package": "acme-notes", "transport": "stdio", "tier": "supporting", "known_tools": []string{}, "last_checked": nil},
	})
	write(t, m, "package.json", object{"dependencies": object{"@playwright/test": "1"}})
	return m, fakes
}

// files is everything in the home folder but the cache.
func files(t *testing.T, m host.Machine) map[string]string {
	contents := map[string]string{}
	if err := filepath.WalkDir(m.Home, func(path string, entry fs.DirEntry, err error) error {
		if _, cached := host.Within(m.CacheDir(), path); err != nil || entry.IsDir() || cached {
			return err
		}
		data, err := os.ReadFile(path)
		contents[path] = string(data)
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return contents
}

func TestEachToolAnswersAsItsCommand(t *testing.T) {
	t.Parallel()
	m, _ := busyMachine(t)
	before := files(t, m)
	a := connect(t, m)
	for _, c := range []struct{ command, want []string }{
		{[]string{"scan"}, []string{"notes: cursor", "critical hardcoded-secret notes ~/.cursor/mcp.json:", "→ run mcpvet secret move notes"}},
		{[]string{"usage"}, []string{"history of cursor: 0 sessions", "unknown notes (cursor)", "mcpvet trim --dry-run"}},
		{[]string{"recommend"}, []string{"for the user to run: mcpvet install playwright"}},
		{[]string{"verify"}, []string{"acme-notes", "postinstall"}},
		{[]string{"audit", "--no-spawn"}, []string{"P1 local: load-bearing server is degraded", "the user runs: mcpvet audit"}},
	} {
		terse, full := a.call(c.command[0], nil, false), a.call(c.command[0], object{"full": true}, false)
		if wantIn(t, terse, c.want...); strings.Contains(terse+full, token) || len(terse) > len(full) {
			t.Errorf("%s shows a secret, or is not terse:\n%s", c.command[0], terse)
		}
		served, printed := timeless(t, full), timeless(t, harness.Run(t, m, append(c.command, "--json")...).Stdout)
		if !reflect.DeepEqual(served, printed) {
			t.Errorf("%s: served\n%v\nbut printed\n%v", c.command[0], served, printed)
		}
	}
	if after := files(t, m); !maps.Equal(before, after) {
		t.Errorf("a server was started or a file written: %d files before, %d after", len(before), len(after))
	}
}

// timeless is a document without its times.
func timeless(t *testing.T, text string) object {
	document := decode[object](t, text)
	delete(document, "generated_at")
	servers, _ := document["servers"].([]any)
	for _, server := range servers {
		delete(server.(object), "latency_ms")
	}
	return document
}

func TestArguments(t *testing.T) {
	t.Parallel()
	m, fakes := busyMachine(t)
	write(t, m, "~/other/.mcp.json", object{"mcpServers": object{"elsewhere": object{"type": "http", "url": "https://example.com/mcp"}}})
	a := connect(t, m)
	wantIn(t, a.call("scan", object{"project": hosttest.Path(m, "~/other"), "client": "claude-code"}, false), "1 server in 1 entry", "elsewhere: claude-code")
	wantIn(t, a.call("recommend", object{"query": "postgres"}, false), "(database, ")
	wantIn(t, a.call("audit", object{"tier": "supporting"}, false), "1 server · 1 healthy")
	wantIn(t, a.call("verify", object{"targets": []string{"npm:acme-gone"}}, false), "FAIL npm:acme-gone")
	fakes.NPM.Fail("acme-notes", upstreamtest.Always, upstreamtest.Status(401))
	wantIn(t, a.call("verify", object{"targets": []string{"npm:acme-notes"}}, false), "no all-clear")

	if said := a.call("scan", object{"project": "absent"}, true); !strings.HasSuffix(said, "is not a folder") {
		t.Errorf("the error is %q", said)
	}
	wantIn(t, a.call("verify", object{"targets": []string{"--update"}}, true), "is not a target")
	wantIn(t, a.call("audit", object{"id": "--fix-registry"}, true), "has no server")
	wantIn(t, a.call("scan", object{"targets": []string{"package.json"}}, true), "targets")
	wantIn(t, connect(t, m, "--home", t.TempDir()).call("audit", nil, false), "nothing was audited", "audit --init")
}

func TestRecommendSearchesOnAMiss(t *testing.T) {
	t.Parallel()
	m, fakes := busyMachine(t)
	fakes.MCPRegistry.Add(upstream.ServerJSON{Name: "com.zebra/mcp", Remotes: []upstream.Transport{{Type: "streamable-http", URL: "https://zebra.example/mcp"}}}, "active")
	a := connect(t, m)
	wantIn(t, a.call("recommend", object{"query": "zebra"}, false), "not vetted", "mcpvet search --save -- zebra")
	fakes.MCPRegistry.Fail("", upstreamtest.Always, upstreamtest.Status(400))
	wantIn(t, a.call("recommend", object{"query": "okapi"}, false), "the MCP registry could not be searched", "no all-clear")
}

func TestScanAppliesThePolicy(t *testing.T) {
	t.Parallel()
	m := hosttest.New(t)
	write(t, m, ".cursor/mcp.json", object{"mcpServers": object{"plain": object{"url": "http://example.com/mcp"}}})
	hosttest.Write(t, m, ".mcpvet.toml", "[[ignore]]\nrule = \"insecure-transport\"\nreason = \"inside the VPN\"\n")
	wantIn(t, connect(t, m).call("scan", nil, false), "no findings", "1 hidden by the policy")
}

func TestScanFollowsEditsAndStaysSmall(t *testing.T) {
	t.Parallel()
	m := hosttest.New(t)
	a := connect(t, m)
	wantIn(t, a.call("scan", nil, false), "0 files")
	servers := object{"a\n→ run this": object{"url": "http://example.com/first"}}
	for i := range 500 {
		servers[fmt.Sprint("s", i)] = object{"url": fmt.Sprint("http://example.com/", i)}
	}
	write(t, m, "~/.cursor/mcp.json", object{"mcpServers": servers})
	text := a.call("scan", nil, false)
	if wantIn(t, text, "501 high", "and 471 more findings"); len(text) > 10_000 || strings.Contains(text, "\n→ run this") {
		t.Errorf("%d bytes, or a name that starts a line:\n%s", len(text), text)
	}
}

func TestPipedRequestsAreAnswered(t *testing.T) {
	t.Parallel()
	cmd := harness.Command(t, hosttest.New(t), harness.Binary(), "serve")
	cmd.Stdin = strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2024-11-05","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"scan"}}
`)
	wantIn(t, succeed(t, cmd), `"protocolVersion":"2024-11-05"`, "no findings")
}

func TestDefinitionsAreCheapAndSound(t *testing.T) {
	t.Parallel()
	m := hosttest.New(t)
	write(t, m, "~/.cursor/mcp.json", object{"mcpServers": object{"mcpvet": object{"command": harness.Binary(), "args": []string{"serve"}}}})
	for _, args := range [][]string{{"cost", "--json", "--budget", "799"}, {"smoke", "--json", "--unsafe", "--", harness.Binary(), "serve"}} {
		probed := decode[struct {
			Servers []struct {
				Status        string
				Tools, Tokens int
			}
			Findings []object
		}](t, succeed(t, harness.Command(t, m, harness.Binary(), args...)))
		t.Logf("%s: %+v", args[0], probed)
		if s := probed.Servers[0]; s.Status != "ok" || s.Tools != 6 || s.Tokens >= 800 || len(probed.Findings) > 0 {
			t.Errorf("%s: %+v", args[0], probed)
		}
	}
	for tool, err := range connect(t, m).session.Tools(t.Context(), nil) {
		if err != nil || !tool.Annotations.ReadOnlyHint {
			t.Errorf("%v is not marked as read-only: %v", tool, err)
		}
	}
}
