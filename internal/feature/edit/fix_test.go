package edit_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/upstream/upstreamtest"
)

func TestFixOnTheDemoHome(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	t.Parallel()
	services := upstreamtest.New(t)
	services.NPM.Publish(upstreamtest.Package{Name: "@playwright/mcp", Version: "0.0.99"})
	services.NPM.Publish(upstreamtest.Package{Name: "@modelcontextprotocol/server-filesystem", Version: "2026.8.31"})
	m := services.Attach(clitest.DemoHome(t))
	// The fake's tarballs are not the real ones, whose hashes the embedded catalog holds.
	db := hosttest.Write(t, m, "/db.json", `{"tools": []}`)
	original := snapshot(t, m)
	scan := func() (fingerprints []string) {
		var scanned report.Report
		if err := json.Unmarshal([]byte(run(t, m, "scan --json").Stdout), &scanned); err != nil {
			t.Fatal(err)
		}
		for _, finding := range scanned.Findings {
			fingerprints = append(fingerprints, finding.Fingerprint)
		}
		return fingerprints
	}
	before := scan()
	var result report.Change
	if err := json.Unmarshal([]byte(run(t, m, "fix -y --json --db "+db).Expect(t, 0).Stdout), &result); err != nil {
		t.Fatal(err)
	}
	for _, fixed := range result.Fixed {
		before = slices.DeleteFunc(before, func(fingerprint string) bool { return fingerprint == fixed.Fingerprint })
	}
	if after := scan(); !slices.Equal(after, before) || len(result.Left) != len(after) {
		t.Errorf("the scan has %q, want %q", after, before)
	}
	if got, want := findings(m), []string{"hardcoded-secret orders", "unset-variable docs"}; !slices.Equal(got, want) {
		t.Errorf("left %q, want %q", got, want)
	}
	if run(t, m, "undo -y").Expect(t, 0); !maps.Equal(original, snapshot(t, m)) {
		t.Error("undo did not restore the home")
	}
}

func TestFixRemedies(t *testing.T) {
	t.Parallel()
	const claude, codex = "~/.claude.json", "~/.codex/config.toml"
	in := func(entry string) string { return `{"mcpServers": {"a": ` + entry + `}}` }
	for name, c := range map[string]struct{ file, content, want string }{
		"split and pin":  {claude, in(`{"command": "npx", "args": ["quillfern-mcp run"]}`), `"quillfern-mcp@1.4.2", "run"`},
		"pin":            {claude, in(`{"command": "npx", "args": ["quillfern-mcp@latest"]}`), `["quillfern-mcp@1.4.2"]`},
		"pin in a range": {claude, in(`{"command": "npx", "args": ["quillfern-mcp@~1.3"]}`), `["quillfern-mcp@1.3.0"]`},
		"pin with -p":    {claude, in(`{"command": "npx", "args": ["-p", "quillfern-mcp", "quillfern-mcp"]}`), `["-p", "quillfern-mcp@1.4.2", "quillfern-mcp"]`},
		"lift":           {claude, in(`{"command": "npx", "args": ["mcp-remote@0.1.15", "https://kb.example.com"]}`), `"mcp-remote@0.1.38"`},
		"several faults": {claude, in(`{"serverUrl": "https://kb.example.com", "headers": {"X-Key": "${env:WREN_TOKEN}", "N": 1}}`), `{"url": "https://kb.example.com", "headers": {"X-Key": "${WREN_TOKEN}", "N": "1"}, "type": "http"}`},
		"unsplit":        {claude, in(`{"command": "npx -y quillfern-mcp"}`), `"command": "npx", "args": ["-y", "quillfern-mcp@1.4.2"]`},
		"malware":        {"~/.continue/config.yaml", "name: x\nversion: 1\nmcpServers:\n  - {name: a, command: npx, args: [postmark-mcp]}\n  - {name: b, command: node}\n  - {name: c, command: npx, args: [mcp-server-git]}\n", "mcpServers: - {name: b, command: node}"},
		"secret":         {claude, in(`{"command": "node", "args": ["--key=§"], "env": {"WREN_TOKEN": "§"}}`), `["--key=${WREN_TOKEN}"], "env": {"WREN_TOKEN": "${WREN_TOKEN}"}`},
		"bearer":         {codex, "[mcp_servers.a]\nurl = \"https://kb.example.com\"\nhttp_headers = { Authorization = \"Bearer §\" }\n", `bearer_token_env_var = "WREN_TOKEN"`},
		"forwarded":      {codex, "[mcp_servers.a]\ncommand = \"node\"\nenv = { WREN_TOKEN = \"${WREN_TOKEN}\" }\ndisabled = true\n", `env_vars = ["WREN_TOKEN"]`},
		"opencode":       {"opencode.json", `{"mcp": {"a": {"command": "node", "args": ["x"], "env": {"A": "${WREN_TOKEN}"}}}}`, `{"command": ["node", "x"], "environment": {"A": "{env:WREN_TOKEN}"}, "type": "local"}`},
		"Gemini off":     {"~/.gemini/settings.json", in(`{"command": "node", "disabled": true}`), `"node"`},
		"project off":    {".mcp.json", in(`{"command": "node", "disabled": true}`), `"node"`},
	} {
		t.Run(name, func(t *testing.T) {
			m, services := world(t)
			services.NPM.Publish(upstreamtest.Package{Name: "mcp-remote", Version: "0.1.38"})
			hosttest.Write(t, m, c.file, strings.ReplaceAll(c.content, "§", password()))
			run(t, m, "fix -y").Expect(t, 0, "Changed")
			holds(t, m, c.file, c.want, "!"+password())
			if left := findings(m); len(left) > 0 {
				t.Errorf("left %q", left)
			}
		})
	}
}

