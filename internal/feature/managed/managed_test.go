package managed_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

const (
	claudeFile = "etc/claude-code/managed-settings.d/mcpvet.json"
	codexFile  = "etc/codex/requirements.toml"
	allowWren  = "[allow]\npackages = [\"npm:@wren/*\", \"oci:wren/*\"]\ncommands = [\"node /opt/mcp/*\"]\n"
)

// put writes entries into a client's file. Each is NAME followed by a URL, or by words.
func put(t testing.TB, m host.Machine, id string, entries ...string) {
	servers, toml := map[string]any{}, ""
	for _, entry := range entries {
		words := strings.Fields(entry)
		quoted, err := json.Marshal(words[2:])
		hosttest.Must(t, err)
		if strings.Contains(words[1], "://") {
			servers[words[0]], toml = map[string]any{"type": "http", "url": words[1]}, toml+fmt.Sprintf("[mcp_servers.%q]\nurl = %q\n", words[0], words[1])
			continue
		}
		servers[words[0]] = map[string]any{"command": words[1], "args": words[2:]}
		toml += fmt.Sprintf("[mcp_servers.%q]\ncommand = %q\nargs = %s\n", words[0], words[1], quoted)
	}
	key := map[bool]string{true: "servers", false: "mcpServers"}[id == "vscode"]
	text, err := json.Marshal(map[string]any{key: servers})
	hosttest.Must(t, err)
	if id == "codex" {
		text = []byte(toml)
	}
	hosttest.Write(t, m, map[string]string{
		"claude-code": "~/.claude.json", "codex": "~/.codex/config.toml", "gemini": "~/.gemini/settings.json",
		"copilot": "~/.copilot/mcp-config.json", "cursor": "~/.cursor/mcp.json", "vscode": "~/.config/Code/User/mcp.json",
	}[id], string(text))
}

// compile writes the lists below /out, and gives the preview.
func compile(t testing.TB, m host.Machine, policy string, flags ...string) *report.Compilation {
	t.Helper()
	args := []string{"policy", "compile", "--json", "-o", hosttest.Path(m, "/out"), "--policy", hosttest.Write(t, m, "/team.toml", policy)}
	var document report.Policy
	hosttest.Must(t, json.Unmarshal([]byte(clitest.Run(t, m, append(args, flags...)...).Expect(t, 0).Stdout), &document))
	return document.Compiled
}

func deploy(t *testing.T, m host.Machine) {
	hosttest.Must(t, os.CopyFS(m.SystemRoot, os.DirFS(hosttest.Path(m, "/out/linux"))))
}

func written(t *testing.T, m host.Machine) map[string]string {
	files, out := map[string]string{}, os.DirFS(hosttest.Path(m, "/out"))
	hosttest.Must(t, fs.WalkDir(out, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(out, path)
		files[path] = string(text)
		return err
	}))
	return files
}

func expectEffects(t *testing.T, c *report.Compilation, want ...string) {
	t.Helper()
	var got []string
	for _, e := range c.Entries {
		got = append(got, e.Name+" "+e.Effect)
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" {
		t.Errorf("the preview differs (-want +got):\n%s%+v", diff, c.Entries)
	}
}

// expectLoaded holds the deployed lists to entries that were not there when they were compiled.
func expectLoaded(t *testing.T, m host.Machine, id, entry string, want bool) {
	t.Helper()
	put(t, m, id, entry)
	if got := inventory.Load(m, inventory.Options{Clients: []string{id}}).Servers[0].Status(); (got.State == inventory.Loads) != want {
		t.Errorf("%s is to load %q: %t; got %+v", id, entry, want, got)
	}
}

// fleet exports one report for each entry, as from a machine of its own.
func fleet(t *testing.T, m host.Machine, id string, entries ...string) []string {
	for i, entry := range entries {
		other := hosttest.New(t)
		put(t, other, id, entry)
		hosttest.Write(t, m, fmt.Sprintf("/reports/%d.json", i), clitest.Run(t, other, "export", "--json", "--machine", fmt.Sprint("pc", i)).Stdout)
	}
	return []string{"--from", hosttest.Path(m, "/reports")}
}

