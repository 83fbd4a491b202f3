package choose

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// generate wraps, and installs the dependencies with the real npm from the packages that make fetched.
func generate(t *testing.T, m host.Machine, args ...string) (server string) {
	dir := document[report.Wrapping](t, m, "wrap", append([]string{"wrap"}, args...)...).Wrapper.Dir
	must(t, os.CopyFS(filepath.Join(dir, "node_modules"), os.DirFS(harness.NodeModules(t, "wrapper"))))
	// Offline, this fails unless the version that the wrapper pins is the one at hand.
	install := harness.Command(t, m, harness.Need(t, "npm", "apt-get install npm"), "install", "--offline", "--ignore-scripts", "--no-audit", "--prefix", dir)
	if result := harness.Finish(t, install); result.Exit != 0 {
		t.Fatal(result.Stderr)
	}
	return filepath.Join(dir, "server.js")
}

type values = map[string]any

type call struct {
	tool   string
	values values
	// want is the whole answer, or a part of it if the call fails.
	want  string
	fails bool
}

// check makes the calls with the official Go client, and gives the list of tools.
func check(t *testing.T, m host.Machine, server string, calls []call) (tools string) {
	transport := &mcp.CommandTransport{Command: harness.Command(t, m, harness.Need(t, "node", "apt-get install nodejs"), server)}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil).Connect(t.Context(), transport, nil)
	must(t, err)
	defer session.Close()
	for _, c := range calls {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: c.tool, Arguments: c.values})
		must(t, err)
		got := result.Content[0].(*mcp.TextContent).Text
		if result.IsError != c.fails || !c.fails && got != c.want || !strings.Contains(got, c.want) {
			t.Errorf("%s %v: got %q (error: %v), want %q", c.tool, c.values, got, result.IsError, c.want)
		}
	}
	listed, err := session.ListTools(t.Context(), nil)
	must(t, err)
	text, err := json.Marshal(listed.Tools)
	must(t, err)
	return string(text)
}

func TestWrappedCommands(t *testing.T) {
	t.Parallel()
	harness.Need(t, "bwrap", "apt-get install bubblewrap")
	m := hosttest.New(t)
	hosttest.Write(t, m, "; rm -rf x", "one\ntwo\n")
	kept := hosttest.Write(t, m, "x/kept", "1\n2\n3\n")
	server := generate(t, m, "lines", "--max-output", "200", "--tool", "count: wc -l {path}", "--tool", "top: head -n{lines:int} {path}",
		"--tool", "say: printf '[%s]' {a}{b} --to={b} {{raw}} https://example.com/{b}{a}", "--tool", "flood: yes", "--tool", "gone: no-such-program")
	contains(t, run(t, m, 0, "smoke", "--sandbox", "--json", "--", "node", server).Stdout, `"tools": 5`, `"status": "ok"`)
	contains(t, run(t, m, 0, "smoke", "--sandbox", "--json", "lines").Stdout, `"tools": 5`)
	check(t, m, server, []call{
		{"count", values{"path": "x/kept"}, "3 x/kept\n", false},
		{"count", values{"path": "; rm -rf x"}, "2 ; rm -rf x\n", false},
		{"count", values{"path": "$(rm -rf x)"}, "wc ended with 1", true},
		{"count", values{"path": "--version"}, "may not start with a dash", true},
		{"count", values{"path": "a\x00b"}, "null bytes", true},
		{"count", values{}, "path", true},
		{"top", values{"lines": 2, "path": "x/kept"}, "1\n2\n", false},
		{"top", values{"lines": "2 -v", "path": "x/kept"}, "integer", true},
		{"say", values{"a": "* `x` ", "b": "-f"}, "[* `x` -f][--to=-f][{raw}][https://example.com/-f*%20%60x%60%20]", false},
		{"say", values{"a": "", "b": "-f"}, "may not start with a dash", true},
		{"flood", values{}, strings.Repeat("y\n", 100) + "\n[cut at 200 bytes]", false},
		{"gone", values{}, "ENOENT", true},
	})
	if _, err := os.Stat(kept); err != nil {
		t.Errorf("an argument ran as a command: %v", err)
	}
	contains(t, run(t, m, 0, "catalog", "show", "lines", "--json").Stdout, `"in_registry": false`, `"health_score": 60`)
	config := hosttest.Write(t, m, "~/.cursor/mcp.json", `{"mcpServers": {}}`)
	run(t, m, 0, "install", "lines", "--client", "cursor", "--global", "--yes")
	written, err := os.ReadFile(config)
	must(t, err)
	contains(t, string(written), server)
}

