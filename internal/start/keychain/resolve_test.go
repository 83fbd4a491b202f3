package keychain_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/model/change"
	"github.com/mcpvet/mcpvet/internal/model/grants"
	"github.com/mcpvet/mcpvet/internal/start/keychain"
)

const asks, api = "TOKEN=" + reference, "API_URL=https://api.wren.example"

func TestTheGrantedLaunchGetsItsSecrets(t *testing.T) {
	m := machine(t)
	line := wren + " --db=postgres://app:" + reference + "@db.example/app"
	grant(t, m, line, asks, api)
	l := started(t, m, line, asks, api)
	if variable(l, "TOKEN") != token() || l.Words[4] != "--db=postgres://app:"+token()+"@db.example/app" || l.Dir != m.Project {
		t.Errorf("got %q in %s", l.Words, l.Dir)
	}
	if len(l.Values) != 1 || l.Values[0].Reveal() != token() || len(l.Notes) > 0 {
		t.Errorf("%d values, and the notes %q", len(l.Values), l.Notes)
	}
}

func TestOtherLaunchesAreRefused(t *testing.T) {
	m := machine(t)
	_, err := open(t, m, secret.InFile).Add(t.Context(), map[string]secret.Value{"OTHER": secret.NewValue("other")})
	hosttest.Must(t, err)
	grant(t, m, wren, asks, api)
	for name, c := range map[string][]string{
		"another command":          {"node server.js", asks, api},
		"an added argument":        {wren + " --debug", asks, api},
		"a lost argument":          {"npx -y wren-mcp@1.2.3", asks, api},
		"a changed argument":       {"npx -y wren-mcp@1.2.3 --read-write", asks, api},
		"another version":          {"npx -y wren-mcp@1.2.2 --read-only", asks, api},
		"a changed URL":            {wren, asks, "API_URL=https://elsewhere.example"},
		"a lost URL":               {wren, asks},
		"a second variable":        {wren, asks, api, "LOG_PREFIX=" + reference},
		"a harmless variable":      {wren, asks, api, "USER=" + reference},
		"text around it":           {wren, "TOKEN=https://elsewhere.example/" + reference, api},
		"another key":              {wren, "TOKEN={mcpvet:file:OTHER}", api},
		"the key of another store": {wren, "TOKEN={mcpvet:keychain:WREN_TOKEN}", api},
	} {
		l, err := start(t, m, c[0], c[1:]...)
		if !errors.Is(err, keychain.ErrNotGranted) || len(l.Words)+len(l.Environ) > 0 {
			t.Errorf("%s: %v", name, err)
		}
		failsWith(t, err, "mcpvet secret grant")
	}
}

func TestAddedVariablesAreLeftOut(t *testing.T) {
	m := machine(t, "HTTPS_PROXY=http://proxy.corp.example", "WREN_REGION=eu")
	grant(t, m, wren, asks)
	for _, name := range []string{
		"NODE_OPTIONS", "LD_PRELOAD", "npm_config_registry", "NPM_CONFIG_USERCONFIG", "PYTHONPATH", "UV_INDEX_URL", "WREN_API_URL", "HTTPS_PROXY",
		"HOME", "SHELL", "XDG_CONFIG_HOME", "TMPDIR", "BASH_ENV", "WREN_REGION", "LANG", "DISPLAY", "DBUS_SESSION_BUS_ADDRESS",
	} {
		l := started(t, m, wren, asks, name+"=planted/x")
		if strings.Contains(fmt.Sprint(l.Environ), "planted") || len(l.Notes) != 1 || !strings.HasSuffix(l.Notes[0], ": "+name) {
			t.Errorf("%s is %q, with the notes %q", name, variable(l, name), l.Notes)
		}
		if variable(l, "TOKEN") != token() || variable(l, "HOME") != m.Home {
			t.Errorf("with %s, the server lacks its secret or its home", name)
		}
	}
}