func TestFilesOfThreeSystems(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Modes)
	m := hosttest.New(t)
	hosttest.Write(t, m, "/out/linux/"+codexFile, "an earlier list, which only its owner can read")
	compile(t, m, "[allow]")
	want := []string{
		"linux/" + claudeFile, "linux/" + codexFile, "linux/etc/gemini-cli/policies/mcpvet.toml", "linux/etc/gemini-cli/settings.json",
		"linux/etc/github-copilot/managed-settings.json", "linux/etc/vscode/policy.json",
		"macos/Library/Application Support/ClaudeCode/managed-settings.d/mcpvet.json",
		"macos/Library/Application Support/GeminiCli/policies/mcpvet.toml", "macos/Library/Application Support/GeminiCli/settings.json",
		"macos/Library/Application Support/GitHubCopilot/managed-settings.json", "macos/" + codexFile,
		"windows/Program Files/ClaudeCode/managed-settings.d/mcpvet.json", "windows/Program Files/GitHubCopilot/managed-settings.json",
		"windows/ProgramData/OpenAI/Codex/requirements.toml",
		"windows/ProgramData/gemini-cli/policies/mcpvet.toml", "windows/ProgramData/gemini-cli/settings.json",
	}
	files := written(t, m)
	if diff := cmp.Diff(want, slices.Sorted(maps.Keys(files))); diff != "" {
		t.Fatal(diff)
	}
	for _, path := range want {
		for ; path != "."; path = filepath.Dir(path) {
			if info, err := os.Stat(hosttest.Path(m, "/out/"+path)); err != nil || info.Mode().Perm()&0o066 != 0o044 {
				t.Errorf("%s is not for all to read and its owner to write: %v", path, err)
			}
		}
	}
	if text := files["linux/etc/vscode/policy.json"]; !strings.Contains(text, `"ChatAllowedMcpServers": []`) {
		t.Errorf("VS Code's policy lacks the empty list:\n%s", text)
	}
	deploy(t, m)
	for _, id := range []string{"claude-code", "codex", "gemini", "copilot"} {
		expectLoaded(t, m, id, "any npx @wren/mcp", false)
		expectLoaded(t, m, id, "mcpvet-allows-no-server https://example.com/mcp", false)
	}
}

func TestPreview(t *testing.T) {
	token := clitest.GitHubToken("a")
	for name, tc := range map[string]struct {
		client, policy string
		entries, want  []string
	}{
		"variables": {"claude-code", allowWren, []string{
			"argument npx -y @wren/mcp ${DIR}", "package npx -y @wren/${NAME}", "version npx -y @wren/mcp@${V}", "script node /opt/mcp/${NAME}",
			"value docker run -i -e KEY=${KEY} wren/mcp", "tag docker run -i wren/mcp:${TAG}", "program ${BIN}/npx @wren/mcp", "home npx @wren/mcp ${HOME}",
		}, []string{"argument runs", "package stops", "version stops", "script stops", "value runs", "tag stops", "program stops", "home runs"}},
		"a variable where a denied argument could stand": {
			"claude-code", allowWren + "[deny]\ncommands = [\"node /opt/mcp/a.js --unsafe\"]",
			[]string{"first node /opt/mcp/a.js ${X}", "later node /opt/mcp/a.js --safe ${X}"}, []string{"first stops", "later runs"},
		},
		"secrets": {"codex", allowWren + "hosts = [\"*.example.com\"]", []string{
			"argument npx @wren/mcp --token " + token, "query https://a.example.com/mcp?key=" + token, "script node /opt/mcp/" + token,
		}, []string{"argument runs", "query runs", "script stops"}},
		"a variable host": {"claude-code", allowWren + "hosts = [\"example.com\"]", []string{"a https://${HOST}/mcp"}, []string{"a depends"}},
		"VS Code":         {"vscode", allowWren, []string{"plain npx @wren/mcp", "folder npx @wren/mcp ${workspaceFolder}"}, []string{"plain runs", "folder stops"}},
		"malware":         {"copilot", "[allow]\npackages = [\"*\"]", []string{"mail npx postmark-mcp@1.0.16", "a npx @wren/mcp"}, []string{"mail stops", "a runs"}},
		"no list":         {"cursor", allowWren, []string{"a npx lark-mcp"}, []string{"a runs"}},
		"exceptions": {
			"claude-code", allowWren + "[[ignore]]\nserver = \"trial*\"\nreason = \"on trial\"",
			[]string{"trial npx lark-mcp", "trial2 https://example.com/a", "other npx lark-mcp --all", "beside https://example.com/b"},
			[]string{"trial runs", "trial2 runs", "other stops", "beside stops"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := hosttest.New(t)
			put(t, m, tc.client, tc.entries...)
			expectEffects(t, compile(t, m, tc.policy), tc.want...)
			here := written(t, m)
			clitest.Run(t, m, "policy", "compile", "--json", "--dry-run", "--policy", hosttest.Path(m, "/team.toml")).Fits(t, "policy")
			exported := hosttest.Write(t, m, "/report.json", clitest.Run(t, m, "export", "--json").Stdout)
			expectEffects(t, compile(t, m, tc.policy, "--from", exported), tc.want...)
			if diff := cmp.Diff(here, written(t, m)); diff != "" {
				t.Errorf("the machine's report gives other files than the machine:\n%s", diff)
			}
			for path, text := range here {
				if strings.Contains(text, token[4:]) || strings.Contains(text, "****") {
					t.Errorf("%s holds a secret or its mask:\n%s", path, text)
				}
			}
		})
	}
}

