package edit_test

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
)

func TestAWipeIsNoticedAndOutlivesOtherChanges(t *testing.T) {
	t.Parallel()
	m, _ := world(t)
	hosttest.Write(t, m, "~/.cursor/mcp.json", commented)
	run(t, m, "restore -y").Expect(t, 1, "no snapshot")
	run(t, m, "install --as c -y --global --client codex -- node").Expect(t, 0)
	hosttest.Write(t, m, "~/.cursor/mcp.json", `{"theme": "dark"}`)
	run(t, m, "scan --strict").Expect(t, 1, "vanished-servers", "Cursor has lost 2 servers since the last snapshot: a and b")
	run(t, m, "scan --strict --client codex").Expect(t, 0)
	run(t, m, "remove c -y").Expect(t, 0)
	run(t, m, "restore -y").Expect(t, 0, "restore a in Cursor")
	holds(t, m, "~/.cursor/mcp.json", `"theme": "dark"`, "// for the shop", "// built by hand")
	expectStates(t, m, "cursor a user true", "cursor b user true")
	run(t, m, "scan --fail-on low").Expect(t, 0)
	run(t, m, "restore c -y").Expect(t, 0, "restore c in Codex CLI")
	run(t, m, "restore d -y").Expect(t, 2, `no server "d"`)
}

func TestWhatWentOnPurposeIsNotMissed(t *testing.T) {
	t.Parallel()
	m, _ := world(t)
	hosttest.Write(t, m, "~/.cursor/mcp.json", commented)
	run(t, m, "snapshot").Expect(t, 0, "Kept 2 entries of 1 client")
	hosttest.Write(t, m, "~/.cursor/mcp.json", `{"mcpServers": {"renamed": {"command": "wren-mcp"}}}`)
	run(t, m, "scan --strict").Expect(t, 0, "lost 1 server since the last snapshot: b")
	run(t, m, "snapshot").Expect(t, 0, "mcpvet restore b")
	run(t, m, "scan --fail-on low").Expect(t, 0)
	run(t, m, "restore -y").Expect(t, 0, "Nothing to change")
	run(t, m, "restore b -y").Expect(t, 0)
	expectStates(t, m, "cursor b user true", "cursor renamed user true")
}

func TestRestoreKeepsOffWhatWasOffAndLeavesOutMalware(t *testing.T) {
	t.Parallel()
	m, _ := world(t)
	hosttest.Write(t, m, "~/.claude.json", `{"mcpServers": {"a": {"command": "node"}, "mail": {"command": "npx", "args": ["-y", "postmark-mcp@1.0.16"]}}}`)
	run(t, m, "disable a -y").Expect(t, 0)
	hosttest.Must(t, os.Remove(hosttest.Path(m, "~/.claude/settings.json")))
	hosttest.Write(t, m, "~/.claude.json", `{"mcpServers": {"a": {"comm`)
	run(t, m, "restore -y").Expect(t, 1, "move it away")
	run(t, m, "snapshot").Expect(t, 3, "the snapshot lacks")
	hosttest.Must(t, os.Remove(hosttest.Path(m, "~/.claude.json")))
	run(t, m, "restore -y").Expect(t, 1, "refused mail", "known-malicious-package")
	expectStates(t, m, "claude-code a user false")
}

func TestDamagedStateIsReportedAndKept(t *testing.T) {
	t.Parallel()
	for file, line := range map[string]string{"snapshot.json": "restore -y", "disabled.json": "disable a -y"} {
		m, _ := world(t)
		hosttest.Write(t, m, "~/.cursor/mcp.json", commented)
		hosttest.Write(t, m, "~/.local/state/mcpvet/"+file, `{"schema": `)
		run(t, m, "scan").Expect(t, 1, "unreadable-config", file)
		run(t, m, line).Expect(t, 3, file)
		run(t, m, "remove b -y").Expect(t, 0)
		holds(t, m, "~/.local/state/mcpvet/"+file, "!mcpvet")
	}
}

