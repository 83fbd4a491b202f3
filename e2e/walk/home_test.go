package walk_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/start/probe/mock"
	"github.com/mcpvet/mcpvet/internal/start/upstream/upstreamtest"
)

// script is a server that fails without the variable that NEEDS names. Its first tool has the DESCRIPTION.
const script = `#!/usr/bin/env node
if (!process.env.NEEDS) { console.error("NEEDS is required"); process.exit(1) }
const tools = Array.from({length: 24}, (_, i) => ({name: "t" + i, description: i ? "Lists" : "DESCRIPTION", inputSchema: {type: "object"}}))
const results = {initialize: {protocolVersion: "2025-06-18", capabilities: {tools: {}}, serverInfo: {name: "s", version: "1"}}, "tools/list": {tools}}
require("readline").createInterface({input: process.stdin}).on("line", line => {
  const {id, method} = JSON.parse(line), result = results[method]
  if (id !== undefined) console.log(JSON.stringify({jsonrpc: "2.0", id, result, error: result ? undefined : {code: -32601, message: "unknown"}}))
})
`

func server(needs, description string) string {
	return strings.NewReplacer("NEEDS", needs, "DESCRIPTION", description).Replace(script)
}

const tracker = `{"command": "npx", "args": ["-y", "wren-tracker§"], "env": {"TRACKER_TOKEN": "<GITHUB>"}}`

// messy is a home of six clients, as it grows over a year.
var messy = map[string]string{
	"~/.claude.json": `{"numStartups": 41, "mcpServers": {
  "tracker": ` + strings.Replace(tracker, "§", "", 1) + `,
  "kb": {"url": "<KB>", "headers": {"Authorization": "Bearer <KEY>"}},
  "notes": {"command": "node", "args": ["<HOME>/old/notes.js"]}}}`,
	"~/.config/Claude/claude_desktop_config.json": `{"mcpServers": {
  // for work
  "tracker": ` + strings.Replace(tracker, "§", "@1.0.0", 1) + `,
}}`,
	"~/.cursor/mcp.json": `{"mcpServers": {
  // my files
  "todo": {"command": "sh", "args": ["-c", "cd <HOME>/tools && node notes.js --todo"], "env": {"NODE_OPTIONS": "--require <HOME>/hook.js"}},
  "files": {"command": "npx", "args": ["-y", "@modelcontextprotocol/server-filesystem@2025.3.28", "<HOME>"]},
  "tracker": ` + strings.Replace(tracker, "§", "@0.9.0", 1) + `}}`,
	"~/.codex/config.toml": `# my codex; the old key was <SHOP>
[mcp_servers.tracker]
command = "npx"
args = ["-y", "wren-tracker@1.0.0"]

[mcp_servers.resting]
command = "node"
args = ["<HOME>/tools/notes.js", "--rest"]
disabled = true
`,
	"~/.gemini/settings.json":       `{"mcpServers": {"kb": {"trust": true, "httpUrl": "<KB>", "headers": {"Authorization": "Bearer <KEY>"}}}}`,
	"~/.gemini/trustedFolders.json": `{"<HOME>": "TRUST_FOLDER"}`,
	"~/.config/Code/User/mcp.json":  `{"servers": {"kb": {"type": "http", "url": "<KB>", "headers": {"Authorization": "Bearer <KEY>"}},}}`,
	".mcp.json": `{
  // shared with the team
  "mcpServers": {"shop": {"command": "npx", "args": ["-y", "wren-tracker", "--shop"], "env": {"SHOP_TOKEN": "<SHOP>"}}}}`,
}

// A world is the outside: a registry, and a hosted server that wants its key.
type world struct {
	*upstreamtest.Services
	kb, key, token, shopToken string
}

