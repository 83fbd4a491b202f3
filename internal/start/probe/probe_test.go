package probe

import (
	"bytes"
	"context"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/internal/model/tooldef"
	"github.com/mcpvet/mcpvet/internal/start/probe/mock"
	"github.com/mcpvet/mcpvet/internal/start/process"
)

func TestMain(m *testing.M) {
	mock.Intercept()
	// Most tests wait on a mock and need no processor.
	_ = flag.Set("test.parallel", "4")
	os.Exit(m.Run())
}

func specOf(server mock.Behaviour) Spec {
	program, args := server.Command()
	return Spec{Program: process.Command{Path: program, Args: args}}
}

func TestListsDespiteFaults(t *testing.T) {
	for _, c := range []struct {
		name     string
		server   mock.Behaviour
		tools    int
		protocol string
		warning  string
	}{
		{"first revision", mock.Behaviour{Revision: "2024-11-05"}, 1, "2024-11-05", ""},
		{"batches", mock.Behaviour{Revision: "2025-03-26", Batch: true}, 1, "2025-03-26", ""},
		{"asks the client", mock.Behaviour{Revision: "2025-06-18", Ping: true}, 1, "2025-06-18", ""},
		{"stateless", mock.Behaviour{Discovery: "modern", Generated: 5, PageSize: 2}, 5, modernRevision, ""},
		{"stateless and slow", mock.Behaviour{Discovery: "modern", DelayMS: 1000}, 1, modernRevision, ""},
		{"stateless, slow and deaf to initialize", mock.Behaviour{Discovery: "modern", DelayMS: 1000, Hang: "initialize"}, 1, modernRevision, ""},
		{"both eras and slow", mock.Behaviour{Discovery: "both", DelayMS: 1000}, 1, modernRevision, ""},
		{"ignores discovery", mock.Behaviour{Discovery: "ignore"}, 1, legacyRevision, ""},
		{"dies on discovery", mock.Behaviour{Discovery: "die"}, 1, legacyRevision, ""},
		{"goes deaf on discovery", mock.Behaviour{Discovery: "deaf"}, 1, legacyRevision, ""},
		{"null id", mock.Behaviour{Discovery: "null-id"}, 1, legacyRevision, ""},
		{"unknown revision", mock.Behaviour{Revision: "1.0"}, 1, "1.0", "unknown protocol version"},
		{"banner", mock.Behaviour{Banner: "\x1b[1mready\x1b[0m\n{\"level\":30}\n[1]\n"}, 1, legacyRevision, "survive: ready"},
		{"banner with no line break", mock.Behaviour{Banner: "ready"}, 1, legacyRevision, "survive: ready"},
		{"floods stderr", mock.Behaviour{Flood: 1 << 20}, 1, legacyRevision, ""},
		{"mentions a key and works", mock.Behaviour{Stderr: "HERON_KEY is required for search\n"}, 1, legacyRevision, ""},
		{"line of 300 KiB", mock.Behaviour{Padding: 300 << 10}, 1, legacyRevision, ""},
		{"repeats a cursor", mock.Behaviour{Generated: 4, PageSize: 2, Cursor: "repeat"}, 4, legacyRevision, "repeats a page cursor"},
		{"repeats its only page", mock.Behaviour{Generated: 3, Cursor: "empty-end"}, 3, legacyRevision, ""},
		{"empty cursor is a cursor", mock.Behaviour{Discovery: "modern", Generated: 4, PageSize: 2, Cursor: "empty"}, 4, modernRevision, ""},
		{"nameless tool", mock.Behaviour{Tools: []string{`{"Name":"a"}`}}, 1, legacyRevision, ""},
		{"duplicate in one page", mock.Behaviour{Tools: []string{mock.Tool("a", ""), mock.Tool("a", "")}}, 2, legacyRevision, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			c.server.Instructions = "Be brief."
			r := Run(t.Context(), specOf(c.server), Options{})
			if r.Failure != nil || len(r.Tools) != c.tools || r.Protocol != c.protocol || r.Instructions != "Be brief." || r.Tokens == 0 {
				t.Fatalf("got %d tools, %d tokens, %q, %q, failure %v", len(r.Tools), r.Tokens, r.Protocol, r.Instructions, r.Failure)
			}
			if got := strings.Join(r.Warnings, "\n"); !strings.Contains(got, c.warning) || c.warning == "" && got != "" {
				t.Errorf("warnings are %q, want %q", got, c.warning)
			}
		})
	}
}