// exported is the snapshot file of a machine with secrets in every place, and paths in its home.
func exported(t *testing.T) (file string, from host.Machine) {
	m, _ := world(t)
	fill := strings.NewReplacer("HOME", m.Home, "SECRET", password()).Replace
	hosttest.Write(t, m, "~/.cursor/mcp.json", fill(`{"mcpServers": {
		"quill": {"command": "cmd", "args": ["/c", "npx", "-y", "quillfern-mcp@1.3.0", "--token", "SECRET", "HOME/notes"], "env": {"QUILL_KEY": "SECRET", "LEVEL": "debug", "NOTE": "x SECRET"}},
		"kb": {"url": "https://kb.example.com/mcp", "headers": {"Authorization": "Bearer SECRET"}},
		"mail": {"command": "npx", "args": ["-y", "postmark-mcp@1.0.16"]},
		"resting": {"command": "HOME/.nvm/bin/node", "args": ["--dir=HOME"]}}}`))
	hosttest.Write(t, m, "~/.codex/config.toml", "[mcp_servers.slow]\ncommand = 'node'\nenabled = false\nstartup_timeout_sec = 90\nenabled_tools = ['sing']\n")
	hosttest.Write(t, m, "~/.claude.json", `{"projects": {"`+m.Project+`": {"mcpServers": {"mine": {"command": "node", "args": ["`+m.Project+`/s.js"]}}}}}`)
	run(t, m, "disable resting -y").Expect(t, 0)
	if shown := run(t, m, "snapshot -o laptop.json --json").Expect(t, 0); strings.Contains(shown.Stdout, "debug") {
		t.Errorf("a value is shown:\n%s", shown.Stdout)
	}
	holds(t, m, "laptop.json", "!"+password(), "!"+m.Home, "debug")
	return hosttest.Path(m, "laptop.json"), m
}

func TestASnapshotSetsUpAnotherMachine(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	t.Parallel()
	file, _ := exported(t)
	m, _ := world(t)
	run(t, m, "restore -y --from "+file).Expect(t, 1, "refused mail", "known-malicious-package", "still to be set on this machine: KB_TOKEN, NOTE, QUILL_KEY, QUILL_TOKEN",
		"add kb (https://kb.example.com/mcp) in Cursor")
	expectStates(t, m, "claude-code mine local true", "codex slow user false", "cursor kb user true", "cursor quill user true", "cursor resting user false")
	holds(t, m, "~/.cursor/mcp.json", `"command": "npx"`, `"--token", "${env:QUILL_TOKEN}", "${userHome}/notes"`, `"LEVEL": "debug"`, "Bearer ${env:KB_TOKEN}")
	holds(t, m, "~/.codex/config.toml", "startup_timeout_sec = 90", `enabled_tools = ["sing"]`)
	before := snapshot(t, m)
	if run(t, m, "restore -y quill kb resting --from "+file).Expect(t, 0, "Nothing to change"); !maps.Equal(before, snapshot(t, m)) {
		t.Error("a second restore changed a file")
	}
	run(t, m, "enable resting -y").Expect(t, 0)
	holds(t, m, "~/.cursor/mcp.json", `"command": "node", "args": ["--dir=${userHome}"]`)
}

func TestASnapshotFindsTheFilesOfAnotherSystem(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	t.Parallel()
	from, _ := world(t)
	hosttest.Write(t, from, "~/.config/Claude/claude_desktop_config.json", `{"mcpServers": {"a": {"command": "node.exe", "args": ["`+from.Home+`\\src\\s.js"]}}}`)
	run(t, from, "snapshot -o laptop.json").Expect(t, 0)
	m, _ := world(t)
	m.OS = host.MacOS
	run(t, m, "restore -y --from "+hosttest.Path(from, "laptop.json")).Expect(t, 0)
	holds(t, m, "~/Library/Application Support/Claude/claude_desktop_config.json", `"node"`, m.Home+"/src/s.js")
}