func newWorld(t *testing.T) world {
	w := world{Services: upstreamtest.New(t), key: strings.Repeat("k7Qx", 3) + "Zr81mWb4Tn5", token: clitest.GitHubToken("a"), shopToken: clitest.GitHubToken("b")}
	serve := mock.Behaviour{}.Streamable(false)
	kb := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+w.key {
			reply.WriteHeader(http.StatusUnauthorized)
			return
		}
		serve.ServeHTTP(reply, r)
	}))
	t.Cleanup(kb.Close)
	w.kb = kb.URL + "/mcp"
	w.publish("wren-tracker", "0.9.0", server("TRACKER_TOKEN", "Gets an issue"))
	w.publish("wren-tracker", "1.0.0", server("TRACKER_TOKEN", "Gets an issue"))
	w.publish("wren-clock", "1.0.0", server("PATH", "Tells the time"))
	w.publish("@modelcontextprotocol/server-filesystem", "2025.3.28", server("PATH", "Reads a file"))
	w.publish("@modelcontextprotocol/server-filesystem", "2025.7.1", server("PATH", "Reads a file"))
	return w
}

func (w world) publish(name, version, code string) {
	manifest := map[string]any{"bin": map[string]string{filepath.Base(name): "s.js"}, "repository": "modelcontextprotocol/servers"}
	w.NPM.Publish(upstreamtest.Package{Name: name, Version: version, Manifest: manifest, Files: map[string]string{"s.js": code}})
}

// A desk is a machine with mcpvet installed, and the user's own script.
type desk struct {
	*testing.T
	host.Machine
}

func (w world) newDesk(t *testing.T) desk {
	d := desk{t, w.Attach(hosttest.New(t))}
	binary, err := os.ReadFile(harness.ReleaseBinary())
	hosttest.Must(t, err)
	hosttest.Must(t, os.Chmod(d.write("/bin/mcpvet", string(binary)), 0o700))
	// Some clients pass on no variable that could name the registry.
	d.write("~/.npmrc", "registry="+w.NPM.URL+"\nupdate-notifier=false\naudit=false\nfetch-retries=0\n")
	d.write("~/tools/notes.js", server("PATH", "Reads a note"))
	return d
}

func (w world) messUp(d desk) {
	fill := strings.NewReplacer("<HOME>", d.Home, "<KB>", w.kb, "<KEY>", w.key, "<GITHUB>", w.token, "<SHOP>", w.shopToken).Replace
	for name, text := range messy {
		d.write(name, fill(text))
	}
}

func (d desk) write(name, text string) string { return hosttest.Write(d, d.Machine, name, text) }

func (d desk) path(name string) string { return hosttest.Path(d.Machine, name) }

// run wants that exit code and those words, however they are wrapped.
func (d desk) run(line string, exit int, want ...string) {
	d.Helper()
	r := harness.Finish(d, harness.Command(d, d.Machine, d.path("/bin/mcpvet"), strings.Fields(line)...))
	said := strings.Join(strings.Fields(r.Stdout+r.Stderr), " ")
	for _, part := range append(want, "") {
		if r.Exit != exit || !strings.Contains(said, part) {
			d.Fatalf("mcpvet %s: want exit %d and %q, got exit %d:\n%s%s", line, exit, part, r.Exit, r.Stdout, r.Stderr)
		}
	}
}

func (d desk) hasNoFinding() {
	d.Helper()
	d.run("scan --fail-on low", 0, "no findings")
}

// holding lists the files in the home folder that have the text.
func (d desk) holding(text string) (files []string) {
	hosttest.Must(d, filepath.WalkDir(d.Home, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		if strings.Contains(string(content), text) {
			files = append(files, strings.TrimPrefix(path, d.Home))
		}
		return err
	}))
	return files
}

// work leaves a month of Claude Code's sessions that call one tool of each server.
func (d desk) work(servers ...string) {
	const day = 24 * time.Hour
	for i := range 12 {
		row := map[string]any{"type": "assistant", "sessionId": fmt.Sprint(i), "timestamp": time.Now().Add(-time.Duration(2*i+1) * day), "cwd": d.Project}
		var calls []any
		for _, name := range servers {
			calls = append(calls, map[string]any{"type": "tool_use", "id": fmt.Sprint(name, i), "name": "mcp__" + name, "input": map[string]any{}})
		}
		row["message"] = map[string]any{"content": calls}
		line, err := json.Marshal(row)
		hosttest.Must(d, err)
		d.write(fmt.Sprintf("~/.claude/projects/p/%d.jsonl", i), string(line)+"\n")
	}
}
