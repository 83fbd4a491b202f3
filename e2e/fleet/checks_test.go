package fleet_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/start/probe/mock"
	"github.com/mcpvet/mcpvet/internal/start/upstream/upstreamtest"
)

func TestHandshakes(t *testing.T) {
	t.Parallel()
	m, fakes := faked(t)
	web := endpoints(t)
	web.Fail("/oauth", upstreamtest.Always, upstreamtest.Status(401, "WWW-Authenticate", `Bearer resource_metadata="`+web.URL+`/meta"`))
	closed := httptest.NewServer(nil)
	closed.Close()
	fakes.NPM.Publish(upstreamtest.Package{Name: "published", Version: "1.0.0"})
	write(t, m, cursorFile, object{"mcpServers": object{
		"both": mocked(offering("new")), "crash": mocked(mock.Behaviour{Exit: 1}), "mute": mocked(mock.Behaviour{Hang: "initialize"}),
		"empty": mocked(mock.Behaviour{NoTools: true}), "missing": object{"command": "no-such-program"},
		"key": object{"url": web.URL + "/401"}, "oauth": object{"url": web.URL + "/oauth"}, "refused": object{"url": closed.URL},
		"expired": object{"url": web.URL + "/oauth", "headers": object{"Authorization": "Bearer old"}},
		"stalled": object{"command": "/bin/sh", "args": []string{hosttest.Write(t, m, "stall.sh", "echo ECONNREFUSED >&2; while read -r _; do :; done")}},
	}})
	write(t, m, "~/.config/Code/User/mcp.json", object{
		"inputs": []object{{"id": "k", "type": "promptString"}},
		"servers": object{
			"prompt": object{"type": "http", "url": web.URL + "/200", "headers": object{"X-Key": "${input:k}"}},
			"unset":  object{"type": "http", "url": web.URL + "/200", "headers": object{"X-Key": "${input:k}${env:zone}"}},
		},
	})
	entries := []object{entry("both", "published", "experimental", "healthcheck_url", web.URL+"/200")}
	for _, id := range []string{"crash", "empty", "expired", "key", "missing", "mute", "oauth", "prompt", "refused", "stalled", "unset"} {
		entries = append(entries, entry(id, "published", "experimental"))
	}
	write(t, m, registryFile, entries)
	audit(t, m, 0, "--timeout", "4s").wantRows(t,
		"both healthy healthcheck, live +[new] -[]", "crash degraded handshake", "empty healthy handshake, live +[] -[]", "expired degraded handshake",
		"key degraded handshake", "missing unreachable handshake", "mute unreachable handshake", "oauth healthy handshake", "prompt healthy package",
		"refused unreachable handshake", "stalled unreachable handshake", "unset degraded handshake")
	audit(t, m, 0, "--no-spawn", "--id", "crash", "--id", "both").wantRows(t, "both healthy healthcheck", "crash healthy package")
}

func TestMatchByPackageRunsTheProbeRules(t *testing.T) {
	t.Parallel()
	m, _ := faked(t)
	tools := hosttest.Write(t, m, "tools.json", "["+mock.Tool("add", "Adds.")+"]")
	program, args := mock.Behaviour{ToolsFile: tools}.Command()
	hosttest.Install(t, m, "npx")
	hosttest.Write(t, m, "/bin/npx", "#!/bin/sh\nexec "+launch.Join(append([]string{program}, args...))+"\n")
	write(t, m, cursorFile, object{"mcpServers": object{"other-name": object{"command": "npx", "args": []string{"-y", "@acme/sums@1.2.3"}}}})
	write(t, m, registryFile, []object{entry("sums", "@acme/sums", "supporting", "known_tools", []string{"add"})})
	run(t, m, 0, "lock")
	hosttest.Write(t, m, "tools.json", "["+mock.Tool("add", "Adds.\u200b\u202e")+"]")

	a := audit(t, m, 1)
	a.wantRows(t, "sums healthy handshake, live +[] -[]")
	if got := fmt.Sprint(a.Findings, " ", a.Servers[0].Configured); got != "[{hidden-characters other-name} {tool-changed other-name}] 1.2.3" {
		t.Errorf("findings and version: %s", got)
	}
}

