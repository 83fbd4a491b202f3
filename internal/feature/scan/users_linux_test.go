package scan_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
)

const ann, bob, cy, team = 41001, 41002, 41003, 41100

// severalUsers is a scratch machine with its own passwd file. Root's home is closed, and cy is in no file.
func severalUsers(t *testing.T) host.Machine {
	m := machine(t)
	hosttest.Write(t, m, "/etc/passwd", fmt.Sprintf("# people\nroot:x:0:0::/root:/bin/sh\nbin:x:2:2::/bin:/bin/false\n+::::::\n"+
		"ann:x:%d:%[1]d::/home/ann:/bin/sh\nbob:x:%d:%[2]d::/people/bob:/bin/sh\ngone:x:41009:1::/home/gone:/bin/sh\n", ann, bob))
	hosttest.Write(t, m, "/etc/group", fmt.Sprintf("team:x:%d:dee,ann\n", team))
	for _, home := range []string{"/root", "/home/ann", "/people/bob", "/home/cy"} {
		hosttest.Write(t, m, home+"/.profile", "")
	}
	if os.Geteuid() != 0 || os.Chown(hosttest.Path(m, "/home/ann"), ann, ann) != nil {
		t.Skip("only root can take on another user's rights")
	}
	for _, open := range []string{"/..", "/", "/home", "/people", "/etc"} {
		hosttest.Must(t, os.Chmod(hosttest.Path(m, open), 0o755))
	}
	m.Home = hosttest.Path(m, "/root")
	m.WorkDir, m.Project = m.Home, m.Home
	return m
}

func give(t *testing.T, m host.Machine, folder string, uid, gid int, mode fs.FileMode) {
	hosttest.Must(t, filepath.WalkDir(hosttest.Path(m, folder), func(path string, entry fs.DirEntry, _ error) error {
		if entry.Type() != fs.ModeSymlink {
			hosttest.Must(t, os.Chmod(path, mode))
		}
		return os.Lchown(path, uid, gid)
	}))
}

func settle(t *testing.T, m host.Machine) {
	for home, uid := range map[string]int{"/home/ann": ann, "/people/bob": bob, "/home/cy": cy} {
		give(t, m, home, uid, uid, 0o700)
	}
}

func TestAllUsersPutsTheUserOnEachRow(t *testing.T) {
	m := severalUsers(t)
	for _, home := range []string{"/root", "/home/ann", "/people/bob", "/home/cy", "/bin"} {
		hosttest.Write(t, m, home+"/.cursor/mcp.json", config(npx("mail", "mail")))
	}
	hosttest.Write(t, m, "/people/bob/.config/mcpvet/policy.toml", "[[ignore]]\nserver = '*'\nreason = 'r'")
	hosttest.Write(t, m, "/root/closed.toml", "deny.packages = ['npm:mail']")
	settle(t, m)
	_, r := findings(t, m, "--all-users")
	var rows []string
	marks := map[string]bool{}
	for i, f := range r.Findings {
		rows, marks[f.Fingerprint] = append(rows, f.User+" "+r.Files[i].User), true
	}
	expect(t, rows, "ann ann", "cy cy", "bob bob", "root root")
	if len(marks) != 4 || len(r.Users) != 4 || r.Home != "" {
		t.Errorf("%d fingerprints, users %v, home %q", len(marks), r.Users, r.Home)
	}
	for format, want := range map[string]string{
		"--strict=false": "bob mail npm mail cursor", "--json": `"user": "bob"`, "--jsonl": `"user":"bob"`, "--md": "| bob | mail |",
		"--html": "<small>bob: npm mail", "--sarif": "For bob, mail", "--cyclonedx": `"name": "mcpvet:user", "value": "bob"`,
	} {
		clitest.Run(t, m, "--all-users", format).Expect(t, 0, want)
	}
	clitest.Run(t, m, "--all-users", "--policy", "closed.toml").Expect(t, 1, "4 high")
	hosttest.Write(t, m, "~/pc.json", clitest.Run(t, m, "export", "--all-users", "--machine", "pc").Fits(t, "report").Stdout)
	clitest.Run(t, m, "merge", "pc.json", "--package", "mail").Expect(t, 0, "pc (ann), pc (bob), pc (cy), pc (root)", "4 medium")
	clitest.Run(t, m, "merge", "pc.json", "--json").Fits(t, "report")
}