func TestKeepsBytesAndCallsNoTool(t *testing.T) {
	const raw = `{"z":1,"name":"a","annotations":{"readOnlyHint":"yes"},"inputSchema":{"type":"object","maximum":9007199254740993}}`
	log := filepath.Join(t.TempDir(), "log")
	r := Run(t.Context(), specOf(mock.Behaviour{Tools: []string{raw}, Log: log}), Options{})
	if len(r.Tools) != 1 || string(r.Tools[0].Raw) != raw {
		t.Errorf("got %s, failure %v", r.Tools, r.Failure)
	}
	if got, _ := os.ReadFile(log); string(got) != "start\nserver/discover\ninitialize\nnotifications/initialized\ntools/list\n" {
		t.Errorf("the server heard:\n%s", got)
	}
}

func TestFailures(t *testing.T) {
	dies := func(stderr string) mock.Behaviour { return mock.Behaviour{Exit: 1, Stderr: stderr} }
	deep := `{"name":"a","inputSchema":` + strings.Repeat("[", 201) + strings.Repeat("]", 201) + `}`
	for _, c := range []struct {
		name   string
		server mock.Behaviour
		class  Class
		detail string
	}{
		{"variable", dies("\x1b[31mPlease set HERON_TOKEN\x1b[0m\n"), NeedsEnv, "Please set HERON_TOKEN"},
		{"variable in a trace", dies("/a.js:3\n  throw new Error(`${NAME_X} is required`);\n  ^\n\nError: HERON_KEY is required\n    at main (/a.js:3:9)\n"), NeedsEnv, "Error: HERON_KEY is required"},
		{"variables listed below", dies("Missing environment variables:\n - HERON_A\n - HERON_B\n"), NeedsEnv, "HERON_A, HERON_B"},
		{"python variable", dies("Traceback (most recent call last):\nKeyError: 'HERON_KEY'\n"), NeedsEnv, "HERON_KEY"},
		{"python variable of one word", dies("KeyError: 'APIKEY'\n"), NeedsEnv, "APIKEY"},
		{"empty variable", dies("fatal: HERON_TOKEN is empty\n"), NeedsEnv, "HERON_TOKEN"},
		{"variable not found", dies("No HERON_KEY found\n"), NeedsEnv, "HERON_KEY"},
		{"settings listed below", dies("Error: Missing configuration:\n  - HERON_A\n  - HERON_B\n"), NeedsEnv, "HERON_A, HERON_B"},
		{"settings class", dies("ValidationError: 1 validation error\nheron_api_key\n  Field required [type=missing]\n"), NeedsEnv, "heron_api_key"},
		{"fallback, then a bug", dies("LOG_LEVEL not set, using info\nZeroDivisionError: division by zero\n"), Crash, "ZeroDivisionError"},
		{"bug that names a constant", dies("TypeError: Cannot read properties of undefined (reading 'MAX_TRIES')\n"), Crash, "TypeError"},
		{"argument in capitals", dies("usage: h DB_PATH\nh: error: the following arguments are required: DB_PATH\n"), NeedsArgs, "required: DB_PATH"},
		{"usage", dies("Usage: heron <directory>\n"), NeedsArgs, "Usage: heron"},
		{"argument", dies("Please provide a database URL as a command-line argument\n"), NeedsArgs, "database URL"},
		{"offline and alive", mock.Behaviour{Stderr: "getaddrinfo EAI_AGAIN mcp.example\n", Hang: "initialize"}, NeedsNet, "EAI_AGAIN"},
		{"offline in the list", mock.Behaviour{ListError: `{"code":-32603,"message":"fetch failed"}`}, NeedsNet, "fetch failed"},
		{"refused key", dies("request failed: HTTP 401\n"), NeedsAuth, "401"},
		{"no such package", dies("npm error code E404\nnpm error 404 Not Found - GET x\n"), NotFound, "404 Not Found"},
		{"no such script", dies("Error: Cannot find module '/a.js'\n  code: 'MODULE_NOT_FOUND',\n"), NotFound, "/a.js"},
		{"native module", dies("Error: Cannot find module '../keytar.node'\n"), Crash, "install script"},
		{"old runtime", dies("Error [ERR_UNKNOWN_BUILTIN_MODULE]: must have node:sqlite\n"), Crash, "exit status 1: Error [ERR_UNKNOWN"},
		{"crash after a flood", mock.Behaviour{Exit: 3, Flood: 1 << 20, Stderr: "\npanic: boom\n"}, Crash, "exit status 3: panic: boom"},
		{"hangs", mock.Behaviour{Hang: "initialize", Stderr: "HERON_KEY is not set, using the free tier\n"}, Timeout, "no answer to the handshake within 2s"},
		{"hangs in the list", mock.Behaviour{Hang: "tools/list"}, Timeout, "tools/list"},
		{"wrong transport", mock.Behaviour{Hang: "initialize", Banner: "listening on 3333\n"}, Timeout, "stdio? it wrote: listening"},
		{"empty", mock.Behaviour{NoTools: true}, NoTools, "no tools"},
		{"no such method", mock.Behaviour{ListError: `{"code":-32601,"message":"no"}`}, NoTools, "no tools"},
		{"other error", mock.Behaviour{ListError: `{"code":-32603,"message":"oops"}`}, Protocol, "tools/list failed with error -32603: oops"},
		{"future", mock.Behaviour{Discovery: "future"}, Protocol, "2031-01-01"},
		{"huge line", mock.Behaviour{Padding: 17 << 20}, Protocol, "16 MiB"},
		{"endless pages", mock.Behaviour{Cursor: "endless"}, Protocol, "1,000 pages"},
		{"too many tools", mock.Behaviour{Generated: 10001}, Protocol, "10,000 tools"},
		{"deep tool", mock.Behaviour{Tools: []string{deep}}, Protocol, "limit of 200"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			var options Options
			if c.server.Hang != "" {
				options.Timeout = 2 * time.Second
			}
			r := Run(t.Context(), specOf(c.server), options)
			if r.Failure == nil || r.Failure.Class != c.class || !strings.Contains(r.Failure.Detail, c.detail) || len(r.Tools) > 0 {
				t.Errorf("got %v with %d tools, want %s: %s", r.Failure, len(r.Tools), c.class, c.detail)
			}
		})
	}
}