func TestPackagesAndReadmes(t *testing.T) {
	t.Parallel()
	m, fakes := faked(t)
	known := []string{"search", "get-docs", "in_bold"}
	var entries []object
	for _, name := range []string{"broken", "cut", "limited", "mixed", "prose", "withdrawn"} {
		fakes.NPM.Publish(upstreamtest.Package{Name: "mcp-server-acme-" + name, Version: "1.0.0", Manifest: object{"repository": "acme/" + name}})
		entries = append(entries, entry(name, "mcp-server-acme-"+name, "experimental", "known_tools", known))
	}
	fakes.NPM.Fail("-broken", upstreamtest.Always, upstreamtest.Status(502))
	fakes.NPM.Fail("-cut", upstreamtest.Always, upstreamtest.Stall)
	fakes.NPM.Unpublish("mcp-server-acme-withdrawn", "")
	fakes.GitHub.Fail("/limited", upstreamtest.Always, func(w http.ResponseWriter, _ *http.Request) {
		// A bare 403 would be GitHub's secondary limit, which holds back the other repositories too.
		http.Error(w, `{"message": "Repository access blocked"}`, http.StatusForbidden)
	})
	fakes.GitHub.Add(upstreamtest.Repo{Name: "acme/prose", Files: map[string]string{"README.md": "# A server\nRun `npx`."}})
	fakes.GitHub.Add(upstreamtest.Repo{Name: "acme/mixed", Files: map[string]string{
		"README.md": "## Tools\n- `search`\n- **in_bold**\n", "src/time/README.md": "## Tools\n- `get_time`\n",
	}})
	fakes.PyPI.Publish(upstreamtest.Project{Name: "mcp-server-acme", Version: "1.0", Info: object{
		"project_urls": object{"Source": "https://github.com/acme/mixed/tree/main/src/time"},
	}})
	fakes.NPM.Publish(upstreamtest.Package{Name: "mcp-server-acme-time", Version: "1.0.0", Manifest: object{
		"repository": object{"url": "git+https://github.com/acme/mixed.git", "directory": "src/time"},
	}})
	write(t, m, registryFile, append(entries, entry("monorepo", "mcp-server-acme-time", "experimental"), entry("python", "pypi:MCP_Server_Acme", "experimental")))
	const unknown = "readme +[] -[]its repository is unknown: "
	audit(t, m, 0, "--timeout", "2s").wantRows(t,
		"broken degraded package, "+unknown+"the npm registry answered HTTP 502",
		"cut unreachable package, "+unknown+"the npm registry: no answer for 2s",
		"limited healthy package, readme +[] -[]GitHub answered HTTP 403",
		"mixed healthy package, readme +[] -[]",
		"monorepo healthy package, readme +[get_time] -[]",
		"prose healthy package, readme +[] -[]its README names no tools",
		"python healthy package, readme +[get_time] -[]",
		"withdrawn degraded package, "+unknown+"the package was unpublished",
	)
}

func TestFiltersAndExitCodes(t *testing.T) {
	t.Parallel()
	m, _ := faked(t)
	web := endpoints(t)
	audit(t, m, 0).wantRows(t)
	run(t, m, 2, "audit", "--strict", "--registry", "mistyped.json")
	write(t, m, registryFile, []object{
		entry("p1", "a", "load-bearing", "healthcheck_url", web.URL+"/401"),
		entry("p2", "b", "supporting", "healthcheck_url", web.URL+"/503"),
		entry("p3", "c", "experimental", "healthcheck_url", web.URL+"/503"),
	})
	audit(t, m, 0, "--tier", "supporting").wantRows(t, "p2 degraded healthcheck")
	audit(t, m, 1, "--id", "p2", "--strict").wantRows(t, "p2 degraded healthcheck")
	audit(t, m, 0, "--id", "p3", "--strict").wantRows(t, "p3 degraded healthcheck")
	if asked := len(web.Requests("/401")); asked != 0 {
		t.Errorf("a server that was filtered out was asked %d times", asked)
	}
	run(t, m, 0, "audit", "--fail-on", "none")
	wantIn(t, run(t, m, 1, "audit", "--md").Stdout, "## load-bearing (SLA: fix within 4 h)", "| p1 | degraded | healthcheck |", "| P2 | p2 |")
	wantIn(t, run(t, m, 2, "audit", "--id", "p4").Stderr, "p1, p2, p3")
	wantIn(t, run(t, m, 2, "audit", "--tier", "gold").Stderr, "load-bearing")
	hosttest.Write(t, m, registryFile, "{\n\"servers\": [}")
	wantIn(t, run(t, m, 3, "audit").Stderr, "line 2")
}

