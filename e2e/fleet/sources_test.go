package fleet_test

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/start/upstream/upstreamtest"
)

func TestOnlyAServerThatMayNotStartIsUnchecked(t *testing.T) {
	t.Parallel()
	m, fakes := faked(t)
	web := endpoints(t)
	postOnly := http.NewServeMux()
	postOnly.HandleFunc("POST /mcp", upstreamtest.Status(401))
	postOnly.HandleFunc("/", http.NotFound)
	hosted := httptest.NewServer(postOnly)
	defer hosted.Close()
	closed := httptest.NewServer(nil)
	closed.Close()
	images := strings.TrimPrefix(fakes.OCI.URL, "http://")
	fakes.OCI.Push("acme/time:1")
	fakes.GitHub.Add(upstreamtest.Repo{Name: "acme/notes"})
	write(t, m, cursorFile, object{"mcpServers": object{"script": mocked(offering("run"))}})
	var entries []object
	for id, pkg := range map[string]string{
		"hosted": web.URL + "/401", "hosted-down": web.URL + "/503", "hosted-off": closed.URL,
		"hosted-post": hosted.URL + "/mcp", "hosted-wrong": hosted.URL + "/moved",
		"image": "oci:" + images + "/acme/time:1", "image-gone": "oci:" + images + "/acme/time:2",
		"repo": "github:acme/notes", "repo-gone": "git+https://github.com/acme/gone.git",
		"script": "local:script", "script-gone": "local:gone", "words": "My Server",
	} {
		entries = append(entries, entry(id, pkg, "experimental"))
	}
	write(t, m, registryFile, entries)
	audit(t, m, 0, "--no-spawn").wantRows(t,
		"hosted healthy package", "hosted-down degraded package", "hosted-off unreachable package",
		"hosted-post healthy package", "hosted-wrong degraded package",
		"image healthy package", "image-gone degraded package", "repo healthy package", "repo-gone degraded package",
		"script unchecked", "script-gone unreachable", "words degraded")

	write(t, m, registryFile, []object{entry("lost", "lost", "load-bearing")})
	m.Environ = slices.DeleteFunc(slices.Clone(m.Environ), func(pair string) bool {
		return strings.HasPrefix(pair, "npm_config_registry=") || strings.HasPrefix(pair, "PATH=")
	})
	m.Environ = append(m.Environ, "PATH="+t.TempDir())
	audit(t, m, 1).wantRows(t, "lost unreachable package")
}

func TestServersDoNotInheritTheWebhook(t *testing.T) {
	t.Parallel()
	m, _ := faked(t)
	m.Environ = append(m.Environ, "MCPVET_WEBHOOK_URL="+endpoints(t).URL+"/200", "REGION=north")
	script := hosttest.Write(t, m, "tell.sh", `echo "error: [$REGION] [$MCPVET_WEBHOOK_URL]" >&2; exit 1`)
	write(t, m, "~/.claude.json", object{"mcpServers": object{"tell": object{"command": "/bin/sh", "args": []string{script}}}})
	write(t, m, registryFile, []object{entry("tell", "local:tell", "supporting")})
	wantIn(t, audit(t, m, 0, "--notify").Stdout, "error: [north] []")
}

func TestTerminalKeepsKeysAndCommandsWhole(t *testing.T) {
	t.Parallel()
	m, _ := faked(t)
	keys := []string{strings.Repeat("A", 29), strings.Repeat("B", 29)}
	id := strings.Repeat("x", 30)
	write(t, m, registryFile, []object{entry(id, "local:x", "experimental", "secret_keys", keys, "secret_rotation_days", 90, "last_rotated", dueIn(3))})
	shown := run(t, m, 0, "audit").Stdout
	if wantIn(t, shown, "\n      mcpvet audit --rotated "+id+"\n"); strings.Contains(shown, " ,\n") {
		t.Errorf("a comma has a line of its own:\n%s", shown)
	}
}
