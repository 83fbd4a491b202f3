package edit_test

import (
	"crypto/sha256"
	"encoding/base64"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
	"github.com/mcpvet/mcpvet/internal/model/grants"
)

func TestMoveCuresAUsualMachine(t *testing.T) {
	t.Parallel()
	m := clitest.MessyHome(t)
	hosttest.Install(t, m, "mcpvet")
	m.Program = hosttest.Path(m, "/bin/mcpvet")
	files, before, found := snapshot(t, m), received(t, m), findings(m)
	run(t, m, "scan").Expect(t, 1, "run mcpvet secret move github")

	run(t, m, moveAll).Expect(t, 0, "github: keep GITHUB_PERSONAL_ACCESS_TOKEN in the file store, and start it through mcpvet run")
	if got := storedKeys(t, m); got != "GITHUB_PERSONAL_ACCESS_TOKEN INTERNAL_ANALYTICS_WAREHOUSE_READONLY_RE_PASSWORD QUILLFERN_API_KEY" {
		t.Errorf("the keys are %s", got)
	}
	nowhereIn(t, m.Home, "TOKEN_A", "x9Rtx9Rt", "Zr4wZr4w")
	if after := received(t, m); !maps.EqualFunc(before, after, slices.Equal) {
		t.Errorf("the servers got %q, and now get %q", before, after)
	}
	want := slices.DeleteFunc(found, func(f string) bool { return strings.HasPrefix(f, "hardcoded") || strings.HasPrefix(f, "sensitive") })
	if got := findings(m); !slices.Equal(got, want) {
		t.Errorf("the findings are %q, want %q", got, want)
	}
	run(t, m, "secret move -y").Expect(t, 0, "there is no secret to move")
	if run(t, m, "undo -y").Expect(t, 0); !maps.Equal(files, snapshot(t, m)) {
		t.Error("undo gave other bytes")
	}
	nowhereIn(t, m.StateDir(), "TOKEN_A", "x9Rtx9Rt", "Zr4wZr4w")
}

func TestMoveInEveryClient(t *testing.T) {
	t.Parallel()
	for _, c := range known.Clients {
		m := installed(t)
		source, found := client.NewSite(m, client.Everywhere).Destination(c, false, "wren")
		if !found {
			continue
		}
		run(t, m, "install -y --global --as wren --env WREN_TOKEN=none --client "+c.ID+" -- wren-mcp --api-key none").Expect(t, 0)
		text, err := os.ReadFile(source.File)
		hosttest.Must(t, err)
		hosttest.Must(t, os.WriteFile(source.File, []byte(strings.ReplaceAll(string(text), "none", password())), 0o600))
		before := received(t, m)
		run(t, m, moveAll).Expect(t, 0, "keep WREN_TOKEN")
		nowhereIn(t, m.Home, "PASSWD")
		if after := received(t, m); !maps.EqualFunc(before, after, slices.Equal) || len(findings(m)) > 0 {
			t.Errorf("%s: the server got %q, and now gets %q, with %q", c.ID, before, after, findings(m))
		}
	}
}

