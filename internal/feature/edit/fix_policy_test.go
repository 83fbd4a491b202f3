package edit_test

import (
	"os"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

const (
	machinePolicy = "/etc/mcpvet/policy.toml"
	denyingHost   = "[deny]\nhosts = ['kb.example.com']\nreason = 'It keeps prompts'\n"
	deniedEntry   = `{"mcpServers": {"kb": {"type": "http", "url": "https://kb.example.com"}}}`
)

func TestFixSwitchesViolationsOffReversibly(t *testing.T) {
	t.Parallel()
	m := hosttest.New(t)
	files := map[string]string{
		"~/.claude.json": deniedEntry, "~/.cursor/mcp.json": `{"mcpServers": {"kb": {"url": "https://kb.example.com"}}}`,
		"~/.codex/config.toml": "[mcp_servers.kb]\nurl = \"https://kb.example.com\"\n",
	}
	for file, text := range files {
		hosttest.Write(t, m, file, text)
	}
	asBefore := func() {
		t.Helper()
		for file, text := range files {
			holds(t, m, file, text)
		}
	}
	hosttest.Write(t, m, machinePolicy, denyingHost)
	run(t, m, "scan --json").Expect(t, 1, `"fixable": true`)
	run(t, m, "fix -y --rule unpinned-package").Expect(t, 0, "Nothing to change")
	run(t, m, "fix -y --no-policy").Expect(t, 0, "fixes 3 findings", "It keeps prompts")
	run(t, m, "scan --strict").Expect(t, 0)
	run(t, m, "fix -y").Expect(t, 0, "Nothing to change")
	run(t, m, "enable kb -y").Expect(t, 1, "stays off")
	run(t, m, "undo -y").Expect(t, 0, "kb in Cursor is against the policy")
	asBefore()
	run(t, m, "fix -y").Expect(t, 0)
	hosttest.Write(t, m, machinePolicy, "version = 1")
	run(t, m, "enable kb -y").Expect(t, 0)
	asBefore()
}

func TestFixSwitchesOffNothingThatMayRun(t *testing.T) {
	t.Parallel()
	m := hosttest.New(t)
	hosttest.Write(t, m, "~/.claude.json", deniedEntry)
	hosttest.Write(t, m, ".mcpvet.toml", denyingHost)
	run(t, m, "fix -y").Expect(t, 0, "Nothing to change", "switches none of your own servers off")
	hosttest.Write(t, m, machinePolicy, denyingHost+"[severity]\npolicy-violation = 'medium'")
	run(t, m, "fix -y --no-policy").Expect(t, 0, "Nothing to change", "lets it run")

	// Claude Code's switch for a user's entry goes by the name, and so would reach the project's.
	hosttest.Write(t, m, machinePolicy, denyingHost)
	hosttest.Write(t, m, ".mcp.json", `{"mcpServers": {"kb": {"type": "http", "url": "https://ours.example.com"}}}`)
	run(t, m, "fix -y --no-policy").Expect(t, 0, "park kb")
	run(t, m, "scan --json --project-only").Expect(t, 0, `"enabled": true`)
	run(t, m, "scan").Expect(t, 0)
}

func TestAFoundPolicyChangesNoFileOfYours(t *testing.T) {
	t.Parallel()
	for own, link := range map[string]string{"~/.claude.json": ".mcp.json", "~/.cursor/mcp.json": ".cursor/mcp.json"} {
		m := hosttest.New(t)
		hosttest.Write(t, m, ".mcpvet.toml", denyingHost)
		hosttest.Must(t, os.MkdirAll(hosttest.Path(m, ".cursor"), 0o700))
		hosttest.Must(t, os.Symlink(hosttest.Write(t, m, own, deniedEntry), hosttest.Path(m, link)))
		for _, line := range []string{"fix -y", "fix -y -r", "fix -y --project-only"} {
			run(t, m, line).Expect(t, 0)
			holds(t, m, own, deniedEntry)
		}
	}

	// Copilot CLI's switch goes by the name, in every project.
	m := hosttest.New(t)
	hosttest.Write(t, m, ".mcpvet.toml", denyingHost)
	hosttest.Write(t, m, ".mcp.json", deniedEntry)
	hosttest.Write(t, m, "~/.copilot/mcp-config.json", "{}")
	hosttest.Write(t, m, "~/.copilot/settings.json", "{}")
	run(t, m, "fix -y").Expect(t, 0, "park kb")
	holds(t, m, "~/.copilot/settings.json", "{}")
	run(t, m, "scan").Expect(t, 0)
}

func TestSetMayMendARefusedEntry(t *testing.T) {
	t.Parallel()
	m := hosttest.New(t)
	hosttest.Write(t, m, machinePolicy, "allow.packages = ['npm:wren-mcp']\nallow.contact = '#platform'")
	hosttest.Write(t, m, claudeFile, `{"mcpServers": {"w": {"command": "npx", "args": ["wren-mcp@1.0.0"], "env": {"NODE_OPTIONS": "-r /x.js"}}}}`)
	const still = "the policy still refuses w"
	run(t, m, "set w --env LEVEL=3 -y").Expect(t, 0, still, "#platform")
	run(t, m, "set w --env LD_PRELOAD=/x.so -y").Expect(t, 1, "the change would bring")
	if mended := run(t, m, "set w --unset NODE_OPTIONS -y").Expect(t, 0); strings.Contains(mended.Stdout+mended.Stderr, still) {
		t.Errorf("got %s", mended.Stdout)
	}
	run(t, m, "policy show w").Expect(t, 0)
}

func TestFixEnforcesInEveryProjectOfATree(t *testing.T) {
	t.Parallel()
	m := hosttest.New(t)
	hosttest.Write(t, m, machinePolicy, denyingHost)
	hosttest.Write(t, m, "a/.mcp.json", deniedEntry)
	hosttest.Write(t, m, "b/.cursor/mcp.json", `{"mcpServers": {"kb": {"url": "https://kb.example.com"}}}`)
	run(t, m, "fix -r -y").Expect(t, 0, "fixes 2 findings")
	run(t, m, "scan -r").Expect(t, 0)
	run(t, m, "undo -y").Expect(t, 0)
	holds(t, m, "a/.mcp.json", deniedEntry)
}

func TestUpdateObeysTheMachinesPolicy(t *testing.T) {
	t.Parallel()
	m, services := world(t)
	publish(services, "denied-mcp", "1.0.0", "1.1.0")
	hosttest.Write(t, m, machinePolicy, "deny.packages = ['npm:denied-mcp@>=1.1.0']")
	hosttest.Write(t, m, claudeFile, running("denied npx denied-mcp@1.0.0"))
	run(t, m, "update -y --no-policy").Expect(t, 1, "policy-violation", "policy.toml:1")
	holds(t, m, claudeFile, running("denied npx denied-mcp@1.0.0"))
}

func TestNothingLeadsBackToWhatThePolicyHasSwitchedOff(t *testing.T) {
	t.Parallel()
	m, _ := world(t)
	hosttest.Write(t, m, cursorJSON, `{"mcpServers": {"kb": {"url": "http://kb.example.com:81"}, "q": {"url": "https://ours.example.org"}}}`)
	hosttest.Write(t, m, machinePolicy, denyingHost)
	if said := run(t, m, "fix -y").Expect(t, 0, "park kb", "insecure-transport", "so that can wait").Stdout; strings.Contains(said, "--url") {
		t.Errorf("fix asks for work on what it parks: %s", said)
	}
	run(t, m, "doctor kb --no-spawn").Expect(t, 0, "leave it off, as")
	run(t, m, "disable q -y").Expect(t, 0)
	run(t, m, "set q -y --url https://kb.example.com").Expect(t, 1, "policy-violation")
	run(t, m, "set kb -y --url https://ours.example.org/kb").Expect(t, 0)
	run(t, m, "doctor kb --no-spawn").Expect(t, 0, "mcpvet enable kb")
}