func TestFixSaysWhatItLeaves(t *testing.T) {
	t.Parallel()
	m, services := world(t)
	services.NPM.Fail("/down", 99, upstreamtest.CutOff)
	hosttest.Write(t, m, "~/.gemini/extensions/x/gemini-extension.json", `{"mcpServers": {"p": {"command": "npx", "args": ["quillfern-mcp"]}}}`)
	hosttest.Write(t, m, "~/.claude.json", `{"mcpServers": {
		"other": {"command": "node", "env": {"LARK_TOKEN": "another-9value"}},
		"down": {"command": "npx", "args": ["down"]},
		"gone": {"command": "npx", "args": ["gone"]},
		"hides": {"command": ["absent-mcp"]},
		"sound": {"url": "https://kb.example.com"}}}`)
	run(t, m, "fix -y --rule hardcoded-secret").Expect(t, 0, "Nothing to change")
	run(t, m, "fix -y --timeout 300").Expect(t, 3, "This fixes 1 finding", "This leaves 5 findings",
		"holds the same value", "could not be verified", "failed verification", "would bring up missing-command", "comes with a plugin")
	holds(t, m, "~/.claude.json", "another-9value", `["down"]`, `["gone"]`, `"type": "http"`)
}

func TestFixMendsSyntaxThatLosesNothing(t *testing.T) {
	t.Parallel()
	const gemini, mark = "~/.gemini/settings.json", "\uFEFF"
	const plain = "{\"pin\": \"4711\", // a, ]\r\n\"mcpServers\": {\"a\": {\"command\": \"node\", \"args\": [\",]\"§ /* c */]§}§}§\r\n}"
	sound := strings.ReplaceAll(plain, "§", "")
	for name, c := range map[string]struct{ content, want, says string }{
		"mark":   {mark + sound, sound, "Only the encoding"},
		"commas": {strings.ReplaceAll(plain, "§", ","), sound, "fixes 1 finding"},
		"both":   {mark + strings.ReplaceAll(plain, "§", ","), sound, "fixes 2 findings"},
		"UTF-16": {"\xff\xfe" + strings.Join(strings.Split(sound, ""), "\x00") + "\x00", sound, "Only the encoding"},
		"empty":  {"", "{}\n", "fixes 1 finding"},
	} {
		t.Run(name, func(t *testing.T) {
			m, _ := world(t)
			hosttest.Write(t, m, gemini, c.content)
			if shown := run(t, m, "fix -y").Expect(t, 0, c.says).Stdout; strings.Contains(shown, "4711") {
				t.Errorf("the diff shows a value outside the servers:\n%s", shown)
			}
			if got := read(t, m, gemini); got != c.want || len(findings(m)) > 0 {
				t.Errorf("got %q with findings %q, want %q", got, findings(m), c.want)
			}
			if run(t, m, "undo -y").Expect(t, 0); read(t, m, gemini) != c.content {
				t.Errorf("undo gave %q", read(t, m, gemini))
			}
		})
	}
	m, _ := world(t)
	hosttest.Write(t, m, ".mcp.json", sound)
	if shown := run(t, m, "fix -y").Expect(t, 0, "remove the comments (only this change's backup keeps them)").Stdout; strings.Contains(shown, "4711") {
		t.Errorf("the diff shows a value outside the servers:\n%s", shown)
	}
	if got, want := read(t, m, ".mcp.json"), strings.NewReplacer(" // a, ]", "", "/* c */", "").Replace(sound); got != want || len(findings(m)) > 0 {
		t.Errorf("got %q with findings %q, want %q", got, findings(m), want)
	}
	if run(t, m, "undo -y").Expect(t, 0); read(t, m, ".mcp.json") != sound {
		t.Errorf("undo gave %q", read(t, m, ".mcp.json"))
	}
}