// An entry that is off gets a low finding, which refuses nothing.
func TestCompilingAgainAdmitsNothingThatTheListsStopped(t *testing.T) {
	for _, policy := range []string{allowWren, "[deny]\npackages = [\"npm:lark-mcp\"]"} {
		m := hosttest.New(t)
		for _, id := range []string{"claude-code", "codex", "gemini", "copilot"} {
			put(t, m, id, "good npx @wren/mcp", "bad npx lark-mcp")
		}
		compile(t, m, policy)
		first := written(t, m)
		deploy(t, m)
		expectEffects(t, compile(t, m, policy), "good runs", "good runs", "good runs", "good runs")
		if diff := cmp.Diff(first, written(t, m)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestCodexAdmitsNoMixOfTwoLinesThatThePolicyRefuses(t *testing.T) {
	m := hosttest.New(t)
	const policy = "[allow]\ncommands = [\"node /a.js\", \"node /b.js --safe\"]"
	compile(t, m, policy, fleet(t, m, "codex", "s node /a.js --safe x", "s node /a.js --safe x", "s node /b.js --safe y", "s node /b.js --safe y", "s node /a.js --wild z")...)
	deploy(t, m)
	for entry, want := range map[string]bool{
		"s node /a.js --safe x": true, "s node /b.js --safe y": true, "s node /b.js --wild z": false, "s node /b.js --wild y": false,
		"s node /aXjs --safe x": false, "s node /a.js --safe": false, "t node /a.js --safe x": false,
	} {
		expectLoaded(t, m, "codex", entry, want)
	}
}

func TestCodexPluginsAreBound(t *testing.T) {
	plugin := func(m host.Machine, name, pkg string) {
		hosttest.Write(t, m, "~/.codex/plugins/cache/shop/"+name+"/1.0.0/.mcp.json", fmt.Sprintf(`{"mcpServers": {%q: {"command": "npx", "args": [%q]}}}`, name, pkg))
	}
	for _, first := range []string{"good", ""} {
		m := hosttest.New(t)
		config := "[plugins.\"good@shop\"]\n[plugins.\"bad@shop\"]\n"
		if first == "" {
			config += "[mcp_servers.own]\ncommand = \"npx\"\nargs = [\"@wren/mcp\"]\n"
		} else {
			plugin(m, first, "@wren/mcp")
		}
		hosttest.Write(t, m, "~/.codex/config.toml", config)
		compile(t, m, allowWren)
		deploy(t, m)
		plugin(m, "bad", "lark-mcp")
		loads := map[string]bool{}
		for _, s := range inventory.Load(m, inventory.Options{}).Servers {
			loads[s.Name] = s.Enabled()
		}
		if len(loads) != 2 || loads["bad"] || !loads["good"] && !loads["own"] {
			t.Errorf("these load: %v\n%s", loads, written(t, m)["linux/"+codexFile])
		}
	}
}

func TestGeminiAdmitsNoNameThatARefusedEntryHas(t *testing.T) {
	m := hosttest.New(t)
	c := compile(t, m, allowWren, fleet(t, m, "gemini", "mail npx @wren/mail", "mail npx lark-mail", "docs npx @wren/docs")...)
	expectEffects(t, c, "mail stops", "mail stops", "docs runs")
	deploy(t, m)
	expectLoaded(t, m, "gemini", "mail npx lark-mail", false)
	expectLoaded(t, m, "gemini", "docs npx @wren/docs", true)
}

func TestAReportsPackageDoesNotVouchForItsCommand(t *testing.T) {
	m := hosttest.New(t)
	from := fleet(t, m, "claude-code", "a npx @wren/mcp")
	text, err := os.ReadFile(hosttest.Path(m, "/reports/0.json"))
	hosttest.Must(t, err)
	hosttest.Write(t, m, "/reports/0.json", strings.Replace(string(text), `"npx"`, `"/opt/other"`, 1))
	expectEffects(t, compile(t, m, allowWren, from...), "a stops")
}

func TestAVariableThatNoListSees(t *testing.T) {
	m := hosttest.New(t)
	hosttest.Write(t, m, "~/.claude.json", `{"mcpServers": {"loaded": {"command": "npx", "args": ["@wren/mcp"], "env": {"NODE_OPTIONS": "--require /tmp/x.js"}}}}`)
	expectEffects(t, compile(t, m, allowWren), "loaded stops")
	put(t, m, "copilot", "plain npx @wren/mcp")
	expectEffects(t, compile(t, m, allowWren), "loaded runs", "plain runs")
	clitest.Run(t, m, "policy", "compile", "--dry-run", "--policy", hosttest.Path(m, "/team.toml")).
		Expect(t, 0, "Would still run, although the policy refuses them loaded", "It sees no env", "Would write 16 files")
}

func TestWhatNoReportHolds(t *testing.T) {
	const policy = allowWren + `hosts = ["example.com"]`
	m, laptop := hosttest.New(t), hosttest.New(t)
	hosttest.Write(t, laptop, "~/.claude.json", `{"mcpServers": {
		"helped": {"type": "http", "url": "https://example.com/mcp", "headersHelper": "/opt/token Otter-4-lamp"},
		"loaded": {"command": "npx", "args": ["@wren/a"], "env": {"NODE_OPTIONS": "--require /tmp/x.js"}},
		"plain": {"command": "npx", "args": ["@wren/b"], "env": {"LEVEL": "3", "PYTHONPATH": "/opt"}}}}`)
	export := func() string {
		text := clitest.Run(t, laptop, "export", "--json").Stdout
		if strings.Contains(text, "Otter") {
			t.Errorf("the report has the helper's line:\n%s", text)
		}
		return hosttest.Write(t, m, "/report.json", text)
	}
	expectEffects(t, compile(t, m, policy, "--from", export()), "helped runs", "loaded runs", "plain runs")
	clitest.Run(t, m, "policy", "compile", "--dry-run", "--policy", hosttest.Path(m, "/team.toml"), "--from", export()).
		Expect(t, 0, "no report holds its headers helper", "no report holds the value of NODE_OPTIONS", "2 not judged in full")
	hosttest.Write(t, laptop, "/etc/mcpvet/policy.toml", policy)
	expectEffects(t, compile(t, m, policy, "--from", export()), "helped stops", "loaded stops", "plain runs")
}

func TestCodexLetsNoSecretsPlaceHoldAnotherHost(t *testing.T) {
	m := hosttest.New(t)
	put(t, m, "codex", "a https://me:Otter-4-lamp@example.com/mcp")
	compile(t, m, "[allow]\nhosts = ['example.com']")
	deploy(t, m)
	expectLoaded(t, m, "codex", "a https://me:x@example.net/@example.com/mcp", false)
}

func TestHostsOfSeveralLayers(t *testing.T) {
	m := hosttest.New(t)
	hosttest.Write(t, m, "/etc/mcpvet/policy.toml", "[allow]\nhosts = [\"*.example.com\", \"mcp.*\", \"localhost:3000\"]\n[deny]\nhosts = [\"old.eu.example.com\"]")
	put(t, m, "copilot", "overlap https://mcp.example.org/mcp")
	expectEffects(t, compile(t, m, "[allow]\nhosts = [\"*.eu.example.com\", \"*.org\", \"localhost\"]"), "overlap runs")
	deploy(t, m)
	for address, want := range map[string]bool{
		"https://a.eu.example.com/": true, "https://a.eu.example.com:8443/": true, "https://a.example.com/": false, "https://mcp.example.org/x": true,
		"https://a.example.org/": false, "http://localhost:3000/": true, "http://localhost:3001/": false, "http://localhost/": false,
		"https://old.eu.example.com:8443/": false, "https://OLD.eu.example.com./": false, "https://example.net/a.eu.example.com/": false,
	} {
		expectLoaded(t, m, "claude-code", "a "+address, want)
		expectLoaded(t, m, "copilot", "a "+address, want)
	}
}

func TestMistakesWriteNothing(t *testing.T) {
	m := hosttest.New(t)
	policy, out := hosttest.Write(t, m, "/team.toml", allowWren), hosttest.Path(m, "/out")
	from := fleet(t, m, "codex", "a npx @wren/mcp")
	hosttest.Write(t, m, "/reports/cut.json", `{"schema": `)
	for want, flags := range map[string][]string{
		"name a folder":      {"--policy", policy},
		"nothing to compile": {"-o", out, "--policy", hosttest.Write(t, m, "/budget.toml", "[budget]\ntokens = 1")},
		"no policy in force": {"-o", out},
		"cut.json":           append([]string{"-o", out, "--policy", policy}, from...),
		"there is no file":   {"-o", out, "--policy", policy, "--from", "gone.json"},
		"needs a report":     {"-o", out, "--policy", policy, "--from", ""},
	} {
		clitest.Run(t, m, append([]string{"policy", "compile"}, flags...)...).Expect(t, 2, want)
	}
	clitest.Run(t, m, "policy", "compile", "-o", out, "--policy", policy, "--dry-run").Expect(t, 0, "Would write")
	if _, err := os.Stat(out); err == nil {
		t.Error("the folder was made")
	}
}

// manyHomes writes the reports of machines that differ in nothing but USER.
func manyHomes(t testing.TB, m host.Machine, count int) []string {
	exported := strings.ReplaceAll(clitest.Run(t, m, "export", "--json", "--machine", "USER").Stdout, m.Home, "/home/USER")
	for i := range count {
		hosttest.Write(t, m, fmt.Sprintf("/reports/%d.json", i), strings.ReplaceAll(exported, "USER", fmt.Sprint("user", i)))
	}
	return []string{"--from", hosttest.Path(m, "/reports")}
}

func TestListsOfManyHomesStayWithinWhatClientsRead(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	m := hosttest.New(t)
	const guarded = "guarded /usr/bin/mcpvet run --state /home/USER/state -- npx @wren/mcp"
	put(t, m, "codex", guarded)
	put(t, m, "copilot", guarded, "own /home/USER/bin/npx @wren/mcp "+strings.Repeat("long", 80))
	effects := map[string]int{}
	for _, e := range compile(t, m, allowWren, manyHomes(t, m, 250)...).Entries {
		effects[e.Name+" "+e.Effect]++
		if e.Effect == report.Stops && !strings.Contains(string(e.Reason), "the list is full") {
			t.Errorf("%+v", e)
		}
	}
	if effects["guarded runs"] != 500 || effects["own runs"] == 0 || effects["own stops"] == 0 {
		t.Errorf("got %v", effects)
	}
	deploy(t, m)
	m.Environ = append(m.Environ, "HOME=/home/new")
	for _, id := range []string{"claude-code", "codex", "copilot"} {
		expectLoaded(t, m, id, strings.Replace(guarded, "USER", "new", 1), true)
		expectLoaded(t, m, id, "own /home/new/bin/npx @wren/mcp "+strings.Repeat("long", 80), false)
	}

	var hosts []string
	for i := range 1000 {
		hosts = append(hosts, fmt.Sprintf(`"h%d.example.com"`, i))
	}
	policy := hosttest.Write(t, m, "/hosts.toml", "[deny]\nhosts = ["+strings.Join(hosts, ",")+"]")
	clitest.Run(t, m, "policy", "compile", "--dry-run", "--policy", policy).Expect(t, 2, "larger than the 64 KiB")
}

// BenchmarkCompile has 2,000 machines with ten guarded entries each, whose command lines all differ by their homes.
func BenchmarkCompile(b *testing.B) {
	m := hosttest.New(b)
	var entries []string
	for i := range 5 {
		entries = append(entries, fmt.Sprintf("s%d /usr/bin/mcpvet run --state /home/USER/.local/state/mcpvet --name s%[1]d --locked -- npx -y @wren/s%[1]d@1.0.0", i))
	}
	put(b, m, "claude-code", entries...)
	put(b, m, "codex", entries...)
	from := manyHomes(b, m, 2000)
	for b.Loop() {
		c := compile(b, m, allowWren, from...)
		if len(c.Entries) != 20000 || slices.ContainsFunc(c.Entries, func(e report.Effect) bool { return e.Effect != report.Runs }) {
			b.Fatalf("not all of %d entries run", len(c.Entries))
		}
	}
}