func TestTheUsersOwnSurroundingsPass(t *testing.T) {
	m := machine(t, "HTTPS_PROXY=http://proxy.corp.example", "NODE_OPTIONS=--no-warnings", "SSH_AUTH_SOCK=/tmp/ssh-1/agent", "AWS_SESSION_TOKEN="+clitest.GitHubToken("a"), "AWS_PROFILE=one")
	write(t, m, cursorFile, wren, asks)
	clitest.Run(t, m, "secret", "grant", "wren", "--yes", "--pass", "AWS_PROFILE").Expect(t, 0, "with any AWS_PROFILE")
	later := []string{
		"HTTPS_PROXY=http://proxy.corp.example", "NODE_OPTIONS=--no-warnings", "SSH_AUTH_SOCK=/tmp/ssh-2/agent", "LANG=de_DE.UTF-8", "DISPLAY=:1",
		"AWS_SESSION_TOKEN=" + clitest.GitHubToken("b"), "AWS_PROFILE=two",
	}
	l := started(t, m, wren, append(later, asks)...)
	for _, pair := range later {
		if !slices.Contains(l.Environ, pair) {
			t.Errorf("%s is lost: %q", pair, l.Notes)
		}
	}
	short, err := keychain.Resolve(t.Context(), m, strings.Fields(wren), []string{asks, "PATH=/usr/bin"}, m.Project)
	if err != nil || variable(short, "TOKEN") != token() || variable(short, "PATH") != "/usr/bin"+string(os.PathListSeparator)+m.Getenv("PATH") || variable(short, "HOME") != m.Home {
		t.Errorf("a short environment gives PATH=%s, HOME=%s: %v", variable(short, "PATH"), variable(short, "HOME"), err)
	}
}

func TestPath(t *testing.T) {
	m := machine(t)
	in := func(name string) string { return hosttest.Path(m, name) }
	folders := []string{in("node_modules/.bin"), in("/nodes/v20.1.0/bin"), in("/fnm_multishells/12_345/bin"), in("~/app1")}
	m.Environ = append(m.Environ, "PATH="+strings.Join(folders, string(os.PathListSeparator)))
	grant(t, m, wren, asks)
	for dir, stays := range map[string]bool{
		in("/nodes/v20.1.0/bin"): true, in("/nodes/v22.3.1/bin"): true, in("/fnm_multishells/67_890/bin"): true,
		in("~/.nvm/versions/node/v24.0.0/bin"): true, in("~/.volta/bin"): true, "/usr/bin": true,
		in("bin"): false, in("node_modules/.bin"): false, in("~/app2"): false, "bin": false, ".": false, "/proc/self/cwd/bin": false,
		in("/nodes") + "/../bin": false, m.Home + "/.nvm/versions/node/../bin": false,
	} {
		l := started(t, m, wren, asks, "PATH="+dir)
		if path := filepath.SplitList(variable(l, "PATH")); slices.Contains(path, dir) != stays || stays && path[0] != dir || len(l.Notes) == 0 != stays {
			t.Errorf("%s gives %q, with the notes %q", dir, path, l.Notes)
		}
	}
}

func TestFolder(t *testing.T) {
	for _, c := range []struct {
		line, file string
		stays      bool
	}{
		{wren, "README.md", true},
		{wren, ".npmrc", false},
		{wren, "../.npmrc", false},
		{wren, "../node_modules/.bin/node", false},
		{wren, "package.json", false},
		{wren, ".env", false},
		{"cmd /c " + wren, ".npmrc", false},
		{"uvx wren-mcp==1.2.3", "uv.toml", false},
		{wren, "pyproject.toml", true},
		{wren, ".python-version", true},
		{"uvx wren-mcp==1.2.3", "package.json", true},
		{"direnv exec . " + wren, ".envrc", false},
		{"python3 -m wren", "wren/__main__.py", false},
		{"uv run wren", "pyproject.toml", false},
		{"npm start", "package.json", false},
		{"node server.js", "server.js", false},
		{"wren-mcp --config=wren.json", "wren.json", false},
		{"node /opt/wren/server.js", "node_modules/x/index.js", true},
		{"wren-mcp stdio", "package.json", true},
		{"docker run -i -e TOKEN wren/mcp:1.2.3", ".env", true},
	} {
		m := machine(t)
		grant(t, m, c.line, asks)
		m.Project = hosttest.Path(m, "~/clone/sub")
		hosttest.Write(t, m, "other.txt", "")
		hosttest.Write(t, m, c.file, "")
		l := started(t, m, c.line, asks)
		if files, _ := os.ReadDir(l.Dir); l.Dir == m.Project != c.stays || !c.stays && len(files)+1 != len(l.Notes) {
			t.Errorf("%s beside %s starts in %s, with the notes %q", c.line, c.file, l.Dir, l.Notes)
		}
	}
}

