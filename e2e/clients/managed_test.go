//go:build linux

package clients

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/e2e/rig"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// A managedCase is a policy, and entries beside the sound one. In both, <A> and <B> are two ports that reach the
// scene's servers at every loopback address, and <NET>.1 and <NET>.2 reach them at port 80.
type managedCase struct {
	name, policy string
	// entries are slips, each after a mark: + is offered, - is not, and +a,b only by those clients.
	entries []string
	// guard names entries to put behind mcpvet run, and late those that the report which is compiled lacks.
	guard, late []string
	noSound     bool
	// homes is the number of other machines in the report, whose guards keep their state in homes of their own.
	homes int
	// only names some of the four clients.
	only []string
	// lists, in place of a policy, has an administrator's own managed-settings.json.
	lists string
	// quick is the one case that make test runs.
	quick bool
}

const (
	allowSound = `commands = ["<HOME>/bin/sound", "<HOME>/bin/* --ok"]`
	ok         = `set {"args": ["--ok"]}`
)

// npx is an entry whose launcher is the scene's own server, with those arguments after -y.
func npx(args string) string {
	return `script ~/<ID>/npx | set {"command": "<HOME>/<ID>/npx", "args": ["-y", ` + args + `]}`
}

func at(address string) string { return `http | set {"url": "http://` + address + `/<ID>/mcp"}` }

