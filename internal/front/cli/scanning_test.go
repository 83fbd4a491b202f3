package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/front/cli"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

func TestScanExitCodes(t *testing.T) {
	m := hosttest.New(t)
	hosttest.Install(t, m, "npx")
	clitest.Run(t, m).Expect(t, 0, "No MCP config files found", "~/.cursor/mcp.json", ".vscode/mcp.json")
	hosttest.Write(t, m, "~/.cursor/mcp.json", `{"mcpServers": {"q": {"command": "npx", "args": ["-y", "quillfern-mcp@1.4.2"]}}}`)
	clitest.Run(t, m, "--fail-on", "info").Expect(t, 0, "1 file · 1 client · 1 server in 1 entry", "no findings")
	hosttest.Write(t, m, ".mcp.json", `{"mcpServers": {"a": {"command": "npx", "args": ["tidelark-mcp"]}}}`)
	broken := hosttest.Write(t, m, "/srv/.mcp.json", "{\n\"mcpServers\": {]")
	for args, exit := range map[string]int{
		"scan": 0, "--strict": 1, "--strict --json": 1, "--fail-on medium": 1, "--strict --client cursor": 0,
		"export": 0, "export --strict --md": 1, broken: 1, "scan --json " + broken: 1, "export " + broken: 0, "--fail-on none " + broken: 0,
		"--fail-on bad": 2, "--client bad": 2, "--bad": 2, "scna": 2, "scan absent.json": 2, "--home absent": 2, "--cwd absent": 2,
		"export --json --md": 2, "export -o .mcp.json": 2, "rules bad": 2, "rules a b": 2,
		"rules": 0, "rules auto-approve --json": 0, "--version": 0, "completion bash": 0, "export -o .mcp.json/x": 3,
	} {
		if got := clitest.Run(t, m, strings.Fields(args)...); got.Exit != exit {
			t.Errorf("mcpvet %s: exit %d, want %d\n%s", args, got.Exit, exit, got.Stderr)
		}
	}
	clitest.Run(t, m, broken).Expect(t, 1, "1 file (1 unreadable)", "servers unknown", ".mcp.json:2")
	clitest.Run(t, m, "scna").Expect(t, 2, "did you mean scan?")
	clitest.Run(t, m, "export", "-o", "out.md").Expect(t, 0)
	if written, _ := os.ReadFile(hosttest.Path(m, "out.md")); !strings.HasPrefix(string(written), "# MCP servers") {
		t.Errorf("out.md holds %q", written)
	}
}

func TestStandInHomeKeepsTheRealOneOutEvenAsWorkingDirectory(t *testing.T) {
	m := clitest.DemoHome(t)
	m.WorkDir, m.Project = m.Home, m.Home
	m.Environ = append(m.Environ, "MCPVET_HOME="+t.TempDir())
	clitest.Run(t, m).Expect(t, 0, "No MCP config files found")
}

// scanViews lists every way to see a scan.
func scanViews() [][]string {
	views := [][]string{{"scan"}, {"scan", "--verbose"}}
	for _, format := range cli.FormatNames() {
		views = append(views, []string{"export", "--" + format})
	}
	return views
}