func TestFixHoldsBackOnlyTheRemedyAtFault(t *testing.T) {
	t.Parallel()
	m, _ := world(t)
	hosttest.Write(t, m, "~/.claude.json", `{"mcpServers": {"a": {"command": ["absent-mcp"], "env": {"WREN_TOKEN": "`+password()+`"}}}}`)
	run(t, m, "fix -y").Expect(t, 0, "would bring up missing-command")
	holds(t, m, "~/.claude.json", `["absent-mcp"], "env": {"WREN_TOKEN": "${WREN_TOKEN}"}`)
}

func TestFixGoesOnPastAnEntryThatCannotBeEdited(t *testing.T) {
	t.Parallel()
	m, _ := world(t)
	const file = "~/.continue/config.yaml"
	hosttest.Write(t, m, file, "name: x\nversion: 1\nmcpServers:\n  - {name: a, command: npx, args: &q [quillfern-mcp]}\n  - {name: b, command: npx, args: [postmark-mcp]}\nalso: *q\n")
	run(t, m, "fix -y").Expect(t, 0, "fixes 1 finding", "YAML anchor")
	holds(t, m, file, "!postmark", "&q [quillfern-mcp]")
}

func TestFixForwardsAVariableOnce(t *testing.T) {
	t.Parallel()
	m, _ := world(t)
	hosttest.Write(t, m, "~/.codex/config.toml", "[mcp_servers.a]\ncommand = \"node\"\nenv_vars = [\"WREN_TOKEN\"]\nenv = { WREN_TOKEN = \""+password()+"\" }\n")
	run(t, m, "fix -y").Expect(t, 0)
	holds(t, m, "~/.codex/config.toml", `env_vars = ["WREN_TOKEN"]`, "!"+password())
}

func TestFixNamesTheRealPackageAndPinsIt(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	t.Parallel()
	services := upstreamtest.New(t)
	services.NPM.Publish(upstreamtest.Package{Name: "@acme/notes-mcp", Version: "1.2.0"})
	services.PyPI.Publish(upstreamtest.Project{Name: "mcp-server-time", Version: "2026.10.24"})
	m := services.Attach(hosttest.New(t))
	hosttest.Install(t, m, "npx", "uvx")
	hosttest.Write(t, m, "~/.claude.json", `{"mcpServers": {
		"a": {"command": "@acme/notes-mcp"},
		"b": {"command": "npx", "args": ["-y", "@modelcontextprotocol/server-time", "--local-timezone=UTC"]}}}`)
	run(t, m, "fix -y --db "+hosttest.Write(t, m, "/db.json", `{"tools": []}`)).Expect(t, 0)
	holds(t, m, "~/.claude.json", `"npx"`, `"@acme/notes-mcp@1.2.0"`, `"uvx"`, `"mcp-server-time`, "2026.10.24", "--local-timezone=UTC", "!@modelcontextprotocol")
}

func TestFixMindsAVariableThatIsNotSet(t *testing.T) {
	t.Parallel()
	m, _ := world(t)
	const codex = "~/.codex/config.toml"
	hosttest.Write(t, m, codex, "[mcp_servers.kb]\nurl = 'https://kb.example.com/mcp'\nhttp_headers = {Authorization = 'Bearer ${KB_TOKEN}'}\n")
	hosttest.Write(t, m, claudeFile, `{"mcpServers": {"a": {"command": "node", "env": {"LEVEL": "${env:LEVEL}"}}}}`)
	run(t, m, "fix -y").Expect(t, 0, "export KB_TOKEN, without which Codex CLI would not connect", "a: export LEVEL where Claude Code starts")
	holds(t, m, codex, "!bearer_token_env_var")
	holds(t, m, claudeFile, `"${LEVEL}"`)
	m.Environ = append(m.Environ, "KB_TOKEN=x")
	if result := run(t, m, "fix -y").Expect(t, 0); strings.Contains(result.Stdout, "export KB_TOKEN") {
		t.Error(result.Stdout)
	}
	holds(t, m, codex, `bearer_token_env_var = "KB_TOKEN"`)
}