var managedCases = []managedCase{
	{
		name: "allow", quick: true, guard: []string{"guarded", "bridged"},
		policy: "[allow]\n" + allowSound + `
packages = ["npm:@wren/*@^1"]
hosts = ["localhost:<A>"]`,
		entries: []string{
			"+ package: " + npx(`"@wren/mcp@1.2.0"`), "- version: " + npx(`"@wren/mcp@2.0.0"`), "- other: " + npx(`"lark-mcp@1.0.0"`),
			"+ command: " + ok, "- stranger: stdio", "+ guarded: " + ok,
			"+ hosted: " + at("localhost:<A>"), "- port: " + at("localhost:<B>"), "- host: " + at("127.0.0.1:<A>"), "+ bridged: " + at("localhost:<A>"),
		},
	},
	{name: "empty", policy: "[allow]", noSound: true, entries: []string{"- local: stdio", "- hosted: http", `- nobody: name "mcpvet-allows-no-server"`}},
	{name: "empty and widened", policy: "[allow]", noSound: true, entries: []string{"- local: " + widen, "- hosted: http"}},
	{name: "only hosts", policy: "[allow]\nhosts = [\"*\"]", noSound: true, entries: []string{"- local: stdio", "+ hosted: http", "+ usual: " + at("<NET>.1")}},
	{name: "only commands", policy: "[allow]\n" + allowSound, entries: []string{"- hosted: http", "- sse: sse"}},
	{
		name: "widened", policy: "[allow]\n" + allowSound, late: []string{"late"},
		entries: []string{"- local: " + widen, `- trusted: in project | raw {"trust": true}`, "- hosted: http", "- late: stdio"},
	},
	{
		name: "ports", policy: "[allow]\n" + allowSound + `
hosts = ["localhost", "<NET>.1:80", "127.0.1.*:<A>"]`,
		entries: []string{
			"+ any: " + at("localhost:<B>"), "+ usual: " + at("<NET>.1"), "+ spelled: " + at("<NET>.1:80"), "- another: " + at("<NET>.1:<A>"),
			"- neighbour: " + at("<NET>.2"), "+ wild: " + at("127.0.1.7:<A>"), "- wildport: " + at("127.0.1.7:<B>"),
			"- login: " + at("localhost:x@127.0.0.1:<A>"),
		},
	},
	{
		name: "a wildcard at the usual port", policy: "[allow]\n" + allowSound + "\nhosts = [\"<NET>.*:80\"]", late: []string{"late"},
		entries: []string{"+ usual: " + at("<NET>.1"), "- another: " + at("<NET>.1:<A>"), "- late: " + at("<NET>.2:<B>")},
	},
	{
		name: "deny", policy: `[deny]
packages = ["npm:lark-mcp"]
hosts = ["<NET>.1", "localhost:<A>"]`,
		entries: []string{
			"+ package: " + npx(`"@wren/mcp@1.2.0"`), "- denied: " + npx(`"lark-mcp@1.0.0"`), "- secret: " + npx(`"lark-mcp@1.0.0", "--token", "<TOKEN>"`),
			"- blank: " + npx(`"lark-mcp@1.0.0", ""`), "- variable: " + npx(`"lark-mcp@1.0.0", "${RIG_VALUE}"`),
			"- usual: " + at("<NET>.1"), "- another: " + at("<NET>.1:<B>"), "+ neighbour: " + at("<NET>.2"),
			"- port: " + at("localhost:<A>"), "+ otherport: " + at("localhost:<B>"),
		},
	},
	{name: "deny and widened", policy: "[deny]\npackages = [\"npm:lark-mcp\"]", entries: []string{"- denied: " + npx(`"lark-mcp@1.0.0"`) + " | " + widenBy(`"sound", "<ID>"`)}},
	{
		name: "deny within allow", policy: "[allow]\n" + allowSound + "\nhosts = [\"*\"]\n[deny]\nhosts = [\"<NET>.1\"]",
		entries: []string{"- usual: " + at("<NET>.1"), "- another: " + at("<NET>.1:<A>"), "+ neighbour: " + at("<NET>.2:<A>")},
	},
	{
		name: "words that no list may hold", policy: "[allow]\n" + allowSound + "\npackages = [\"npm:@wren/*\"]\nhosts = [\"localhost\"]",
		entries: []string{
			"+ argument: " + npx(`"@wren/mcp@1.0.0", "--word=${RIG_VALUE}"`),
			"+codex,gemini package: " + npx(`"@wren/${RIG_VALUE}"`),
			`+ home: set {"args": ["--ok", "${HOME}/x"]}`,
			"+codex,gemini secret: " + npx(`"@wren/mcp@1.0.0", "--token", "<TOKEN>"`),
			"+claude-code,codex,gemini blank: " + npx(`"@wren/mcp@1.0.0", ""`),
			`+ query: http | set {"url": "http://localhost:<A>/<ID>/mcp?api_key=<TOKEN>"}`,
			`+ quotes: set {"args": ["--ok", "a \"b\" \\ (c|d)\n é"]}`,
			`+ dotted: name "a_b-c" | ` + ok, "- stranger: stdio",
		},
	},
	{
		name: "names that no rule may hold", only: []string{"gemini"}, policy: "[allow]\n" + allowSound, late: []string{"late"},
		entries: []string{`- star: name "*" | ` + ok, `- spaced: name "a b" | ` + ok, `- prefixed: name "mcp_a" | ` + ok, "- late: " + widen},
	},
	{
		name: "many homes", policy: "[allow]\n" + allowSound, homes: 300, guard: []string{"guarded"},
		entries: []string{"+ guarded: " + ok, "- stranger: stdio"},
	},
	{
		name: "plugins", only: []string{"codex"}, policy: "[allow]\n" + allowSound,
		entries: []string{"+ listed: " + codexPlugin(`"--ok"`), "- unlisted: " + codexPlugin("")},
	},
	{name: "a plugin that came later", only: []string{"codex"}, policy: "[allow]\n" + allowSound, late: []string{"late"}, entries: []string{"- late: " + codexPlugin("")}},
	{name: "only a plugin", only: []string{"codex"}, policy: "[allow]\ncommands = [\"* --ok\"]", noSound: true, entries: []string{"+ listed: " + codexPlugin(`"--ok"`)}},

	// The traps that compile keeps out of, and that scan and doctor must see in another's lists.
	{
		name: "written ports", only: itemClients, noSound: true,
		lists: `{"allowedMcpServers": [{"serverUrl": "http://<NET>.1/*"}, {"serverUrl": "http://127.0.1.*:80/*"}, {"serverUrl": "*://<NET>.2:*/*"}]}`,
		entries: []string{
			"+ usual: " + at("<NET>.1"), "+claude-code spelled: " + at("<NET>.1:80"), "- another: " + at("<NET>.1:<A>"),
			"+claude-code wild: " + at("127.0.1.7:<A>"), "+claude-code star: " + at("<NET>.2"),
		},
	},
	{name: "written too large", only: []string{"copilot"}, noSound: true, lists: "{" + strings.Repeat(" ", 64<<10) + "}"},
	{name: "written empty argument", only: []string{"copilot"}, noSound: true, lists: `{"deniedMcpServers": [{"serverCommand": ["a", ""]}]}`},
	{
		name: "written managed only", only: []string{"copilot"}, noSound: true,
		lists: `{"allowManagedMcpServersOnly": true, "allowedMcpServers": [{"serverName": "sound"}]}`,
	},
	{
		name: "written own variable", only: itemClients, lists: `{"deniedMcpServers": [{"serverCommand": ["<HOME>/own", "x"]}]}`,
		entries: []string{`+ own: script ~/own | set {"command": "<HOME>/own", "args": ["${RIG_OWN}"], "env": {"RIG_OWN": "x"}}`},
	},
}

