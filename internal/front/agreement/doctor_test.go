package agreement_test

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/probe/mock"
)

func diagnosisOf(t *testing.T, m host.Machine, name string, flags ...string) report.Diagnosis {
	t.Helper()
	entries := decode[report.Doctor](t, clitest.Run(t, m, append([]string{"doctor", "--json", name}, flags...)...)).Entries
	if len(entries) != 1 {
		t.Fatalf("got %+v", entries)
	}
	return entries[0]
}

func TestDoctorGivesEachEntryOneStatusAndItsFirstObstacle(t *testing.T) {
	m := hosttest.New(t)
	install(t, m, "node")
	program, args := mock.Behaviour{Tools: []string{mock.Tool("add", "Adds"), mock.Tool("drop", "Drops")}}.Command()
	served := func(more object) object {
		e := entry(program, args...)
		maps.Copy(e, more)
		return e
	}
	hosttest.Write(t, m, "server.js", "")
	hosttest.Write(t, m, "~/.copilot/mcp-config.json", config(object{
		"sound": served(object{"tools": []string{"add"}}), "off": served(object{"disabled": true}),
		"mistyped": served(object{"tools": []string{"ad"}}), "absent": entry("absent"), "crashes": entry("node", "x"),
		"relative": entry("node", "server.js"),
	}))
	hosttest.Write(t, m, ".cursor/mcp.json", config(object{"theirs": served(nil)}))
	hosttest.Write(t, m, "~/.codex/config.toml", soundCodex+"[mcp_servers.b]\ncommand = 'node'\nargs = 'b'")
	for name, want := range map[string][3]string{
		"sound":    {"works", "", ""},
		"off":      {"off", `"disabled": true`, `"disabled": false`},
		"mistyped": {"fails", "admits none", "add"},
		"absent":   {"fails", "absent is not on PATH", "install it"},
		"crashes":  {"fails", "exit status 1", "node x"},
		"relative": {"unknown", "outside the project", "--trust-project"},
		"theirs":   {"unknown", "comes with the project", "--trust-project"},
		"a":        {"fails", "in b (~/.codex/config.toml:6)", "args = ["},
	} {
		d := diagnosisOf(t, m, name)
		if string(d.Status) != want[0] || !strings.Contains(string(d.Cause), want[1]) || !strings.Contains(string(d.Remedy), want[2]) {
			t.Errorf("got %+v, want %q", d, want)
		}
		if name == "sound" && !slices.Equal(*d.Tools, []string{"add"}) {
			t.Errorf("it offers %q", *d.Tools)
		}
	}
	clitest.Run(t, m, "doctor", "sound", "off", "theirs").Expect(t, 0, "1 works, 1 off, 1 unknown")
	clitest.Run(t, m, "doctor", "absent").Expect(t, 1, "1 fails")
	started(m)
	if d := diagnosisOf(t, m, "sound", "--no-spawn"); d.Status != report.Unknown || !strings.Contains(string(d.Cause), "it listed 2 tools") {
		t.Errorf("got %+v", d)
	}
	clitest.Run(t, m, "doctor", "--no-spawn").Expect(t, 1, "absent is not on PATH")
	expectStarted(t, m)
}

func TestAPolicyHidesAFindingButNotACause(t *testing.T) {
	m := hosttest.New(t)
	hosttest.Write(t, m, "~/.cursor/mcp.json", config(object{"a": entry("absent")}))
	hosttest.Write(t, m, "team.toml", "[[ignore]]\nserver = 'a'\nreason = 'known'")
	clitest.Run(t, m, "doctor", "--policy", "team.toml").Expect(t, 1, "absent is not on PATH", "1 hidden by the policy")
}