func TestRootReadsNothingForAUserThatTheUserCouldNot(t *testing.T) {
	m := severalUsers(t)
	at := func(name string) string { return hosttest.Path(m, name) }
	link := func(name, target string) {
		hosttest.Must(t, os.MkdirAll(filepath.Dir(at(name)), 0o700))
		hosttest.Must(t, os.Symlink(target, at(name)))
	}
	for _, file := range []string{"/root/vault/mcp.json", "/root/vault/.mcp.json", "/people/bob/vault/.mcp.json", "/wheel/mcp.json"} {
		hosttest.Write(t, m, file, config(npx("closed", "closed@1.0.0")))
	}
	give(t, m, "/root/vault", 0, 0, 0o755)
	give(t, m, "/wheel", 0, os.Getegid(), 0o750)
	t.Chdir(at("/root/vault"))
	hosttest.Write(t, m, "/team/.mcp.json", config(npx("shared", "shared@1.0.0")))
	give(t, m, "/team", 0, team, 0o750)

	link("/home/ann/.mcp.json", at("/root/vault/.mcp.json"))
	link("/home/ann/.cursor", at("/root/vault"))
	link("/home/ann/.lmstudio/mcp.json", at("/wheel/mcp.json"))
	link("/home/ann/.config/Claude/claude_desktop_config.json", "/proc/self/cwd/mcp.json")
	link("/home/ann/work/linked", at("/root/vault"))
	link("/home/ann/work/app/.mcp.json", at("/root/vault/.mcp.json"))
	link("/people/hop", at("/home/ann/work/linked"))
	hosttest.Write(t, m, "/home/ann/.claude.json", naming(at("/root/vault"), at("/people/bob/vault"), at("/home/ann/work/linked"), at("/team")))
	hosttest.Write(t, m, "/home/ann/.claude/plugins/installed_plugins.json",
		fmt.Sprintf(`{"version": 2, "plugins": {"p@m": [{"scope": "user", "installPath": %q}]}}`, at("/root/vault")))
	hosttest.Write(t, m, "/home/cy/.claude.json", naming(at("/team")))
	// Root has worked in ann's folders.
	hosttest.Write(t, m, "/root/.claude.json", naming(at("/home/ann/work/app"), at("/home/ann/work/linked"), at("/people/hop")))
	settle(t, m)

	groups, _ := os.Getgroups()
	_, r := findings(t, m, "--all-users", "--all-projects")
	if len(r.Servers) != 1 || r.Servers[0].Name != "shared" || r.Servers[0].User != "ann" {
		t.Errorf("got %+v", r.Servers)
	}
	var refused []string
	for _, f := range r.Findings {
		refused = append(refused, f.User+" "+strings.TrimPrefix(string(f.File), m.SystemRoot))
	}
	for _, want := range []string{
		"ann /home/ann/.mcp.json", "ann /home/ann/.cursor/mcp.json", "ann /home/ann/.lmstudio/mcp.json", "ann /root/vault",
		"ann /home/ann/.config/Claude/claude_desktop_config.json", "ann /root/vault/.mcp.json", "ann /people/bob/vault",
		"ann /home/ann/work/linked", "cy /team", "root /home/ann/work/app/.mcp.json", "root /home/ann/work/linked", "root /people/hop",
	} {
		if !slices.Contains(refused, want) {
			t.Errorf("no finding on %s among %q", want, refused)
		}
	}
	if _, own := findings(t, m, "--all-projects"); len(own.Servers) > 0 {
		t.Errorf("root's own projects give %+v", own.Servers)
	}
	after, _ := os.Getgroups()
	if dir, _ := os.Getwd(); os.Geteuid() != 0 || os.Getegid() != os.Getgid() || !slices.Equal(groups, after) || dir != at("/root/vault") {
		t.Errorf("the process is left as %d:%d %v in %s", os.Geteuid(), os.Getegid(), after, dir)
	}
}

