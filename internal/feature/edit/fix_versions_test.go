package edit_test

import (
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/start/upstream/upstreamtest"
)

func TestFixGivesAllCopiesOneVersion(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	t.Parallel()
	const fs, quill = "@modelcontextprotocol/server-filesystem", "quillfern-mcp"
	for name, c := range map[string]struct {
		// The first copy is in Claude Code, or in the project. The second is in Cursor.
		pkg, first, second, wantFirst, wantSecond, says string
		inProject                                       bool
	}{
		"what runs now":        {quill, "@latest", "@1.3.0", "@1.4.2", "@1.4.2", "a 1.3.0 → 1.4.2 in Cursor", false},
		"beside a flaw":        {fs, "", "@2025.3.28", "@2026.1.1", "@2026.1.1", "a latest → 2026.1.1 in Claude Code", false},
		"a flaw to one in use": {fs, "@2025.8.1", "@2025.3.28", "@2025.8.1", "@2025.8.1", "a 2025.3.28 → 2025.8.1", false},
		"drift":                {quill, "@1.0.0", "@1.3.0", "@1.3.0", "@1.3.0", "a 1.0.0 → 1.3.0 in Claude Code", false},
		"drift to a missing":   {quill, "@1.0.0", "@1.3.9", "@1.0.0", "@1.3.9", "has no version 1.3.9", false},
		"a range":              {quill, "@~1.3", "@1.4.2", "@1.4.2", "@1.4.2", "a ~1.3 → 1.4.2", false},
		"a prerelease stays":   {quill, "", "@2.0.0-rc1", "@1.4.2", "@2.0.0-rc1", "which copy is right", false},
		"a project follows":    {quill, "@1.0.0", "@1.3.0", "@1.3.0", "@1.3.0", "a 1.0.0 → 1.3.0", true},
		"a project floats":     {quill, "", "@1.3.0", "@1.4.2", "@1.4.2", "a 1.3.0 → 1.4.2 in Cursor", true},
		"a project has no say": {quill, "@1.3.0", "@1.0.0", "@1.3.0", "@1.0.0", "not taken into your own files", true},
		"nor has its range":    {quill, "@~1.3", "@1.0.0", "@1.3.0", "@1.0.0", "not taken into your own files", true},
	} {
		t.Run(name, func(t *testing.T) {
			m, services := world(t)
			publish(services, quill, "1.0.0", "2.0.0-rc1", "1.4.2")
			for _, version := range []string{"2025.3.28", "2025.7.1", "2025.8.1", "2026.1.1"} {
				services.NPM.Publish(upstreamtest.Package{Name: fs, Version: version})
			}
			file := claudeFile
			if c.inProject {
				file = ".mcp.json"
			}
			at := func(version string) string { return running("a npx " + c.pkg + version + " /srv/notes") }
			hosttest.Write(t, m, file, at(c.first))
			hosttest.Write(t, m, cursorFile, at(c.second))
			// Only the registry knows that a version is missing.
			if moves := c.wantFirst+c.wantSecond != c.first+c.second; drift(t, m).Fixable != (moves || name == "drift to a missing") {
				t.Errorf("fixable is %v", drift(t, m).Fixable)
			}
			run(t, m, "fix -y --db "+hosttest.Write(t, m, "/db.json", `{"tools": []}`)).Expect(t, 0, c.says)
			if first, second := read(t, m, file), read(t, m, cursorFile); first != at(c.wantFirst) || second != at(c.wantSecond) {
				t.Errorf("got %s and %s, want %s and %s", first, second, c.wantFirst, c.wantSecond)
			}
		})
	}
}

func TestFixLiftsACopyThatIsOffAndThawsIt(t *testing.T) {
	t.Parallel()
	m, _ := world(t)
	const codex = "~/.codex/config.toml"
	hosttest.Write(t, m, claudeFile, running("a npx quillfern-mcp@latest"))
	hosttest.Write(t, m, codex, "[mcp_servers.b]\ncommand = 'npx'\nargs = ['--before=2025-01-01', 'quillfern-mcp@1.3.0']\nenabled = false\n")
	run(t, m, "fix -y").Expect(t, 0, "b 1.3.0 → 1.4.2")
	holds(t, m, claudeFile, "@1.4.2")
	holds(t, m, codex, "['--before=2026-12-25', 'quillfern-mcp@1.4.2'] enabled = false")
}