func TestNotify(t *testing.T) {
	t.Parallel()
	m, _ := faked(t)
	web := endpoints(t)
	posts := make(chan string, 8)
	web.Fail("/hook", 1, func(_ http.ResponseWriter, r *http.Request) {
		var message struct{ Text string }
		_ = json.NewDecoder(r.Body).Decode(&message)
		posts <- message.Text
	})
	write(t, m, registryFile, []object{
		entry("<!channel>@everyone", "a", "supporting", "healthcheck_url", web.URL+"/503"),
		entry("minor", "b", "experimental", "healthcheck_url", web.URL+"/503"),
	})
	wantIn(t, run(t, m, 2, "audit", "--notify").Stderr, "MCPVET_WEBHOOK_URL")
	m.Environ = append(m.Environ, "MCPVET_WEBHOOK_URL="+web.URL+"/hook/opensesame")
	run(t, m, 0, "audit")
	run(t, m, 0, "audit", "--notify", "--id", "minor")
	if len(posts) > 0 {
		t.Fatalf("posted without cause: %s", <-posts)
	}
	run(t, m, 0, "audit", "--notify")
	if len(posts) != 1 {
		t.Fatalf("%d posts, want 1", len(posts))
	}
	if text := <-posts; !strings.Contains(text, "P2 &lt;!channel&gt;@ everyone: supporting server is degraded: HTTP 503") || strings.Contains(text, "minor") {
		t.Errorf("posted: %s", text)
	}
	refused := run(t, m, 3, "audit", "--notify")
	if wantIn(t, refused.Stderr, "not posted", "HTTP 404"); strings.Contains(refused.Stdout+refused.Stderr, "opensesame") {
		t.Errorf("the webhook's address was printed:\n%s", refused.Stderr)
	}
}

func TestFormatsShowNoSecretAndNoMarkup(t *testing.T) {
	t.Parallel()
	m, _ := faked(t)
	web := endpoints(t)
	token := "gh" + "p_" + strings.Repeat("aB3x", 9)
	odd := entry("a\"\\\n\x1b[2J<b>|", "a", "supporting", "healthcheck_url", web.URL+"/503?k=opensesame", "name", token,
		"secret_keys", []string{"API_KEY=opensesame", token}, "secret_rotation_days", 90, "last_rotated", dueIn(-3))
	write(t, m, registryFile, []object{odd, odd, entry("fine", "b", "supporting", "healthcheck_url", web.URL+"/200")})
	for format, want := range map[string][]string{
		"--verbose": {"API_KEY"},
		"--json":    {`"days_until_due": -3`, "id is already used on line 2"},
		"--md":      {`&lt;b&gt;\|`},
		"--prometheus": {
			`mcpvet_server_up{id="fine",tier="supporting"} 1`, `mcpvet_server_up{id="a\"\\`, `tier="supporting"} -259200`, `mcpvet_audit_alerts{priority="P2"} 4`,
		},
	} {
		out := run(t, m, 0, "audit", format).Stdout
		if wantIn(t, out, want...); strings.Contains(out, token) || strings.Contains(out, "opensesame") || strings.Contains(out, "\x1b") {
			t.Errorf("%s shows a secret or an escape:\n%s", format, out)
		}
		if format == "--prometheus" && strings.Count(out, "mcpvet_server_up{") != 2 {
			t.Errorf("a series is repeated:\n%s", out)
		}
	}
}
