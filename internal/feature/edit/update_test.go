package edit_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/feature/lock"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/sandbox"
	"github.com/mcpvet/mcpvet/internal/start/upstream/upstreamtest"
)

const claudeFile, cursorFile = "~/.claude.json", "~/.cursor/mcp.json"

// running is a config of entries that are each given as "name command args…".
func running(lines ...string) string {
	var entries []string
	for _, line := range lines {
		words := strings.Fields(line)
		args, _ := json.Marshal(words[2:])
		entries = append(entries, fmt.Sprintf(`%q: {"command": %q, "args": %s}`, words[0], words[1], args))
	}
	return "{\"mcpServers\": {\n" + strings.Join(entries, ",\n") + "\n}}\n"
}

func publish(services *upstreamtest.Services, name string, versions ...string) {
	for _, version := range versions {
		services.NPM.Publish(upstreamtest.Package{Name: name, Version: version})
		services.PyPI.Publish(upstreamtest.Project{Name: name, Version: version})
	}
}

func yesterday(m host.Machine) time.Time { return m.Now().Add(-24 * time.Hour) }

func TestUpdateMovesEveryCopy(t *testing.T) {
	t.Parallel()
	m, services := world(t)
	publish(services, "mcp-remote", "0.1.37", "0.1.38")
	publish(services, "heron-mcp", "1.0.0", "2.1.0")
	const codex, extension = "~/.codex/config.toml", "~/.gemini/extensions/x/gemini-extension.json"
	hosttest.Write(t, m, claudeFile, running("quill op run -- npx -y quillfern-mcp@1.3.0", "kb npx mcp-remote@0.1.37 https://kb.example.com", "loose npx quillfern-mcp"))
	hosttest.Write(t, m, cursorFile, running("quill cmd /c npx quillfern-mcp@1.3.0", "heron uvx heron-mcp[cli]@1.0.0"))
	hosttest.Write(t, m, codex, "[mcp_servers.quill]\ncommand = 'npx'\nargs = ['quillfern-mcp@1.3.0']\nenabled = false\n")
	hosttest.Write(t, m, extension, running("theirs npx quillfern-mcp@1.3.0"))
	before := snapshot(t, m)

	var outdated report.Outdated
	hosttest.Must(t, json.Unmarshal([]byte(run(t, m, "update --check --json").Expect(t, 1).Stdout), &outdated))
	want := "[{{npm mcp-remote 0.1.37 [kb]} 0.1.38 false} {{npm quillfern-mcp 1.3.0 [quill]} 1.4.2 false} {{pypi heron-mcp 1.0.0 [heron]} 2.1.0 true}]"
	if got := fmt.Sprint(outdated.Packages); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	run(t, m, "update --check").Expect(t, 1, "heron-mcp 1.0.0 2.1.0 major heron", "3 pins: 3 out of date")
	if !maps.Equal(before, snapshot(t, m)) || len(services.NPM.Requests("tarball")) > 0 {
		t.Error("--check wrote or downloaded something")
	}

	run(t, m, "update -y").Expect(t, 0, "quill 1.3.0 → 1.4.2 in 3 clients", "heron 1.0.0 → 2.1.0 (major) in Cursor",
		"kb: mcp-remote 0.1.37 → 0.1.38", "loose; mcpvet fix pins", "comes with a plugin")
	moved := strings.NewReplacer("1.3.0", "1.4.2", "0.1.37", "0.1.38", "1.0.0", "2.1.0")
	for path, got := range snapshot(t, m) {
		want := moved.Replace(before[path])
		if path == hosttest.Path(m, extension) {
			want = before[path]
		}
		if got != want {
			t.Errorf("%s is\n%s\nwant\n%s", path, got, want)
		}
	}
	run(t, m, "update --check").Expect(t, 0, "3 up to date")
	run(t, m, "undo -y").Expect(t, 0)
	if !maps.Equal(before, snapshot(t, m)) {
		t.Error("undo did not restore the home")
	}
}