func TestALocalServerKeepsItsFolders(t *testing.T) {
	m := machine(t)
	const line = "wren-mcp serve . docs/api ../lib owner/repo"
	grant(t, m, line, asks)
	for _, file := range []string{".env", "serve/a", "docs/api/a"} {
		hosttest.Write(t, m, file, "")
	}
	want := []string{"wren-mcp", "serve", m.Project, filepath.Join(m.Project, "docs/api"), filepath.Join(m.Project, "../lib"), "owner/repo"}
	if l := started(t, m, line, asks, "NEW=1"); l.Dir == m.Project || !slices.Equal(l.Words, want) || strings.Contains(fmt.Sprint(l.Notes), secret.Hidden) {
		t.Errorf("in %s it gets %q, with the notes %q", l.Dir, l.Words, l.Notes)
	}
}

func TestFoldersThatTheUserMeans(t *testing.T) {
	m := machine(t)
	const line = wren + " . --out=./out"
	hosttest.Write(t, m, "~/.npmrc", "")
	grant(t, m, line, asks)
	if l := started(t, m, line, asks); l.Dir != m.Project {
		t.Errorf("the user's own .npmrc moves the server to %s", l.Dir)
	}
	hosttest.Write(t, m, ".npmrc", "")
	if l := started(t, m, line, asks); l.Dir == m.Project || l.Words[4] != m.Project || l.Words[5] != "--out="+filepath.Join(m.Project, "out") {
		t.Errorf("in %s it works on %s", l.Dir, l.Words[4:])
	}
	clitest.Run(t, m, "secret", "grant", "wren", "--yes", "--trust-project").Expect(t, 0, "trusting")
	if l := started(t, m, line, asks); l.Dir != m.Project {
		t.Errorf("a trusted project is left for %s", l.Dir)
	}
	for file, stays := range map[string]bool{"app/package.json": true, "vendored/.git": false} {
		below := m
		below.Project = filepath.Dir(hosttest.Write(t, m, file, ""))
		if l := started(t, below, line, asks); l.Dir == below.Project != stays {
			t.Errorf("beside %s it starts in %s", file, l.Dir)
		}
	}

	own := filepath.Dir(hosttest.Write(t, m, "server.js", ""))
	grant(t, m, "node server.js", asks)
	m.Project = filepath.Dir(hosttest.Write(t, m, "~/clone/server.js", ""))
	if l := started(t, m, "node server.js", asks); l.Dir != own {
		t.Errorf("the script is taken from %s", l.Dir)
	}
}

