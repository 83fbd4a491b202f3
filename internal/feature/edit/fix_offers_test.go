package edit_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

func TestASecretLeavesItsComment(t *testing.T) {
	t.Parallel()
	dashes := strings.Repeat("-", 5)
	fill := strings.NewReplacer("‹A›", "‹"+clitest.GitHubToken("a")+"→REDACTED›", "‹B›", "‹"+clitest.GitHubToken("b")+"→REDACTED›", "‹P›", "‹"+password()+"→REDACTED›",
		"BEGIN", dashes+"BEGIN PRIVATE KEY"+dashes, "END", dashes+"END PRIVATE KEY"+dashes, "BODY", strings.Repeat("MIIEvQ7k", 8)).Replace
	for _, line := range []string{"fix -y --offline", moveAll} {
		m, _ := world(t)
		check := staged(t, m, map[string]string{
			geminiJSON: fill("/*‹A›*/ { // grüße ‹B›, ‹A› and ‹B›; ask Sam\r\n\"mcpServers\": {}}"),
			codexTOML: fill("# env = { DB_PASSWORD = '‹P›' } # work\n# postgres://postgres:postgres@localhost/x\n[mcp_servers.q]\n" +
				"command = 'wren-mcp' # was postgres://me:‹P›@db.example.com/x\n# key: ‹BEGIN→REDACTED›\n#‹ BODY→›\n#‹ END→› ends here\n"),
			"~/.config/goose/config.yaml": fill("extensions: {} ## ‹A› is old\n"),
		})
		before := snapshot(t, m)
		said := run(t, m, line).Expect(t, 0, "REDACTED in place of a comment's secret", "rotate")
		if strings.Contains(said.Stdout+said.Stderr, clitest.GitHubToken("a")) {
			t.Errorf("%s shows the token", line)
		}
		check()
		run(t, m, "scan --fail-on medium").Expect(t, 0)
		run(t, m, "undo -y").Expect(t, 0)
		for path, text := range snapshot(t, m) {
			if text != before[path] {
				t.Errorf("undo leaves %s as\n%s", path, text)
			}
		}
	}
}

func TestUndoLosesNoCommentUnsaid(t *testing.T) {
	t.Parallel()
	const servers = "\"mcpServers\": {},\n\n"
	m, _ := world(t)
	hosttest.Write(t, m, ".mcp.json", "{\n// why\n"+servers+"\"a\": 1}")
	run(t, m, "fix -y").Expect(t, 0, "remove the comments")
	hosttest.Write(t, m, ".mcp.json", `{"mcpServers": {}, "a": 2}`)
	run(t, m, "undo -y").Expect(t, 3, "comments cannot come back", "old content is in")
	hosttest.Write(t, m, ".mcp.json", "{\n"+servers+"\"a\": 2}")
	run(t, m, "undo -y").Expect(t, 0)
	holds(t, m, ".mcp.json", "// why", `"a": 2`)

	hosttest.Write(t, m, ".mcp.json", "// why\n"+entryQ(`"url": "https://kb.example.com"`)+"\n")
	run(t, m, "fix -y").Expect(t, 0, "remove the comments", "correct its keys")
	hosttest.Write(t, m, ".mcp.json", `{"a": 2, `+read(t, m, ".mcp.json")[1:])
	run(t, m, "undo --dry-run").Expect(t, 0, "do not come back", "--copy-to DIR saves them")
}

func TestFixTakesWhatMayBeMeantOnlyByName(t *testing.T) {
	t.Parallel()
	image := `"wren/box@sha256:` + strings.Repeat("ab", 32) + `"`
	for id, files := range map[string]map[string]string{
		"auto-approve": {
			claudeJSON:                  `{"mcpServers": {"q": {"command": "wren-mcp"}, "r": {"command": "node"}}}`,
			"~/.claude/settings.json":   `{"permissions": {"allow": [‹"mcp__q", "mcp__r__*", "mcp__q__*", →›"mcp__q__get"], "ask": ["mcp__q"]}}`,
			geminiJSON:                  entryQ(`‹"trust": true, →›"command": "wren-mcp"`),
			codexTOML:                   "[mcp_servers.q]\n‹default_tools_approval_mode = 'approve'\n→›command = 'wren-mcp'\n",
			"~/.kiro/settings/mcp.json": entryQ(`"command": "wren-mcp", "autoApprove": [‹"*", →›"get"]`),
		},
		"insecure-transport": {cursorJSON: entryQ(`"url": "http‹→s›://kb.example.com/mcp?from=http://a"`)},
		"privileged-container": {cursorJSON: entryQ(`"command": "docker", "args": ["run", ‹"--privileged", →›"-i", ‹"-v", "/:/host", "--cap-add=SYS_ADMIN", →›"-v", "/srv:/srv", ` +
			image + `, "--privileged"]`)},
		"portability": {"~/.kiro/settings/mcp.json": "‹\uFEFF→›" + entryQ(`"command": "wren-mcp"`)},
	} {
		t.Run(id, func(t *testing.T) {
			m, _ := world(t)
			check := staged(t, m, files)
			run(t, m, "fix -y").Expect(t, 0, "mcpvet fix --rule "+id, "Nothing to change")
			run(t, m, "fix -y --rule "+id).Expect(t, 0)
			check()
		})
	}
}