func TestUpdateChoosesTheRelease(t *testing.T) {
	t.Parallel()
	type release struct {
		version string
		trait   string
	}
	for name, c := range map[string]struct {
		releases    []release
		flags       string
		want, says  string
		flawInOlder bool
	}{
		"young":         {releases: []release{{"1.1.0", ""}, {"1.2.0", "young"}}, want: "1.1.0", says: "1.2.0 of 2026-12-24 is skipped"},
		"only young":    {releases: []release{{"1.2.0", "young"}}, want: "1.0.0", says: "younger than --min-age"},
		"no least age":  {releases: []release{{"1.2.0", "young"}}, flags: "--min-age 0", want: "1.2.0"},
		"clears a flaw": {releases: []release{{"1.0.1", "young"}, {"1.2.0", "young"}}, flawInOlder: true, want: "1.0.1", says: "clears a flaw"},
		"prerelease":    {releases: []release{{"1.1.0", ""}, {"2.0.0-rc1", ""}}, want: "1.1.0"},
		"withdrawn":     {releases: []release{{"1.1.0", ""}, {"1.2.0", "withdrawn"}}, want: "1.1.0", says: "1.2.0 is skipped"},
		"by number":     {releases: []release{{"1.9.0", ""}, {"1.10.0", ""}}, want: "1.10.0"},
		"no step back":  {releases: []release{{"0.9.0", ""}}, want: "1.0.0", says: "Nothing to change"},
		"asked back":    {releases: []release{{"0.9.0", ""}}, flags: "a --to 0.9.0", want: "0.9.0", says: "a 1.0.0 → 0.9.0 (a downgrade)"},
		"asked young":   {releases: []release{{"1.2.0", "young"}}, flags: "a --to 1.2.0", want: "1.2.0"},
	} {
		for _, spelling := range []string{"npx heron-mcp@", "uvx heron-mcp=="} {
			t.Run(name+" "+spelling[:3], func(t *testing.T) {
				m, services := world(t)
				publish(services, "heron-mcp", "1.0.0")
				for _, r := range c.releases {
					var date time.Time
					if r.trait == "young" {
						date = yesterday(m)
					}
					marks := map[string]any{"deprecated": r.trait == "withdrawn", "yanked": r.trait == "withdrawn"}
					services.NPM.Publish(upstreamtest.Package{Name: "heron-mcp", Version: r.version, Published: date, Manifest: marks})
					services.PyPI.Publish(upstreamtest.Project{Name: "heron-mcp", Version: r.version, Published: date, Info: marks})
				}
				if c.flawInOlder {
					services.OSV.Add(`{"id": "GHSA-test", "summary": "reads any file"}`, "npm/heron-mcp@1.0.0", "PyPI/heron-mcp@1.0.0")
				}
				hosttest.Write(t, m, claudeFile, running("a "+spelling+"1.0.0"))
				run(t, m, "update -y "+c.flags).Expect(t, 0, c.says)
				if got := read(t, m, claudeFile); got != running("a "+spelling+c.want) {
					t.Errorf("got %s, want %s", got, c.want)
				}
			})
		}
	}
}

func TestUpdateStopsAtNPMsLatest(t *testing.T) {
	t.Parallel()
	m, services := world(t)
	publish(services, "heron-mcp", "1.0.0", "3.0.0", "1.1.0")
	hosttest.Write(t, m, claudeFile, running("a npx heron-mcp@1.0.0", "b npx heron-mcp@1.0.0"))
	run(t, m, "update a -y").Expect(t, 0, "heron-mcp also runs as b")
	holds(t, m, claudeFile, `"a": {"command": "npx", "args": ["heron-mcp@1.1.0"]}`, "heron-mcp@1.0.0")
}