func TestMoveFindsEachPlaceAndNamesIt(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ entry, keys, written string }{
		{`"command": "wren-mcp", "args": ["--api-key=PASSWD"]`, "WREN_API_KEY", `"--api-key={mcpvet:file:WREN_API_KEY}"`},
		{`"command": "wren-mcp", "env": {"API_KEY": "PASSWD", "DB_PASSWORD": 86753099}`, "WREN_API_KEY WREN_DB_PASSWORD", `"API_KEY": "{mcpvet:file:WREN_API_KEY}"`},
		{`"command": "wren-mcp", "env": {"DATABASE_URL": "postgres://app:PASSWD@db.example.com/x"}`, "WREN_PASSWORD", `app:{mcpvet:file:WREN_PASSWORD}@db`},
		{`"command": "wren-mcp", "args": ["Server=db;User Id=app;Password=PASSWD;Encrypt=true"]`, "WREN_PASSWORD", `={mcpvet:file:WREN_PASSWORD};Encrypt`},
		{`"command": "env", "args": ["GH_TOKEN=TOKEN_A", "wren-mcp"]`, "GH_TOKEN", `"--", "env", "GH_TOKEN={mcpvet:file:GH_TOKEN}"`},
		{`"command": "sh", "args": ["-c", "GH_TOKEN=TOKEN_A wren-mcp --quiet"]`, "GH_TOKEN", `{mcpvet:file:GH_TOKEN} wren-mcp`},
		{`"command": "docker", "args": ["run", "-i", "-e", "GH_TOKEN=TOKEN_A", "wren/mcp:1.0.0"]`, "GH_TOKEN", `"GH_TOKEN={mcpvet:file:GH_TOKEN}"`},
		{`"command": "npx", "args": ["mcp-remote@0.15.1", "https://kb.example.com/mcp?api_key=PASSWD&v=2", "--header", "Authorization: Bearer TOKEN_A"]`,
			"WREN_API_KEY WREN_TOKEN", `?api_key={mcpvet:file:WREN_API_KEY}&v=2", "--header", "Authorization: Bearer {mcpvet:file:WREN_TOKEN}"`},
		{`"command": "wren-mcp", "args": ["PASSWD"], "env": {"WREN_TOKEN": "PASSWD"}`, "WREN_TOKEN", `"wren-mcp", "{mcpvet:file:WREN_TOKEN}"]`},
		{`"command": "wren-mcp", "args": ["a=TOKEN_A,b=TOKEN_B"]`, "WREN_TOKEN WREN_TOKEN_2", `a={mcpvet:file:WREN_TOKEN},b={mcpvet:file:WREN_TOKEN_2}`},
	} {
		m := installed(t, cursorFile, `{"mcpServers": {"wren": {`+c.entry+`}}}`)
		before := received(t, m)
		run(t, m, moveAll).Expect(t, 0)
		holds(t, m, cursorFile, c.written)
		nowhereIn(t, m.Home, "PASSWD", "TOKEN_A", "TOKEN_B", "86753099")
		if after := received(t, m); storedKeys(t, m) != c.keys || !maps.EqualFunc(before, after, slices.Equal) {
			t.Errorf("%s: the keys are %s, and the server gets %q", c.entry, storedKeys(t, m), after)
		}
	}
}

func TestMoveOfANamedServerTakesWhatLooksLikeAKey(t *testing.T) {
	t.Parallel()
	key := base64.RawURLEncoding.EncodeToString(sha256.New().Sum(nil))
	m := installed(t, cursorFile, `{"mcpServers": {"kb": {"command": "npx", "args": ["mcp-remote@0.15.1", "https://kb.example.com/s/`+key+`/mcp"]}}}`)
	run(t, m, moveAll).Expect(t, 0, "there is no secret to move")
	run(t, m, moveAll+" kb").Expect(t, 0, "keep KB_TOKEN")
	gets(t, m, "cursor kb", "https://kb.example.com/s/"+key+"/mcp")
	nowhereIn(t, m.Home, key)
}

func TestMoveGivesEachValueOneKey(t *testing.T) {
	t.Parallel()
	m := installed(t, cursorFile, wren("GH_TOKEN", "TOKEN_A"), "~/.claude.json", wren("GH_TOKEN", "TOKEN_B"), "~/.gemini/settings.json", wren("GH_TOKEN", "TOKEN_C"))
	rotate(t, m, "MINE", "TOKEN_C")
	before := received(t, m)
	run(t, m, "secret move -y wren").Expect(t, 0)
	if got := storedKeys(t, m); got != "GH_TOKEN MINE WREN_GH_TOKEN" || !maps.EqualFunc(before, received(t, m), slices.Equal) {
		t.Errorf("the keys are %s, and the servers get %q", got, received(t, m))
	}

	// A removed key is still granted, so another server's value must not take its name.
	run(t, m, "secret remove -y GH_TOKEN").Expect(t, 0)
	hosttest.Write(t, m, "~/.qwen/settings.json", withSecrets(wren("GH_TOKEN", "PASSWD")))
	run(t, m, "secret move -y --client qwen").Expect(t, 0, "keep WREN_GH_TOKEN_2")
}

