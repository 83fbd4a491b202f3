package scan_test

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
)

const malware = "postmark-mcp@1.0.16"

func naming(folders ...string) string {
	return `{"projects": {"` + strings.Join(folders, `": {}, "`) + `": {}}}`
}

func TestAllProjectsReadsThoseThatTheClientsName(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	m := machine(t)
	at := func(name string) string { return hosttest.Path(m, "~/"+name) }
	hosttest.Write(t, m, "~/.claude.json", naming(m.Project, at("a"), at("a")+"/", at("gone"), "relative"))
	hosttest.Write(t, m, "~/.codex/config.toml", fmt.Sprintf("[projects.%q]\ntrust_level = 'trusted'", at("b")))
	hosttest.Write(t, m, "~/.gemini/trustedFolders.json", fmt.Sprintf(`{%q: "TRUST_FOLDER"}`, at("c")))
	hosttest.Write(t, m, "~/.copilot/config.json", fmt.Sprintf(`{"trustedFolders": [%q]}`, at("d")))
	hosttest.Write(t, m, "~/.config/Cursor/User/globalStorage/storage.json",
		fmt.Sprintf(`{"profileAssociations": {"workspaces": {"file://%s%%20f": "", "vscode-remote://ssh/x": ""}}}`, at("e")))
	var want []string
	for _, name := range []string{"a", "b", "c", "d", "e f", "unnamed"} {
		hosttest.Write(t, m, "~/"+name+"/.mcp.json", config(npx("mail", malware)))
		want = append(want, "critical known-malicious-package ~/"+name+"/.mcp.json")
	}
	clitest.Run(t, m).Expect(t, 0, "not read: 5 other projects", "--all-projects")
	clitest.Run(t, m, "--client", "codex").Expect(t, 0, "not read: 1 other project ")
	clitest.Run(t, m, "--json").Fits(t, "report").Expect(t, 0, `"projects_left_out": 5`)
	got, r := findings(t, m, "--all-projects")
	expect(t, got, want[:5]...)
	if r.Extent.LeftOut != 0 || len(r.Servers) != 5 {
		t.Errorf("%+v, and %d entries", r.Extent, len(r.Servers))
	}

	// A baseline of one project hides nothing in the next.
	clitest.Run(t, m, "export", "--all-projects", "-o", "known.json").Expect(t, 0)
	hosttest.Write(t, m, "~/.claude.json", naming(at("a"), at("unnamed")))
	got, _ = findings(t, m, "--all-projects", "--baseline", "known.json")
	expect(t, got, want[5])

	hosttest.Write(t, m, "~/.gemini/projects.json", "{")
	hosttest.Write(t, m, "~/.claude.json", "{")
	got, _ = findings(t, m, "--all-projects", "--client", "gemini", "--client", "claude-code")
	expect(t, slices.DeleteFunc(got, func(f string) bool { return slices.Contains(want, f) }),
		"high unreadable-config ~/.claude.json", "high unreadable-config ~/.gemini/projects.json")
	clitest.Run(t, m, "--all-projects").Expect(t, 1, "the projects that it names are unknown")
	for _, other := range []string{"--project-only", "-r", "--tracked", "known.json"} {
		clitest.Run(t, m, "scan", "--all-projects", other).Expect(t, 2)
	}
}

func TestEachProjectHasItsOwnPolicyAndDrift(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	m := machine(t)
	hosttest.Write(t, m, "~/.claude.json", naming(hosttest.Path(m, "~/a"), hosttest.Path(m, "~/b"), hosttest.Path(m, "~/c"), m.Home))
	hosttest.Write(t, m, "~/.cursor/mcp.json", config(npx("s", "s@1.0.0"), npx("u", "u")))
	hosttest.Write(t, m, ".mcpvet.toml", "deny.packages = ['npm:t']")
	hosttest.Write(t, m, "~/a/.mcp.json", config(npx("s", "s@2.0.0"), npx("t", "t@1.0.0")))
	hosttest.Write(t, m, "~/b/.mcp.json", config(npx("t", "t@2.0.0")))
	hosttest.Write(t, m, "~/b/.mcpvet.toml", "deny.packages = ['npm:t', 'npm:s']")
	hosttest.Write(t, m, "~/c/.mcp.json", config(npx("t", "t@3.0.0")))
	hosttest.Write(t, m, "~/c/.mcpvet.toml", "[")
	got, _ := findings(t, m, "--all-projects")
	expect(t, got, "high policy-violation ~/b/.mcp.json", "high unreadable-config ~/c/.mcpvet.toml",
		"medium config-drift ~/.cursor/mcp.json", "medium unpinned-package ~/.cursor/mcp.json")
}