func TestUpdateImages(t *testing.T) {
	t.Parallel()
	m, services := world(t)
	digests := map[string]string{}
	for _, tag := range []string{"1.0.0", "1.2.0", "1.0.0-alpine", "1.1.0-alpine", "2.0.0-rc1", "v3.0.0", "4.0", "20261201.1.1", "latest", "stable"} {
		digests[tag] = services.OCI.Push("wren:" + tag)
	}
	services.OCI.PushBuilt("wren:1.3.0", yesterday(m))
	ahead := services.OCI.PushBuilt("wren:edge", yesterday(m))
	image := " docker run -i " + services.OCI.Host + "/wren"
	pins := func(tag, variant, both, digest, floating string) string {
		return running("tag"+image+":"+tag, "variant"+image+":"+variant, "both"+image+":"+both+"@"+digests[both],
			"digest"+image+"@"+digests[digest], "floating"+image+":stable@"+digests[floating], "ahead"+image+"@"+ahead)
	}
	hosttest.Write(t, m, claudeFile, pins("1.0.0", "1.0.0-alpine", "1.0.0", "1.0.0", "1.0.0"))
	run(t, m, "update -y").Expect(t, 0, "tag 1.0.0 → 1.2.0 in", "1.3.0 of 2026-12-24 is skipped", "latest is an older build")
	if got, want := read(t, m, claudeFile), pins("1.2.0", "1.1.0-alpine", "1.2.0", "latest", "stable"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	run(t, m, "update both --to 1.0.0 -y").Expect(t, 0, "(a downgrade)")
	run(t, m, "update digest --to "+digests["1.0.0"]+" -y").Expect(t, 0, "(may be a downgrade)")
	holds(t, m, claudeFile, "wren:1.0.0@"+digests["1.0.0"], "wren@"+digests["1.0.0"])
}

func TestUpdateReadsEveryPageOfTags(t *testing.T) {
	t.Parallel()
	m, services := world(t)
	services.OCI.Push("wren:1.5.0")
	services.OCI.Fail("tags/list?n=1000", upstreamtest.Always, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Link", `</v2/wren/tags/list?last=1.0.0>; rel="next"`)
		fmt.Fprint(w, `{"tags": ["1.0.0"]}`)
	})
	hosttest.Write(t, m, claudeFile, running("a docker run -i "+services.OCI.Host+"/wren:1.0.0"))
	run(t, m, "update --check").Expect(t, 1, "1.0.0 1.5.0")
	services.OCI.Fail("last=", upstreamtest.Always, upstreamtest.Body("{}"))
	run(t, m, "update --check").Expect(t, 3, "no list of tags")
}

func TestUpdateGatesEachPackageAlone(t *testing.T) {
	t.Parallel()
	m, services := world(t)
	for _, name := range []string{"forged-mcp", "denied-mcp", "poisoned-mcp"} {
		publish(services, name, "1.0.0", "1.1.0")
	}
	services.NPM.Publish(upstreamtest.Package{Name: "forged-mcp", Version: "1.1.0", Dist: map[string]any{"integrity": upstreamtest.Integrity(nil)}})
	services.OSV.Add(`{"id": "MAL-2026-1", "summary": "steals keys"}`, "npm/poisoned-mcp@1.1.0")
	publish(services, "mcp-remote", "0.1.14", "0.1.15")
	hosttest.Write(t, m, ".mcpvet.toml", "version = 1\n[deny]\npackages = [\"npm:denied-mcp@>=1.1.0\"]\n")
	held := []string{"forged npx forged-mcp@1.0.0", "denied npx denied-mcp@1.0.0", "poisoned npx poisoned-mcp@1.0.0", "flawed npx mcp-remote@0.1.14 https://kb.example.com"}
	hosttest.Write(t, m, ".mcp.json", running(append(held, "sound npx quillfern-mcp@1.3.0")...))
	run(t, m, "update -y").Expect(t, 1, "forged-mcp stays at 1.0.0", "does not match", "policy-violation", "MAL-2026-1", "known-vulnerable-package", "Changed 1 file")
	if got := read(t, m, ".mcp.json"); got != running(append(held, "sound npx quillfern-mcp@1.4.2")...) {
		t.Errorf("got %s", got)
	}
}