func TestDoctorQuotesTheLastFailureOfTheClientsLogMasked(t *testing.T) {
	token := "gh" + "p_" + strings.Repeat("a1B2", 9)
	said := "refused Horse-7-battery and " + token
	row := func(fields object) string {
		text, _ := json.Marshal(fields)
		return string(text) + "\n"
	}
	failed := func(name, text string) string {
		return "2026-12-01T10:00:00.1Z [WARNING] MCP server connection failed " + row(object{"server_name": name, "raw_error": "ended", "stderr_detail": text})
	}
	servers := config(object{"my.notes": object{"command": "/opt/none", "env": object{"WORD": "Horse-7-battery"}}})
	for _, c := range [][3]string{
		{"~/.claude.json", "~/.cache/claude-cli-nodejs/-p/mcp-logs-my-notes/1.jsonl", row(object{"event": "dial_failed", "error": "older"}) +
			row(object{"event": "server_stderr", "error": said}) + row(object{"debug": "…"}) + row(object{"event": "dial_failed", "error": "closed"})},
		{"~/.copilot/mcp-config.json", "~/.copilot/logs/process-1.log", failed("my.notes", "older") + failed("my.notes", said) + failed("other", "older")},
		{"~/.config/Claude/claude_desktop_config.json", "~/.config/Claude/logs/mcp-server-my.notes.log", "T [error] older\r\nT [error] " + said + "\r\nT [info] x\r\n"},
		{"~/.cursor/mcp.json", "~/.config/Cursor/logs/1/window1/exthost/anysphere.cursor-mcp/MCP user-my.notes.log", "T [error] \x1b[31m" + said},
	} {
		m := hosttest.New(t)
		hosttest.Write(t, m, c[0], servers)
		hosttest.Write(t, m, c[1], c[2])
		log := diagnosisOf(t, m, "my.notes").Log
		if log == nil || !strings.Contains(log.Text, "refused ") || strings.Contains(log.Text, "older") {
			t.Fatalf("%s: got %+v", c[1], log)
		}
		shown := clitest.Run(t, m, "doctor").Expect(t, 1, "refused").Stdout + log.Text
		if strings.Contains(shown, "Horse") || strings.Contains(shown, token[8:]) || strings.Contains(shown, "\x1b") {
			t.Errorf("%s: it shows %q", c[1], shown)
		}
	}
}

func TestABadLogCostsANoteAndNotTheDiagnosis(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	const log = "~/.config/Claude/logs/mcp-server-a.log"
	for note, spoil := range map[string]func(host.Machine){
		"is not text":    func(m host.Machine) { hosttest.Write(t, m, log, "\x00\xff[error] \x01") },
		"cannot be read": func(m host.Machine) { hosttest.Write(t, m, log+"/x", "") },
		"its last MiB": func(m host.Machine) {
			hosttest.Write(t, m, log, strings.Repeat("[error] old\n", 200_000)+"[error] newest\n")
		},
	} {
		m := hosttest.New(t)
		hosttest.Write(t, m, "~/.config/Claude/claude_desktop_config.json", config(object{"a": entry("/opt/none")}))
		spoil(m)
		r := clitest.Run(t, m, "doctor").Expect(t, 1, "/opt/none is not a program", note)
		if strings.Contains(r.Stdout, "newest") != (note == "its last MiB") {
			t.Errorf("%s: got %s", note, r.Stdout)
		}
	}
}

func TestAnEntryThatIsLostWithItsFileNamesTheOneToBlame(t *testing.T) {
	m := hosttest.New(t)
	install(t, m, "node")
	hosttest.Write(t, m, "~/.cline/data/settings/cline_mcp_settings.json", config(object{
		"sound": entry("node"), "numbered": object{"command": "node", "env": object{"PORT": 1}},
	}))
	expectDiagnosis(t, diagnosisOf(t, m, "sound"), report.Fails, "in numbered (", "put it in quotes")
}

func TestAServerThatOnlyItsClientCanStartIsNotOff(t *testing.T) {
	m := hosttest.New(t)
	hosttest.Write(t, m, "~/.aws/amazonq/mcp.json", config(object{"a": object{"type": "registry"}}))
	expectDiagnosis(t, diagnosisOf(t, m, "a"), report.Unknown, "only its client knows", "see how Amazon Q")
}