func TestMissingProgram(t *testing.T) {
	r := Run(t.Context(), Spec{Program: process.Command{Path: filepath.Join(t.TempDir(), "absent")}}, Options{})
	if r.Failure == nil || r.Failure.Class != NotFound {
		t.Errorf("got %v", r.Failure)
	}
}

func TestEchoedSecretIsMasked(t *testing.T) {
	spec := specOf(mock.Behaviour{Exit: 1, Stderr: "error: " + strings.Repeat("a", 185) + " bad value %{WREN} \x1b]0;title\a\u202e\n"})
	spec.Program.Env, spec.Secrets = []string{"WREN=canary-0002-long-enough"}, []string{"canary-0002-long-enough"}
	r := Run(t.Context(), spec, Options{})
	if r.Failure == nil || strings.Contains(r.Failure.Detail, "can") || strings.ContainsAny(r.Failure.Detail, "\x1b\a\u202e") || !strings.Contains(r.Failure.Detail, "bad value ****") {
		t.Errorf("got %q", r.Failure)
	}
}

func TestRunAllKeepsOrder(t *testing.T) {
	var specs []Spec
	for i := range parallelism + 3 {
		specs = append(specs, specOf(mock.Behaviour{Generated: i + 1}))
	}
	var heard []int
	for i, r := range RunAll(t.Context(), specs, Options{}, func(i int) { heard = append(heard, i) }) {
		if len(r.Tools) != i+1 || !slices.Contains(heard, i) {
			t.Errorf("server %d has %d tools, failure %v; progress heard of %v", i, len(r.Tools), r.Failure, heard)
		}
	}
}

func TestNothingStartsAfterAnInterrupt(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	log := filepath.Join(t.TempDir(), "log")
	r := Run(ctx, specOf(mock.Behaviour{Log: log}), Options{})
	if _, err := os.Stat(log); err == nil || r.Failure == nil || r.Failure.Detail != "interrupted" {
		t.Errorf("got %v; the server's log: %v", r.Failure, err)
	}
}

// Whatever a server lists, a tool has a name and is the bytes that came.
func FuzzPage(f *testing.F) {
	f.Add([]byte(`{"tools":[{"name":"a"}],"nextCursor":"b"}`))
	f.Fuzz(func(t *testing.T, result []byte) {
		tools, _, _ := readPage(tooldef.Tool{Raw: result}.Members())
		for _, tool := range tools {
			if tool.Name == "" || !bytes.Contains(result, tool.Raw) {
				t.Fatalf("read %q from %q", tool.Raw, result)
			}
		}
	})
}