func TestWrappedRequests(t *testing.T) {
	t.Parallel()
	token := strings.Repeat("t0k", 6)
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect left the site") }))
	defer other.Close()
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch body, _ := io.ReadAll(r.Body); {
		case r.Header.Get("Authorization") != "Bearer "+token:
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/issues/away":
			http.Redirect(w, r, other.URL, http.StatusFound)
		case r.URL.Path == "/issues/moved":
			http.Redirect(w, r, "/issues/7", http.StatusFound)
		case r.URL.Path == "/issues/echo":
			http.Error(w, r.Header.Get("Authorization"), http.StatusTeapot)
		case r.URL.Path == "/issues/long":
			fmt.Fprint(w, strings.Repeat("a", 1<<20))
		default:
			fmt.Fprint(w, r.Method, " ", r.RequestURI, string(body))
		}
	}))
	defer api.Close()
	m := hosttest.New(t)
	server := generate(t, m, "tracker", "--auth-env", "TRACKER_TOKEN", "--max-output", "100", "--tool", "issue: GET "+api.URL+"/issues/{id}",
		"--tool", "find: GET "+api.URL+"/issues?q={q}&all=1", "--tool", "report: POST "+api.URL+"/issues {title} {urgent:bool}")
	check(t, m, server, []call{{"issue", values{"id": "7"}, "TRACKER_TOKEN is not set", true}})
	m.Environ = append(m.Environ, "TRACKER_TOKEN="+token)
	check(t, m, server, []call{
		{"issue", values{"id": "../a b?c#d"}, "GET /issues/..%2Fa%20b%3Fc%23d", false},
		{"issue", values{"id": ".."}, "cannot be part of a URL", true},
		{"issue", values{"id": ""}, "may not be empty", true},
		{"issue", values{"id": "moved"}, "GET /issues/7", false},
		{"issue", values{"id": "away"}, "HTTP 302", true},
		{"issue", values{"id": "echo"}, "HTTP 418\nBearer ****", true},
		{"issue", values{"id": "long"}, strings.Repeat("a", 100) + "\n[cut at 100 bytes]", false},
		{"find", values{"q": "a&all=0"}, "GET /issues?q=a%26all%3D0&all=1", false},
		{"report", values{"title": `a "b"`, "urgent": true}, `POST /issues{"title":"a \"b\"","urgent":true}`, false},
	})
}

func TestOptionalValuesAndDescriptions(t *testing.T) {
	t.Parallel()
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprint(w, r.RequestURI, string(body))
	}))
	defer api.Close()
	m := hosttest.New(t)
	server := generate(t, m, "pulls", "--tool", "prs: printf [%s] {repo} --limit {n:int?} --state={state?}",
		"--tool", "find: POST "+api.URL+"/?a={a?}&b={b:int?} {title} {urgent:bool?}",
		"--describe", "prs: Lists pull requests", "--describe", "prs.n: how many")
	tools := check(t, m, server, []call{
		{"prs", values{"repo": "x"}, "[x]", false},
		{"prs", values{"repo": "x", "n": 0}, "[x][--limit][0]", false},
		{"prs", values{"repo": "x", "state": "open"}, "[x][--state=open]", false},
		{"prs", values{"n": 1}, "repo", true},
		{"find", values{"title": "t"}, `/{"title":"t"}`, false},
		{"find", values{"title": "t", "b": 2, "urgent": false}, `/?b=2{"title":"t","urgent":false}`, false},
		{"find", values{"title": "t", "a": "\x00"}, `/?a=%00{"title":"t"}`, false},
	})
	contains(t, tools, `"description":"Lists pull requests"`, `"description":"how many"`, `"required":["repo"]`)
}

func TestWrappedCallsEnd(t *testing.T) {
	t.Parallel()
	api := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer api.Close()
	m := hosttest.New(t)
	server := generate(t, m, "slow", "--timeout", "200", "--tool", "nap: sh -c 'sleep 600 & sleep 600'", "--tool", "wait: GET "+api.URL)
	check(t, m, server, []call{{"nap", values{}, "no answer within 200 ms", true}, {"wait", values{}, "no answer within 200 ms", true}})
}

func TestTheListAndTheFolder(t *testing.T) {
	m := hosttest.New(t)
	run(t, m, 0, "wrap", "lines", "--note", "nothing in the registry")
	run(t, m, 0, "wrap", "abacus", "--note", "has a CLI")
	mine := hosttest.Write(t, m, "lines-mcp/server.js", "mine")
	contains(t, run(t, m, 2, "wrap", "lines", "--tool", "count: wc -l {path}").Stderr, "exists already")
	if text, _ := os.ReadFile(mine); string(text) != "mine" {
		t.Errorf("the folder was overwritten: %.40q", text)
	}
	contains(t, run(t, m, 0, "wrap", "lines", "--tool", "count: wc -l {path}", "--out", "a b/c").Stdout, "node 'a b/c/server.js'")
	got := fmt.Sprint(document[report.Wrapping](t, m, "wrap", "wrap", "--list").Gaps)
	if want := "[{abacus abacus false has a CLI} {lines wc true nothing in the registry}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
