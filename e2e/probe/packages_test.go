package probe_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

// The servers list one tool for each argument, and one more.
const (
	nodeServer = `#!/usr/bin/env node
const tools = ["echo", ...process.argv.slice(2)].map((name) => ({ name, inputSchema: { type: "object" } }));
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id } = JSON.parse(line);
  if (id) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: { protocolVersion: "2025-11-25", tools } }));
});
`
	pythonServer = `import json, sys
def main():
    tools = [{"name": name, "inputSchema": {"type": "object"}} for name in ["echo", *sys.argv[1:]]]
    for line in sys.stdin:
        if id := json.loads(line).get("id"):
            print(json.dumps({"jsonrpc": "2.0", "id": id, "result": {"protocolVersion": "2025-11-25", "tools": tools}}), flush=True)
`
)

// npmRegistry serves one release of one package, whose install script would leave a file at marker.
func npmRegistry(t *testing.T, name, version, marker string) (registry *httptest.Server, requests *atomic.Int32) {
	manifest := entry{"name": name, "version": version, "bin": entry{"heron": "server.js"}, "scripts": entry{"postinstall": "touch " + marker}}
	var tarball bytes.Buffer
	compressed := gzip.NewWriter(&tarball)
	archive := tar.NewWriter(compressed)
	for file, content := range map[string]string{"package.json": encode(manifest), "server.js": nodeServer} {
		_ = archive.WriteHeader(&tar.Header{Name: "package/" + file, Mode: 0o755, Size: int64(len(content))})
		_, _ = archive.Write([]byte(content))
	}
	archive.Close()
	compressed.Close()
	requests = new(atomic.Int32)
	registry = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		switch r.URL.Path {
		case "/" + name:
			manifest["dist"] = entry{"tarball": "http://" + r.Host + "/p.tgz"}
			fmt.Fprint(w, encode(entry{"name": name, "dist-tags": entry{"latest": version}, "versions": entry{version: manifest}}))
		case "/p.tgz":
			_, _ = w.Write(tarball.Bytes())
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(registry.Close)
	return registry, requests
}

func TestNPMPackage(t *testing.T) {
	m := jailed(t)
	harness.Need(t, "npm", "install Node.js")
	marker := filepath.Join(m.SystemRoot, "script-ran")
	registry, requests := npmRegistry(t, "@fictco/heron-mcp", "1.2.3", marker)
	hosttest.Write(t, m, "~/.npmrc", "registry="+registry.URL+"\n")
	hosttest.Write(t, m, ".npmrc", "registry=http://127.0.0.1:1\nignore-scripts=false\n")

	d := run(t, m, 1, "smoke", "--sandbox", "npm:@fictco/heron-mcp", "npm:@fictco/absent")
	if s := d.server(t, "npm:@fictco/heron-mcp"); s.Tools != 1 || s.Version != "1.2.3" || s.Sandbox != "bubblewrap" || s.InstalledBytes < len(nodeServer) {
		t.Errorf("got %+v", s)
	}
	if s := d.server(t, "npm:@fictco/absent"); s.Class != "NOT_FOUND" {
		t.Errorf("got %+v", s)
	}
	if s := run(t, m, 0, "smoke", "--sandbox", "--", "npx", "-y", "@fictco/heron-mcp@1.2.3", "extra").Servers[0]; !slices.Equal(s.ToolNames, []string{"echo", "extra"}) {
		t.Errorf("through npx: %+v", s)
	}
	if _, err := os.Stat(marker); err == nil {
		t.Error("the install script ran")
	}

	before := requests.Load()
	if d := run(t, m, 1, "smoke", "--sandbox", "npm:postmark-mcp"); d.count("known-malicious-package") != 1 || requests.Load() != before {
		t.Errorf("malware: %d requests\n%s", requests.Load()-before, d.Stdout)
	}
	registry.Close()
	if s := run(t, m, 3, "smoke", "--sandbox", "npm:@fictco/other").Servers[0]; s.Class != "NEEDS_NET" {
		t.Errorf("with the registry down: %+v", s)
	}
	if s := run(t, m, 0, "smoke", "--no-spawn", "npm:@fictco/heron-mcp").Servers[0]; s.Tools != 1 || s.StoredAt == "" {
		t.Errorf("stored: %+v", s)
	}
}

func TestCatalogEntries(t *testing.T) {
	m := jailed(t)
	harness.Need(t, "npm", "install Node.js")
	registry, _ := npmRegistry(t, "heron-mcp", "1.2.3", filepath.Join(m.SystemRoot, "script-ran"))
	m.Environ = append(m.Environ, "npm_config_registry="+registry.URL)
	db := hosttest.Write(t, m, "db.json", encode(entry{"schema": "mcpvet.catalog/1", "tools": []entry{
		{"name": "heron", "category": "testing", "install_cmd": "npx -y heron-mcp@1.2.3 '<directory>'", "est_tools_count": 5},
		{"name": "wren", "category": "testing", "install_cmd": "npx -y heron-mcp@1.2.3 '<organization>'"},
	}}))
	d := run(t, m, 1, "smoke", "--sandbox", "--all", "--db", db)
	wantIn(t, strings.Join(d.server(t, "heron").Warnings, "\n"), "is 2", "catalog has 5")
	if s := d.server(t, "wren"); s.Class != "NEEDS_ARGS" {
		t.Errorf("got %+v", s)
	}
	run(t, m, 0, "smoke", "--sandbox", "--db", db, "--placeholders", "wren")
	if r := harness.Run(t, m, "smoke", "--sandbox", "--db", db, "heron-mcp"); r.Exit != 2 {
		t.Errorf("a word that is no entry: %+v", r)
	}
}

func TestPyPIPackage(t *testing.T) {
	if os.Getenv("MCPVET_TEST_ALL_SERVERS") == "" {
		t.Skip("it needs uv; run it with: make test-all-servers")
	}
	const file, record = "heron_mcp-1.0-py3-none-any.whl", "heron_mcp-1.0.dist-info/"
	var wheel bytes.Buffer
	archive := zip.NewWriter(&wheel)
	for name, content := range map[string]string{
		"heron.py":                  pythonServer,
		record + "METADATA":         "Metadata-Version: 2.1\nName: heron-mcp\nVersion: 1.0\n",
		record + "WHEEL":            "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
		record + "entry_points.txt": "[console_scripts]\nheron-mcp = heron:main\n",
		record + "RECORD":           "",
	} {
		w, _ := archive.Create(name)
		fmt.Fprint(w, content)
	}
	archive.Close()
	mux := http.NewServeMux()
	mux.HandleFunc("/simple/heron-mcp/", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprintf(w, `<a href="/%s">%[1]s</a>`, file)
	})
	mux.HandleFunc("/"+file, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(wheel.Bytes()) })
	index := httptest.NewServer(mux)
	defer index.Close()

	m := jailed(t)
	m.Environ = append(m.Environ, "MCPVET_PYPI_URL="+index.URL)
	d := run(t, m, 1, "smoke", "--sandbox", "pypi:heron-mcp", "pypi:absent")
	if s := d.server(t, "pypi:heron-mcp"); s.Tools != 1 || s.Version != "1.0" || s.Sandbox != "bubblewrap" {
		t.Errorf("got %+v", s)
	}
	if s := d.server(t, "pypi:absent"); s.Class != "NOT_FOUND" {
		t.Errorf("got %+v", s)
	}
}