func TestAStandInHomeLeadsIntoNoRealOne(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	m := machine(t)
	hosttest.Write(t, m, "/etc/passwd", fmt.Sprintf("ann:x:%d:%d::/home/ann:/bin/sh\n", os.Getuid(), os.Getgid()))
	hosttest.Write(t, m, "/home/ann/.cursor/mcp.json", config(npx("mail", malware)))
	hosttest.Write(t, m, "/root/.mcp.json", config(npx("mail", malware)))
	hosttest.Write(t, m, "/copy/.cursor/mcp.json", config(npx("own", "own")))
	link := hosttest.Path(m, "/copy/link")
	hosttest.Must(t, os.Symlink(hosttest.Path(m, "/home/ann"), link))
	hosttest.Write(t, m, "/copy/.claude.json", naming(hosttest.Path(m, "/home/ann"), hosttest.Path(m, "/root"), link))
	args := []string{"--all-users", "--all-projects", "--home", hosttest.Path(m, "/copy")}
	clitest.Run(t, m, args...).Expect(t, 0, "reads that home alone", "3 projects in this machine's real homes")
	if _, r := findings(t, m, args...); len(r.Servers) != 1 || r.Servers[0].User != "copy" {
		t.Errorf("got %+v", r.Servers)
	}
}

func TestNamesakesHaveRowsOfTheirOwn(t *testing.T) {
	m := machine(t)
	hosttest.Write(t, m, "a/.mcp.json", config(npx("mail", "innocent@1.0.0")))
	hosttest.Write(t, m, "b/.mcp.json", config(npx("mail", malware)))
	clitest.Run(t, m, "scan", "-r").Expect(t, 1, "mail npm innocent claude-code mail npm postmark-mcp claude-code")
	clitest.Run(t, m, "export", "-r", "-o", "r.json").Expect(t, 0)
	for _, args := range [][]string{{"scan", "-r", "--html"}, {"merge", "r.json", "--html"}} {
		page := clitest.Run(t, m, args...).Expect(t, 1, `data-severity="critical" data-server="mail (npm postmark-mcp)"`).Stdout
		for runs, want := range map[string]bool{"npm innocent": false, "npm postmark-mcp": true} {
			_, row, found := strings.Cut(page, "<b>mail</b><small>"+runs)
			if row, _, _ = strings.Cut(row, "</tr>"); !found || strings.Contains(row, "critical") != want {
				t.Errorf("%v: the row of %s is %q", args, runs, row)
			}
		}
	}
}

func TestTrackedReadsWhatGitWouldCommit(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is missing")
	}
	for name, script := range map[string]string{
		"plain":    "git init -q; git add .",
		"extended": "git init -q; git add -N .",
		"packed":   "git init -q; git add .; git update-index --index-version 4",
		"sha256":   "git init -q --object-format=sha256; git add .",
		"split":    "git init -q; git add .; git update-index --split-index; touch z; git add z",
		"apart":    "git init -q --separate-git-dir ../store; git add .",
		"variable": "git init -q; git add .; mv .git/index .git/next",
	} {
		m := machine(t)
		hosttest.Write(t, m, ".gitignore", "/.mcp.json\n/.claude")
		hosttest.Write(t, m, ".a/"+strings.Repeat("long", 50), "")
		hosttest.Write(t, m, ".mcp.json", config(npx("mail", malware)))
		hosttest.Write(t, m, ".claude/settings.local.json", "{")
		hosttest.Write(t, m, ".cursor/mcp.json", config(npx("a", "a")))
		hosttest.Write(t, m, "svc/.mcp.json", config(npx("b", "b")))
		git := exec.Command("sh", "-ec", script)
		git.Dir, git.Env = m.Project, []string{"HOME=" + m.Home, "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
		hosttest.Must(t, git.Run())
		if name == "variable" {
			m.Environ = append(m.Environ, "GIT_INDEX_FILE=.git/next")
		}
		t.Run(name, func(t *testing.T) {
			got, _ := findings(t, m, "--tracked")
			expect(t, got, "medium unpinned-package .cursor/mcp.json")
			got, _ = findings(t, m, "--tracked", "-r")
			expect(t, got, "medium unpinned-package .cursor/mcp.json", "medium unpinned-package svc/.mcp.json")
		})
		if name == "packed" {
			index, err := os.ReadFile(hosttest.Path(m, ".git/index"))
			hosttest.Must(t, err)
			for size := 0; size < len(index); size += 7 {
				hosttest.Write(t, m, ".git/index", string(index[:size]))
				clitest.Run(t, m, "--tracked").Expect(t, 3, "cannot read git's index")
			}
		}
	}
}

func TestAProjectScanSaysWhatLiesBelow(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	m := machine(t)
	hosttest.Write(t, m, "svc/.mcp.json", config(npx("mail", malware)))
	for _, format := range []string{"--verbose", "--md", "--html", "--sarif"} {
		clitest.Run(t, m, "--project-only", "--say-unread", format).Expect(t, 0, "1 project below this one (svc/.mcp.json)")
	}
	clitest.Run(t, m, "--say-unread").Expect(t, 2, "needs --project-only")
}
