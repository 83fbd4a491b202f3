package fleet_test

import (
	"maps"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/start/probe/mock"
	"github.com/mcpvet/mcpvet/internal/start/upstream/upstreamtest"
)

const (
	memoryPackage = "@modelcontextprotocol/server-memory"
	filesPackage  = "@modelcontextprotocol/server-filesystem"
)

func realServer(t testing.TB, program string, args ...string) object {
	return object{"command": filepath.Join(harness.NodeModules(t, "servers"), ".bin", program), "args": append([]string{}, args...)}
}

func TestTwelveServers(t *testing.T) {
	t.Parallel()
	m, fakes := faked(t)
	npm, web := harness.StartVerdaccio(t), endpoints(t)
	m = npm.Attach(m)
	npm.Publish(t, harness.Tarball(t, memoryPackage+"@2026.8.31"))
	for _, name := range []string{"notes", "bare"} {
		npm.Publish(t, filepath.Dir(write(t, m, "~/"+name+"/package.json", object{"name": "@acme/mcp-server-" + name, "version": "2.0.0", "repository": "acme/" + name})))
	}
	fakes.GitHub.Add(upstreamtest.Repo{Name: "acme/notes", Files: map[string]string{"README.md": "## Tools\n- `add_note`\n  - `title`\n- `find_notes`\n"}})
	fakes.GitHub.Add(upstreamtest.Repo{Name: "acme/bare"})
	fakes.PyPI.Publish(upstreamtest.Project{Name: "acme-time", Version: "0.6.2"})
	write(t, m, cursorFile, object{"mcpServers": object{
		"memory": realServer(t, "mcp-server-memory"),
		"files":  realServer(t, "mcp-server-filesystem", m.Project),
		// The real server ends at once, as its only folder does not exist.
		"archive": realServer(t, "mcp-server-filesystem", filepath.Join(m.Project, "absent")),
	}})
	memoryTools := []string{"add_observations", "create_entities", "create_relations", "delete_entities", "delete_observations", "delete_relations", "open_nodes", "read_graph"}
	fileTools := []string{
		"create_directory", "directory_tree", "edit_file", "get_file_info", "list_allowed_directories", "list_directory", "list_directory_with_sizes",
		"move_file", "read_file", "read_media_file", "read_multiple_files", "read_text_file", "search_files", "write_file", "shred_file",
	}
	rotating := func(e object, from string, days int) object {
		e["secret_keys"], e["secret_rotation_days"], e[from] = []string{"API_TOKEN"}, 90, dueIn(days)
		return e
	}
	path := write(t, m, registryFile, object{"servers": []object{
		rotating(entry("memory", memoryPackage+"@2025.4.25", "load-bearing", "known_tools", memoryTools), "last_rotated", 15),
		entry("files", filesPackage, "supporting", "known_tools", fileTools),
		entry("archive", filesPackage, "supporting", "known_tools", []string{"read_file"}),
		rotating(entry("billing", "billing", "load-bearing", "healthcheck_url", web.URL+"/503"), "last_rotated", 0),
		rotating(entry("search", "search", "load-bearing", "healthcheck_url", web.URL+"/hang"), "last_healthy", 1),
		rotating(entry("wiki", "wiki", "supporting", "healthcheck_url", web.URL+"/204"), "last_healthy", 7),
		rotating(entry("notes", "@acme/mcp-server-notes", "supporting", "known_tools", []string{"add_note", "drop_note"}), "last_rotated", 8),
		rotating(entry("bare", "@acme/mcp-server-bare", "experimental", "known_tools", []string{"anything"}), "last_rotated", 14),
		entry("gone", "@acme/gone", "experimental"),
		entry("time", "pypi:acme-time", "experimental"),
		entry("script", "local:script", "experimental"),
		{"id": "half", "package": "half", "tier": "supporting", "last_checked": "2026-01-01"},
	}})
	before := read(t, path)

	a := audit(t, m, 1, "--timeout", "2m")
	a.wantRows(t,
		"billing degraded healthcheck, OVERDUE 0",
		"memory healthy handshake, live +[search_nodes] -[]",
		"search unreachable healthcheck, URGENT 1",
		"archive degraded handshake",
		"files healthy handshake, live +[] -[shred_file]",
		"half schema_error",
		"notes healthy package, readme +[find_notes] -[drop_note], SOON 8",
		"wiki healthy healthcheck, URGENT 7",
		"bare healthy package, readme +[] -[]its repository has no README, SOON 14",
		"gone degraded package",
		"script unreachable",
		"time healthy package",
	)
	var alerts []string
	for _, alert := range a.Alerts {
		alerts = append(alerts, alert.Priority+" "+alert.ID+" "+alert.Message)
	}
	want := []string{
		"P1 billing load-bearing server is degraded: HTTP 503", "P1 files 1 tool removed: shred_file",
		"P1 notes 1 tool removed (from the README): drop_note", "P1 search load-bearing server is unreachable: no answer for 5s",
		"P2 archive supporting server is degraded", "P2 billing rotation OVERDUE", "P2 half schema error: missing transport, known_tools",
		"P2 search rotation URGENT, due in 1 day", "P2 wiki rotation URGENT, due in 7 days",
		"P3 bare rotation SOON", "P3 gone experimental server is degraded: the npm registry answered HTTP 404", "P3 memory 1 tool added: search_nodes",
		"P3 notes 1 tool added (from the README): find_notes", "P3 notes rotation SOON", "P3 script experimental server is unreachable: no client has it",
	}
	if !slices.EqualFunc(alerts, want, strings.HasPrefix) {
		t.Errorf("alerts:\n%s", strings.Join(alerts, "\n"))
	}
	summary := map[string]int{"total": 12, "healthy": 6, "degraded": 3, "unreachable": 2, "schema_error": 1, "unchecked": 0, "drift": 3, "rotation_due": 5}
	if !maps.Equal(a.Summary, summary) {
		t.Errorf("summary: %v", a.Summary)
	}
	if memory, clock := a.Servers[1], a.Servers[11]; memory.Configured != "2025.4.25" || memory.Latest != "2026.8.31" || clock.Latest != "0.6.2" {
		t.Errorf("versions: %q, %q, %q", memory.Configured, memory.Latest, clock.Latest)
	}
	if failing, hanging := len(web.Requests("/503")), len(web.Requests("/hang")); failing != 1 || hanging != 1 {
		t.Errorf("the endpoints were asked %d and %d times, want once each", failing, hanging)
	}

	shown := run(t, m, 1, "audit", "--timeout", "2m").Stdout
	t.Log("\n" + shown)
	wantIn(t, shown, "load-bearing (SLA: fix within 4 h)", "supporting (SLA: fix within 48 h)", "experimental (SLA: none)",
		"notes  removed (breaking), from the README: drop_note", "→ rotate API_TOKEN, then run: mcpvet audit --rotated billing", "4 P1, 5 P2, 6 P3")
	for line := range strings.Lines(shown) {
		if utf8.RuneCountInString(line) > 81 {
			t.Errorf("wider than 80 columns: %s", line)
		}
	}
	if read(t, path) != before {
		t.Error("an audit without a writing flag changed the registry")
	}
}

