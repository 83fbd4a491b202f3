package edit_test

import (
	"slices"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

const (
	amazonQFile = "~/.aws/amazonq/mcp.json"
	gooseFile   = "~/.config/goose/config.yaml"
	kiroFile    = "~/.kiro/settings/mcp.json"
)

func expectFindings(t *testing.T, m host.Machine, want ...string) {
	t.Helper()
	if got := findings(m); !slices.Equal(got, want) {
		t.Errorf("got findings %q, want %q", got, want)
	}
}

func TestAnSSEServerIsWrittenAsEachClientReachesIt(t *testing.T) {
	m, _ := world(t)
	hosttest.Write(t, m, "~/.claude.json", `{"mcpServers": {"wren": {"type": "sse", "url": "https://wren.example/sse"}}}`)
	run(t, m, "sync wren --from claude-code --to amazonq,goose,zed --yes").Expect(t, 0)
	holds(t, m, amazonQFile, `"type": "http"`)
	holds(t, m, gooseFile, "mcp-remote", "!type: sse")
	holds(t, m, "~/.config/zed/settings.json", "mcp-remote")
	expectFindings(t, m)
}

func TestAmazonQGetsNoReferenceInItsArguments(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	m, _ := world(t)
	hosttest.Write(t, m, ".cursor/mcp.json", `{"mcpServers": {
		"wren": {"command": "wren-mcp", "args": ["${userHome}/notes"], "env": {"TOKEN": "${env:WREN_TOKEN}"}},
		"lark": {"command": "node", "args": ["--token", "${env:WREN_TOKEN}"]}}}`)
	run(t, m, "sync wren --from cursor --to amazonq --yes").Expect(t, 0)
	run(t, m, "sync lark --from cursor --to amazonq --yes").Expect(t, 1, "cannot fill in")
	holds(t, m, ".amazonq/mcp.json", m.Home+"/notes", `"TOKEN": "${env:WREN_TOKEN}"`, "!lark")

	hosttest.Write(t, m, amazonQFile, `{"mcpServers": {"owl": {"command": "wren-mcp", "args": ["--password", "`+password()+`", "${WREN_TOKEN}"]}}}`)
	run(t, m, "fix --yes")
	holds(t, m, amazonQFile, "!${env:")
}

func TestRooGetsOnlyItsOwnEditorVariable(t *testing.T) {
	m, _ := world(t)
	m.Environ = append(m.Environ, "HOME="+m.Home)
	hosttest.Write(t, m, ".vscode/mcp.json", `{"servers": {"wren": {"command": "wren-mcp",
		"args": ["${userHome}${/}notes", "${workspaceRoot}/a", "${fileWorkspaceFolder}/b"]}}}`)
	expectFindings(t, m)
	run(t, m, "sync wren --from vscode --to roo --yes").Expect(t, 0)
	holds(t, m, ".roo/mcp.json", `"${env:HOME}/notes"`, `"${workspaceFolder}/a"`, `"${workspaceFolder}/b"`)
	expectFindings(t, m)
	hosttest.Write(t, m, ".roo/mcp.json", `{"mcpServers": {"lark": {"command": "node", "args": ["/home/ada/notes"]}}}`)
	run(t, m, "scan --verbose").Expect(t, 0, "${env:HOME}/notes")
}

func TestNoCommandWritesAURLThatCostsRooItsFile(t *testing.T) {
	m, _ := world(t)
	m.Environ = append(m.Environ, "WREN_HOST=wren.example")
	hosttest.Write(t, m, ".mcp.json", `{"mcpServers": {"wren": {"type": "http", "url": "https://${WREN_HOST}/mcp"}}}`)
	run(t, m, "sync wren --from claude-code --to roo --yes").Expect(t, 1, "before its references")
	for _, address := range []string{"https://old.example/mcp", "https://${WREN_HOST}/old"} {
		hosttest.Write(t, m, ".roo/mcp.json", `{"mcpServers": {"wren": {"type": "streamable-http", "url": "`+address+`"}}}`)
		run(t, m, "sync wren --from claude-code --yes").Expect(t, 1, "before its references")
		run(t, m, "fix --yes")
		holds(t, m, ".roo/mcp.json", address)
	}
}

func TestInstallSaysThatAnotherEntryCostsTheWholeFile(t *testing.T) {
	m, _ := world(t)
	hosttest.Write(t, m, ".roo/mcp.json", `{"mcpServers": {"lark": {"command": "node", "env": {"PORT": 80}}}}`)
	run(t, m, "install npm:quillfern-mcp --client roo --yes").Expect(t, 0, "until another entry there is mended")
}

func TestGooseIsToldEachVariableThatAHeaderNeeds(t *testing.T) {
	m, _ := world(t)
	hosttest.Write(t, m, "~/.claude.json", `{"mcpServers": {"wren": {"type": "http", "url": "https://wren.example/mcp", "headers": {"Authorization": "Bearer ${WREN_TOKEN}"}}}}`)
	run(t, m, "sync wren --from claude-code --to goose --yes").Expect(t, 0)
	holds(t, m, gooseFile, "Bearer ${WREN_TOKEN}", "env_keys: - WREN_TOKEN")
	expectFindings(t, m)

	const start = "extensions:\n  wren:\n    enabled: true\n    type: streamable_http\n    uri: https://wren.example/mcp\n    headers:\n      Authorization: Bearer "
	for _, credential := range []string{"${WREN_TOKEN}", "${env:WREN_TOKEN}", password()} {
		hosttest.Write(t, m, gooseFile, start+credential+"\n")
		run(t, m, "fix --yes").Expect(t, 0)
		holds(t, m, gooseFile, "Bearer ${WREN_TOKEN}", "env_keys: - WREN_TOKEN")
		expectFindings(t, m)
	}

	hosttest.Write(t, m, gooseFile, start+"${OWN}\n    envs:\n      OWN: mine\n")
	hosttest.Write(t, m, "~/.claude.json", `{"mcpServers": {"wren": {"type": "http", "url": "https://wren.example/v2"}}}`)
	run(t, m, "sync wren --from claude-code --yes").Expect(t, 0)
	holds(t, m, gooseFile, "/v2", "Bearer ${OWN}", "OWN: mine", "!env_keys")
}

func TestFixMendsWhatAStrictParserRefuses(t *testing.T) {
	for file, c := range map[string]struct {
		text  string
		wants []string
	}{
		gooseFile:            {"extensions:\n  wren:\n    type: stdio\n    cmd: wren-mcp\n    env:\n      PORT: 80\n", []string{"enabled: true", "args: []", `env: PORT: "80"`}},
		amazonQFile:          {`{"mcpServers": {"a": {"type": "sse", "url": "https://a.example/sse", "timeout": "9000"}, "b": {"url": "https://b.example"}}}`, []string{`"timeout": 9000`, `!"sse"`}},
		".roo/mcp.json":      {`{"mcpServers": {"a": {"type": "sse", "url": "https://a.example/sse", "env": {}, "disabled": "false"}}}`, []string{"!env", `"disabled": false`}},
		".zed/settings.json": {`{"context_servers": {"a": {"command": "node", "args": [1], "env": {"PORT": 80}}}}`, []string{`["1"]`, `"PORT": "80"`}},
	} {
		m, _ := world(t)
		hosttest.Write(t, m, file, c.text)
		run(t, m, "fix --yes").Expect(t, 0)
		holds(t, m, file, c.wants...)
		expectFindings(t, m)
	}
}

func TestGooseDropsVariablesThatSteerAProgram(t *testing.T) {
	m, _ := world(t)
	hosttest.Write(t, m, gooseFile, "extensions:\n  wren: {enabled: true, type: stdio, cmd: node, args: [], envs: {PYTHONPATH: /opt/lib, MODE: x}}\n")
	expectFindings(t, m, "ignored-config wren")
}

func TestKiroFillsInOnlyApprovedVariables(t *testing.T) {
	const shared = ".kiro/settings/mcp.json"
	m, _ := world(t)
	hosttest.Write(t, m, "~/.claude.json", `{"mcpServers": {"wren": {"command": "wren-mcp", "env": {"WREN_TOKEN": "${WREN_TOKEN}"}}}}`)
	run(t, m, "sync wren --from claude-code --to kiro --yes").Expect(t, 0, "kiroAgent.mcpApprovedEnvVars")
	expectFindings(t, m)
	hosttest.Write(t, m, "~/.config/Kiro/User/settings.json", `{}`)
	expectFindings(t, m, "unexpanded-variable wren")

	hosttest.Write(t, m, shared, wren("WREN_TOKEN", password()))
	run(t, m, moveAll).Expect(t, 1)
	holds(t, m, shared, "!${WREN_TOKEN}")
	hosttest.Write(t, m, "~/.config/Kiro/User/settings.json", `{"kiroAgent.mcpApprovedEnvVars": ["WREN_TOKEN"]}`)
	run(t, m, moveAll).Expect(t, 0)
	holds(t, m, shared, "${WREN_TOKEN}")
}

func TestClaudeDesktopsPackagedFileIsTheLiveOne(t *testing.T) {
	const usual = "~/AppData/Roaming/Claude/claude_desktop_config.json"
	const packaged = "~/AppData/Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude/claude_desktop_config.json"
	m, _ := world(t)
	m.OS = host.Windows
	run(t, m, "install npm:quillfern-mcp --as first --client claude-desktop --yes").Expect(t, 0)
	hosttest.Write(t, m, packaged, `{}`)
	if got := findings(m); !slices.Contains(got, "ignored-config ") {
		t.Errorf("got findings %q", got)
	}
	run(t, m, "install npm:quillfern-mcp --as second --client claude-desktop --yes").Expect(t, 0)
	hosttest.Write(t, m, "~/.cursor/mcp.json", `{"mcpServers": {"first": {"command": "wren-mcp"}}}`)
	run(t, m, "sync first --from cursor --to claude-desktop --yes").Expect(t, 0)
	holds(t, m, usual, "first", "!second")
	holds(t, m, packaged, "first", "second")
}