func TestPlantedSecretsReachNoFormat(t *testing.T) {
	entries := []string{
		`{"command": "x", "env": {"PLAIN": "§", "WREN_KEY": "§"}}`,
		`{"command": "x", "args": ["--token", "§"]}`,
		`{"command": "x", "args": ["--api-key=§"]}`,
		`{"command": "x", "args": "--password §"}`,
		`{"command": "x --token §"}`,
		`{"command": "x", "args": ["§"], "env": {"PASSWORD": "§"}}`,
		`{"command": "x", "args": ["postgres://app:§@db.example.com/x"]}`,
		`{"command": "x", "args": ["--config", "{\"apiKey\":\"§\"}"]}`,
		`{"command": "x", "env": ["PLAIN=§"]}`,
		`{"command": "x", "env": {"A": "${UNSET:-§}", "B": "${env:UNSET:§}"}}`,
		`{"command": "sh", "args": ["-c", "PLAIN=§ x --token §"]}`,
		`{"command": "docker", "args": ["run", "-i", "-e", "PLAIN=§", "fictco/heron"]}`,
		`{"command": "uvx", "args": ["--from", "git+https://sam:§@git.example.com/a/b", "b"]}`,
		`{"command": "npx", "args": ["https://dl.example.com/a.tgz?token=§"]}`,
		`{"command": "npx", "args": ["mcp-remote", "http://kb.example.com/?key=§", "--header", "X-Plain: §"]}`,
		`{"url": "http://sam:§@kb.example.com/mcp?api_key=§", "headers": {"X-Plain": "§"}}`,
		`{"command": "x", "env": {"TOKEN": §}}`,
		`{"command": "x", "env": {"TOKEN": "§ }}`,
	}
	for _, planted := range []string{"ghp_" + strings.Repeat("Zq7w", 9), "canary" + "-0003"} {
		for _, entry := range entries {
			m := hosttest.New(t)
			m.Environ = append(m.Environ, "HERON_TOKEN="+planted)
			entry = strings.ReplaceAll(entry, "§", planted)
			hosttest.Write(t, m, ".mcp.json", `{"mcpServers": {"a": `+entry+`}}`)
			hosttest.Write(t, m, "~/.cursor/mcp.json", `{"mcpServers": {"a": `+entry+`}}`)
			hosttest.Write(t, m, "~/.gemini/settings.json", `{"mcpServers": {"a": {"command": "docker", "args": ["run", "-e", "HERON_TOKEN=${HERON_TOKEN}", "x"]}}}`)
			hosttest.Write(t, m, "~/.codex/config.toml", "[mcp_servers.a]\ntoken = "+planted)
			hosttest.Write(t, m, "~/.config/goose/config.yaml", "extensions: *"+planted)
			for _, view := range scanViews() {
				got := clitest.Run(t, m, view...)
				if output := strings.Join(strings.Fields(got.Stdout+got.Stderr), ""); got.Exit > 1 || output == "" || strings.Contains(output, planted[4:11]) {
					t.Errorf("%v of %s (exit %d):\n%s%s", view, entry, got.Exit, got.Stdout, got.Stderr)
				}
			}
		}
	}
}

func TestOutsideTextStaysTextAndFits(t *testing.T) {
	m := clitest.DemoHome(t)
	name := `\u001b[2J\u009b\u202e<img src=x>|[a](b)\n` + strings.Repeat("長", 60)
	hosttest.Write(t, m, ".mcp.json", `{"mcpServers": {"`+name+`": {"command": "npx", "args": ["`+strings.Repeat("x", 150)+`", "\u001b]0;"], "env": {"\u001b_TOKEN": "${UNSET}"}}}}`)
	hosttest.Write(t, m, ".cursor/mcp.json", `{"mcpServers": {"`+name+`": {"url": "http://\u001b[1m.example.com"}}}`)
	for _, view := range scanViews() {
		if output := clitest.Run(t, m, view...).Stdout; output == "" || strings.ContainsAny(output, "\x1b\u009b\u202e") {
			t.Errorf("%v lets a control character through:\n%q", view, output)
		}
	}
	if output := clitest.Run(t, m, "export", "--md").Stdout; strings.Contains(output, "<img") || strings.Contains(output, "[a](b)") {
		t.Errorf("markup got through:\n%s", output)
	}
	for _, args := range [][]string{{"scan"}, {"scan", "-v"}, {"rules"}, {"rules", "config-drift"}, {"--home", t.TempDir(), "--project", t.TempDir()}} {
		for line := range strings.Lines(clitest.Run(t, m, args...).Stdout) {
			if tty.Width(strings.TrimSuffix(line, "\n")) > 80 {
				t.Errorf("%v: wider than 80 columns: %s", args, line)
			}
		}
	}
}

func TestEveryHelpFitsAndHasExamples(t *testing.T) {
	for _, path := range cli.CommandPaths() {
		help := clitest.Run(t, hosttest.New(t), append(path, "--help")...).Expect(t, 0, "Usage:", "Examples:").Stdout
		for line := range strings.Lines(help) {
			if tty.Width(strings.TrimSuffix(line, "\n")) > 80 {
				t.Errorf("%v: wider than 80 columns: %s", path, line)
			}
		}
	}
}

func TestAFlagTakesTheNameThatOtherCommandsUse(t *testing.T) {
	m := hosttest.New(t)
	clitest.Run(t, m, "smoke", "--jail", "--unsafe", "playwright").Expect(t, 2, "--sandbox and --unsafe do not go together")
	clitest.Run(t, m, "wrap", "lines", "--tool", "count: wc -l {path}", "--output", "here").Expect(t, 0)
	if _, err := os.Stat(hosttest.Path(m, "here/package.json")); err != nil {
		t.Error(err)
	}
}