func TestFixGivesAnImageOneVersion(t *testing.T) {
	t.Parallel()
	m, services := world(t)
	old, latest, ahead := services.OCI.Push("wren:1.0.0"), services.OCI.Push("wren:latest"), services.OCI.PushBuilt("wren:edge", yesterday(m))
	services.OCI.Push("heron:1.1.0")
	wren, heron := " docker run -i "+services.OCI.Host+"/wren", " docker run -i "+services.OCI.Host+"/heron"
	hosttest.Write(t, m, claudeFile, running("a"+wren, "h"+heron+":1.1.0"))
	hosttest.Write(t, m, cursorFile, running("a"+wren+"@"+old, "b"+wren+"@"+ahead, "h"+heron+":1.0.0", "slim"+heron+":1.0.0-slim"))
	run(t, m, "fix -y").Expect(t, 0, "h 1.0.0 → 1.1.0 in Cursor")
	holds(t, m, claudeFile, "wren@"+latest)
	if got, want := read(t, m, cursorFile), running("a"+wren+"@"+latest, "b"+wren+"@"+ahead, "h"+heron+":1.1.0", "slim"+heron+":1.0.0-slim"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFixLeavesDriftThatIsNotOursToMend(t *testing.T) {
	t.Parallel()
	m, services := world(t)
	publish(services, "heron-mcp", "1.0.0", "1.1.0")
	hosttest.Write(t, m, ".mcpvet.toml", "version = 1\n[deny]\npackages = [\"npm:heron-mcp@>=1.1.0\"]\n")
	hosttest.Write(t, m, claudeFile, running("a npx quillfern-mcp@1.3.0 --headless", "h npx heron-mcp@1.0.0"))
	hosttest.Write(t, m, cursorFile, running("a npx quillfern-mcp@1.4.2", "h npx heron-mcp@1.1.0"))
	if found := drift(t, m); found.Server != "a" || found.Fixable {
		t.Errorf("got %+v", found)
	}
	run(t, m, "fix -y").Expect(t, 0, "which copy is right", "would bring up policy-violation", "Nothing to change")
}

func TestFixPinsTheNameThatRunsInAScript(t *testing.T) {
	t.Parallel()
	m, _ := world(t)
	hosttest.Install(t, m, "sh")
	hosttest.Write(t, m, claudeFile, `{"mcpServers": {"a": {"command": "sh", "args": ["-c", "cd quillfern-mcp && npx quillfern-mcp"]}}}`)
	run(t, m, "fix -y").Expect(t, 0)
	holds(t, m, claudeFile, `"cd quillfern-mcp && npx quillfern-mcp@1.4.2"`)
}

func TestFixLetsThePersonChoose(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	t.Parallel()
	m, _ := world(t)
	secretive := `{"command": "node", "env": {"WREN_TOKEN": "` + password() + `"}}`
	hosttest.Write(t, m, claudeFile, `{"mcpServers": {
		"github": `+secretive+`,
		"kb": {"url": "https://kb.example.com", "headers": {"X-Key": "`+password()+`"}},
		"pw": {"command": "npx", "args": ["quillfern-mcp"]}}}`)
	hosttest.Write(t, m, cursorFile, running("old npx quillfern-mcp@1.3.0"))
	hosttest.Write(t, m, "~/.claude/mcp.json", running("lost node x.js"))
	answers := map[string]string{
		"github: write a reference in place of the secret": "y", "kb: write a reference in place of the secret": "n",
		"kb: correct its keys and types, so that it loads": "y", "lost: move it from ~/.claude/mcp.json to ~/.claude.json": "n",
		"pw latest → 1.4.2": "y", "old 1.3.0 → 1.4.2": "n",
	}
	typed := "c\n"
	for _, step := range stepsOf(t, run(t, m, "fix --dry-run --json")) {
		if answers[step] == "" {
			t.Fatalf("no answer for %q", step)
		}
		typed += answers[step] + "\n"
	}
	if strings.Count(typed, "\n") != len(answers)+1 {
		t.Fatalf("a step is missing: %q", typed)
	}
	clitest.Answer(t, m, typed, "fix").Expect(t, 0, "Changed 1 file")
	holds(t, m, claudeFile, `"WREN_TOKEN": "${WREN_TOKEN}"`, `"X-Key": "`+password(), `"type": "http"`, "quillfern-mcp@1.4.2", "!lost")
	holds(t, m, cursorFile, "quillfern-mcp@1.3.0")
}