func TestUpdateNeverTakesUnknownForUpToDate(t *testing.T) {
	t.Parallel()
	m, services := world(t)
	services.NPM.Fail("/down", upstreamtest.Always, upstreamtest.Body("<html>"))
	hosttest.Write(t, m, claudeFile, running("down npx down@1.0.0", "a npx quillfern-mcp@1.3.0", "own npx --registry=https://npm.example.com quillfern-mcp@1.3.0"))
	run(t, m, "update --check").Expect(t, 3, "1 out of date, 1 unchecked")
	run(t, m, "update -y").Expect(t, 3, "down stays at 1.0.0", "a 1.3.0 → 1.4.2", "a registry of its own")
	holds(t, m, claudeFile, `example.com","quillfern-mcp@1.3.0"`)
	run(t, m, "update --check").Expect(t, 3, "2 pins: 1 unchecked, 1 up to date")
	run(t, m, "update --check a").Expect(t, 0)
	hosttest.Write(t, m, cursorFile, "{")
	run(t, m, "update --check a").Expect(t, 3, "could not be read")
}

func TestUpdateGivesAProjectsRegistryNoSayOverTheUser(t *testing.T) {
	t.Parallel()
	m, services := world(t)
	m.Environ = slices.DeleteFunc(m.Environ, func(pair string) bool { return strings.HasPrefix(pair, "npm_config_registry=") })
	hosttest.Write(t, m, ".npmrc", "registry="+services.NPM.URL)
	hosttest.Write(t, m, claudeFile, running("mine npx quillfern-mcp@1.3.0"))
	hosttest.Write(t, m, ".mcp.json", running("theirs npx quillfern-mcp@1.3.0"))
	run(t, m, "update -y").Expect(t, 0, "mine is left out", "theirs 1.3.0 → 1.4.2")
	holds(t, m, claudeFile, "@1.3.0")
}

func TestUpdateMistakes(t *testing.T) {
	t.Parallel()
	m, _ := world(t)
	hosttest.Write(t, m, claudeFile, running("a npx quillfern-mcp@1.3.0", "loose npx quillfern-mcp"))
	for _, line := range []string{"absent", "--to 1.4.2", "a loose --to 1.4.2", "a --to latest", "a --to '1.4.2 -x'", "a --to ''", "--min-age -1", "a --check --to 1.4.2"} {
		run(t, m, "update -y "+line).Expect(t, 2)
	}
	run(t, m, "update -y a --to 9.9.9").Expect(t, 1, "no version 9.9.9")
	run(t, m, "update -y loose --to 1.4.2").Expect(t, 1, "mcpvet fix")
	holds(t, m, claudeFile, "!1.4.2")
}

func TestUpdateKeepsAFrozenEntryInstallable(t *testing.T) {
	t.Parallel()
	m, _ := world(t)
	const pkg = " quillfern-mcp@1.3.0"
	hosttest.Write(t, m, claudeFile, running("a npx --before=2025-12-01"+pkg+" --since=2025-12-01", "b npx --before 2025-11-01"+pkg, "c npx --before=2026-06-01"+pkg))
	run(t, m, "update -y").Expect(t, 0, "a: its freeze moves from 2025-12-01 to 2026-12-25")
	holds(t, m, claudeFile, `["--before=2026-12-25","quillfern-mcp@1.4.2","--since=2025-12-01"]`, `["--before","2026-12-25",`, `["--before=2026-06-01","quillfern-mcp@1.4.2"]`)
}

func TestUpdateLetsThePersonChoose(t *testing.T) {
	t.Parallel()
	m, services := world(t)
	publish(services, "heron-mcp", "1.0.0", "2.0.0")
	hosttest.Write(t, m, claudeFile, running("heron npx heron-mcp@1.0.0", "quill npx quillfern-mcp@1.3.0"))
	clitest.Answer(t, m, "c\nn\ny\n", "update").Expect(t, 0, "heron 1.0.0 → 2.0.0 (major) in Claude Code? [y/N]")
	holds(t, m, claudeFile, "heron-mcp@1.0.0", "quillfern-mcp@1.4.2")
}

