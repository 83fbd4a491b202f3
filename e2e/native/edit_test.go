//go:build platforms

package native

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/start/probe/mock"
)

func TestScan(t *testing.T) {
	m := machine(t)
	token := clitest.GitHubToken("n")
	desktop, _ := host.Within(m.Home, filepath.Join(m.AppDir(), "Claude", "claude_desktop_config.json"))
	path := configure(t, m, "~/"+desktop, object{"wren": object{"command": "no-such-program", "env": object{"GITHUB_TOKEN": token}}})
	configure(t, m, ".mcp.json", object{"heron": mocked(mock.Behaviour{})})
	quoted, err := json.Marshal(path)
	hosttest.Must(t, err)
	text := run(t, m, 1, "scan", "--json", "--fail-on", "high")
	wantIn(t, text, `"claude-desktop"`, string(quoted), `"heron"`, `"missing-command"`, `"hardcoded-secret"`)
	screen := run(t, m, 0, "scan", "--fail-on", "none")
	wantIn(t, screen, "wren", "heron")
	if strings.Contains(text+screen, token) {
		t.Error("the token is shown")
	}
}

func TestEditsAreUndoneByteForByte(t *testing.T) {
	m := machine(t)
	files := map[string]string{
		cursorFile:             "\uFEFF{\r\n\t\"mcpServers\": {\r\n\t\t\"wren\": {\"command\": \"wren\", \"args\": [\"C:\\\\Größe\"]}\r\n\t}\r\n}",
		"~/.codex/config.toml": "# mine\r\n[mcp_servers.wren]\r\ncommand = 'wren'\r\n",
	}
	for name, text := range files {
		hosttest.Write(t, m, name, text)
	}
	edits := [][]string{
		{"install", "https://mcp.example.com/mcp", "--as", "heron", "--client", "cursor", "--client", "codex", "--global", "--offline"},
		{"set", "wren", "--env", "MODE=quiet"},
		{"disable", "wren"},
		{"remove", "heron"},
	}
	for _, edit := range edits {
		run(t, m, 0, append(edit, "--yes")...)
	}
	for name, before := range files {
		after := read(t, hosttest.Path(m, name))
		if after == before || after[:3] != before[:3] || strings.Count(after, "\n") != strings.Count(after, "\r\n") {
			t.Errorf("%s is unchanged, or lost its start or its line ends: %q", name, after)
		}
	}
	for range edits {
		run(t, m, 0, "undo", "--yes")
	}
	for name, before := range files {
		if after := read(t, hosttest.Path(m, name)); after != before {
			t.Errorf("%s\n got %q\nwant %q", name, after, before)
		}
	}
}

func TestAProgramOffPathGetsThisSystemsRemedy(t *testing.T) {
	m := machine(t)
	program := script(t, m, "wren", "", "")
	folder := hosttest.Path(m, "~/.local/bin")
	hosttest.Must(t, errors.Join(os.Mkdir(filepath.Dir(folder), 0o700), os.Rename(filepath.Dir(program), folder)))
	configure(t, m, cursorFile, object{"wren": object{"command": "wren"}})
	text := run(t, m, 0, "scan", "--json", "--fail-on", "none")
	if isWindows := m.OS == host.Windows; strings.Contains(text, "/usr/bin") == isWindows || strings.Contains(text, "your Path variable") != isWindows {
		t.Error(text)
	}
}