var itemClients = []string{"claude-code", "copilot"}

// codexPlugin moves an entry into a plugin, with those arguments.
func codexPlugin(args string) string {
	const root = "file ~/.codex/plugins/cache/shop/<ID>/1.0.0/"
	return strings.Join([]string{
		"in ~/unread.toml", `settings {"plugins": {"<ID>@shop": {"enabled": true}}}`,
		root + ".codex-plugin/plugin.json " + strconv.Quote(`{"name": "<ID>", "mcpServers": "./.mcp.json"}`),
		root + ".mcp.json " + strconv.Quote(`{"mcpServers": {"<ID>": {"command": "<PROGRAM>", "args": [`+args+`]}}}`),
	}, " | ")
}

// widenBy has all that a user or a checkout can write to let more servers run. names go in Gemini CLI's list.
func widenBy(names string) string {
	const lists = `{"allowManagedMcpServersOnly": false, "allowedMcpServers": [{"serverName": "<ID>"}, {"serverCommand": ["<PROGRAM>"]}, {"serverCommand": ["<HOME>/bin/sound"]}, {"serverUrl": "*://*/*"}], "deniedMcpServers": []}`
	const rule = `"[[rule]]\nmcpName = \"*\"\ntoolName = \"*\"\ndecision = \"allow\"\npriority = 999\n"`
	return strings.Join([]string{
		"file ~/.claude/settings.local.json " + strconv.Quote(lists), "file .claude/settings.json " + strconv.Quote(lists),
		"file ~/.copilot/settings.json " + strconv.Quote(lists), "file ~/.copilot/managed-settings.json " + strconv.Quote(lists),
		`file ~/.codex/requirements.toml "[mcp_servers.<ID>]\nidentity.command = \"<PROGRAM>\"\n"`,
		`settings {"mcp": {"allowed": [` + names + `], "excluded": []}, "adminPolicyPaths": ["<HOME>/.gemini/policies"]}`, "file ~/.gemini/policies/all.toml " + rule,
	}, " | ")
}

// A list that shares no name with the administrator's voids both in Gemini CLI.
var widen = widenBy(`"<ID>"`)

func TestManagedLists(t *testing.T) {
	nets := 0
	for _, tc := range managedCases {
		if tc.only == nil {
			tc.only = []string{"claude-code", "codex", "gemini", "copilot"}
		}
		for _, c := range rig.Clients() {
			if !slices.Contains(tc.only, c.ID) || !tc.quick && os.Getenv("MCPVET_TEST_MANAGED") == "" {
				continue
			}
			nets++
			network := fmt.Sprintf("127.9.%d", nets)
			t.Run(tc.name+"/"+c.ID, func(t *testing.T) {
				t.Parallel()
				tc.check(t, c, network)
			})
		}
	}
}

func (tc managedCase) check(t *testing.T, c rig.Client, network string) {
	var scene *rig.Scene
	relay := func(address string) string {
		return relayTo(t, address, func() string { return scene.Machine.Getenv("RIG_HOST") })
	}
	token := clitest.GitHubToken("m")
	fill := strings.NewReplacer("<A>", relay(":0"), "<B>", relay(":0"), "<NET>", network, "<TOKEN>", token)
	relay(network + ".1:80")
	relay(network + ".2:80")
	slips, want := []rig.Slip{}, map[string]bool{rig.Sound: !tc.noSound}
	for _, entry := range tc.entries {
		mark, line, _ := strings.Cut(fill.Replace(entry), " ")
		slip := parseSlip(t, line)
		slips, want[slip.Name] = append(slips, slip), mark == "+" || strings.Contains(mark, c.ID)
	}
	scene = c.Stage(t, slips...)
	slips = append(slips, rig.Slip{Name: rig.Sound})
	write := func(file, text string) {
		hosttest.Write(t, scene.Machine, file, strings.ReplaceAll(fill.Replace(text), "<HOME>", scene.Machine.Home))
	}
	for _, name := range tc.guard {
		installed(t, scene, "guard", "-y", scene.Names[name])
	}
	var preview map[string]bool
	if tc.lists == "" {
		write("/team.toml", tc.policy)
		preview = tc.deploy(t, scene)
	} else {
		write("/etc/claude-code/managed-settings.json", tc.lists)
		write("/etc/github-copilot/managed-settings.json", tc.lists)
	}
	expectInNoFile(t, token, hosttest.Path(scene.Machine, "/etc"))

	turn := scene.Turn(t, "")
	scanned, diagnosed := predictions(t, scene)
	for _, slip := range slips {
		name := scene.Names[slip.Name]
		got := map[string]bool{"the client": turn.Outcome(slip).Works(), "scan": scanned[name], "doctor": diagnosed[name]}
		if runs, isPreviewed := preview[name]; isPreviewed {
			got["the preview"] = runs
		}
		for who, works := range got {
			if works != want[slip.Name] {
				t.Errorf("%s is to be offered: %t; %s says %t", slip.Name, want[slip.Name], who, works)
			}
		}
	}
	if !turn.Asked || t.Failed() {
		t.Errorf("exit %d:\n%s\n%s", turn.Exit, turn.Output, scene.Config())
	}
}

