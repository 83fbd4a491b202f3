package inventory

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
)

type files map[string]string

func (f files) machine(t *testing.T) host.Machine {
	m := hosttest.New(t)
	m.Environ = append(m.Environ, "VERSION=1")
	for path, content := range f {
		hosttest.Write(t, m, path, strings.ReplaceAll(content, "HOME", m.Home))
	}
	return m
}

// running names the entries that load, with ? for one that waits. It holds that each obstacle comes with a step.
func running(t *testing.T, inv *Inventory) string {
	var names []string
	for _, s := range inv.Servers {
		status := s.Status()
		if (status.State == Off || s.Waiting != "") && s.NextStep() == "" {
			t.Errorf("%s has no step for: %s", s.Name, status.Reason)
		}
		if status.State == Loads && s.Waiting != "" {
			names = append(names, s.Name+"?")
		} else if status.State == Loads {
			names = append(names, s.Name)
		}
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

type settingsCase struct {
	name  string
	files files
	want  string
}

func expectRunning(t *testing.T, shared files, cases []settingsCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			for path, content := range shared {
				if _, replaced := c.files[path]; !replaced {
					c.files[path] = content
				}
			}
			if got := running(t, Load(c.files.machine(t), Options{}).ByReader()); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

const threeServers = `{"mcpServers": {"a": {"command": "a-mcp", "args": ["-v", "${VERSION}"]}, "b": {"command": "b-mcp"},
	"web": {"type": "http", "url": "https://api.example.com/v1/mcp"}}}`

func allowing(items string) string { return `{"allowedMcpServers": [` + items + `]}` }
func denying(items string) string  { return `{"deniedMcpServers": [` + items + `]}` }

func TestClaudeCodesLists(t *testing.T) {
	const user, admin, dropIn = "~/.claude/settings.json", "/etc/claude-code/managed-settings.json", "/etc/claude-code/managed-settings.d/10.json"
	a, b := allowing(`{"serverName": "a"}`), allowing(`{"serverName": "b"}`)
	expectRunning(t, files{"~/.claude.json": threeServers}, []settingsCase{
		{"united", files{admin: a, user: b}, "a b"},
		{"drop-in", files{admin: a, dropIn: b}, "a b"},
		{"empty", files{admin: allowing("")}, ""},
		{"BOM and CRLF", files{admin: "\ufeff" + a + "\r\n"}, "a"},
		{"managed only", files{admin: a, user: b, dropIn: `{"allowManagedMcpServersOnly": true}`}, "a"},
		{"managed only is not the user's to set", files{admin: a, user: `{"allowManagedMcpServersOnly": true, ` + b[1:]}, "a b"},
		{"a checkout has no say", files{admin: a, ".claude/settings.json": b}, "a"},
		{"a command voids names", files{admin: allowing(`{"serverName": "b"}, {"serverName": "web"}, {"serverCommand": ["a-mcp", "-v", "1"]}`)}, "a web"},
		{"a URL voids names", files{admin: allowing(`{"serverName": "b"}, {"serverName": "web"}, {"serverUrl": "https://b.example"}`)}, "b"},
		{"no path", files{admin: allowing(`{"serverUrl": "https://*.Example.com"}`)}, "web"},
		{"not the apex", files{admin: allowing(`{"serverUrl": "https://*.api.example.com/*"}`)}, ""},
		{"a host's star stays in the host", files{admin: allowing(`{"serverUrl": "https://*/mcp"}`)}, ""},
		{"any port", files{admin: denying(`{"serverUrl": "*://api.example.com:*/*"}`)}, "a b"},
		{"deny wins", files{admin: a, user: denying(`{"serverName": "a"}`)}, ""},
		{"a bad item is dropped", files{admin: denying(`{"name": "a"}, {"serverName": "b"}`)}, "a web"},
		{"malformed", files{dropIn: "{"}, ""},
		{"empty managed-mcp.json", files{"/etc/claude-code/managed-mcp.json": `{"mcpServers": {}}`}, ""},
		{"managed servers need no allowing", files{"/etc/claude-code/managed-mcp.json": plain, admin: a}, "wren"},
	})
}

func TestCopilotsLists(t *testing.T) {
	const admin = "/etc/github-copilot/managed-settings.json"
	expectRunning(t, files{"~/.copilot/mcp-config.json": threeServers}, []settingsCase{
		{"the user's list is ignored", files{admin: allowing(`{"serverName": "a"}`), "~/.copilot/settings.json": allowing(`{"serverName": "b"}`)}, "a"},
		{"denied", files{admin: denying(`{"serverUrl": "https://api.example.com"}`)}, "a b"},
		{"any port is not none", files{admin: denying(`{"serverUrl": "*://api.example.com:*/*"}`)}, "a b web"},
		{"a bad item", files{admin: denying(`{"name": "a"}`)}, ""},
		{"malformed", files{admin: "{"}, ""},
	})
}

func TestCodexsManagedFiles(t *testing.T) {
	const required, managed = "/etc/codex/requirements.toml", "/etc/codex/managed_config.toml"
	config := "[mcp_servers.a]\ncommand = 'npx'\nargs = ['-y', 'pkg@1.2']\n[mcp_servers.web]\nurl = 'https://example.com/mcp'\n"
	withArgs := func(args string) string {
		return "[mcp_servers.a]\nidentity.command = {executable = 'npx', args = [{match = 'exact', value = '-y'}" + args + "]}\n"
	}
	expectRunning(t, files{"~/.codex/config.toml": config}, []settingsCase{
		{"no list", files{required: "allowed_sandbox_modes = ['read-only']\n"}, "a web"},
		{"empty", files{required: "[mcp_servers]\n"}, ""},
		{"any arguments", files{required: "[mcp_servers.a]\nidentity.command = 'npx'\n"}, "a"},
		{"another command", files{required: "[mcp_servers.a]\nidentity.command = 'uvx'\n"}, ""},
		{"no wildcard", files{required: "[mcp_servers.'*']\nidentity.command = 'npx'\n"}, ""},
		{"regex", files{required: withArgs(`, {match = 'regex', expression = 'pkg@1\..*'}`)}, "a"},
		{"regex of a part", files{required: withArgs(`, {match = 'regex', expression = 'pkg'}`)}, ""},
		{"fewer arguments", files{required: withArgs("")}, ""},
		{"prefix", files{required: "[mcp_servers.web]\nidentity.url = {match = 'prefix', value = 'https://example.com/'}\n"}, "web"},
		{"malformed", files{required: "[mcp_servers\n"}, ""},
		{"switched off", files{managed: "[mcp_servers.a]\nenabled = false\n"}, "web"},
		{"changed and required", files{managed: "[mcp_servers.a]\ndisabled_tools = ['x']\n", required: "[mcp_servers.a]\nidentity.command = 'npx'\n"}, "a"},
		{"a server that the user lacks", files{managed: "[mcp_servers.gone]\nenabled = false\n"}, ""},
	})
}

func TestGeminisLists(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	const user, admin = "~/.gemini/settings.json", "/etc/gemini-cli/settings.json"
	allowed := func(names string) string { return `{"mcp": {"allowed": [` + names + `]}}` }
	own := func(names string) string { return `{"mcp": {"allowed": [` + names + `]}, ` + threeServers[1:] }
	expectRunning(t, files{"~/.gemini/trustedFolders.json": `{"HOME": "TRUST_FOLDER"}`}, []settingsCase{
		{"intersected", files{admin: allowed(`"a", "b"`), user: own(`"B", "web"`)}, "b"},
		{"nothing shared", files{admin: allowed(`"a"`), user: own(`"b"`)}, "a b web"},
		{"exact case", files{user: own(`"A", "b"`)}, "b"},
		{"switched off", files{user: threeServers, "~/.gemini/mcp-server-enablement.json": `{"a": {"enabled": false}}`}, "b web"},
	})
}

func TestTrustAndApproval(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	const folders, accepted = "~/.gemini/trustedFolders.json", `{"projects": {"HOME": {"hasTrustDialogAccepted": true}}}`
	const approveAll = `{"enableAllProjectMcpServers": true}`
	expectRunning(t, nil, []settingsCase{
		{"Claude Code asks", files{".mcp.json": plain}, "wren?"},
		{"approved by name", files{".mcp.json": plain, "~/.claude.json": `{"projects": {"HOME/project": {"enabledMcpjsonServers": ["wren"]}}}`}, "wren"},
		{"a checkout approves itself", files{".mcp.json": plain, ".claude/settings.json": approveAll}, "wren?"},
		{"a trusted one does", files{".mcp.json": plain, ".claude/settings.json": approveAll, "~/.claude.json": accepted}, "wren"},
		{"Copilot borrows the file", files{".mcp.json": plain, "~/.claude/settings.json": approveAll, "~/.copilot/config.json": "{}"}, "wren wren?"},
		{"Copilot trusts", files{".github/mcp.json": plain, "~/.copilot/config.json": "// mine\n" + `{"trustedFolders": ["HOME"]}`}, "wren"},
		{"Codex asks, and keeps the user's", files{".codex/config.toml": table, "~/.codex/config.toml": table}, "wren wren?"},
		{"Gemini asks", files{"~/.gemini/settings.json": plain}, "wren?"},
		{"the longest rule", files{"~/.gemini/settings.json": plain, folders: `{"HOME/project": "DO_NOT_TRUST", "HOME": "TRUST_FOLDER"}`}, "wren?"},
		{"a neighbour", files{"~/.gemini/settings.json": plain, folders: `{"HOME/proj": "TRUST_FOLDER"}`}, "wren?"},
		{"a checkout trusts itself", files{".gemini/settings.json": `{"security": {"folderTrust": {"enabled": false}}, ` + plain[1:]}, "wren?"},
		{"untrusted and broken", files{"~/.gemini/settings.json": "\ufeff" + plain, "~/.gemini/extensions/x/gemini-extension.json": threeServers}, ""},
	})
}

func TestClaudeCodesFolders(t *testing.T) {
	const agent = "---\nname: a\nmcpServers:\n  - wren: {command: wren-mcp}\n---\n"
	mine := func(more files) files {
		more["~/.claude/skills/x/.mcp.json"], more["~/.claude/skills/x/.claude-plugin/plugin.json"] = plain, `{"name": "kit"}`
		return more
	}
	const off = `{"enabledPlugins": {"kit@skills-dir": false}}`
	expectRunning(t, nil, []settingsCase{
		{"a skill's plugin", mine(files{"~/.claude/skills/README.md": ""}), "plugin:kit:wren"},
		{"switched off", mine(files{"~/.claude/settings.json": off}), ""},
		{"a checkout has no say", mine(files{".claude/settings.json": off}), "plugin:kit:wren"},
		{"nested agent", files{"~/.claude/agents/team/review/a.md": agent}, "wren"},
	})
	m := files{".claude/skills/kit/.claude-plugin/plugin.json": plain, ".claude/agents/team/a.md": agent}.machine(t)
	hosttest.Must(t, os.Symlink("..", hosttest.Path(m, ".claude/agents/team/loop")))
	for _, options := range []Options{{}, {ProjectOnly: true}} {
		inv := Load(m, options)
		if len(inv.Servers) != 2 || len(inv.Files) != 2 || !inv.Servers[0].Checkout || !inv.Servers[1].Checkout {
			t.Errorf("with %+v: want two entries of the checkout, got %s", options, describe(m, options))
		}
	}
}

func TestRulesOutsideTheEntry(t *testing.T) {
	const opencode, gemini = "~/.config/opencode/opencode.json", "~/.gemini/settings.json"
	rule := func(server, tool, decision, priority string) string {
		return "[[rule]]\nmcpName = '" + server + "'\ntoolName = '" + tool + "'\ndecision = '" + decision + "'\npriority = " + priority + "\n"
	}
	for _, c := range []settingsCase{
		{"any server's tool", files{"~/.claude.json": plain, "~/.claude/settings.json": `{"permissions": {"deny": ["mcp__*__get_item", "Bash(*)"]}}`}, "read"},
		{"an administrator's policy wins", files{
			gemini: plain, "/etc/gemini-cli/policies/a.toml": rule("*", "*", "deny", "1") + rule("wren", "get.item", "ask_user", "2"),
			"~/.gemini/policies/a.toml": rule("wren", "read", "allow", "999"),
		}, "get.item"},
		{"some calls", files{gemini: plain, "~/.gemini/policies/a.toml": rule("wren", "read", "deny", "1") + "argsPattern = 'x'\n"}, "read get.item"},
		{"a longer server name", files{opencode: strings.Replace(listForm, "wren", "git_hub", 1), "opencode.json": `{"tools": {"git_*": false}}`}, ""},
		{"the administrator's file is last", files{opencode: listForm, "opencode.json": `{"tools": {"wren_read": true}}`, "/etc/opencode/opencode.json": `{"tools": {"wren_read": false}}`}, "get.item"},
		{"a pattern keeps its place", files{opencode: `{"tools": {"wren_*": true, "wren_read": true}, ` + listForm[1:], "opencode.json": `{"tools": {"wren_*": false}}`}, "read"},
	} {
		s := Load(c.files.machine(t), Options{}).Servers[0]
		got := slices.DeleteFunc([]string{"read", "get.item"}, func(tool string) bool { return !s.Filter.Permits(tool) })
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestWhenToolsAreDeferred(t *testing.T) {
	for _, c := range []struct {
		id            string
		count, exempt int
		want          client.Loading
	}{
		{"copilot", 13, 0, client.Upfront}, {"copilot", 14, 0, client.Deferred}, {"gemini", 99, 0, client.Upfront},
		{"claude-code", 5, 0, client.Deferred}, {"claude-code", 5, 2, client.Mixed}, {"claude-code", 5, 5, client.Upfront},
	} {
		if got := known.ByID(c.id).Tools.LoadingOf(c.count, c.exempt); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
	m := files{"~/.claude.json": `{"mcpServers": {"a": {"command": "x", "alwaysLoad": true}, "b": {"command": "x"}}}`}.machine(t)
	if found := Load(m, Options{}).Servers; !found[0].AlwaysLoaded || found[1].AlwaysLoaded {
		t.Error("alwaysLoad does not exempt just its own entry")
	}
}
