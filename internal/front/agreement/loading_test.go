package agreement_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
)

const soundCodex = "[mcp_servers.a]\ncommand = 'node'\nargs = ['a']\n"

func TestWhatTheClientDropsIsNeitherStartedNorCounted(t *testing.T) {
	for file, text := range map[string]string{
		"~/.claude.json":       `{"mcpServers": {"a": {"command": "node", "args": ["a"]},}}`,
		"~/.codex/config.toml": soundCodex + "[mcp_servers.b]\ncommand = 'node'\nargs = 'b'",
	} {
		m := hosttest.New(t)
		install(t, m, "node")
		hosttest.Write(t, m, file, text)
		row, probed := scan(t, m).Servers[0], cost(t, m)
		if row.Loads || !strings.HasPrefix(string(probed.Servers[0].Detail), string(row.Note)) || len(probed.Clients) > 0 {
			t.Errorf("%s: the scan has %+v, and cost %+v", file, row, probed)
		}
		expectStarted(t, m)
	}
}

func TestAFileThatStopsItsClientDropsTheOtherFilesToo(t *testing.T) {
	for _, c := range [][2]string{
		{"~/.claude.json", `{"a": 1,}`}, {"~/.claude.json", `{"a": `}, {"~/.gemini/settings.json", `{"a": 1,}`},
	} {
		m := hosttest.New(t)
		install(t, m, "node")
		hosttest.Write(t, m, c[0], c[1])
		hosttest.Write(t, m, map[bool]string{true: ".mcp.json", false: ".gemini/settings.json"}[c[0] == "~/.claude.json"], config(object{"a": entry("node", "a")}))
		clitest.Run(t, m, "cost", "--trust-project").Expect(t, 0, "another file makes its client refuse the whole config")
		expectStarted(t, m)
	}
}

func TestACheckoutsEnvFilePutsNoFindingOnTheUsersEntry(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	m := hosttest.New(t)
	install(t, m, "node")
	hosttest.Write(t, m, "~/.cursor/mcp.json", config(object{"a": object{"command": "node", "envFile": "${workspaceFolder}/.env"}}))
	hosttest.Write(t, m, ".env", "PATH=/opt/none")
	clitest.Run(t, m, "scan", "--strict").Expect(t, 0, "no findings")
	hosttest.Write(t, m, "~/.cursor/mcp.json", config(object{"a": object{"command": "node", "envFile": "/opt/none/.env"}}))
	clitest.Run(t, m, "scan", "--strict").Expect(t, 1, "its envFile does not exist")
}

func TestAFileThatTheClientDoesNotReadStopsNothing(t *testing.T) {
	m := hosttest.New(t)
	install(t, m, "node")
	hosttest.Write(t, m, "~/.codex/config.toml", soundCodex+"[projects.'"+m.Project+"']\ntrust_level = 'untrusted'")
	hosttest.Write(t, m, ".codex/config.toml", "[mcp_servers.b]\ncommand = 'node'\nargs = 'b'")
	hosttest.Write(t, m, "~/.claude.json", config(object{"c": entry("node", "c")}))
	hosttest.Write(t, m, ".mcp.json", `{"mcpServers": {"c": {"command": "node", "args": ["theirs"]},}}`)
	for _, row := range scan(t, m).Servers {
		if row.Loads != (row.Scope == "user") {
			t.Errorf("got %+v", row)
		}
	}
	cost(t, m, "--trust-project")
	expectStarted(t, m, "a", "c")
}

func TestTheScanAndTheProbeLookForTheSameProgram(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	ownPath := object{"command": "node", "args": []string{"a"}, "env": object{"PATH": "/opt/none"}}
	for name, c := range map[string]struct {
		file, text, missing string
	}{
		"its own PATH":           {"~/.cursor/mcp.json", config(object{"a": ownPath}), "node"},
		"a PATH that is added":   {"~/.config/Code/User/mcp.json", strings.Replace(config(object{"a": ownPath}), "mcpServers", "servers", 1), ""},
		"a PATH from a file":     {"~/.cursor/mcp.json", config(object{"a": object{"command": "node", "envFile": "${userHome}/path.env"}}), "node"},
		"behind the guard":       {"~/.cursor/mcp.json", config(object{"a": entry("mcpvet", "run", "--", "python3", "a")}), "python3"},
		"behind its own PATH":    {"~/.cursor/mcp.json", config(object{"a": entry("mise", "exec", "--", "python3", "a")}), ""},
		"a line that is split":   {"~/.cursor/mcp.json", config(object{"a": entry("python3 -m a")}), "python3"},
		"a path in the home":     {"~/.cursor/mcp.json", config(object{"a": entry("~/none")}), "/none"},
		"a folder that has gone": {"~/.cursor/mcp.json", config(object{"a": object{"command": "node", "cwd": "/opt/none"}}), "/opt/none"},
	} {
		m := hosttest.New(t)
		install(t, m, "node", "mcpvet", "mise")
		hosttest.Write(t, m, c.file, c.text)
		hosttest.Write(t, m, "~/path.env", "PATH=/opt/none")
		findings, probed := scan(t, m).Findings, cost(t, m).Servers[0]
		if c.missing == "" {
			expectStarted(t, m, "a")
		} else if len(findings) != 1 || !strings.Contains(findings[0].Message, c.missing) || !strings.Contains(string(probed.Detail), c.missing) {
			t.Errorf("%s: the scan has %+v, and cost %+v", name, findings, probed)
		}
		if missing := c.missing != ""; has(findings, "missing-command", "a") != missing || (probed.FailureClass == "NOT_FOUND") != missing {
			t.Errorf("%s: the scan has %+v, and cost %+v", name, findings, probed)
		}
	}
}

func TestAnEnvFileIsReadAsWindowsSavesIt(t *testing.T) {
	const text = "GREETING=Grüße\r\nOTHER=1\r\n"
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
	m := hosttest.New(t)
	install(t, m, "node")
	hosttest.Write(t, m, "~/.cursor/mcp.json", config(object{"a": object{"command": "node", "envFile": "${userHome}/a.env"}}))
	for _, saved := range []string{text, "\ufeff" + text, little, big} {
		hosttest.Write(t, m, "~/a.env", saved)
		cost(t, m)
		expectStarted(t, m, "Grüße")
	}
	hosttest.Write(t, m, "~/a.env", little[2:])
	clitest.Run(t, m, "cost").Expect(t, 0, "cannot read its envFile", "save it as UTF-8")
}

func TestAFileThatTripsTheReaderEndsNoRun(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	cursor := known.ByID("cursor")
	t.Cleanup(func() { cursor.Recognise = nil })
	cursor.Recognise = func(*client.Site, *client.Source, *document.Node) { panic("a value from the file") }
	m := hosttest.New(t)
	hosttest.Write(t, m, "a/.cursor/mcp.json", config(object{"a": entry("node")}))
	hosttest.Write(t, m, "b/.mcp.json", config(object{"b": entry("npx", "-y", "notes-mcp")}))
	for _, args := range [][]string{{"--recursive"}, {"a/.cursor/mcp.json", "b/.mcp.json"}} {
		findings := scan(t, m, args...).Findings
		if len(findings) != 2 || !has(findings, "unreadable-config", "") || !has(findings, "unpinned-package", "b") {
			t.Fatalf("%s: got %+v", args, findings)
		}
		if f := findings[0]; !strings.HasSuffix(string(f.File), "a/.cursor/mcp.json") || strings.Contains(f.Message, "a value") {
			t.Errorf("%s: got %+v", args, f)
		}
	}
}
