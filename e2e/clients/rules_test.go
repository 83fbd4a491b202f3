//go:build linux

package clients

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// A trial is one config. Its entries are written with § for a command and arguments that work, and ¤ for a URL.
type trial struct {
	// file is the client's user file unless it is set.
	name, file, content string
}

func object(entries ...string) string {
	return `{"mcpServers": {` + strings.Join(entries, ",\n") + `}}`
}

var mixedEntries = []string{
	`"sound": {§}`, `"unknownkey": {§, "note": 1}`, `"notype": {"url": ¤}`, `"http": {"type": "http", "url": ¤}`,
	`"dashed": {"type": "streamable-http", "url": ¤}`, `"serverurl": {"type": "http", "serverUrl": ¤}`,
	`"list": {"command": [PROGRAM, ARGUMENTS]}`, `"number": {§, "env": {"PORT": 80}}`, `"unsplit": {"command": LINE}`,
	`"empty": {}`,
}

// Gemini CLI's listing crashes on this one and drops whatever is still connecting, so there only a turn can judge it.
const argumentString = `"argstring": {"command": PROGRAM, "args": "serve-and-record"}`

const (
	soundTable = "[mcp_servers.sound]\ncommand = PROGRAM\nargs = [ARGUMENTS]\n"
	soundLocal = `"sound": {"type": "local", "command": [PROGRAM, ARGUMENTS]}`
)

var trials = map[string][]trial{
	"claude-code": {
		{"entries", ".mcp.json", object(append(mixedEntries, `"camel": {"type": "streamableHttp", "url": ¤}`, `"local": {"type": "local", §}`, `"off": {§, "disabled": true}`, argumentString)...)},
		{"comment", ".mcp.json", "// ours\n" + object(`"sound": {§}`)},
		{"trailing comma", ".mcp.json", object(`"sound": {§},`)},
		{"BOM", ".mcp.json", "\ufeff" + object(`"sound": {§}`)},
		{"UTF-16", ".mcp.json", object(`"sound": {§}`)},
		{"wrong key", ".mcp.json", `{"servers": {"sound": {§}}}`},
		{"wrong file", ".claude/settings.json", object(`"sound": {§}`)},
	},
	"gemini": {
		{"entries", "", object(append(mixedEntries, `"httpurl": {"httpUrl": ¤}`, `"off": {§, "enabled": false}`)...)},
		{"comment", "", "// ours\n" + object(`"sound": {§}`)},
		{"trailing comma", "", object(`"sound": {§},`)},
		{"BOM", "", "\ufeff" + object(`"sound": {§}`)},
	},
	"copilot": {
		// It lists an entry without starting it, so a command line that cannot start looks loaded.
		{"entries", "", object(append(slices.DeleteFunc(slices.Clone(mixedEntries), func(e string) bool { return strings.Contains(e, "LINE") }), `"camel": {"type": "streamableHttp", "url": ¤}`, argumentString)...)},
		{"comment, comma and BOM", "", "\ufeff// ours\n" + object(`"sound": {§},`)},
		{"UTF-16", "", object(`"sound": {§}`)},
	},
	"codex": {
		{"switches", ".codex/config.toml", "\ufeff" + soundTable + "disabled = true\n[mcp_servers.off]\nurl = ¤\nenabled = false\n[mcpServers.stray]\nurl = ¤\n"},
		{"number", ".codex/config.toml", soundTable + "[mcp_servers.number]\ncommand = PROGRAM\nenv = { PORT = 80 }\n"},
		{"URL with env", ".codex/config.toml", soundTable + "[mcp_servers.both]\nurl = ¤\nenv = { A = \"1\" }\n"},
		{"no transport", ".codex/config.toml", soundTable + "[mcp_servers.none]\nenabled = true\n"},
		{"UTF-16", ".codex/config.toml", soundTable},
	},
	"opencode": {
		{"accepted", "", "\ufeff// ours\n" + `{"mcp": {` + soundLocal + `, "remote": {"type": "remote", "url": ¤}, "off": {"type": "remote", "url": ¤, "disabled": true},}, ` + object(`"stray": {§}`)[1:]},
		{"wrong type", "", `{"mcp": {` + soundLocal + `, "http": {"type": "http", "url": ¤}}}`},
		{"command as a string", "", `{"mcp": {` + soundLocal + `, "string": {"type": "local", §}}}`},
	},
}

// The scan must predict exactly which entries each real client loads.
func TestWillNotLoadRulesAgreeWithRealClients(t *testing.T) {
	open := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return newServer() }, nil))
	t.Cleanup(func() {
		open.CloseClientConnections()
		open.Close()
	})
	for _, c := range realClients {
		for _, trial := range trials[c.id] {
			t.Run(c.id+"/"+trial.name, func(t *testing.T) {
				t.Parallel()
				m := trusting(t)
				program, record := self(t), filepath.Join(m.Home, "record")
				content := strings.NewReplacer(
					"PROGRAM", strconv.Quote(program), "ARGUMENTS", `"serve-and-record", `+strconv.Quote(record),
					"LINE", strconv.Quote(program+" serve-and-record "+record), "¤", strconv.Quote(open.URL),
				).Replace(strings.ReplaceAll(trial.content, "§", `"command": PROGRAM, "args": [ARGUMENTS]`))
				if trial.name == "UTF-16" {
					content = "\xff\xfe" + strings.Join(strings.Split(content, ""), "\x00") + "\x00"
				}
				hosttest.Write(t, m, cmp.Or(trial.file, c.file), content)
				names, predicted := predict(t, m, c.id)
				if loaded, output := c.loads(t, m, names...); len(names) == 0 || !slices.Equal(loaded, predicted) {
					t.Errorf("of %q\nit loaded %q\nand the scan says %q\n%s", names, loaded, predicted, output)
				}
			})
		}
	}
}

func predict(t *testing.T, m host.Machine, id string) (names, loading []string) {
	var scanned report.Report
	if err := json.Unmarshal([]byte(harness.Run(t, m, "scan", "--json", "--client", id).Stdout), &scanned); err != nil {
		t.Fatal(err)
	}
	for _, s := range scanned.Servers {
		names = append(names, s.Name)
		stopped := slices.ContainsFunc(scanned.Findings, func(f report.Finding) bool {
			wholeFile := f.Rule == "rejected-syntax" || strings.Contains(f.Message, "whole config")
			return f.Severity == rule.High && (wholeFile || f.Rule == "invalid-entry" && string(f.Server) == s.Name)
		})
		if s.Loads && !stopped {
			loading = append(loading, s.Name)
		}
	}
	return names, loading
}