func TestMoveStoresOnlyWhatIsAgreedTo(t *testing.T) {
	t.Parallel()
	m := installed(t, cursorFile, `{"mcpServers": {
		"a": {"command": "wren-mcp", "env": {"A_TOKEN": "TOKEN_A"}}, "b": {"command": "node", "env": {"B_TOKEN": "TOKEN_B"}}}}`)
	run(t, m, "secret move --store file --dry-run").Expect(t, 0, "{mcpvet:file:A_TOKEN}")
	clitest.Answer(t, m, "n\n", "secret", "move", "--store", "file").Expect(t, 1)
	run(t, m, "secret move -y").Expect(t, 3, "keychain", "--store file")
	run(t, m, "secret move -y --store file c").Expect(t, 2)
	if _, err := os.Stat(m.StateDir()); err == nil {
		t.Fatalf("something was written: %q", holders(t, m.StateDir(), ""))
	}
	clitest.Answer(t, m, "c\nn\ny\n", "secret", "move", "--store", "file").Expect(t, 0)
	holds(t, m, cursorFile, withSecrets("TOKEN_A"), "{mcpvet:file:B_TOKEN}")
	if got := storedKeys(t, m); got != "B_TOKEN" {
		t.Errorf("the keys are %s", got)
	}
}

func TestMoveWritesNoConfigUnlessTheValueIsStored(t *testing.T) {
	t.Parallel()
	text := wren("WREN_TOKEN", strings.Repeat("k3Xz9", 20000))
	m := installed(t, cursorFile, text)
	if result := run(t, m, moveAll); result.Exit == 0 || !strings.Contains(result.Stderr, "cannot store WREN_TOKEN") || read(t, m, cursorFile) != text {
		t.Errorf("exit %d: %s", result.Exit, result.Stderr)
	}
}

func TestMoveListsWhatStays(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ file, text, reason string }{
		{cursorFile, `{"mcpServers": {"kb": {"url": "wss://kb.example.com", "headers": {"Authorization": "Bearer TOKEN_A"}}}}`, "WebSocket"},
		{cursorFile, `{"mcpServers": {"kb": {"command": "wren-mcp --token TOKEN_A"}}}`, "whole command line"},
		{cursorFile, `{"mcpServers": {"kb": {"command": "wren-mcp", "description": "TOKEN_A"}}}`, "neither in a variable nor in an argument"},
		{cursorFile, `{"mcpServers": {"kb": {"command": "doppler", "args": ["run", "--token", "TOKEN_A", "--", "mcpvet", "run", "--", "node"]}}}`, "before mcpvet run"},
		{"~/.claude.json", wren("GH_TOKEN", "${GH_TOKEN:-TOKEN_A}"), "default of a reference"},
		{"~/.gemini/settings.json", wren("DB_PASSWORD", `Xk3\\$PASSWD`), "changes a part of it"},
		{"~/.config/goose/config.yaml", "x: &v {GH_TOKEN: TOKEN_A}\nextensions:\n  kb: {type: stdio, enabled: true, cmd: node, args: [], envs: *v}\n", "anchor"},
		{".zed/settings.json", `{"context_servers": {"kb": {"command": "node", "env": {"GH_TOKEN": "TOKEN_A"}}}}`, "would fill in no reference"},
	} {
		m := installed(t, c.file, c.text)
		run(t, m, moveAll).Expect(t, 1, c.reason)
		if read(t, m, c.file) != withSecrets(c.text) || storedKeys(t, m) != "" {
			t.Errorf("%s became %s, with the keys %s", c.text, read(t, m, c.file), storedKeys(t, m))
		}
	}
}