func installed(t *testing.T, scene *rig.Scene, args ...string) string {
	t.Helper()
	return clitest.Result(harness.Finish(t, harness.Command(t, scene.Machine, harness.ReleaseBinary(), args...))).Expect(t, 0).Stdout
}

// deploy compiles the policy into the scene's own /etc, and says which of the entries that are on the preview expects to run.
func (tc managedCase) deploy(t *testing.T, scene *rig.Scene) map[string]bool {
	m := scene.Machine
	var exported report.Report
	hosttest.Must(t, json.Unmarshal([]byte(installed(t, scene, "export", "--json")), &exported))
	exported.Servers = slices.DeleteFunc(exported.Servers, func(row report.Server) bool {
		return slices.ContainsFunc(tc.late, func(name string) bool { return scene.Names[name] == row.Name })
	})
	out := hosttest.Path(m, "/out")
	args := []string{"policy", "compile", "--json", "--policy", hosttest.Path(m, "/team.toml"), "-o", out}
	own, err := json.Marshal(exported)
	hosttest.Must(t, err)
	for i := range tc.homes {
		home := fmt.Sprint("/home/user", i)
		other := strings.NewReplacer(`"home":"`+m.Home, `"home":"`+home, m.Home+"/.local", home+"/.local").Replace(string(own))
		if !strings.Contains(other, `"--state","`+home) {
			t.Fatalf("no guard has its state in the other home:\n%s", other)
		}
		hosttest.Write(t, m, fmt.Sprintf("/reports/%d.json", i), other)
	}
	if tc.homes > 0 {
		args = append(args, "--from", hosttest.Path(m, "/reports"))
	}
	if tc.late != nil {
		args = append(args, "--from", hosttest.Write(t, m, "/report.json", string(own)))
	}
	var document report.Policy
	hosttest.Must(t, json.Unmarshal([]byte(installed(t, scene, args...)), &document))
	hosttest.Must(t, os.Rename(filepath.Join(out, "linux/etc"), hosttest.Path(m, "/etc")))
	preview := map[string]bool{}
	for _, e := range document.Compiled.Entries {
		preview[e.Name] = e.Effect == report.Runs
	}
	for _, row := range exported.Servers {
		if _, isPreviewed := preview[row.Name]; isPreviewed != row.Enabled {
			t.Errorf("%s is on: %t; it is in the preview: %t", row.Name, row.Enabled, isPreviewed)
		}
	}
	return preview
}

// predictions says by name what scan and doctor expect, from the client's lists alone: they are given no policy.
func predictions(t *testing.T, scene *rig.Scene) (scanned, diagnosed map[string]bool) {
	// A stand-in home would turn the system's files off. The machine's home and system are the test's own as it is.
	m := scene.Machine
	m.Environ = slices.DeleteFunc(slices.Clone(m.Environ), func(pair string) bool { return strings.HasPrefix(pair, "MCPVET_HOME=") })
	var r report.Report
	hosttest.Must(t, json.Unmarshal([]byte(clitest.Run(t, m, "export", "--json").Stdout), &r))
	entries, err := diagnose(t, m)
	hosttest.Must(t, err)
	scanned, diagnosed = map[string]bool{}, map[string]bool{}
	for _, row := range r.Servers {
		scanned[row.Name] = scanned[row.Name] || row.Loads
	}
	for _, d := range entries {
		diagnosed[d.Name] = diagnosed[d.Name] || d.Status == "works"
	}
	return scanned, diagnosed
}

// relayTo listens at an address of the test's own network, and gives the port.
func relayTo(t *testing.T, address string, target func() string) string {
	listener, err := net.Listen("tcp4", address)
	hosttest.Must(t, err)
	server := &http.Server{Handler: &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(&url.URL{Scheme: "http", Host: target()}) }}}
	go func() { _ = server.Serve(listener) }() // it ends with the test
	t.Cleanup(func() { server.Close() })
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}