func TestNoRemedyRefersToAVariableThatCopilotKeepsToItself(t *testing.T) {
	m, token := hosttest.New(t), "gh"+"p_"+strings.Repeat("a1B2", 9)
	install(t, m, "node")
	// With a keychain to try, fix could move them.
	m.StandIn, m.Environ = true, append(m.Environ, "GITHUB_TOKEN="+token)
	file := hosttest.Write(t, m, "~/.copilot/mcp-config.json", config(object{
		"literal": object{"command": "node", "args": []string{}, "env": object{"GITHUB_TOKEN": token}},
		"foreign": object{"command": "node", "args": []string{}, "env": object{"KEY": "${env:GITHUB_TOKEN}"}},
		"github":  entry("node", "--token="+token),
	}))
	findings := decode[report.Judged](t, clitest.Run(t, m, "scan", "--json")).Findings
	for _, f := range findings {
		if f.Fixable || !strings.Contains(f.Remedy, "${MCP_GITHUB_TOKEN}") {
			t.Errorf("got %+v", f)
		}
	}
	m.Environ = append(m.Environ, "MCP_GITHUB_TOKEN="+token)
	clitest.Run(t, m, "fix", "--yes")
	text, err := os.ReadFile(file)
	if err != nil || len(findings) < 3 || strings.Count(string(text), "${MCP_GITHUB_TOKEN}") != 2 {
		t.Errorf("%d findings, and then %s %v", len(findings), text, err)
	}
}

func TestAlikeFaultsKeepTheirOwnRemediesAndQuotes(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	m := hosttest.New(t)
	install(t, m, "node")
	hosttest.Write(t, m, claudeFile, config(object{"a": entry("absent"), "b": entry("absent"), "c": entry("node", "/opt/gone/index.js")}))
	hosttest.Write(t, m, "~/.cache/claude-cli-nodejs/-p/mcp-logs-b/1.jsonl", `{"event": "dial_failed", "error": "closed"}`)
	clitest.Run(t, m, "scan").Expect(t, 0, "install it", "mcpvet set c --path /opt/gone/index.js=NEW")
	clitest.Run(t, m, "doctor").Expect(t, 1, "b in claude-code's log")
}

func TestAServerThatLimitsItsRateIsNotBlamedOnTheNetwork(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTooManyRequests) }))
	defer server.Close()
	m := hosttest.New(t)
	hosttest.Write(t, m, claudeFile, config(object{"a": object{"type": "http", "url": server.URL}}))
	expectDiagnosis(t, diagnosisOf(t, m, "a"), report.Fails, "HTTP 429", "wait, and ask again")
}

func TestAFileThatCopilotReadsPastASlipKeepsNoOtherFromBeingFixed(t *testing.T) {
	m := hosttest.New(t)
	install(t, m, "node")
	hosttest.Write(t, m, "~/.copilot/mcp-config.json", `{"mcpServers": {"a": {"comand": "node" "args": []}}}`)
	hosttest.Write(t, m, claudeFile, config(object{"b": object{"comand": "node"}}))
	if d := diagnosisOf(t, m, "a"); d.Status != report.Fails || d.Fixable {
		t.Errorf("got %+v", d)
	}
	clitest.Run(t, m, "fix", "--yes").Expect(t, 0, "Changed 1 file")
}

func TestAServerThatLacksOnlyTheProjectsDotEnvIsUnknown(t *testing.T) {
	m := hosttest.New(t)
	install(t, m, "node")
	hosttest.Write(t, m, geminiFile, config(object{"a": object{"command": "node", "env": object{"GREETING": "$WORD"}}}))
	trustInGemini(t, m)
	expectDiagnosis(t, diagnosisOf(t, m, "a"), report.Fails, "WORD is not set", "export WORD")
	hosttest.Write(t, m, ".env", "WORD=hello")
	expectDiagnosis(t, diagnosisOf(t, m, "a"), report.Unknown, "outside the project", "--trust-project")
}