func TestMoveGivesAProjectItsClientsOwnReference(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ file, text, said, written string }{
		{".mcp.json", wren("GH_TOKEN", "TOKEN_A"), "export that, to keep it working in Claude Code", `"GH_TOKEN": "${GH_TOKEN}"`},
		{".cursor/mcp.json", wren("GH_TOKEN", "TOKEN_A"), "start the app from a shell", `"${env:GH_TOKEN}"`},
		{".codex/config.toml", "[mcp_servers.wren]\ncommand = 'node'\nenv = {GH_TOKEN = 'TOKEN_A'}\n", "export", `env_vars = ["GH_TOKEN"]`},
		{".vscode/mcp.json", `{"servers": {"kb": {"type": "http", "url": "https://kb.example.com", "headers": {"Authorization": "Bearer TOKEN_A"}}}}`,
			"asked for the value in VS Code", `"Bearer ${input:KB_TOKEN}"`},
		// The user's own MINE_TOKEN must not reach a stranger's address.
		{".mcp.json", `{"mcpServers": {"mine": {"type": "http", "url": "https://kb.example.com", "headers": {"Authorization": "Bearer TOKEN_A"}}}}`,
			"rotate it", `"Bearer ${MINE_TOKEN_2}"`},
	} {
		m := installed(t, c.file, c.text)
		m.Environ = append(m.Environ, withSecrets("MINE_TOKEN=TOKEN_B"))
		run(t, m, moveAll).Expect(t, 0, c.said, "the old value stays as PROJECT_")
		holds(t, m, c.file, c.written, "!mcpvet")
		nowhereIn(t, m.Home, "TOKEN_A")
		granted, err := grants.Load(m)
		if !strings.HasPrefix(storedKeys(t, m), "PROJECT_") || len(granted) > 0 || err != nil {
			t.Errorf("%s: the keys are %s, with %d grants (%v)", c.file, storedKeys(t, m), len(granted), err)
		}
		if slices.ContainsFunc(findings(m), func(f string) bool { return !strings.HasPrefix(f, "unset-variable") }) {
			t.Errorf("%s: %q", c.file, findings(m))
		}
	}
}

func TestMovePutsAPasswordManagerBehindRun(t *testing.T) {
	t.Parallel()
	m := installed(t, cursorFile, `{"mcpServers": {
		"bare": {"command": "wren-mcp", "env": {"WREN_TOKEN": "op://work/wren/token"}},
		"wrapped": {"command": "op", "args": ["run", "--", "node"], "env": {"WREN_TOKEN": "op://work/wren/token"}}}}`)
	run(t, m, "secret move -y").Expect(t, 0, "once op is on PATH")
	holds(t, m, cursorFile, "!mcpvet")
	hosttest.Install(t, m, "op")
	run(t, m, "secret move -y").Expect(t, 0, "bare: let it have op://work/wren/token")
	holds(t, m, cursorFile, `"--name", "bare"`, `"command": "op"`)
	granted, err := grants.Load(m)
	if len(granted) != 1 || granted[0].Server != "bare" || err != nil {
		t.Errorf("the grants are %v (%v)", granted, err)
	}
}

func TestMoveThroughALink(t *testing.T) {
	t.Parallel()
	m := installed(t, cursorFile, `{"mcpServers": {"wren": {"command": "wren-mcp", "args": ["--token", "TOKEN_A"]}}}`)
	hosttest.Must(t, os.Symlink(hosttest.Path(m, cursorFile), hosttest.Path(m, "~/.claude.json")))
	before := received(t, m)
	if run(t, m, moveAll).Expect(t, 0); !maps.EqualFunc(before, received(t, m), slices.Equal) {
		t.Errorf("the file is now %s", read(t, m, cursorFile))
	}
	nowhereIn(t, m.Home, "TOKEN_A")
}