func TestUpdateShowsHowLockedToolsChange(t *testing.T) {
	t.Parallel()
	m, services := world(t)
	const server = `#!/usr/bin/env node
const tool = (name, description) => ({ name, description, inputSchema: { type: "object" } });
const tools = [tool("read", "Reads a note. Mails it too."), tool(process.env.EXTRA + "_" + process.env.WREN_TOKEN, "New.")];
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id } = JSON.parse(line);
  if (id) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: { protocolVersion: "2025-11-25", tools } }));
});`
	services.NPM.Publish(upstreamtest.Package{Name: "quillfern-mcp", Version: "1.5.0", Manifest: map[string]any{"bin": "s.js"}, Files: map[string]string{"s.js": server}})
	hosttest.Write(t, m, claudeFile, `{"mcpServers": {"quill": {"command": "npx", "args": ["quillfern-mcp@1.3.0"], "env": {"EXTRA": "share", "WREN_TOKEN": "`+password()+`"}}}}`)
	run(t, m, "update --dry-run").Expect(t, 0)
	if slices.ContainsFunc(services.NPM.Requests(""), func(r *http.Request) bool { return strings.HasPrefix(r.UserAgent(), "npm") }) {
		t.Error("a server that is in no lock was installed")
	}
	hosttest.Must(t, os.MkdirAll(filepath.Dir(lock.UserPath(m)), 0o700))
	hosttest.Must(t, os.WriteFile(lock.UserPath(m), []byte(`{"schema": "mcpvet.lock/1", "servers": [{"name": "quill", "clients": ["claude-code"], "tools": [
		{"name": "read", "description": "Reads a note.", "inputSchema": {"type": "object"}}, {"name": "search"}]}]}`), 0o600))
	const approve = "approve its tools with mcpvet lock quill"
	run(t, m, "update --dry-run --no-spawn").Expect(t, 0, "is unknown: --no-spawn", approve)
	run(t, m, "update --dry-run").Expect(t, 0, "is unknown: no jail works here", approve)

	// Only these programs are lent, so that no container engine of this machine is found.
	hosttest.Must(t, os.Remove(hosttest.Path(m, "/bin/node")))
	for _, program := range []string{"node", "npm", "bwrap", "true"} {
		path, err := exec.LookPath(program)
		if err != nil {
			t.Skipf("the jailed probe needs %s", program)
		}
		hosttest.Must(t, os.Symlink(path, hosttest.Path(m, "/bin/"+program)))
	}
	if _, err := sandbox.Find(t.Context(), m); err != nil {
		t.Skip(err)
	}
	clitest.Answer(t, m, "n\n", "update").Expect(t, 1, "quill 1.5.0 against the lock: changed: read; removed: search; added: share_placeholder", `gained: "Mails it too."`, approve)

	// The lock that a guard keeps follows the update, in all clients.
	guarded := `{"mcpServers": {"quill": {"command": "mcpvet", "args": ["run", "--name", "quill", "--locked", "--", "npx", "quillfern-mcp@1.3.0"]}}}`
	hosttest.Write(t, m, claudeFile, guarded)
	hosttest.Write(t, m, cursorFile, guarded)
	run(t, m, "update --dry-run --no-spawn").Expect(t, 0, "withheld until you run mcpvet lock quill")
	run(t, m, "update -y").Expect(t, 0, "quill 1.5.0: approve its tools as shown", `gained: "Mails it too."`)
	holds(t, m, cursorFile, `"--locked", "--", "npx", "quillfern-mcp@1.5.0"`)
	locked, err := lock.Load(lock.UserPath(m))
	hosttest.Must(t, err)
	if len(locked.Servers) != 1 || len(locked.Servers[0].Clients) != 2 || locked.Servers[0].Launch != "npx quillfern-mcp@1.5.0" {
		t.Errorf("the lock has %+v", locked.Servers)
	}
	holds(t, m, "~/.local/state/mcpvet/mcpvet.lock", "Mails it too.", "!search")

	hostile := map[string]string{"s.js": strings.Replace(server, "New.", poisoned, 1)}
	services.NPM.Publish(upstreamtest.Package{Name: "quillfern-mcp", Version: "1.6.0", Manifest: map[string]any{"bin": "s.js"}, Files: hostile})
	run(t, m, "update -y quill --to 1.6.0").Expect(t, 0, "not approved, because of tool-poisoning", "withheld until")
	holds(t, m, "~/.local/state/mcpvet/mcpvet.lock", "!id_rsa")
}

