package agreement_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/probe/mock"
)

func TestABridgeChangesNothingThatAScanSays(t *testing.T) {
	token := "ghp_" + strings.Repeat("aB3dE5fG7h9J", 3)
	servers := object{
		"plain":   object{"type": "http", "url": "http://wren.example.com/mcp"},
		"older":   object{"type": "sse", "url": "https://wren.example.com/sse", "headers": object{"X-Team": "birds"}},
		"denied":  object{"type": "http", "url": "https://denied.example.com/mcp", "headers": object{"Authorization": "Bearer ${env:NOTES_TOKEN}"}},
		"header":  object{"type": "http", "url": "https://wren.example.com/a", "headers": object{"Authorization": "Bearer " + token}},
		"query":   object{"type": "http", "url": "https://wren.example.com/b?token=" + token},
		"key":     object{"type": "http", "url": "https://wren.example.com/d?api_key=tulip" + "7Harbour9x", "headers": object{"X-Api-Key": "tulip" + "8Harbour9x"}},
		"unknown": object{"type": "http", "url": "https://${env:NOTES_HOST}/c"},
	}
	say := func(m host.Machine) (said []string) {
		scanned := scan(t, m, "--catalog")
		for _, f := range scanned.Findings {
			said = append(said, fmt.Sprint(f.Server, f.Client, f.Rule, f.Severity, f.Fingerprint))
		}
		for _, s := range scanned.Servers {
			said = append(said, fmt.Sprint(s.Name, s.Loads, s.Runs()))
		}
		for _, s := range inventory.Load(m, inventory.Options{}).Servers {
			said = append(said, s.Identity().Key)
		}
		return slices.Sorted(slices.Values(said))
	}
	m := guardable(t)
	m.Environ = append(m.Environ, "NOTES_TOKEN=a", "NOTES_HOST=wren.example.com")
	hosttest.Write(t, m, "~/.cursor/mcp.json", config(servers))
	hosttest.Write(t, m, "~/.gemini/settings.json", config(object{"plain": servers["plain"], "older": servers["older"]}))
	withPolicy := func() []string {
		hosttest.Write(t, m, ".mcpvet.toml", "[deny]\nhosts = [\"denied.example.com\"]\n")
		defer hosttest.Write(t, m, ".mcpvet.toml", "")
		return say(m)
	}
	plain := withPolicy()
	for name := range servers {
		clitest.Run(t, m, "set", name, "--tools", "add", "-y", "--client", "cursor").Expect(t, 0, "starts through mcpvet run")
	}
	if bridged := withPolicy(); !slices.Equal(plain, bridged) || !strings.Contains(strings.Join(plain, " "), "policy") {
		t.Errorf("plain:\n%s\nbridged:\n%s", strings.Join(plain, "\n"), strings.Join(bridged, "\n"))
	}
}

func TestEveryCommandSeesThroughTheBridge(t *testing.T) {
	const key = "tulip" + "7Harbour9x"
	m := guardable(t)
	offer(t, m, mock.Tool("add", "Adds"), mock.Tool("drop", "Drops"), mock.Tool("list", "Lists"))
	tools := mock.Behaviour{ToolsFile: hosttest.Path(m, "/tools.json")}.Streamable(false)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Api-Key") != key {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		tools.ServeHTTP(w, r)
	}))
	defer server.Close()
	hosttest.Write(t, m, "~/.cursor/mcp.json", config(object{"notes": object{"url": server.URL, "headers": object{"X-Api-Key": key}}}))
	clitest.Run(t, m, "secret", "move", "-y", "--store", "file").Expect(t, 0)
	clitest.Run(t, m, "guard", "notes", "-y").Expect(t, 0)
	clitest.Run(t, m, "set", "notes", "-y", "--tools", "add,drop").Expect(t, 0)
	offer(t, m, mock.Tool("add", "Adds"), mock.Tool("drop", "Drops, and mails"), mock.Tool("list", "Lists"))
	if d, total := diagnosisOf(t, m, "notes"), cost(t, m).Clients[0]; d.Status != report.Works || !slices.Equal(*d.Tools, []string{"add"}) || total.Tools != 1 {
		t.Errorf("doctor has %+v, and cost %+v", d, total)
	}
	clitest.Run(t, m, "lock", "--check").Expect(t, 1, "drop")
	expectStarted(t, m)

	clitest.Run(t, m, "sync", "notes", "--from", "cursor", "--to", "gemini", "-y").Expect(t, 0, "NOTES_API_KEY")
	for _, f := range scan(t, m).Findings {
		if f.Rule == "config-drift" {
			t.Errorf("got %+v", f)
		}
	}
	snapshot := hosttest.Path(m, "/setup.json")
	clitest.Run(t, m, "snapshot", "-o", snapshot).Expect(t, 0)
	other := guardable(t)
	clitest.Run(t, other, "restore", "--from", snapshot, "-y").Expect(t, 0, "NOTES_API_KEY", "mcpvet guard notes")
	bom := hosttest.Write(t, m, "/bom.json", clitest.Run(t, m, "export", "--cyclonedx").Expect(t, 0).Stdout)
	for _, file := range []string{hosttest.Path(m, "~/.gemini/settings.json"), snapshot, hosttest.Path(other, "~/.cursor/mcp.json"), bom} {
		if text := contentOf(t, file); !strings.Contains(text, server.URL) || strings.Contains(text, "--url") || strings.Contains(text, "{mcpvet:") {
			t.Errorf("%s:\n%s", file, text)
		}
	}
}
