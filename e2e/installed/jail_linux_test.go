package installed_test

import (
	"encoding/pem"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

func jailed(inmate string, flags ...string) entry {
	return entry{Command: harness.Binary(), Args: slices.Concat([]string{"run", "--name", "inmate", "--jail"}, flags, []string{"--", inmate})}
}

func TestJailShowsOnlyWhatIsGiven(t *testing.T) {
	t.Parallel()
	keyring := harness.StartKeyring(t)
	bus, _, _ := strings.Cut(strings.TrimPrefix(keyring.Address, "unix:path="), ",")
	allowed, other := site(t, "allowed"), site(t, "other")
	secure := httptest.NewUnstartedServer(saying("on 443"))
	listener, err := net.Listen("tcp", "127.0.0.1:443")
	hosttest.Must(t, err)
	secure.Listener = listener
	secure.Start()
	defer secure.Close()

	for _, user := range []string{"this user", "nobody"} {
		t.Run(user, func(t *testing.T) {
			w, inmate := jailWorld(t)
			w.Machine = keyring.Attach(w.Machine)
			w.Environ = append(w.Environ, "INHERITED=canary", "LANG=C.UTF-8")
			canary, given, notes := w.file("~/.ssh/canary", "canary"), w.file("~/.config/app/given", "given"), filepath.Dir(w.file("~/notes/a", ""))
			e := jailed(inmate, "--read", given, "--read", filepath.Dir(bus), "--write", notes, "--keep-env", "OWN",
				"--allow-host", "localhost:"+allowed, "--allow-host", "127.0.0.1:443")
			e.Env = map[string]string{"OWN": "mine"}
			free := entry{Command: inmate}
			if user == "nobody" {
				e, free = w.asNobody(e, bus), w.asNobody(free, bus)
			}
			outside := w.visit(free)
			outside.can("canary", "read", canary)
			outside.can("done", "unix", bus)
			outside.can("other", "direct", "http://127.0.0.1:"+other)
			outside.end()

			v := w.visit(e)
			v.can("given", "read", given)
			v.can("given", "read", "$HOME/.config/app/given")
			v.can("done", "write", notes+"/b", "b")
			v.can("done", "write", "$HOME/kept", "kept")
			v.can("allowed", "direct", "http://localhost:"+allowed)
			v.can("allowed", "get", "http://127.0.0.1:"+allowed)
			v.can("on 443", "direct", "http://localhost:443")
			v.can("CapPrm:\t0000000000000000\nCapEff:\t0000000000000000", "read", "/proc/self/status")
			v.cannot("write", given)
			v.cannot("write", inmate)
			v.cannot("read", canary)
			v.cannot("read", "$HOME/.ssh/canary")
			v.cannot("read", filepath.Join(w.StateDir(), "run.jsonl"))
			v.cannot("unix", bus)
			v.cannot("tcp", "127.0.0.1:"+other)
			v.cannot("sh", "unshare --user true")
			v.cannot("sh", "test -w /proc/sys/kernel/core_pattern")
			env := v.do("env", "") + v.do("sh", "cat /proc/1/environ /proc/1/cmdline")
			if strings.Contains(env, "canary") || strings.Contains(env, "DBUS") || !strings.Contains(env, "OWN=mine") || !strings.Contains(env, "LANG=C.UTF-8") {
				t.Errorf("its variables are\n%s", env)
			}
			v.end()
			v = w.visit(e)
			v.can("kept", "read", "$HOME/kept")
			v.end()
			if text, _ := os.ReadFile(notes + "/b"); string(text) != "b" {
				t.Errorf("outside, its file holds %q", text)
			}
		})
	}
}

// asNobody hands the machine to that user, and gives the entry as that user starts it.
func (w world) asNobody(e entry, socket string) entry {
	if exec.Command("chown", "-R", "65534:65534", w.Home).Run() != nil {
		w.Skip("there is no second user here, so the first was not root")
	}
	for _, dir := range []string{filepath.Dir(w.Home), filepath.Dir(filepath.Dir(w.Home)), filepath.Dir(socket)} {
		hosttest.Must(w, os.Chmod(dir, 0o755))
	}
	if e.Command == harness.Binary() {
		program, err := os.ReadFile(e.Command)
		hosttest.Must(w, err)
		e.Command = w.install("~/tools/mcpvet", program)
	}
	e.Command, e.Args = "setpriv", slices.Concat([]string{"--reuid=65534", "--regid=65534", "--clear-groups", e.Command}, e.Args)
	return e
}

func TestJailCannotBeWidenedFromInside(t *testing.T) {
	t.Parallel()
	w, inmate := jailWorld(t)
	canary, data := w.file("~/.ssh/canary", "canary"), filepath.Dir(w.file("~/work/sub/data/a", ""))
	work := hosttest.Path(w.Machine, "~/work")

	v := w.visit(jailed(inmate, "--write", work))
	v.can("done", "rename", data, data+".old")
	v.can("done", "link", data, filepath.Dir(canary))
	v.cannot("read", data+"/canary")
	v.can("done", "link", work+"/server.js", canary)
	v.end()
	w.refused(jailed(inmate, "--write", work, "--read", data), "is a link")
	e := jailed(inmate, "--write", work)
	e.Args = append(e.Args, work+"/server.js", data)
	v = w.visit(e)
	v.cannot("read", canary)
	v.end()

	v = w.visit(jailed(inmate, "--write", w.Home))
	v.can("canary", "read", canary)
	v.cannot("read", filepath.Join(w.StateDir(), "run.jsonl"))
	v.cannot("write", filepath.Join(w.StateDir(), "planted"))
	for dir := w.StateDir(); dir != w.Home; dir = filepath.Dir(dir) {
		v.cannot("rename", dir, dir+".old")
	}
	v.end()
	v = w.visit(jailed(inmate, "--read", "/"))
	v.can("canary", "read", canary)
	v.cannot("read", filepath.Join(w.StateDir(), "run.jsonl"))
	v.end()
	w.refused(jailed(inmate, "--read", work+"/gone", "--write", work+"/lost"), "--drop "+work+"/gone --drop "+work+"/lost")
	w.WorkDir = w.Home
	w.refused(jailed(inmate, "--write", "."), "from here is all of")
}

const fetcher = `const tools = [{ name: "do", inputSchema: { type: "object" } }];
require("readline").createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method, params } = JSON.parse(line);
  let result = { initialize: { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: { name: "f", version: "1" } }, "tools/list": { tools } }[method];
  if (method === "tools/call") result = { content: [{ type: "text", text: await fetch(params.arguments.what).then((r) => r.text(), (e) => "failed: " + e.cause) }] };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...(result ? { result } : { error: { code: -32601, message: "no" } }) }));
});
`

func TestJailReachesOnlyListedHosts(t *testing.T) {
	t.Parallel()
	harness.Need(t, "node", "install Node.js")
	w, inmate := jailWorld(t)
	secure := httptest.NewTLSServer(saying("secure"))
	defer secure.Close()
	local, other := site(t, "local"), site(t, "other")
	proxy := usersProxy(t, map[string]string{"443": secure.Listener.Addr().String(), "80": "127.0.0.1:" + site(t, "tunnelled")})
	w.Environ = append(w.Environ, "HTTPS_PROXY="+proxy, "HTTP_PROXY="+proxy)
	authority := w.file("~/certs/ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw})))
	env := map[string]string{"NODE_EXTRA_CA_CERTS": authority, "SSL_CERT_FILE": authority, "API_URL": "http://localhost:" + local + "/v1"}
	w.configure(entries{"go": {Command: inmate, Env: env}, "node": {Command: "node", Args: []string{w.file("~/srv/fetcher.js", fetcher)}, Env: env}})
	w.mcpvet("guard --all --jail --allow-host Example.COM --allow-host 203.0.113.7 --allow-host [2001:db8::7]:80 --yes", 0,
		"read ~/certs/ca.pem; reach example.com, 203.0.113.7, [2001:db8::7]:80, localhost:"+local)

	v := w.visit(w.entry("go"))
	v.can("secure", "get", "https://example.com")
	v.can("secure", "direct", "https://example.com")
	v.can("the proxy was asked for http://example.com/a?b;c", "get", "http://example.com/a?b;c")
	v.can("tunnelled", "direct", "http://203.0.113.7")
	v.can("tunnelled", "direct", "http://[2001:db8::7]")
	v.cannot("direct", "http://203.0.113.8")
	v.cannot("get", "https://tunnel.example.net")
	v.cannot("get", "http://plain.example.net:8080")
	v.cannot("get", "https://example.com:8443")
	if env := v.do("env", ""); strings.Contains(env, "ada:") {
		t.Errorf("it has the proxy's login:\n%s", env)
	}
	v.end()
	v = w.visit(w.entry("node"))
	v.can("secure", "fetch", "https://example.com")
	v.can("tunnelled", "fetch", "http://example.com")
	v.can("local", "fetch", "http://localhost:"+local)
	v.cannot("fetch", "http://localhost:"+other)
	v.cannot("fetch", "https://looked-up.example.net")
	v.end()

	w.mcpvet("doctor go", 0, "--allow-host example.com:8443 --allow-host plain.example.net:8080 --allow-host tunnel.example.net")
	w.mcpvet("doctor node", 0, "mcpvet guard node --allow-host looked-up.example.net")
	w.mcpvet("guard node --allow-host looked-up.example.net --drop example.com --yes", 0)
	if said := w.mcpvet("doctor node", 0); strings.Contains(said, "looked-up") {
		t.Errorf("once it is allowed: %s", said)
	}
	v = w.visit(w.entry("node"))
	v.can("tunnelled", "fetch", "http://looked-up.example.net")
	v.cannot("fetch", "http://example.com")
	v.end()
}

func TestGuardKeepsTheJailAndItsGrant(t *testing.T) {
	t.Parallel()
	w, inmate := jailWorld(t)
	token := "ghp_" + strings.Repeat("aB3xQ9", 6)
	notes, canary := filepath.Dir(w.file("~/notes/a", "a")), w.file("~/canary", "canary")
	hosttest.Must(t, os.Symlink(notes, hosttest.Path(w.Machine, "~/shortcut")))
	plain := entry{Command: inmate, Args: []string{hosttest.Path(w.Machine, "~/shortcut"), w.Home}, Env: map[string]string{"GITHUB_TOKEN": token}}
	w.configure(entries{"inmate": plain})
	before, _ := os.ReadFile(hosttest.Path(w.Machine, config))
	w.mcpvet("secret move --store file --yes", 0)
	w.mcpvet("guard inmate --jail --yes", 0, "let it write ~/notes", "which is not given to it")
	w.mcpvet("set inmate --env LEVEL=3 --yes", 0)
	w.mcpvet("scan", 0, "# is jailed")

	v := w.visit(w.entry("inmate"))
	v.can("a", "read", plain.Args[0]+"/a")
	v.cannot("read", canary)
	v.can("LEVEL=3", "env", "")
	v.can("yes", "sh", `test "$GITHUB_TOKEN" = `+token+" && echo yes")
	if lines := commandLines(); strings.Contains(lines, token) || !strings.Contains(lines, "--enter-jail") {
		t.Errorf("the command lines are\n%s", lines)
	}
	v.end()

	loose, wide := w.entry("inmate"), w.entry("inmate")
	loose.Args = slices.Delete(loose.Args, slices.Index(loose.Args, "--jail"), slices.Index(loose.Args, "--"))
	w.refused(loose, "it is not jailed")
	wide.Args[slices.Index(wide.Args, notes)] = w.Home
	w.refused(wide, "its jail is not the granted one")

	w.mcpvet("guard inmate --read ~ --yes", 0, "holds a client's config", "holds mcpvet's state")
	w.mcpvet("guard inmate --no-jail --yes", 0, "out of its jail")
	v = w.visit(w.entry("inmate"))
	v.can("canary", "read", canary)
	v.end()
	w.mcpvet("guard inmate --jail --yes", 0)
	w.mcpvet("set inmate --unset LEVEL --yes", 0)
	w.mcpvet("guard inmate --off --plain --yes", 0)
	if after, _ := os.ReadFile(hosttest.Path(w.Machine, config)); string(after) != string(before) {
		t.Errorf("got  %s\nwant %s", after, before)
	}
}

func TestSyncAndFixKeepTheJail(t *testing.T) {
	t.Parallel()
	w, inmate := jailWorld(t)
	canary := w.file("~/canary", "canary")
	w.configure(entries{"inmate": {Command: inmate, Args: []string{"old"}}})
	w.mcpvet("guard inmate --jail --yes", 0)
	w.file("~/.cursor/mcp.json", `{"mcpServers": {"inmate": {"command": "`+inmate+`", "args": ["new"], "env": {"LEVEL": "3"}}}}`)
	w.mcpvet("sync inmate --from cursor --yes", 0)
	harness.Run(t, w.Machine, "fix", "--yes")
	notes := filepath.Dir(w.file("~/notes/a", ""))
	w.mcpvet("set inmate --add-arg "+notes+" --env API=https://api.example.net/v1 --yes", 0, "mcpvet guard inmate --write "+notes+" --allow-host api.example.net")
	if said := w.mcpvet("set inmate --add-arg more --yes", 0); strings.Contains(said, "--write "+notes) {
		t.Errorf("it names nothing new: %s", said)
	}
	v := w.visit(w.entry("inmate"))
	defer v.end()
	v.can("new", "read", "/proc/self/cmdline")
	v.can("LEVEL=3", "env", "")
	v.cannot("read", canary)
}

func commandLines() (all string) {
	paths, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range paths {
		line, _ := os.ReadFile(path)
		all += strings.ReplaceAll(string(line), "\x00", " ") + "\n"
	}
	return all
}

func TestGuardTriesTheJail(t *testing.T) {
	t.Parallel()
	w, inmate := jailWorld(t)
	settings := w.file("~/app/settings", "")
	proxy := usersProxy(t, nil)
	w.Environ = append(w.Environ, "HTTP_PROXY="+proxy)
	w.configure(entries{
		"file": {Command: inmate, Env: map[string]string{"NEEDS_FILE": "1"}},
		"host": {Command: inmate, Env: map[string]string{"NEEDS_URL": "1", "HTTP_PROXY": proxy}},
		"less": {Command: inmate, Env: map[string]string{"EXTRA": "1"}},
		"box":  entryOf("docker run -i --rm fictco/heron:1"),
	})
	before, _ := os.ReadFile(hosttest.Path(w.Machine, config))
	w.mcpvet("guard file host less box --jail --yes --offline", 1,
		"may lack --read "+settings, "may lack --allow-host api.example.net", "other tools (extra)", "runs in a container")
	if after, _ := os.ReadFile(hosttest.Path(w.Machine, config)); string(after) != string(before) {
		t.Fatalf("it has written %s", after)
	}
	w.mcpvet("guard file --jail --read "+w.StateDir(), 2, "no jail shows")
	w.mcpvet("guard file --allow-host https://example.net/", 2, "no scheme")
	w.mcpvet("guard file --jail --read "+settings+" --yes", 0)

	// It would work outside, so each of these has kept to the jail.
	e := w.entry("file")
	at := slices.Index(e.Args, "--read")
	e.Args = slices.Delete(e.Args, at, at+2)
	w.configure(entries{"file": e})
	w.mcpvet("doctor file", 1, "mcpvet guard file --read "+settings)
	w.mcpvet("lock --check file", 1, "settings")
	w.mcpvet("cost file --json", 0, `"status": "failed"`)

	// Only in this mount namespace is bubblewrap gone, or refused as AppArmor refuses it.
	bwrap := harness.Need(t, "bwrap", "")
	forbidden := w.install("~/forbidden", []byte("#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2\nexit 1\n"))
	for standIn, want := range map[string]string{os.DevNull: "bwrap is not installed", forbidden: "bwrap-userns-restrict"} {
		e := jailed(inmate)
		w.refused(entry{Command: bwrap, Args: slices.Concat([]string{"--dev-bind", "/", "/", "--ro-bind", standIn, bwrap, e.Command}, e.Args)}, want)
	}
	w.refused(entry{Command: harness.Binary(), Args: strings.Fields("run --jail -- npx -y @fictco/heron@1.0.0")}, "no installed copy")
}

func TestJailEndsWithItsClient(t *testing.T) {
	t.Parallel()
	w, inmate := jailWorld(t)
	dir := filepath.Dir(w.file("~/work/a", ""))
	for _, isKilled := range []bool{false, true} {
		v, nap := w.visit(jailed(inmate, "--write", dir)), fmt.Sprint(1e6+rand.IntN(1e6))
		v.can("done", "linger", dir+"/asked", nap)
		if !strings.Contains(commandLines(), "sleep "+nap) {
			t.Fatal("its daemon does not run")
		}
		if isKilled {
			hosttest.Must(t, v.cmd.Process.Kill())
		}
		v.end()
		for start := time.Now(); strings.Contains(commandLines(), "sleep "+nap); time.Sleep(20 * time.Millisecond) {
			if time.Since(start) > 20*time.Second {
				t.Fatalf("killed %v: its daemon is left", isKilled)
			}
		}
		if _, err := os.Stat(dir + "/asked"); err != nil {
			t.Errorf("it got no SIGTERM: %v", err)
		}
	}
}