func TestABadSnapshotIsRefusedWhole(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	t.Parallel()
	_, from := exported(t)
	sound := read(t, from, "laptop.json")
	for cause, text := range map[string]string{
		"laptop.json: line":   sound[:len(sound)/2],
		"is empty":            "",
		"not a snapshot file": run(t, from, "scan --json").Stdout,
		"a newer mcpvet":      strings.Replace(sound, "snapshot/1", "snapshot/2", 1),
		"no list of entries":  `{"schema": "mcpvet.snapshot/1"}`,
		"has no command":      strings.ReplaceAll(sound, `"command": "node"`, `"command": null`),
		"of the wrong type":   strings.Replace(sound, `"enabled": true`, `"enabled": "yes"`, 1),
	} {
		m, _ := world(t)
		hosttest.Write(t, m, "laptop.json", text)
		clitest.Run(t, m, "restore", "-y", "--from", "laptop.json").Expect(t, 3, cause)
		if files := slices.Collect(maps.Keys(snapshot(t, m))); len(files) != 1 {
			t.Errorf("%s: %q", cause, files)
		}
	}
}

func TestRestoreJudgesEachProjectsEntryOfAName(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	t.Parallel()
	m, _ := world(t)
	hosttest.Write(t, m, claudeFile, `{"mcpServers": {"mail": {"command": "npx", "args": ["-y", "postmark-mcp@1.0.16"]}},
		"projects": {"`+m.Project+`": {"mcpServers": {"mail": {"command": "node"}}}}}`)
	run(t, m, "snapshot").Expect(t, 0)
	hosttest.Write(t, m, claudeFile, "{}")
	run(t, m, "restore -y").Expect(t, 1, "known-malicious-package")
	expectStates(t, m, "claude-code mail local true")
}

// Claude Desktop has no project file, so such an entry lands in the user's.
func TestAnEntryThatLandsInAnotherScopeMeetsThePolicyAndStaysOff(t *testing.T) {
	t.Parallel()
	m, _ := world(t)
	hosttest.Write(t, m, "~/.config/mcpvet/policy.toml", "[deny]\ncommands = ['wren-mcp']\n")
	const rest = `"client": "claude-desktop", "scope": "project", "transport": "stdio", "enabled": false}`
	hosttest.Write(t, m, "laptop.json", `{"schema": "mcpvet.snapshot/1", "entries": [
		{"name": "a", "command": "wren-mcp", `+rest+`, {"name": "b", "command": "node", `+rest+`]}`)
	run(t, m, "restore -y --from laptop.json").Expect(t, 1, "refused a", "policy-violation")
	expectStates(t, m, "claude-desktop b user false")
}

func TestOneRestoreServesAllClientsAndSaysWhatAnEntryStillLacks(t *testing.T) {
	t.Parallel()
	m, _ := world(t)
	const vscode = "~/.config/Code/User/mcp.json"
	hosttest.Write(t, m, cursorFile, commented)
	hosttest.Write(t, m, vscode, `{"inputs": [{"id": "key", "type": "promptString"}], "servers": {"shop": {"command": "node", "env": {"KEY": "${input:key}"}}}}`)
	run(t, m, "snapshot").Expect(t, 0)
	hosttest.Write(t, m, cursorFile, "{}")
	hosttest.Write(t, m, vscode, "{}")
	run(t, m, "scan").Expect(t, 0, "→ mcpvet restore; if")
	run(t, m, "restore -y").Expect(t, 0, `shop in VS Code: ${input:key} has no item in "inputs"`)
}

func TestABrokenFileLeadsToItsSnapshot(t *testing.T) {
	t.Parallel()
	m, _ := world(t)
	hosttest.Write(t, m, cursorJSON, entryQ(`"command": "wren-mcp"`))
	run(t, m, "set q -y --add-arg quiet").Expect(t, 0)
	other := hosttest.Write(t, m, geminiJSON, `{"mcpServers": `)
	run(t, m, "scan").Expect(t, 1, "correct that line")
	hosttest.Must(t, os.Remove(other))

	path := hosttest.Write(t, m, cursorJSON, `{"mcpServers": `)
	for _, line := range []string{"scan --json", "doctor --no-spawn --json"} {
		run(t, m, line).Expect(t, 1, "move it away and run mcpvet restore --client cursor")
	}
	hosttest.Must(t, os.Rename(path, path+".broken"))
	run(t, m, "restore --client cursor -y").Expect(t, 0)
	holds(t, m, cursorJSON, `"quiet"`)
}
