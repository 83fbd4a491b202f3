package edit_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

func TestSyncChangesOnlyWhatDiffers(t *testing.T) {
	t.Parallel()
	m, _ := world(t)
	hosttest.Write(t, m, "~/.claude.json", `{"mcpServers": {"q": {"command": "npx", "args": ["-y", "quillfern-mcp@1.4.2", "/srv"], "env": {"WREN_TOKEN": "${WREN_TOKEN}", "LEVEL": "2"}}}}`)
	files := map[string][2]string{
		"~/.config/Code/User/mcp.json": {
			"{\"inputs\": [{\"id\": \"t\"}], \"servers\": {\"q\": {\r\n\t// why\r\n\t\"command\": \"npx\", \"args\": [\"quillfern-mcp@1.3.0\", \"/srv\"], \"env\": {\"WREN_TOKEN\": \"${input:t}\", \"LEVEL\": 2}, \"dev\": {}}}}",
			"1.3.0→1.4.2",
		},
		"~/.codex/config.toml": {
			"[mcp_servers.q] # ask ops\ncommand = \"npx\"\nargs = [\"-y\", \"quillfern-mcp@1.4.2\", \"/old\"]\nenv_vars = [\"WREN_TOKEN\"]\nenv = { LEVEL = \"2\" }\nstartup_timeout_sec = 15.0\nenabled = false\n",
			"/old→/srv",
		},
		"~/.cursor/mcp.json": {
			`{"mcpServers": {"q": {"command": "npx", "args": ["-y", "quillfern-mcp@2.0.0", "/srv"], "env": {"WREN_TOKEN": "` + password() + `", "LEVEL": "2"}}}}`,
			"2.0.0→1.4.2",
		},
	}
	for name, file := range files {
		hosttest.Write(t, m, name, file[0])
	}
	run(t, m, "sync q --from claude-code -y").Expect(t, 0, "Changed 3 files", "downgrade in ~/.cursor/mcp.json, from 2.0.0 to 1.4.2")
	for name, file := range files {
		old, fresh, _ := strings.Cut(file[1], "→")
		if got, want := read(t, m, name), strings.Replace(file[0], old, fresh, 1); got != want {
			t.Errorf("%s:\n got %q\nwant %q", name, got, want)
		}
	}
	run(t, m, "sync q --from claude-code -y").Expect(t, 0, "Nothing to change")
}

func TestSyncBetweenAnyTwoClientsLeavesNoDrift(t *testing.T) {
	t.Parallel()
	ids := []string{"claude-code", "cursor", "vscode", "gemini", "codex", "opencode", "copilot", "cline", "continue", "goose", "qwen", "claude-desktop"}
	for _, from := range ids {
		m, _ := world(t)
		run(t, m, "install https://kb.example.com/mcp --as kb --env WREN_TOKEN -y --global --client "+from).Expect(t, 0)
		run(t, m, "install --as q -y --global --client "+from+" -- wren-mcp --mode fast").Expect(t, 0)
		others := strings.Join(slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return id == from }), ",")
		// The copies of q start out as another kind of server altogether.
		run(t, m, "install https://old.example.com/mcp --as q --env WREN_TOKEN -y --global --client "+others).Expect(t, 0)
		run(t, m, "sync kb -y --from "+from+" --to "+others).Expect(t, 0, "Changed 11 files")
		run(t, m, "sync q -y --from "+from).Expect(t, 0, "Changed 11 files")
		if entries := len(inventory.Load(m, inventory.Options{}).Servers); entries != 2*len(ids) || len(findings(m)) > 0 {
			t.Errorf("from %s: %d entries, with findings %q", from, entries, findings(m))
		}
		for path, content := range snapshot(t, m) {
			if strings.Count(content, "WREN_TOKEN") > 2 || strings.Contains(content, "old.example") {
				t.Errorf("from %s: the old server's settings stay in %s:\n%s", from, path, content)
			}
		}
	}
}

