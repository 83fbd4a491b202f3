package agreement_test

import (
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// follow runs the mcpvet command in a remedy.
func follow(t *testing.T, m host.Machine, d report.Diagnosis) {
	t.Helper()
	_, command, found := strings.Cut(string(d.Remedy), "run mcpvet ")
	if !found {
		t.Fatalf("no command in %+v", d)
	}
	command, _, _ = strings.Cut(command, ", or ")
	clitest.Run(t, m, append(strings.Fields(command), "-y")...).Expect(t, 0, "Changed")
}

func TestDoctorsCommandsCure(t *testing.T) {
	const codexEntry = "[mcp_servers.a]\ncommand = 'wren-mcp'\n"
	for name, c := range map[string]struct {
		files map[string]string
		test  string
	}{
		"a switch in the entry": {map[string]string{codexFile: codexEntry + "enabled = false\n"}, "true"},
		"a switch in a list": {map[string]string{
			claudeFile: config(object{"a": entry("wren-mcp")}), "~/.claude/settings.json": `{"deniedMcpServers": [{"serverName": "a"}]}`,
		}, "true"},
		"a withheld variable": {map[string]string{codexFile: codexEntry}, `[ -n "$WREN_MODE" ]`},
		"a short limit":       {map[string]string{codexFile: codexEntry + "startup_timeout_sec = 0.05\n"}, "sleep 0.1"},
	} {
		t.Run(name, func(t *testing.T) {
			m := hosttest.New(t)
			m.Environ = append(m.Environ, "WREN_MODE=quiet")
			servesIf(t, m, "/bin/wren-mcp", "PATH=/usr/bin:/bin; "+c.test, "WREN_MODE is required")
			for file, text := range c.files {
				hosttest.Write(t, m, file, text)
			}
			follow(t, m, diagnosisOf(t, m, "a"))
			expectDiagnosis(t, diagnosisOf(t, m, "a"), report.Works, "", "")
		})
	}
}

func TestDoctorOffersNoEnableAgainstAnAllowList(t *testing.T) {
	m := hosttest.New(t)
	hosttest.Write(t, m, claudeFile, config(object{"a": entry("wren-mcp")}))
	hosttest.Write(t, m, "~/.claude/settings.json", `{"allowedMcpServers": [{"serverName": "b"}]}`)
	if d := diagnosisOf(t, m, "a"); d.Status != report.Off || strings.Contains(string(d.Remedy), "mcpvet enable") {
		t.Errorf("got %+v", d)
	}
}

// Codex CLI withholds the variable, and a launcher without it waits for a registry that it cannot reach.
func TestOneClientsSilenceIsNotBlamedOnAnotherWithAProxy(t *testing.T) {
	m := hosttest.New(t)
	m.Environ = append(m.Environ, "HTTPS_PROXY=http://127.0.0.1:9")
	servesIf(t, m, "/bin/wren-mcp", `{ [ -n "$HTTPS_PROXY" ] || exec /bin/sleep 60; }`, "")
	hosttest.Write(t, m, codexFile, "[mcp_servers.a]\ncommand = 'wren-mcp'\n")
	hosttest.Write(t, m, claudeFile, config(object{"a": entry("wren-mcp")}))
	entries := decode[report.Doctor](t, clitest.Run(t, m, "doctor", "--json", "--timeout", "2s")).Entries
	if len(entries) != 2 {
		t.Fatalf("got %+v", entries)
	}
	expectDiagnosis(t, entries[0], report.Works, "", "")
	expectDiagnosis(t, entries[1], report.Unknown, "no answer", "")
}

func TestWithheldToolsDoNotHideAFileThatIsReportedlyRefused(t *testing.T) {
	const desktopFile = "~/.config/Claude/claude_desktop_config.json"
	m := guardable(t)
	offer(t, m, `{"name":"add","description":"Adds","inputSchema":{"type":"object"}}`)
	hosttest.Write(t, m, desktopFile, "// mine\n"+config(object{"a": servedBy(m)}))
	clitest.Run(t, m, "guard", "a", "-y").Expect(t, 0)
	offer(t, m, `{"name":"add","description":"Adds","inputSchema":{"type":"object"}}`, `{"name":"drop","description":"Drops","inputSchema":{"type":"object"}}`)
	expectDiagnosis(t, diagnosisOf(t, m, "a"), report.Unknown, "refuses a comment", "remove the comments")
	clitest.Run(t, m, "lock", "--check", "a").Expect(t, 1, "run mcpvet lock a")
}
