package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
)

// server wants a variable, and offers a further tool unless it is read-only, and another if the test's variables leak.
const server = `#!/usr/bin/env node
if (!process.env.LEDGER_TOKEN) { console.error("Error: LEDGER_TOKEN environment variable is required"); process.exit(1) }
const names = ["read", !process.argv.includes("--read-only") && "write", process.env.npm_config_registry && "leak"].filter(Boolean)
require("readline").createInterface({input: process.stdin}).on("line", line => {
  const {id, method} = JSON.parse(line)
  const result = {
    initialize: {protocolVersion: "2025-06-18", capabilities: {tools: {}}, serverInfo: {name: "ledger", version: "1"}},
    "tools/list": {tools: names.map(name => ({name, inputSchema: {type: "object"}}))},
  }[method]
  if (id !== undefined) console.log(JSON.stringify({jsonrpc: "2.0", id, ...(result ? {result} : {error: {code: -32601, message: "no"}})}))
})`

// published is version 1.0.0 of a package. listed holds further members of its registry's record.
type published struct{ script, listed string }

// pack gives a package whose install script would fail the installation.
func pack(t *testing.T, name, script string) (tarball []byte, integrity string) {
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	archive := tar.NewWriter(zipped)
	manifest := fmt.Sprintf(`{"name": %q, "version": "1.0.0", "license": "MIT", "bin": "s.js", "scripts": {"postinstall": "exit 1"}}`, name)
	for _, file := range [][2]string{{"package.json", manifest}, {"s.js", script}} {
		errHeader := archive.WriteHeader(&tar.Header{Name: "package/" + file[0], Mode: 0o755, Size: int64(len(file[1]))})
		if _, err := archive.Write([]byte(file[1])); errors.Join(errHeader, err) != nil {
			t.Error(errHeader, err)
		}
	}
	if err := errors.Join(archive.Close(), zipped.Close()); err != nil {
		t.Error(err)
	}
	sum := sha512.Sum512(out.Bytes())
	return out.Bytes(), "sha512-" + base64.StdEncoding.EncodeToString(sum[:])
}

func TestMeasuring(t *testing.T) {
	if os.Getenv("MCPVET_TEST_MEASURE") == "" {
		t.Skip("it starts npm a dozen times; run make test-measure")
	}
	packages := map[string]published{
		// A mirror may lack the optional packages for other systems.
		"ledger":  {server, `"optionalDependencies": {"ledger-aix": "1.0.0"},`},
		"changed": {script: server}, "mcp-server-git": {script: server},
		"broken":  {"throw new Error('at ' + __filename)", `"deprecated": "use another",`},
		"carrier": {server, `"dependencies": {"mcp-server-git": "1.0.0"},`},
	}
	var asked sync.Map
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked.Store(r.URL.Path, true)
		name, isTarball := strings.CutSuffix(r.URL.Path[1:], ".tgz")
		p, found := packages[name]
		switch tarball, integrity := pack(t, name, p.script); {
		case !found:
			http.NotFound(w, r)
		case isTarball:
			_, _ = w.Write(tarball)
		default:
			fmt.Fprintf(w, `{"name": %q, "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": {"name": %[1]q, "version": "1.0.0", %s
				"bin": {%[1]q: "s.js"}, "dist": {"tarball": "http://%[3]s/%[1]s.tgz", "integrity": %[4]q}}}}`, name, p.listed, r.Host, integrity)
		}
	}))
	defer registry.Close()
	m := hosttest.New(t)
	m.Environ = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + m.Home, "npm_config_registry=" + registry.URL}
	file := hosttest.Write(t, m, "db.json", `{"tools": [
		{"name": "ledger", "install_cmd": "npx -y ledger", "est_tools_count": 9, "tools_source": "others", "narrow": {"name": "read-only", "args": ["--read-only"]}},
		{"name": "broken", "install_cmd": "npx -y broken@1.0.0", "est_tools_count": 9, "tools_source": "others"},
		{"name": "changed", "install_cmd": "npx -y changed@1.0.0", "pkg_integrity": "sha512-other"},
		{"name": "gone", "install_cmd": "npx -y gone@1.0.0"},
		{"name": "malware", "install_cmd": "npx -y mcp-server-git@1.0.0"},
		{"name": "carrier", "install_cmd": "npx -y carrier@1.0.0"}]}`)

	var log strings.Builder
	err := run(t.Context(), m, "node", file, nil, &log)
	for _, want := range []string{"changed: its hash is not", "malware: mcp-server-git is known malware", "carrier: mcp-server-git is known malware"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("no %q in %v\n%s", want, err, &log)
		}
	}
	for path, want := range map[string]bool{"/ledger.tgz": true, "/mcp-server-git.tgz": false, "/carrier.tgz": false} {
		if _, fetched := asked.Load(path); fetched != want {
			t.Errorf("%s: fetched is %t", path, fetched)
		}
	}
	c, err := catalog.Open(m, file)
	if err != nil {
		t.Fatal(err)
	}
	_, hash := pack(t, "ledger", server)
	if e, _ := c.Get("ledger"); e.InstallCmd != "npx -y ledger@1.0.0" || e.Integrity != hash || e.Trust != catalog.Verified || e.License != "MIT" ||
		e.ToolNames != "read write" || e.Approximate() || *e.Narrow.Tools != 1 || *e.Narrow.Tokens >= *e.Tokens || !slices.Equal(e.RequiredEnv, []string{"LEDGER_TOKEN"}) {
		t.Errorf("ledger is %+v\n%s", e, &log)
	}
	if e, _ := c.Get("broken"); *e.Tools != 9 || !e.Approximate() || !strings.Contains(e.Unlisted, "does not start") || !strings.Contains(e.Withdrawn, "deprecated") {
		t.Errorf("broken is %+v", e)
	}
	if e, _ := c.Get("changed"); e.Tools != nil || e.Integrity != "sha512-other" {
		t.Errorf("changed is %+v", e)
	}
	if e, _ := c.Get("gone"); e.Retired() != "" || !strings.Contains(e.Unlisted, "may be gone") {
		t.Errorf("gone is %+v", e)
	}
	if text, _ := os.ReadFile(file); bytes.Contains(text, []byte("127.0.0.1")) || bytes.Contains(text, []byte("node_modules")) {
		t.Errorf("a host or a path is in:\n%s", text)
	}
}