func TestInitThenAuditShowsNoDrift(t *testing.T) {
	t.Parallel()
	m, _ := faked(t)
	token := "gh" + "p_" + strings.Repeat("aB3x", 9)
	remote := httptest.NewServer(offering("ask").Streamable(false))
	defer remote.Close()
	memory := realServer(t, "mcp-server-memory")
	memory["env"] = object{"GITHUB_TOKEN": token, "LOG_LEVEL": "info"}
	write(t, m, cursorFile, object{"mcpServers": object{
		"memory": memory, "broken": mocked(mock.Behaviour{Exit: 3}), "twin": mocked(offering("old", "both")),
		"remote": object{"url": remote.URL + "/mcp?key=" + token},
	}})
	write(t, m, "~/.gemini/settings.json", object{"mcpServers": object{"twin": mocked(offering("both", "new"))}})
	started := filepath.Join(m.Home, "started")
	write(t, m, ".mcp.json", object{"mcpServers": object{"stranger": mocked(mock.Behaviour{Log: started})}})

	wantIn(t, run(t, m, 0, "audit").Stdout, "no registry", "audit --init")
	wantIn(t, run(t, m, 0, "audit", "--init", "--yes", "--timeout", "2m").Stdout, "stranger is left out", "broken is degraded")
	audit(t, m, 0, "--timeout", "2m").wantRows(t,
		"broken degraded handshake", "memory healthy handshake, live +[] -[]", "remote healthy handshake, live +[] -[]", "twin healthy handshake, live +[] -[]")
	path := hosttest.Path(m, registryFile)
	first := read(t, path)
	wantIn(t, first, `"read_graph"`, `"GITHUB_TOKEN"`, `"`+remote.URL+`/mcp"`)
	for _, unwanted := range []string{token, "LOG_LEVEL", "last_rotated", "last_healthy", `"old"`} {
		if strings.Contains(first, unwanted) {
			t.Errorf("the registry holds %s:\n%s", unwanted, first)
		}
	}
	if _, err := os.Stat(started); err == nil {
		t.Error("the project's server was started without --trust-project")
	}

	wantIn(t, run(t, m, 0, "audit", "--init", "--yes").Stdout, "Nothing to change")
	run(t, m, 0, "audit", "--init", "--yes", "--trust-project")
	if kept, _, _ := strings.Cut(first, "\n  ]\n}"); !strings.HasPrefix(read(t, path), kept) {
		t.Errorf("extending the registry changed its entries:\n%s", read(t, path))
	}
	audit(t, m, 0, "--id", "stranger", "--trust-project").wantRows(t, "stranger healthy handshake, live +[] -[]")
	audit(t, m, 0, "--id", "stranger").wantRows(t, "stranger unchecked")
}

func BenchmarkTwoHundredEndpoints(b *testing.B) {
	m, _ := faked(b)
	web := endpoints(b)
	var entries []object
	for i := range 200 {
		route := "/200"
		if i%10 == 0 {
			route = "/hang"
		}
		id := "server-" + strconv.Itoa(i)
		entries = append(entries, entry(id, id, "supporting", "healthcheck_url", web.URL+route))
	}
	write(b, m, registryFile, entries)
	for b.Loop() {
		wantIn(b, run(b, m, 0, "audit").Stdout, "180 healthy", "20 unreachable")
	}
}
