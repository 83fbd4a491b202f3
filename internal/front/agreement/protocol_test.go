package agreement_test

import (
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/probe/mock"
)

const claudeFile, geminiFile, codexFile = "~/.claude.json", "~/.gemini/settings.json", "~/.codex/config.toml"

// serveAs gives each file an entry "a" for the server. more is further lines for Codex.
func serveAs(t *testing.T, m host.Machine, server mock.Behaviour, more string, files ...string) {
	program, args := server.Command()
	for _, file := range files {
		text := config(object{"a": entry(program, args...)})
		if file == codexFile {
			list, _ := json.Marshal(args)
			text = fmt.Sprintf("[mcp_servers.a]\ncommand = %q\nargs = %s\n%s\n", program, list, more)
		}
		hosttest.Write(t, m, file, text)
	}
}

func expectDiagnosis(t *testing.T, d report.Diagnosis, status report.Health, cause, remedy string) {
	t.Helper()
	if d.Status != status || !strings.Contains(string(d.Cause), cause) || !strings.Contains(string(d.Remedy), remedy) {
		t.Errorf("got %+v, want %s, %q, %q", d, status, cause, remedy)
	}
}

func TestAWrongTransportFailsOnlyWhereTheClientTriesNoOther(t *testing.T) {
	server := httptest.NewServer(mock.Behaviour{}.Streamable(false))
	defer server.Close()
	m := hosttest.New(t)
	write := func(kind string) {
		remote := object{"a": object{"type": kind, "url": server.URL}}
		hosttest.Write(t, m, claudeFile, config(remote))
		hosttest.Write(t, m, "~/.config/Code/User/mcp.json", strings.Replace(config(remote), "mcpServers", "servers", 1))
	}
	write("sse")
	expectDiagnosis(t, diagnosisOf(t, m, "a", "--client", "claude-code"), report.Fails, "only Streamable HTTP", `write "type": "http"`)
	expectDiagnosis(t, diagnosisOf(t, m, "a", "--client", "vscode"), report.Works, "", "")
	write("http")
	expectDiagnosis(t, diagnosisOf(t, m, "a", "--client", "claude-code"), report.Works, "", "")
}

func TestAStartIsHeldToItsClientsLimitAndNotToOurs(t *testing.T) {
	m, slow := hosttest.New(t), mock.Behaviour{DelayMS: 600}
	serveAs(t, m, slow, "startup_timeout_sec = 0.2", codexFile, claudeFile)
	expectDiagnosis(t, diagnosisOf(t, m, "a", "--client", "codex"), report.Fails, "Codex CLI waits 0.2 s", "write startup_timeout_sec = 60")
	expectDiagnosis(t, diagnosisOf(t, m, "a", "--client", "claude-code"), report.Works, "", "")

	serveAs(t, m, mock.Behaviour{Hang: "initialize"}, "startup_timeout_sec = 0.2", codexFile, claudeFile)
	expectDiagnosis(t, diagnosisOf(t, m, "a", "--client", "codex", "--timeout", "300"), report.Fails, "no answer", "startup_timeout_sec = 60")
	expectDiagnosis(t, diagnosisOf(t, m, "a", "--client", "claude-code", "--timeout", "300"), report.Unknown, "Claude Code waits 30 s", "doctor a --timeout 3")
}

func TestCostCountsOnlyWhatEachClientWouldOffer(t *testing.T) {
	m := hosttest.New(t)
	serveAs(t, m, mock.Behaviour{Tools: []string{mock.Tool("sound", ""), `{"name":"untyped","inputSchema":{}}`}}, "", claudeFile, geminiFile, codexFile)
	for _, flags := range [][]string{nil, {"--no-spawn"}} {
		cost := decode[report.Probe](t, clitest.Run(t, m, append([]string{"cost", "--json"}, flags...)...))
		var got []string
		for _, row := range cost.Servers {
			got = append(got, fmt.Sprint(row.Status, row.Clients))
		}
		for _, total := range cost.Clients {
			got = append(got, fmt.Sprint(total.Client, " ", total.Tools))
		}
		if want := []string{"ok[claude-code codex]", "failed[gemini]", "claude-code 1", "codex 2", "gemini 0"}; !slices.Equal(got, want) {
			t.Errorf("%v: got %q, want %q", flags, got, want)
		}
	}
	clitest.Run(t, m, "cost").Expect(t, 0, "mcpvet doctor")
	expectDiagnosis(t, diagnosisOf(t, m, "a", "--client", "gemini"), report.Fails, "inputSchema.type of untyped is missing", "update the server")
}

func TestAToolThatIsRefusedAloneIsAFindingAndNoStatus(t *testing.T) {
	m := hosttest.New(t)
	trustInGemini(t, m)
	serveAs(t, m, mock.Behaviour{Tools: []string{
		`{"name":"either","inputSchema":{"type":"object","oneOf":[{}]}}`,
		`{"name":"odd","inputSchema":{"type":"object","properties":{"a b":{}}}}`,
		`{"name":"sent","inputSchema":{"type":"object","properties":{"a":{"x-mcp-header":"a b"}}}}`,
	}}, "", claudeFile, geminiFile)
	for id, want := range map[string][]string{"claude-code": {"odd", "sent"}, "gemini": {"either", "sent"}} {
		d := decode[report.Doctor](t, clitest.Run(t, m, "doctor", "--json", "--client", id))
		expectDiagnosis(t, d.Entries[0], report.Works, "", "")
		var named []string
		for _, f := range d.Findings {
			if f.Rule == "invalid-schema" {
				named = append(named, strings.Fields(f.Message)[2])
			}
		}
		if slices.Sort(named); !slices.Equal(named, want) {
			t.Errorf("%s: the findings name %q, want %q", id, named, want)
		}
	}
}