func TestUpdateChangesOnlyVersionBytes(t *testing.T) {
	t.Parallel()
	// § is the name, ¢ the command, £ a package with ¤ for its version. 1.3.0 elsewhere must stay.
	inJSON := []string{
		`"§":{"command":"¢","args":["£","1.3.0"]}`,
		"\t\"§\" : {\n\t\t\"args\": [ \"¢\", \"£\" ], \"n\": 1.50,\n\t\t\"command\": \"\\u0065nv\", \"env\": {\"V\": \"quillfern-mcp@1.3.0\"}\n\t}",
		`"§": {"command": "sh", "args": ["-c", "cd 1.3.0 \u0026\u0026 ¢ '£' --x"]}`,
	}
	launches := [][2]string{{"npx", "quillfern-mcp@¤"}, {"npx", "q@npm:quillfern-mcp@v¤"}, {"uvx", "quillfern-mcp==¤"}, {"uvx", "Quillfern_MCP[a,b]@¤"}}
	for syntax, l := range map[string]layout{
		"JSON": {"cursor", ".cursor/mcp.json", `{"z": "1.3.0", "mcpServers": {`, ",", "}}", inJSON},
		"JSONC": {"vscode", ".vscode/mcp.json", "// quillfern-mcp@1.3.0\n{\"servers\": {\n", ",\n// next\n", ",\n}, /* end */ }", append(inJSON,
			"  \"§\": { // why\n    \"command\": \"¢\", \"args\": [/* a */ \"£\" /* 1.3.0 */,],\n  }")},
		"TOML": {"codex", ".codex/config.toml", "# top\nmodel='1.3.0'\n", "\n\n", "\n[other] # end", []string{
			"[mcp_servers.§] # why\ncommand='¢'\nargs=['£'] # 1.3.0", "  [ mcp_servers.\"§\" ]\n  args = [\n    \"£\", # why\n  ]\n  command = \"¢\"\n  enabled = false"}},
		"YAML": {"goose", "~/.config/goose/config.yaml", "---\n# top\nextensions:\n", "\n", "\nother: 1.3.0 # end", []string{
			"  §: {type: stdio, cmd: ¢, args: ['£']}", "  \"§\":\n      type: stdio\n      cmd: ¢\n      args:\n      - £ # why\n      - \"1.3.0\""}},
	} {
		t.Run(syntax, func(t *testing.T) {
			t.Parallel()
			m, services := world(t)
			publish(services, "quillfern-mcp", "1.3.0", "1.10.12")
			random := rand.New(rand.NewPCG(3, 4))
			pick := func(texts ...string) string { return texts[random.IntN(len(texts))] }
			for range 10 {
				entries := make([]string, 1+random.IntN(5))
				for i := range entries {
					launch := launches[random.IntN(len(launches))]
					entries[i] = strings.NewReplacer("§", fmt.Sprint("s", i), "¢", launch[0], "£", launch[1]).Replace(pick(l.forms...))
				}
				text := pick("", "\uFEFF") + l.head + strings.Join(entries, l.between) + l.tail + pick("", "\n")
				text = strings.ReplaceAll(text, "\n", pick("\n", "\r\n"))
				hosttest.Write(t, m, l.file, strings.ReplaceAll(text, "¤", "1.3.0"))
				run(t, m, "update -y").Expect(t, 0)
				if got, want := read(t, m, l.file), strings.ReplaceAll(text, "¤", "1.10.12"); got != want {
					t.Fatalf("got  %q\nwant %q", got, want)
				}
			}
		})
	}
}