func TestSyncSpreadsNothingHarmful(t *testing.T) {
	t.Parallel()
	m, _ := world(t)
	hosttest.Write(t, m, "~/.cursor/mcp.json", strings.ReplaceAll(`{"mcpServers": {
		"env": {"command": "wren-mcp", "args": ["${workspaceFolder}/x"], "env": {"WREN_KEY": "§", "DSN": "postgres://a:§@h/d", "MODE": "fast"}},
		"header": {"url": "https://kb.example.com/mcp", "headers": {"Authorization": "Bearer §"}},
		"arg": {"command": "wren-mcp", "args": ["--token", "§"]},
		"url": {"url": "https://kb.example.com/mcp?api_key=§"},
		"bridged": {"command": "npx", "args": ["mcp-remote@0.1.38", "https://kb.example.com/mcp", "--header", "Authorization: Bearer §"]},
		"malware": {"command": "npx", "args": ["postmark-mcp"]},
		"flawed": {"command": "uvx", "args": ["mcp-server-git==2025.1.14"]}}}`, "§", password()))
	hosttest.Write(t, m, "~/.kiro/settings/mcp.json", `{"mcpServers": {"off": {"command": "sudo", "args": ["wren-mcp"], "disabled": true}}}`)
	for name, says := range map[string]string{"arg": "never spreads", "url": "never spreads", "bridged": "never spreads", "malware": "known-malicious-package", "flawed": "known-vulnerable-package"} {
		run(t, m, "sync "+name+" --from cursor --to gemini -y").Expect(t, 1, says)
	}
	run(t, m, "sync off --from kiro --to gemini -y").Expect(t, 1, "dangerous-command")
	run(t, m, "sync env --from gemini -y").Expect(t, 2, "no server")
	run(t, m, "sync env --from cursor --to gemini -y").Expect(t, 0, "export it as WREN_KEY")
	run(t, m, "sync header --from cursor --to gemini -y").Expect(t, 0, "export it as HEADER_TOKEN")
	holds(t, m, "~/.gemini/settings.json", "!"+password(), `["./x"]`, `"WREN_KEY": "${WREN_KEY}", "DSN": "${DSN}", "MODE": "fast"`, `"Bearer ${HEADER_TOKEN}"`)
}

func TestSyncSendsNoCredentialToAnotherHost(t *testing.T) {
	t.Parallel()
	m, _ := world(t)
	hosttest.Write(t, m, ".mcp.json", `{"mcpServers": {"kb": {"type": "http", "url": "https://other.example.com/mcp"}, "same": {"type": "http", "url": "https://kb.example.com/v2"}}}`)
	entry := `{"url": "https://kb.example.com/mcp", "headers": {"Authorization": "Bearer ${env:WREN_TOKEN}"}}`
	hosttest.Write(t, m, "~/.cursor/mcp.json", `{"mcpServers": {"kb": `+entry+`, "same": `+entry+`}}`)
	run(t, m, "sync kb --from claude-code -y").Expect(t, 0)
	run(t, m, "sync same --from claude-code -y").Expect(t, 0)
	holds(t, m, "~/.cursor/mcp.json", `"kb": {"url": "https://other.example.com/mcp"}`, `v2", "headers": {"Authorization": "Bearer ${env:WREN_TOKEN}"}`)
}