func TestAServerWithoutInitializeFailsInAClientThatKnowsNothingElse(t *testing.T) {
	m := hosttest.New(t)
	trustInGemini(t, m)
	serveAs(t, m, mock.Behaviour{Discovery: "modern"}, "", geminiFile)
	expectDiagnosis(t, diagnosisOf(t, m, "a"), report.Fails, "only protocol 2026-07-28", "update the client")
	serveAs(t, m, mock.Behaviour{Discovery: "both"}, "", geminiFile)
	expectDiagnosis(t, diagnosisOf(t, m, "a"), report.Works, "", "")
}

func TestARefusalThatIsOnlyReportedIsUnknown(t *testing.T) {
	m := hosttest.New(t)
	serveAs(t, m, mock.Behaviour{Revision: "1.0"}, "", "~/.config/Claude/claude_desktop_config.json")
	expectDiagnosis(t, diagnosisOf(t, m, "a"), report.Unknown, "reportedly refuses its answer to initialize: protocolVersion", "update the server")
}

func TestARefusalQuotesNoSecret(t *testing.T) {
	m, token := hosttest.New(t), "gh"+"p_"+strings.Repeat("a1B2", 9)
	serveAs(t, m, mock.Behaviour{Tools: []string{`{"name":"a","inputSchema":{"type":"` + token + `\u001b"}}`}}, "", geminiFile)
	if cause := string(diagnosisOf(t, m, "a").Cause); !strings.Contains(cause, "inputSchema.type") || strings.Contains(cause, token[8:]) || strings.Contains(cause, "\x1b") {
		t.Errorf("got %q", cause)
	}
}

func TestAStartCountsFromTheLaunchThoughDiscoveryWasSilentAtFirst(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Scripts)
	m := hosttest.New(t)
	program, args := mock.Behaviour{}.Command()
	script := hosttest.Write(t, m, "/bin/late", "/bin/sleep 1.2\nexec "+launch.Join(append([]string{program}, args...))+"\n")
	hosttest.Write(t, m, codexFile, fmt.Sprintf("[mcp_servers.a]\ncommand = '/bin/sh'\nargs = [%q]\nstartup_timeout_sec = 1\n", script))
	expectDiagnosis(t, diagnosisOf(t, m, "a"), report.Fails, "Codex CLI waits 1 s", "write startup_timeout_sec = 60")
}

func TestGooseAwaitsAnyHandshakeAndZedHasALimitForAllServers(t *testing.T) {
	m := hosttest.New(t)
	program, args := mock.Behaviour{DelayMS: 1100}.Command()
	words, _ := json.Marshal(args)
	hosttest.Write(t, m, "~/.config/zed/settings.json", fmt.Sprintf(`{"context_server_timeout": 1, "context_servers": {"z": {"command": %q, "args": %s}}}`, program, words))
	expectDiagnosis(t, diagnosisOf(t, m, "z"), report.Fails, "Zed waits 1 s", `write "timeout": 60`)

	program, args = mock.Behaviour{Hang: "initialize"}.Command()
	words, _ = json.Marshal(args)
	hosttest.Write(t, m, "~/.config/goose/config.yaml", fmt.Sprintf("extensions: {g: {type: stdio, name: g, enabled: true, timeout: 1, cmd: %q, args: %s}}", program, words))
	expectDiagnosis(t, diagnosisOf(t, m, "g", "--timeout", "1200"), report.Unknown, "no answer", "--timeout")
}

func TestAClientWithoutTypesChangesItsTransportByTheKey(t *testing.T) {
	server := httptest.NewServer(mock.Behaviour{}.Streamable(false))
	defer server.Close()
	m := hosttest.New(t)
	hosttest.Write(t, m, "~/.qwen/settings.json", config(object{"a": object{"url": server.URL}, "b": object{"httpUrl": server.URL}}))
	if d := diagnosisOf(t, m, "a"); d.Status != report.Fails || d.Remedy != `put the address under "httpUrl"` {
		t.Errorf("got %+v", d)
	}
	expectDiagnosis(t, diagnosisOf(t, m, "b"), report.Works, "", "")
}

func TestARequiredServerThatFailsTakesCodexsOthersWithIt(t *testing.T) {
	const required = "[mcp_servers.needed]\ncommand = 'absent'\nrequired = true"
	m := hosttest.New(t)
	serveAs(t, m, mock.Behaviour{}, required, codexFile, claudeFile)
	expectDiagnosis(t, diagnosisOf(t, m, "a", "--client", "codex"), report.Fails, "the required server needed fails", "required = false")
	expectDiagnosis(t, diagnosisOf(t, m, "a", "--client", "claude-code"), report.Works, "", "")
	for _, row := range decode[report.Probe](t, clitest.Run(t, m, "cost", "--json", "--client", "codex")).Servers {
		if row.Status != report.ProbeFailed {
			t.Errorf("cost says %+v", row)
		}
	}

	serveAs(t, m, mock.Behaviour{}, fmt.Sprintf("[projects.%q]\ntrust_level = 'trusted'", m.Project), codexFile)
	hosttest.Write(t, m, ".codex/config.toml", required)
	expectDiagnosis(t, diagnosisOf(t, m, "a", "--client", "codex"), report.Works, "", "")
	expectDiagnosis(t, diagnosisOf(t, m, "a", "--client", "codex", "--trust-project"), report.Fails, "the required server needed fails", "")
}