func TestNoVariableOfRootsCounts(t *testing.T) {
	m := severalUsers(t)
	hosttest.Write(t, m, "/home/ann/.codex/config.toml", "[mcp_servers.a]\ncommand = 'only-on-her-path'")
	hosttest.Write(t, m, "/home/ann/.claude.json", config(withToken("a7Kq2x"), `"b": {"command": "npx", "args": ["b@1.0.0"], "env": {"K": "${HERS}"}}`))
	hosttest.Write(t, m, "/root/moved/config.toml", "[mcp_servers.moved]\ncommand = 'npx'")
	settle(t, m)
	bare := clitest.Run(t, m, "--all-users", "--json").Expect(t, 1, `"name": "a"`).Stdout
	m.Environ = []string{
		"HERS=1", "CODEX_HOME=" + hosttest.Path(m, "/root/moved"), "ROOTS_TOKEN=ghp" + "_" + strings.Repeat("a7Kq2x", 6),
		"OPENCODE_CONFIG_CONTENT=" + `{"mcp": {"inline": {"type": "local", "command": ["x"]}}}`,
	}
	if got := clitest.Run(t, m, "--all-users", "--json").Stdout; got != bare || strings.Contains(got, "unset") || strings.Contains(got, "missing-command") {
		t.Errorf("got %s\nwant %s", got, bare)
	}
}

func TestRootsAdvisoriesAndTheMachinesPolicyJudgeEveryUser(t *testing.T) {
	m := severalUsers(t)
	hosttest.Write(t, m, "/home/ann/.cursor/mcp.json", config(npx("a", "wren-mcp@1.0.0"), npx("b", "denied@1.0.0")))
	hosttest.Write(t, m, "/home/ann/.local/state/mcpvet/advisories.db", "hers, and damaged")
	hosttest.Write(t, m, "/etc/mcpvet/policy.toml", "deny.packages = ['npm:denied']")
	record := hosttest.Write(t, m, "/root/record.json", `{"id": "MAL-2026-1", "modified": "2026-12-01T00:00:00Z", "summary": "Malicious code",
		"affected": [{"package": {"ecosystem": "npm", "name": "wren-mcp"}, "versions": ["1.0.0"]}]}`)
	settle(t, m)
	clitest.Run(t, m, "advisories", "update", "--from", record)
	got, _ := findings(t, m, "--all-users")
	file := hosttest.Path(m, "/home/ann/.cursor/mcp.json")
	expect(t, got, "critical known-malicious-package "+file, "high policy-violation "+file)
}

func TestAllUsersRefusesWhatItCannotDo(t *testing.T) {
	m := machine(t)
	clitest.Run(t, m, "--all-users", "--project", m.Project).Expect(t, 2, "--all-projects")
	m.OS = host.Windows
	clitest.Run(t, m, "--all-users").Expect(t, 2, "as each user")
}

func TestAllUsersOpensNoEnvFile(t *testing.T) {
	m := severalUsers(t)
	for _, home := range []string{"/root", "/home/ann"} {
		hosttest.Write(t, m, home+"/.cursor/mcp.json",
			config(fmt.Sprintf(`"a": {"command": "npx", "args": ["a@1.0.0"], "envFile": %q}`, hosttest.Path(m, "/root/absent.env"))))
	}
	settle(t, m)
	clitest.Run(t, m, "scan").Expect(t, 0, "its envFile does not exist")
	clitest.Run(t, m, "--all-users").Expect(t, 0, "2 entries", "no findings")
}