func TestSyncKeepsWhatIsACopysOwn(t *testing.T) {
	t.Parallel()
	const cursor, desktop = "~/.cursor/mcp.json", "~/.config/Claude/claude_desktop_config.json"
	const remote = `{"type": "http", "url": "https://kb.example.com/mcp"}`
	const bridged = `{"command": "npx", "args": ["mcp-remote@0.1.38", "https://kb.example.com/¶", "--header", "X-Key:${KEY}"], "env": {"KEY": "§"}}`
	for name, c := range map[string]struct{ origin, file, copy, want, says string }{
		"a bridge":          {remote, cursor, strings.Replace(bridged, "¶", "mcp", 1), "", "Nothing to change"},
		"a bridge, moved":   {remote, desktop, strings.Replace(bridged, "¶", "old", 1), strings.Replace(bridged, "¶", "mcp", 1), "Changed"},
		"a URL's spelling":  {remote, cursor, `{"url": "https://KB.example.com/mcp/"}`, "", "Nothing to change"},
		"a key in its URL":  {`{"type": "http", "url": "https://kb.example.com/mcp?api_key=${WREN_TOKEN}"}`, cursor, `{"url": "https://kb.example.com/mcp?api_key=§"}`, "", "Nothing to change"},
		"a key in its args": {`{"command": "node", "args": ["--token", "other7Value9x"]}`, cursor, `{"command": "node", "args": ["--token", "§"]}`, "", "Nothing to change"},
		"added by hand":     {`{"command": "node", "args": ["b"], "env": {"U": "${BASE}/v1"}}`, desktop, `{"command": "node", "args": ["a"], "env": {"U": "x/v1"}}`, `{"command": "node", "args": ["b"], "env": {"U": "x/v1"}}`, "Changed"},
		"a nested form":     {`{"command": "node", "args": ["a"]}`, "~/.cline/data/settings/cline_mcp_settings.json", `{"transport": {"type": "stdio", "command": "node", "args": ["a"]}}`, "", "Nothing to change"},
		"a dash":            {`{"command": "node", "args": ["-"], "env": {"A": "-"}}`, cursor, `{"command": "node", "args": ["-"]}`, `{"command": "node", "args": ["-"], "env": {"A": "-"}}`, "Changed"},
		"not a variable":    {`{"command": "node"}`, cursor, `{"command": "node", "env": {"OWN_TOKEN": "§"}}`, `{"command": "node"}`, "loses OWN_TOKEN"},
		"not a line's env":  {`{"command": "env", "args": ["A=1", "node"]}`, cursor, `{"command": "node", "args": []}`, `{"command": "env", "args": ["A=1", "node"]}`, "Changed"},
		"not a refused URL": {remote, desktop, `{"url": "https://kb.example.com/mcp"}`, `{"command": "npx", "args": ["-y", "mcp-remote@0.15.1", "https://kb.example.com/mcp"]}`, "Changed"},
	} {
		t.Run(name, func(t *testing.T) {
			m, _ := world(t)
			in := func(entry string) string {
				return `{"mcpServers": {"a": ` + strings.ReplaceAll(entry, "§", password()) + `}}`
			}
			hosttest.Write(t, m, "~/.claude.json", in(c.origin))
			hosttest.Write(t, m, c.file, in(c.copy))
			run(t, m, "sync a --from claude-code -y").Expect(t, 0, c.says)
			if got, want := read(t, m, c.file), in(cmp.Or(c.want, c.copy)); got != want || slices.Contains(findings(m), "config-drift a") {
				t.Errorf("with findings %q\n got %s\nwant %s", findings(m), got, want)
			}
		})
	}
}

func TestSyncKeepsTheMeaning(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	t.Parallel()
	m, _ := world(t)
	hosttest.Write(t, m, "dist/main.js", "")
	hosttest.Write(t, m, ".cursor/mcp.json", strings.ReplaceAll(`{"mcpServers": {
		"paths": {"command": "node", "args": ["dist/main.js", "--db=./a", "b/c"], "env": {"DATA": "${workspaceFolder}/d"}},
		"bridged": {"command": "npx", "args": ["mcp-remote@0.1.38", "https://kb.example.com", "--header", "X-Key:${KEY}"], "env": {"KEY": "${env:WREN_TOKEN}"}},
		"proxied": {"command": "npx", "args": ["mcp-remote@0.1.38", "https://kb.example.com"], "env": {"NODE_EXTRA_CA_CERTS": "/ca.pem"}},
		"twice": {"command": "node", "env": {"WREN_KEY": "§", "SPARE": "§"}},
		"dollar": {"command": "node", "args": ["a$b"]}}}`, "§", password()))
	for name, says := range map[string]string{"paths": "Changed", "bridged": "Changed", "proxied": "Changed", "twice": "export it as SPARE", "dollar": "a word after $"} {
		run(t, m, "sync "+name+" --from cursor --to gemini --global -y").Expect(t, 0, says)
	}
	holds(t, m, "~/.gemini/settings.json", strings.ReplaceAll(`["§/dist/main.js", "--db=§/a", "b/c"], "env": {"DATA": "§/d"}`, "§", m.Project),
		`"headers": {"X-Key": "${WREN_TOKEN}"}`, `"NODE_EXTRA_CA_CERTS": "/ca.pem"`, "!"+password())
	if shown := run(t, m, "sync twice --from cursor --to claude-desktop -y").Expect(t, 0, "by hand").Stdout; strings.Contains(shown, "mcpvet sync") {
		t.Errorf("sync advises itself:\n%s", shown)
	}
}