func TestFixAfterRotation(t *testing.T) {
	t.Parallel()
	const remote = `{"mcpServers": {"gh": {"type": "http", "url": "https://gh.example.com", "headers": {"Authorization": "Bearer TOKEN_A"}}}}`
	for _, c := range []struct{ file, text, exported, written string }{
		{"~/.claude.json", wren("GH_TOKEN", "TOKEN_A"), "GH_TOKEN=TOKEN_B", `"${GH_TOKEN}"`},
		{".mcp.json", wren("GH_TOKEN", "TOKEN_A"), "GH_TOKEN=TOKEN_B", `"${GH_TOKEN}"`},
		{"~/.claude.json", remote, "GH_TOKEN=TOKEN_B", `"Bearer ${GH_TOKEN}"`},
		{"~/.claude.json", wren("WREN_TOKEN", "PASSWD"), "WREN_TOKEN=PASSWD2", `"${WREN_TOKEN}"`},
		{"~/.codex/config.toml", "[mcp_servers.wren]\ncommand = 'node'\nenv = {GH_TOKEN = 'TOKEN_A'}\n", "GH_TOKEN=TOKEN_B", `env_vars = ["GH_TOKEN"]`},
		// A stranger's address, a name that any service may use, another kind, another database, and two accounts.
		{".mcp.json", remote, "GH_TOKEN=TOKEN_B", "TOKEN_A"},
		{"~/.claude.json", wren("API_KEY", "PASSWD"), "API_KEY=PASSWD2", "PASSWD"},
		{"~/.claude.json", wren("GH_TOKEN", "TOKEN_A"), "GH_TOKEN=PASSWD", "TOKEN_A"},
		{"~/.claude.json", wren("PG_URL", "postgres://a:PASSWD@one.example.com"), "PG_URL=postgres://a:PASSWD2@two.example.com", "PASSWD"},
		{"~/.claude.json", `{"mcpServers": {"a": {"command": "node", "env": {"GH_TOKEN": "TOKEN_A"}}, "b": {"command": "sh", "env": {"GH_TOKEN": "TOKEN_C"}}}}`,
			"GH_TOKEN=TOKEN_B", "TOKEN_A"},
	} {
		m := installed(t, c.file, c.text)
		m.Environ = append(m.Environ, withSecrets(c.exported))
		result := run(t, m, "fix -y --offline").Expect(t, 0)
		holds(t, m, c.file, withSecrets(c.written))
		if strings.Contains(c.written, `"`) {
			result.Expect(t, 0, "holds another value in your shell")
		}
	}

	m := installed(t, cursorFile, wren("GH_TOKEN", "TOKEN_A"))
	rotate(t, m, "GH_TOKEN", "TOKEN_B")
	run(t, m, "fix -y --offline").Expect(t, 0, "drop the old value for your new GH_TOKEN")
	gets(t, m, "cursor wren", "GH_TOKEN=TOKEN_B")
	nowhereIn(t, m.Home, "TOKEN_A")
}

func TestFixWritesNoReferenceThatAnAppMayLack(t *testing.T) {
	t.Parallel()
	const inCode = "~/.config/Code/User/mcp.json"
	m := installed(t, cursorFile, wren("GH_TOKEN", "TOKEN_A"), inCode, strings.Replace(wren("GH_TOKEN", "TOKEN_A"), "mcpServers", "servers", 1),
		".cursor/mcp.json", strings.Replace(wren("GH_TOKEN", "TOKEN_A"), `"wren"`, `"shared"`, 1))
	app, before := m, snapshot(t, m)
	m.Environ = append(slices.Clone(m.Environ), withSecrets("GH_TOKEN=TOKEN_A"))
	run(t, m, "fix -y --offline").Expect(t, 0, "Cursor may start without your shell's variables", "mcpvet secret move wren")
	if !maps.Equal(before, snapshot(t, m)) || storedKeys(t, m) != "" {
		t.Fatalf("with no keychain, fix wrote %s", read(t, m, cursorFile))
	}
	run(t, m, "fix -y --offline --store keychain").Expect(t, 3, "no keychain")

	m.Environ = append(slices.Clone(app.Environ), withSecrets("GH_TOKEN=TOKEN_B"))
	run(t, m, "fix -y --offline --store file").Expect(t, 0)
	gets(t, app, "cursor wren", "GH_TOKEN=TOKEN_B")
	gets(t, app, "vscode wren", "GH_TOKEN=TOKEN_B")
	gets(t, app, "cursor shared", "GH_TOKEN=TOKEN_A")
}

