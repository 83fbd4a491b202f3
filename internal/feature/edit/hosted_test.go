package edit_test

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/feature/login"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
	"github.com/mcpvet/mcpvet/internal/model/disabled"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/start/oauth"
	oauthmock "github.com/mcpvet/mcpvet/internal/start/oauth/mock"
	"github.com/mcpvet/mcpvet/internal/start/probe/mock"
)

const desktopFile = "~/.config/Claude/claude_desktop_config.json"

// hostedWren serves two tools to whoever has the password in a header or the query. At /open it asks for none, and
// at /both it wants a login too.
func hostedWren(t *testing.T) string {
	tools := mock.Behaviour{Tools: []string{mock.Tool("sing", "Sings."), mock.Tool("fly", "Flies.")}}.Streamable(false)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		hasKey := r.Header.Get("Authorization") == "Bearer "+password() || r.Header.Get("X-Api-Key") == password() || r.FormValue("api_key") == password()
		if r.URL.Path == "/both" || !hasKey && r.URL.Path != "/open" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		tools.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func hostedWorld(t *testing.T) (m host.Machine, address string) {
	m = withMcpvet(t, hosttest.New(t))
	m.Environ = append(m.Environ, "WREN_TOKEN="+password())
	hosttest.Install(t, m, "npx")
	return m, hostedWren(t)
}

func writeWren(t *testing.T, m host.Machine, file, address, entry string) string {
	text := `{"mcpServers": {"wren": ` + strings.NewReplacer("@", address, "¤", password()).Replace(entry) + `}}`
	hosttest.Write(t, m, file, text)
	return text
}

func expectNoSecretInArguments(t *testing.T, m host.Machine) {
	t.Helper()
	for _, s := range inventory.Load(m, inventory.Options{}).Servers {
		if !s.IsBridged() || strings.Contains(strings.Join(s.Expanded(m).Args, " "), password()) {
			t.Errorf("%s starts %q", s.Client.ID, s.Args)
		}
	}
	if ledger, _ := os.ReadFile(disabled.Path(m)); strings.Contains(string(ledger), password()) {
		t.Errorf("the ledger holds the secret: %s", ledger)
	}
}

func TestGuardTakesAHostedEntryInEveryClient(t *testing.T) {
	t.Parallel()
	m, address := hostedWorld(t)
	for _, c := range known.Clients {
		if _, found := client.NewSite(m, client.Everywhere).Destination(c, false, "wren"); found {
			run(t, m, "install --as wren -y --global --client "+c.ID+" --header X-Api-Key=WREN_TOKEN "+address+"/open").Expect(t, 0)
		}
	}
	before, copies := snapshot(t, m), len(inventory.Load(m, inventory.Options{}).Servers)
	run(t, m, "guard wren -y").Expect(t, 0)
	if got := guardedEntries(m); len(got) != copies || copies < 20 {
		t.Errorf("of %d copies, guarded are %q", copies, got)
	}
	expectNoSecretInArguments(t, m)
	run(t, m, "guard --all --off -y").Expect(t, 0)
	if !maps.Equal(before, snapshot(t, m)) {
		t.Error("--off has not given the same files back")
	}
}

func TestGuardThenOffGivesTheSameHostedEntry(t *testing.T) {
	t.Parallel()
	filled := func(forms ...string) []string {
		fill := strings.NewReplacer("@", hostedWren(t), "¤", password())
		for i := range forms {
			forms[i] = fill.Replace(forms[i])
		}
		return forms
	}
	own := map[string]layout{
		"JSON": {"cursor", cursorFile, `{"z": [], "mcpServers": {`, ",", "}}", filled(
			`"§":{"url":"@/open"}`, `"§": {"headers": {"X-Api-Key": "¤", "X-Team": "b\u0069rds"}, "type": "http", "url": "@/mcp"}`,
			"\t\"§\" : {\n\t\t\"type\": \"http\",\n\t\t\"url\": \"@\\/open\",\n\t\t\"headers\": {},\n\t\t\"n\": 1.50\n\t}",
			`"§": {"url": "@/mcp?api_key=¤&a=1", "env": {"A": "b"}}`, `"§": {"url": "@/mcp", "headers": {"Authorization": "Bearer ${env:WREN_TOKEN}"}}`,
			`"§": {"command": "npx", "args": ["-y", "mcp-remote", "@/mcp", "3334", "--allow-http", "--header", "X-Api-Key:¤", "--ignore-tool", "f*"]}`,
		)},
		"JSONC": {"opencode", "~/.config/opencode/opencode.jsonc", "// top\n{\"mcp\": {\n", ",\n// next\n", ",\n}, /* end */ }", filled(
			`"§": {"type": "remote", "url": "@/mcp?api_key={env:WREN_TOKEN}", "oauth": false, "timeout": 9000}`,
			"  \"§\": { // why\n    \"type\": \"remote\",\n    // where\n    \"url\": \"@/mcp\", // it\n    \"headers\": {\n      // key\n      \"X-Api-Key\": \"¤\", /* last */\n    },\n  }",
		)},
		"TOML": {"codex", "~/.codex/config.toml", "# top\nmodel='x'\n", "\n\n", "\n[other] # end", filled(
			"[mcp_servers.§] # why\nurl='@/mcp'\nbearer_token_env_var = 'WREN_TOKEN' # it\nenabled_tools = ['sing']",
			"  [ mcp_servers.\"§\" ]\n  url = \"@/mcp\" # it\n  http_headers = { 'X-Api-Key' = '¤' }\n  tool_timeout_sec = 5",
			"[mcp_servers.§]\nurl = '@/mcp'\n\n[mcp_servers.§.http_headers]\n# team\nX-Team = 'birds'\n\n[mcp_servers.§.env_http_headers]\n# key\nX-Api-Key = 'WREN_TOKEN'\nX-Other = 'UNSET'",
		)},
		"YAML": {"goose", "~/.config/goose/config.yaml", "---\n# top\nextensions:\n", "\n", "\nother: 1 # end", filled(
			"  §: {name: §, enabled: true, type: streamable_http, uri: '@/open'}",
			"  \"§\":\n      name: §\n      type: streamable_http # why\n      uri: @/mcp\n      headers:\n        X-Api-Key: ¤ # it\n      enabled: true",
			"  §:\n    name: §\n    enabled: true\n    type: streamable_http\n    uri: \"@/mcp\"\n    envs: {}\n    env_keys: [WREN_TOKEN]\n    headers:\n      Authorization: Bearer ${WREN_TOKEN}\n      X-Team: birds",
		)},
	}
	forSamplesOf(t, own, func(t *testing.T, s sample) {
		m := withMcpvet(t, s.machine)
		m.Environ = append(m.Environ, "WREN_TOKEN="+password())
		hosttest.Install(t, m, "npx")
		run(t, m, "guard --all -y --offline").Expect(t, 0)
		guarded := read(t, m, s.file)
		if got := guardedEntries(m); len(got) != len(s.entries) || strings.Count(guarded, "# ") != strings.Count(s.original, "# ") {
			t.Fatalf("in %q, guarded are only %q", guarded, got)
		}
		expectNoSecretInArguments(t, m)
		run(t, m, "lock --check").Expect(t, 0)
		if run(t, m, "guard --all --off -y").Expect(t, 0); read(t, m, s.file) != s.original {
			t.Fatalf("got  %q\nwant %q\nfrom %q", read(t, m, s.file), s.original, guarded)
		}
	})
}

func TestAHostedSecretIsGrantedToItsURL(t *testing.T) {
	t.Parallel()
	for name, entry := range map[string]string{
		"bearer": `{"url": "@/mcp", "headers": {"Authorization": "Bearer ¤"}}`,
		"key":    `{"headers": {"X-Api-Key": "¤"}, "url": "@/mcp"}`,
		"query":  `{"url": "@/mcp?api_key=¤"}`,
	} {
		for _, first := range []string{"scan", "guard wren -y"} {
			t.Run(name+" after "+first, func(t *testing.T) {
				m, address := hostedWorld(t)
				original := writeWren(t, m, cursorFile, address, entry)
				run(t, m, first)
				run(t, m, "secret move -y --store file").Expect(t, 0, "WREN_")
				hosttest.Must(t, filepath.WalkDir(m.Home, func(path string, _ os.DirEntry, err error) error {
					if text, _ := os.ReadFile(path); strings.Contains(string(text), password()) {
						t.Errorf("%s holds the secret", path)
					}
					return err
				}))
				run(t, m, "doctor").Expect(t, 0, "2 tools")
				moved := read(t, m, cursorFile)
				hosttest.Write(t, m, cursorFile, strings.Replace(moved, address, hostedWren(t), 1))
				run(t, m, "doctor").Expect(t, 1, "not granted")
				hosttest.Write(t, m, cursorFile, moved)
				if run(t, m, "guard wren --off --plain -y").Expect(t, 0); read(t, m, cursorFile) != original {
					t.Errorf("got %s\nwant %s", read(t, m, cursorFile), original)
				}
			})
		}
	}
}

func TestAHostedEntryStaysWhereTheBridgeWouldBreakIt(t *testing.T) {
	t.Parallel()
	const claude, gemini, key = "~/.claude.json", "~/.gemini/settings.json", `"headers": {"X-Api-Key": "¤"}`
	for _, c := range []struct{ file, entry, reason string }{
		{claude, `{"type": "http", "url": "@/both", ` + key + `}`, "mcpvet login wren"},
		{claude, `{"type": "http", "url": "@/mcp", "oauth": {"clientId": "ours"}, ` + key + `}`, "mcpvet login wren"},
		{claude, `{"type": "http", "url": "@/mcp", "headersHelper": "true", ` + key + `}`, "headersHelper"},
		{claude, `{"type": "ws", "url": "ws://127.0.0.1:1/mcp", ` + key + `}`, "WebSocket"},
		{gemini, `{"httpUrl": "@/mcp", "authProviderType": "google_credentials", ` + key + `}`, "authProviderType"},
	} {
		m, address := hostedWorld(t)
		original := writeWren(t, m, c.file, address, c.entry)
		for _, line := range []string{"guard wren -y", "secret move -y --store file"} {
			if run(t, m, line).Expect(t, 1, c.reason); read(t, m, c.file) != original {
				t.Errorf("%s has changed %s", line, c.entry)
			}
		}
	}
	for list, reason := range map[string]string{"allowed": "would no longer load it", "denied": "deniedMcpServers"} {
		m, address := hostedWorld(t)
		writeWren(t, m, claude, address, `{"type": "http", "url": "@/mcp", "headers": {"Authorization": "Bearer ¤"}}`)
		hosttest.Write(t, m, "~/.claude/settings.json", `{"`+list+`McpServers": [{"serverUrl": "`+address+`/*"}]}`)
		run(t, m, "secret move -y --store file").Expect(t, 1, reason)
	}
}

func TestMoveWarnsWhereItCannotAskTheServer(t *testing.T) {
	t.Parallel()
	m, address := hostedWorld(t)
	writeWren(t, m, cursorFile, address, `{"url": "@/both", "headers": {"X-Api-Key": "¤"}}`)
	run(t, m, "secret move --dry-run --store file --no-spawn").Expect(t, 0, "has not said whether its key is enough")
}

func TestGuardReplacesMCPRemote(t *testing.T) {
	t.Parallel()
	m, address := hostedWorld(t)
	writeWren(t, m, desktopFile, address, `{"command": "npx", "env": {"AUTH": "Bearer ¤"},
		"args": ["mcp-remote", "@/mcp", "--header", "Authorization:${AUTH}", "--transport", "http-only", "--ignore-tool", "FL*"]}`)
	run(t, m, "guard wren -y --offline").Expect(t, 0, "no longer needs mcp-remote")
	holds(t, m, desktopFile, "!mcp-remote", `"--tools", "sing"`, "Authorization: {mcpvet:env:AUTH}")
	run(t, m, "doctor").Expect(t, 0, "1 tool")

	writeWren(t, m, desktopFile, address, `{"command": "npx", "args": ["mcp-remote", "@/open", "--static-oauth-client-info", "{\"client_id\":\"a\"}"]}`)
	run(t, m, "guard wren -y --offline").Expect(t, 1, "mcpvet login wren")

	// This npx stands in for the bridge that stays.
	hosttest.Must(t, os.Rename(hosttest.Path(m, "/bin/wren-mcp"), hosttest.Path(m, "/bin/npx")))
	writeWren(t, m, cursorFile, address, `{"command": "npx", "args": ["mcp-remote", "@/open", "--enable-proxy"]}`)
	run(t, m, "guard wren -y --offline --client cursor").Expect(t, 0, "keeps mcp-remote", "--enable-proxy")
	holds(t, m, cursorFile, `"--", "npx", "mcp-remote"`)
}

func TestGuardReplacesMCPRemoteBehindOurRun(t *testing.T) {
	t.Parallel()
	for name, entry := range map[string]string{
		"variable": `{"command": "npx", "args": ["-y", "mcp-remote@0.1.38", "§/mcp", "--header", "Authorization:${AUTH}"], "env": {"AUTH": "Bearer ¤"}}`,
		"header":   `{"command": "npx", "args": ["mcp-remote", "§/mcp", "--header", "Authorization: Bearer ¤", "--ignore-tool", "fly"]}`,
		"query":    `{"command": "npx", "args": ["mcp-remote", "§/mcp?api_key=¤"]}`,
	} {
		for _, first := range []string{"secret move -y --store file", "set wren --tools sing -y"} {
			t.Run(name+" after "+first, func(t *testing.T) {
				m, address := hostedWorld(t)
				original := `{"mcpServers": {"wren": ` + strings.NewReplacer("§", address, "¤", password()).Replace(entry) + `}}`
				hosttest.Write(t, m, desktopFile, original)
				run(t, m, first).Expect(t, 0)
				holds(t, m, desktopFile, m.Program, "mcp-remote")
				said := run(t, m, "guard wren -y --offline").Expect(t, 0, "no longer needs mcp-remote").Stdout
				if strings.Contains(said, "launcher") || strings.Contains(said, password()) {
					t.Errorf("it says %s", said)
				}
				holds(t, m, desktopFile, "!mcp-remote", "--locked")
				expectNoSecretInArguments(t, m)
				run(t, m, "doctor").Expect(t, 0, "1 works")
				run(t, m, "lock --check").Expect(t, 0)
				run(t, m, "guard wren --off --plain -y").Expect(t, 0)
				if got := read(t, m, desktopFile); got != original {
					t.Errorf("got %s\nwant %s", got, original)
				}
			})
		}
	}
}

func TestReplacingAGuardedMCPRemoteApprovesNothing(t *testing.T) {
	t.Parallel()
	m, address := hostedWorld(t)
	// This npx stands in for mcp-remote.
	hosttest.Must(t, os.Rename(hosttest.Path(m, "/bin/wren-mcp"), hosttest.Path(m, "/bin/npx")))
	const flag, lockFile = `, "--enable-proxy"`, "~/.local/state/mcpvet/mcpvet.lock"
	original := writeWren(t, m, cursorFile, address, `{"command": "npx", "args": ["mcp-remote", "@/open"`+flag+`]}`)
	run(t, m, "guard wren -y --offline").Expect(t, 0, "keeps mcp-remote")
	guarded := strings.Replace(read(t, m, cursorFile), flag, "", 1)
	// The server now has a tool that the lock does not.
	approved := strings.ReplaceAll(read(t, m, lockFile), `"sing"`, `"hum"`)
	hosttest.Write(t, m, lockFile, approved)

	hosttest.Write(t, m, cursorFile, strings.Replace(guarded, "/open", "/both", 1))
	run(t, m, "guard wren -y --offline").Expect(t, 0, "keeps mcp-remote", "mcpvet login wren")

	hosttest.Write(t, m, cursorFile, guarded)
	run(t, m, "guard wren -y --offline").Expect(t, 0, "no longer needs mcp-remote")
	holds(t, m, cursorFile, "!mcp-remote", "--locked")
	if got := read(t, m, lockFile); got != approved {
		t.Errorf("the lock has become %s", got)
	}
	run(t, m, "lock --check").Expect(t, 1)
	run(t, m, "guard wren --off -y").Expect(t, 0)
	if got := read(t, m, cursorFile); got != strings.Replace(original, flag, "", 1) {
		t.Errorf("got %s", got)
	}
}

func TestOurBridgeIsOnlyForTheUsersOwnFiles(t *testing.T) {
	t.Parallel()
	m, address := hostedWorld(t)
	run(t, m, "install --as wren -y --global --client claude-desktop "+address+"/open").Expect(t, 0, "mcpvet login wren")
	holds(t, m, desktopFile, m.Program, `"--url"`, "!mcp-remote")
	run(t, m, "install --as wren -y --global --client claude-desktop "+address+"/open").Expect(t, 0, "already installed")
	run(t, m, "guard wren -y").Expect(t, 0)
	run(t, m, "guard wren --off -y").Expect(t, 0, "cannot reach")
	run(t, m, "sync wren --from claude-desktop --to cursor -y").Expect(t, 0)
	holds(t, m, cursorFile, `"url": "`+address, "!mcpvet")
	run(t, m, "guard wren --off --plain -y").Expect(t, 0)
	holds(t, m, desktopFile, "mcp-remote", "!mcpvet")

	writeWren(t, m, desktopFile, address, `{"url": "@/mcp", "headers": {"X-Api-Key": "¤"}}`)
	run(t, m, "scan").Expect(t, 1, "mcpvet guard wren")
	run(t, m, "guard wren -y --client claude-desktop").Expect(t, 0)
	run(t, m, "doctor --client claude-desktop").Expect(t, 0, "2 tools")

	run(t, m, "install --as old -y --client codex "+address+"/sse").Expect(t, 0, "mcp-remote")
	holds(t, m, ".codex/config.toml", "!"+m.Program)
	m.Program = filepath.Join(os.TempDir(), "go-build1", "exe", "mcpvet")
	run(t, m, "install --as other -y --global --client claude-desktop "+address+"/open").Expect(t, 0, "temporary", "mcp-remote")
}

func TestSetFiltersAHostedServerInAClientWithoutAFilter(t *testing.T) {
	t.Parallel()
	m, address := hostedWorld(t)
	const file = "~/.config/Code/User/mcp.json"
	original := `{"servers": {"wren": {"type": "http", "url": "` + address + `/mcp", "headers": {"Authorization": "Bearer ${input:key}"}}},
		"inputs": [{"id": "key", "type": "promptString", "password": true}]}`
	hosttest.Write(t, m, file, original)
	run(t, m, "set wren --tools sing -y").Expect(t, 0)
	holds(t, m, file, `"--tools", "sing"`, `"MCP_HEADER_AUTHORIZATION": "Bearer ${input:key}"`)
	if run(t, m, "set wren --tools '*' -y").Expect(t, 0); read(t, m, file) != original {
		t.Errorf("got %s", read(t, m, file))
	}
	// Only VS Code knows the key, so the tools are those of another copy.
	writeWren(t, m, cursorFile, address, `{"url": "@/mcp", "headers": {"X-Api-Key": "¤"}}`)
	run(t, m, "guard wren -y").Expect(t, 0)
	if got := guardedEntries(m); !slices.Equal(got, []string{"wren cursor", "wren vscode"}) {
		t.Errorf("guarded are %q", got)
	}
}

func TestAGuardedEntryKeepsItsOAuthSettings(t *testing.T) {
	t.Parallel()
	for file, entry := range map[string]string{
		cursorFile:  `{"url": "@", "auth": {"CLIENT_ID": "ours", "CLIENT_SECRET": "¤"}, "n": 1}`,
		desktopFile: `{"command": "npx", "args": ["mcp-remote", "@", "--static-oauth-client-info", "{\"client_id\": \"ours\", \"client_secret\": \"¤\"}"]}`,
	} {
		m, _ := hostedWorld(t)
		server := oauthmock.New(t, mock.Behaviour{}.Streamable(false), oauthmock.Options{ClientID: "ours", ClientSecret: password()})
		original := writeWren(t, m, file, server.URL, entry)
		logIn := func() {
			subject, err := login.Find(t.Context(), inventory.Load(m, inventory.Options{}), "wren")
			if err != nil || subject.ClientID != "ours" || subject.ClientSecret.Reveal() != password() {
				t.Fatalf("%s gives the client %q: %v", read(t, m, file), subject.ClientID, err)
			}
			subject.Store, subject.Visit = secret.InFile, func(address string) { go oauthmock.Browse(address) }
			_, err = oauth.Login(t.Context(), m, subject.Request)
			hosttest.Must(t, err)
		}
		run(t, m, "guard wren -y --offline").Expect(t, 1, "mcpvet login wren")
		logIn()
		run(t, m, "guard wren -y --offline").Expect(t, 0)
		expectNoSecretInArguments(t, m)
		run(t, m, "secret move -y --store file").Expect(t, 0)
		holds(t, m, file, "!"+password())
		logIn()
		run(t, m, "doctor").Expect(t, 0, "1 works")
		if run(t, m, "guard wren --off --plain -y").Expect(t, 0); read(t, m, file) != original {
			t.Errorf("got %s\nwant %s", read(t, m, file), original)
		}
	}
}

func TestInstallStoresAHostedServersKey(t *testing.T) {
	t.Parallel()
	m, address := hostedWorld(t)
	clients := "--client cursor --client codex --client claude-desktop --client goose"
	run(t, m, "install --as wren -y --global --store file --header X-Api-Key=WREN_TOKEN "+clients+" "+address+"/mcp").Expect(t, 0, "secret set WREN_TOKEN")
	m.Environ = slices.DeleteFunc(m.Environ, func(pair string) bool { return strings.HasPrefix(pair, "WREN_TOKEN=") })
	expectNoSecretInArguments(t, m)
	run(t, m, "doctor").Expect(t, 0, "4 work")
}

func TestSmokeSendsABridgesHeaders(t *testing.T) {
	t.Parallel()
	m, address := hostedWorld(t)
	bridge := " -- mcpvet run --url " + address + "/mcp"
	const named = " --header X-Api-Key:{mcpvet:env:WREN_TOKEN}"
	for _, rest := range []string{bridge + " --header X-Api-Key:" + password(), " --env WREN_TOKEN" + bridge + named, " --env WREN_TOKEN" + bridge + "?api_key={mcpvet:env:WREN_TOKEN}"} {
		if said := run(t, m, "smoke --sandbox --json"+rest).Expect(t, 0, `"sing"`).Stdout; strings.Contains(said, password()) {
			t.Errorf("it says %s", said)
		}
	}
	run(t, m, "smoke --sandbox"+bridge+named).Expect(t, 1, "--env WREN_TOKEN")
	run(t, m, "smoke --sandbox"+bridge+" --header X-Api-Key:{mcpvet:file:WREN_TOKEN}").Expect(t, 1, "no stored secret")
}