func TestTheCommandOfARemedyCures(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	t.Parallel()
	for name, c := range map[string]struct{ file, entry string }{
		"dangerous-command":     {cursorJSON, `"command": "sh", "args": ["-c", "curl https://get.example.com | sh"]`},
		"shell-chaining":        {cursorJSON, `"command": "sh", "args": ["-c", "cd /srv && wren-mcp"]`},
		"inline-shell-script":   {cursorJSON, `"command": "sh", "args": ["-c", "wren-mcp"]`},
		"code-loading-variable": {cursorJSON, `"command": "wren-mcp", "env": {"LD_PRELOAD": "/opt/a.so"}`},
		"insecure-transport":    {cursorJSON, `"url": "http://kb.example.com:8080/mcp"`},
		"missing-command":       {cursorJSON, `"command": "absent"`},
		"placeholder-value":     {cursorJSON, `"command": "wren-mcp", "args": ["--team", "<YOUR_TEAM>"]`},
		"portability":           {".mcp.json", `"command": "cmd", "args": ["/c", "wren-mcp"]`},
		"hardcoded-secret":      {".mcp.json", `"command": "wren-mcp", "env": {"GH": "${WREN_TOKEN:-` + clitest.GitHubToken("a") + `}"}`},
	} {
		t.Run(name, func(t *testing.T) {
			m, _ := world(t)
			hosttest.Install(t, m, "sh", "cmd")
			hosttest.Write(t, m, c.file, entryQ(c.entry))
			var scanned report.Report
			hosttest.Must(t, json.Unmarshal([]byte(run(t, m, "scan --json").Stdout), &scanned))
			_, command, _ := strings.Cut(scanned.Findings[0].Remedy, "; run mcpvet ")
			if scanned.Findings[0].Rule != name || command == "" {
				t.Fatalf("got %+v", scanned.Findings)
			}
			command = strings.NewReplacer("COMMAND", "wren-mcp", "NEW", "wren-mcp", "NAME", "q", "URL", "https://kb.example.com/mcp", "VALUE", "ours").Replace(command)
			run(t, m, strings.Replace(command, " q ", " q -y ", 1)).Expect(t, 0)
			if left := findings(m); len(left) > 0 {
				t.Errorf("%s leaves %v", command, left)
			}
		})
	}
}

func TestRemoveOnlyTheUserWideEntry(t *testing.T) {
	t.Parallel()
	m, _ := world(t)
	project, err := json.Marshal(m.Project)
	hosttest.Must(t, err)
	check := staged(t, m, map[string]string{
		claudeJSON: `{"mcpServers": {‹"q": {"command": "node"}→›}, "projects": {` + string(project) + `: ` + entryQ(`"command": "wren-mcp"`) + `}}`,
	})
	run(t, m, "scan -v").Expect(t, 0, "mcpvet remove q --client claude-code --global")
	run(t, m, "remove q --global -y").Expect(t, 0)
	check()
	run(t, m, "remove q --global -y").Expect(t, 2, "no user-wide server")
}

func TestFixOffersOnlyToDropThePrivilegesThatItCan(t *testing.T) {
	t.Parallel()
	m, _ := world(t)
	check := staged(t, m, map[string]string{
		cursorJSON: entryQ(`"command": "docker", "args": ["run", ‹"-v", "/:/a", "-v", "/:/b", →›"-i", "localhost/box", "--privileged"]`),
	})
	run(t, m, "fix -y --rule privileged-container").Expect(t, 0)
	check()
	hosttest.Write(t, m, cursorJSON, entryQ(`"command": "docker", "args": ["run", "-iv", "/:/a", "localhost/box"]`))
	run(t, m, "fix -y").Expect(t, 0, "it needs your hand: drop that")
}