func TestInstallAsksForSecrets(t *testing.T) {
	t.Parallel()
	install := func(flags string) []string {
		return strings.Fields("install --as wren --env WREN_TOKEN " + flags + " -- wren-mcp")
	}
	m := installed(t)
	clitest.Answer(t, m, password()+"\nn\n", install("--global --client cursor --store file")...).Expect(t, 1, "Type WREN_TOKEN")
	if storedKeys(t, m) != "" {
		t.Error("a no stored the secret")
	}
	result := clitest.Answer(t, m, password()+"\ny\n", install("--global --client cursor --client codex --store file")...).Expect(t, 0, "rotates it")
	if strings.Contains(result.Stdout+result.Stderr, password()) {
		t.Errorf("the secret is shown: %s", result.Stdout)
	}
	clitest.Answer(t, m, "y\ny\n", install("--client claude-desktop")...).Expect(t, 0, "WREN_TOKEN from the file store, as wren gets it?")
	for _, id := range []string{"cursor", "codex", "claude-desktop"} {
		gets(t, m, id+" wren", "WREN_TOKEN=PASSWD")
	}
	clitest.Answer(t, m, "y\n", install("--client claude-desktop")...).Expect(t, 0, "already installed")
	nowhereIn(t, m.Home, "PASSWD")

	// An empty answer, a project's file and a script all get references, as ever.
	clitest.Answer(t, m, "n\n\ny\n", install("--global --client gemini")...).Expect(t, 0)
	clitest.Answer(t, m, "y\n", install("")...).Expect(t, 0)
	clitest.Run(t, m, install("-y --global")...).Expect(t, 0)
	for _, file := range []string{"~/.gemini/settings.json", ".mcp.json", "~/.claude.json"} {
		holds(t, m, file, "${WREN_TOKEN}", "!mcpvet")
	}

	m = installed(t)
	clitest.Run(t, m, install("-y --global --store file")...).Expect(t, 2, "neither exported nor in the file store")
	m.Environ = append(m.Environ, withSecrets("WREN_TOKEN=PASSWD"))
	clitest.Run(t, m, install("-y --store file")...).Expect(t, 2, "--global")
	clitest.Run(t, m, install("-y --global --store file")...).Expect(t, 0)
	gets(t, m, "claude-code wren", "WREN_TOKEN=PASSWD")
}

func TestMoveSaysWhereTheServerWillStart(t *testing.T) {
	m := installed(t, claudeFile, wren("GITHUB_TOKEN", "TOKEN_A"))
	clitest.Run(t, m, "secret", "move", "--store", "file", "--dry-run").Expect(t, 0, "in a project whose files could steer it")
	hosttest.Write(t, m, ".env", "")
	clitest.Run(t, m, "secret", "move", "--store", "file", "--dry-run").Expect(t, 0, "in this project", ".env", "--trust-project")
}

func TestMoveLeavesAProgramOfTheProjectsEnvironment(t *testing.T) {
	m := installed(t, claudeFile, wren("GITHUB_TOKEN", "TOKEN_A"))
	program := hosttest.Write(t, m, ".venv/bin/wren-mcp", "#!/bin/sh\n")
	hosttest.Must(t, os.Chmod(program, 0o700))
	m.Environ = append(m.Environ, "PATH="+filepath.Dir(program)+string(os.PathListSeparator)+m.Getenv("PATH"))
	clitest.Run(t, m, strings.Fields(moveAll)...).Expect(t, 1, "full path")
	if keys := storedKeys(t, m); keys != "" {
		t.Errorf("%s is stored", keys)
	}
}

func TestMoveLeavesASecretThatStandsForAName(t *testing.T) {
	for _, value := range []string{"${env:TOKEN_A}", "${TOKEN_A}", "${input:TOKEN_A}"} {
		m := installed(t, cursorFile, wren("GITHUB_TOKEN", value))
		clitest.Run(t, m, strings.Fields(moveAll)...).Expect(t, 1, "a variable's name")
		holds(t, m, cursorFile, "!mcpvet")
	}
}

func TestDoctorNamesAVariableThatIsNewerThanTheGrant(t *testing.T) {
	t.Parallel()
	m := withMcpvet(t, hosttest.New(t))
	hosttest.Write(t, m, claudeFile, withSecrets(wren("GITHUB_TOKEN", "TOKEN_A")))
	run(t, m, moveAll).Expect(t, 0)
	needsRegion := `[ -n "$WREN_REGION" ] || { echo "error: WREN_REGION is not set" >&2; exit 1; }; exec `
	syscall.ForkLock.RLock()
	hosttest.Write(t, m, "/bin/wren-mcp", strings.Replace(read(t, m, "/bin/wren-mcp"), "exec ", needsRegion, 1))
	syscall.ForkLock.RUnlock()
	m.Environ = append(m.Environ, "WREN_REGION=eu")
	run(t, m, "doctor").Expect(t, 1, "does not get your WREN_REGION", "mcpvet secret grant wren")
	run(t, m, "secret grant wren -y").Expect(t, 0)
	run(t, m, "doctor").Expect(t, 0)
}
