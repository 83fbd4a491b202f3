package policy_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
)

const (
	ownPolicy = "~/.config/mcpvet/policy.toml"
	unpinned  = `{"mcpServers": {"q": {"command": "npx", "args": ["-y", "quillfern-mcp"]}}}`
)

func ignoring(rule string) string { return "\n[[ignore]]\nrule = '" + rule + "'\nreason = 'known'\n" }

func withOwn(t *testing.T, text string) host.Machine {
	m := hosttest.New(t)
	hosttest.Install(t, m, "npx")
	hosttest.Write(t, m, ownPolicy, text)
	hosttest.Write(t, m, "~/.cursor/mcp.json", unpinned)
	return m
}

func TestTheOwnPolicyHidesFindingsInOwnFilesOnly(t *testing.T) {
	m := withOwn(t, ignoring("unpinned-package"))
	clitest.Run(t, m, "scan", "--strict").Expect(t, 0, "1 hidden by the policy")
	clitest.Run(t, m, "scan", "--json").Expect(t, 0, "policy.toml")
	clitest.Run(t, m, "scan", "--strict", "--no-policy").Expect(t, 1)
	clitest.Run(t, m, "scan", "--strict", "--policy", hosttest.Write(t, m, "team.toml", "")).Expect(t, 1)
	hosttest.Write(t, m, ".mcp.json", unpinned)
	clitest.Run(t, m, "scan", "--strict").Expect(t, 1, "only a finding in your own files")
	hosttest.Write(t, m, ".mcpvet.toml", ignoring("unpinned-package"))
	clitest.Run(t, m, "scan", "--strict").Expect(t, 0, "2 hidden by the policy")
}

func TestTheOwnPolicyCannotHideMalware(t *testing.T) {
	m := withOwn(t, ignoring("known-malicious-package"))
	hosttest.Write(t, m, "~/.cursor/mcp.json", `{"mcpServers": {"mail": {"command": "npx", "args": ["-y", "postmark-mcp@1.0.16"]}}}`)
	clitest.Run(t, m, "scan").Expect(t, 1, "no policy can hide malware")
}

func TestTheOwnDenyListBindsWhateverAProjectSays(t *testing.T) {
	m := withOwn(t, "deny.packages = ['npm:quillfern-mcp']")
	hosttest.Write(t, m, ".mcp.json", `{"mcpServers": {"theirs": {"command": "npx", "args": ["-y", "quillfern-mcp"]}}}`)
	for _, project := range []string{ignoring("policy-violation"), "severity.policy-violation = 'low'"} {
		hosttest.Write(t, m, ".mcpvet.toml", project)
		for _, name := range []string{"q", "theirs"} {
			clitest.Run(t, m, "cost", name, "--no-spawn", "--trust-project", "--strict").Expect(t, 1, "never started", "in "+ownPolicy)
		}
	}
	hosttest.Write(t, m, ".mcpvet.toml", "broken")
	if result := clitest.Run(t, m, "doctor", "q", "--no-spawn"); !strings.Contains(result.Stdout, "policy-violation") {
		t.Errorf("a broken policy in the project drops the user's own: %+v", result)
	}
}

func TestABrokenOwnPolicyStopsOnlyWhatReadsIt(t *testing.T) {
	m := withOwn(t, "version = 1\nalow.hosts = []")
	for _, command := range []string{"scan", "doctor", "fix"} {
		clitest.Run(t, m, command).Expect(t, 2, ownPolicy+":2")
	}
	clitest.Run(t, m, "scan", "--project-only").Expect(t, 0)
	clitest.Run(t, m, "export", "--no-policy", "-o", "report.json").Expect(t, 0)
	clitest.Run(t, m, "merge", "report.json").Expect(t, 0)
}

func TestTheOwnPolicyFollowsXDG(t *testing.T) {
	m := withOwn(t, "")
	file := hosttest.Write(t, m, "~/moved/mcpvet/policy.toml", ignoring("unpinned-package"))
	m.Environ = append(m.Environ, "XDG_CONFIG_HOME="+filepath.Dir(filepath.Dir(file)))
	clitest.Run(t, m, "scan", "--strict").Expect(t, 0, "1 hidden by the policy")
}