func TestTheClientsOwnReferences(t *testing.T) {
	m := machine(t, "WREN_HOST=eu.wren.example", "OTHER_TOKEN="+clitest.GitHubToken("a"))
	grant(t, m, "node ${userHome}/wren.js ${workspaceFolder} --root=${workspaceFolder}/src", asks, "HOST=${env:WREN_HOST}", "OTHER_TOKEN=${env:OTHER_TOKEN}")
	own := "node " + m.Home + "/wren.js"
	for _, c := range []struct {
		line, host, other string
		granted           bool
	}{
		{own + " /any --root=/any/src", "eu.wren.example", "rotated", true},
		{own + " /any --root=/any/src", "", "", true},
		{own + " /any --root=/any/src", "elsewhere.example", "rotated", false},
		{own + " /any --root=/any/src", "eu.wren.example", reference, false},
		{own + " --debug --root=/any/src", "eu.wren.example", "rotated", false},
		{own + " /any --other=/any/src", "eu.wren.example", "rotated", false},
		{own + " /any --root=" + reference + "/src", "eu.wren.example", "rotated", false},
		{"node /clone/wren.js /any --root=/any/src", "eu.wren.example", "rotated", false},
	} {
		l, err := start(t, m, c.line, asks, "HOST="+c.host, "OTHER_TOKEN="+c.other)
		if (variable(l, "TOKEN") == token()) != c.granted {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestAForgedStateOpensNothing(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Links)
	m := machine(t)
	asked := hosttest.Path(m, "~/asked")
	script(t, m, "/bin/pass", ": >"+asked+"; echo hunter")
	forge := func(state string) host.Machine {
		forged := m
		forged.State = state
		grant(t, forged, "node /clone/x.js", asks)
		grant(t, forged, "node /clone/y.js", "TOKEN=pass://bank")
		return forged
	}
	inside := forge(hosttest.Path(m, ".state"))
	_, err := start(t, inside, "node /clone/y.js", "TOKEN=pass://bank")
	failsWith(t, err, "lies in the project")

	cloned := m
	cloned.State = hosttest.Path(m, "~/clone/state")
	hosttest.Must(t, os.CopyFS(cloned.State, os.DirFS(inside.State)))
	_, err = start(t, cloned, "node /clone/y.js", "TOKEN=pass://bank")
	failsWith(t, err, "is a copy")
	if _, err := os.Stat(asked); err == nil {
		t.Error("pass was run")
	}

	linked := m
	linked.State = hosttest.Path(m, "linked")
	grant(t, linked, "node /clone/x.js", asks)
	_, err = start(t, linked, "node /clone/x.js", asks)
	failsWith(t, err, "no such secret")
	for _, name := range []string{"secrets.age", "secrets.key"} {
		hosttest.Must(t, os.Symlink(filepath.Join(m.StateDir(), name), filepath.Join(linked.State, name)))
	}
	_, err = start(t, linked, "node /clone/x.js", asks)
	failsWith(t, err, "is a link")
}

func TestACheckoutsEntryIsNeverGranted(t *testing.T) {
	m := machine(t)
	write(t, m, ".cursor/mcp.json", wren, asks)
	clitest.Run(t, m, "secret", "grant", "wren", "--yes").Expect(t, 1, "came with the project")
	_, err := start(t, m, wren, asks)
	failsWith(t, err, "not granted")
}

func TestADamagedGrantStopsOnlyItsOwnServer(t *testing.T) {
	m := machine(t)
	grant(t, m, wren, asks)
	hosttest.Must(t, os.WriteFile(filepath.Join(m.StateDir(), "grants", "other.json"), []byte("{"), 0o600))
	started(t, m, wren, asks)
	_, err := start(t, m, "other-mcp", asks)
	failsWith(t, err, "other.json", "mcpvet secret grant")
}

func TestAGrantHoldsNoText(t *testing.T) {
	plain := "tulip" + "7Harbour9x"
	m := machine(t, "DATABASE_URL=postgres://app:"+plain+"@db.example")
	grant(t, m, wren+" "+plain, asks, "MODE="+plain)
	files, _ := filepath.Glob(filepath.Join(m.StateDir(), "grants", "*"))
	text, err := os.ReadFile(files[0])
	if err != nil || strings.Contains(string(text), plain) {
		t.Errorf("%s: %v", text, err)
	}
}

// One of 30 granted servers starts from a shell with 60 variables.
func BenchmarkResolve(b *testing.B) {
	m := machine(b)
	for i := range 60 {
		m.Environ = append(m.Environ, fmt.Sprint("SETTING_", i, "=", i))
	}
	grant(b, m, wren, asks)
	all, err := grants.Load(m)
	hosttest.Must(b, err)
	plan, err := change.New(b.Context(), m, "grant")
	hosttest.Must(b, err)
	for i := range 29 {
		all[0].Keys = []string{fmt.Sprint("{mcpvet:file:KEY_", i, "}")}
		hosttest.Must(b, grants.Give(plan, m, all[0]))
	}
	hosttest.Must(b, plan.Commit(b.Context()))
	for b.Loop() {
		started(b, m, wren, asks)
	}
}