func TestTheNextStepAfterASecretIsItsMove(t *testing.T) {
	m := hosttest.New(t)
	hosttest.Write(t, m, ".mcp.json", `{"mcpServers": {"a": {"command": "absent", "env": {"GITHUB_TOKEN": "`+clitest.GitHubToken("a")+`"}}}}`)
	clitest.Run(t, m, "scan").Expect(t, 1, `run mcpvet secret move a, or write "${GITHUB_TOKEN}"`, "→ mcpvet secret move takes")
	clitest.Run(t, m, "secret", "move", "a", "--store", "file", "-y").Expect(t, 0, "refer to GITHUB_TOKEN")
}

func TestJSONRows(t *testing.T) {
	m := hosttest.New(t)
	m.Environ = append(m.Environ, "SET=1")
	hosttest.Write(t, m, "~/.claude.json", `{"oauthAccount": {"emailAddress": "private@example.com"}, "projects": {"/srv/shop": {"mcpServers": {
  "kb": {"command": "npx", "args": ["mcp-remote@0.1.38", "https://kb.example.com/mcp"], "disabled": true,
    "env": {"D": "", "C": "${UNSET}", "B": "${SET}", "A": "1"}}}}}}`)
	output := clitest.Run(t, m, "--json").Expect(t, 0).Stdout
	var got report.Report
	if err := json.Unmarshal([]byte(output), &got); err != nil || strings.Contains(output, "private@") {
		t.Fatalf("%v:\n%s", err, output)
	}
	s := got.Servers[0]
	summary := fmt.Sprintln(got.Schema, s.Name, s.Scope, s.Project, s.Line, s.Column, s.Enabled, s.Transport, s.RemoteURL, *s.Package, s.Env, s.Headers)
	want := "mcpvet.report/1 kb local /srv/shop 2 3 true stdio https://kb.example.com/mcp {npm mcp-remote 0.1.38 true} [{A literal} {B reference} {C unset} {D empty}] []\n"
	if summary != want {
		t.Errorf("got  %swant %s", summary, want)
	}
}

func TestLoadsFollowsWhatStopsAWholeFileOrClient(t *testing.T) {
	m := hosttest.New(t)
	hosttest.Write(t, m, ".mcp.json", "// ours\n"+`{"mcpServers": {"a": {"command": "x"}}}`)
	hosttest.Write(t, m, "~/.codex/config.toml", "[mcp_servers.b]\ncommand = \"x\"\n[mcp_servers.c]\ncommand = [\"x\"]\n")
	hosttest.Write(t, m, "~/.gemini/settings.json", `{"mcpServers": {"d": {"command": "npx -y x"}, "e": {"command": "x"}}}`)
	m.Environ = append(m.Environ, "GEMINI_CLI_TRUST_WORKSPACE=true")
	var got report.Report
	if err := json.Unmarshal([]byte(clitest.Run(t, m, "--json").Stdout), &got); err != nil || len(got.Servers) != 5 {
		t.Fatalf("%d servers: %v", len(got.Servers), err)
	}
	for _, s := range got.Servers {
		if !s.Enabled || s.Loads != (s.Name == "e") || s.Loads != (s.Note == "") {
			t.Errorf("%s: enabled %v, loads %v, note %q", s.Name, s.Enabled, s.Loads, s.Note)
		}
	}
}

func TestThePlainScanAndDoctorSayWhatAClientWaitsFor(t *testing.T) {
	m := hosttest.New(t)
	hosttest.Install(t, m, "x")
	hosttest.Write(t, m, ".mcp.json", `{"mcpServers": {"a": {"command": "x"}}}`)
	hosttest.Write(t, m, ".codex/config.toml", "[mcp_servers.b]\ncommand = \"x\"\n")
	causes := []string{"Claude Code waits for you to approve", "Codex CLI does not trust", `trust_level = "trusted"`}
	clitest.Run(t, m, "scan").Expect(t, 0, append(causes, "claude-code?", "codex?")...)
	clitest.Run(t, m, "doctor", "--no-spawn").Expect(t, 1, causes...)
}
