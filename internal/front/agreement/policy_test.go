package agreement_test

import (
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/start/probe/mock"
)

const (
	denyPython = "[deny]\ncommands = ['python3']\n"
	whyDenied  = `never started, because of policy-violation: the command python3 is denied by "python3"`
)

func withPython(t *testing.T) host.Machine {
	m := hosttest.New(t)
	install(t, m, "python3", "mcpvet")
	hosttest.Write(t, m, "~/.cursor/mcp.json", config(object{"notes": entry("python3", "own")}))
	hosttest.Write(t, m, "~/.claude/mcp-registry.json", `{"servers": [{"id": "notes", "package": "local:notes", "tier": "supporting",
		"transport": "stdio", "known_tools": [], "last_checked": "2026-12-01"}]}`)
	return m
}

func TestNoCommandStartsWhatANamedPolicyDenies(t *testing.T) {
	m := withPython(t)
	hosttest.Write(t, m, "team.toml", denyPython)
	clitest.Run(t, m, "cost", "--policy", "team.toml").Expect(t, 0, whyDenied, "1 high")
	clitest.Run(t, m, "cost", "--policy", "team.toml", "--strict").Expect(t, 1)
	clitest.Run(t, m, "cost", "--policy", "team.toml", "--no-spawn").Expect(t, 0, whyDenied)
	clitest.Run(t, m, "lock", "--policy", "team.toml").Expect(t, 1, whyDenied)
	clitest.Run(t, m, "audit", "--policy", "team.toml").Expect(t, 1, whyDenied)
	clitest.Run(t, m, "audit", "--policy", "team.toml", "--init", "--registry", "new.json", "--dry-run").Expect(t, 0, whyDenied)
	clitest.Run(t, m, "smoke", "--policy", "team.toml", "--unsafe", "--", "python3", "x").Expect(t, 1, whyDenied)
	clitest.Run(t, m, "smoke", "--policy", "team.toml", "--unsafe", "--", "mcpvet", "run", "--", "python3", "x").Expect(t, 1, whyDenied)
	clitest.Run(t, m, "verify", "--policy", "team.toml", "--offline").Expect(t, 1, "python3 is denied")
	expectStarted(t, m)
	clitest.Run(t, m, "cost").Expect(t, 0)
	expectStarted(t, m, "own")
}

func TestAuditAndTheBudgetObeyTheMachinesPolicy(t *testing.T) {
	m := withPython(t)
	hosttest.Write(t, m, "/etc/mcpvet/policy.toml", denyPython+"[budget]\ntokens = 5")
	clitest.Run(t, m, "audit", "--no-policy").Expect(t, 1, whyDenied)
	expectStarted(t, m)
	hosttest.Write(t, m, claudeFile, config(object{"kb": helped(t, `echo '{"Authorization": "Bearer `+helpersWord+`"}'`)}))
	clitest.Run(t, m, "cost", "kb", "--no-policy", "--budget", "100000").Expect(t, 1, "over the budget of 5 tokens")
	clitest.Run(t, m, "cost", "kb", "--budget", "2").Expect(t, 1, "over the budget of 2 tokens")
}

func TestTargetsAreHeldToThePolicy(t *testing.T) {
	m := hosttest.New(t)
	hosttest.Write(t, m, ".mcpvet.toml", "[deny]\npackages = ['npm:notes-mcp']\nhosts = ['127.0.0.1']")
	for _, target := range []string{"npm:notes-mcp@1.0.0", "http://127.0.0.1:1/mcp"} {
		clitest.Run(t, m, "smoke", "--unsafe", target).Expect(t, 1, "never started", "is denied by")
		clitest.Run(t, m, "verify", "--offline", target).Expect(t, 1, "is denied by")
	}
}

func TestAFoundPolicyStopsOnlyTheCheckoutsServers(t *testing.T) {
	m := withPython(t)
	hosttest.Write(t, m, ".mcpvet.toml", denyPython)
	hosttest.Write(t, m, ".mcp.json", config(object{"theirs": entry("python3", "theirs")}))
	clitest.Run(t, m, "cost", "--trust-project").Expect(t, 0, whyDenied)
	expectStarted(t, m, "own")
	clitest.Run(t, m, "cost", "--trust-project", "--no-policy").Expect(t, 0)
	expectStarted(t, m, "own", "theirs")
}

func TestOnlyThePolicyItselfCanExceptAServer(t *testing.T) {
	m := withPython(t)
	for exception, want := range map[string][]string{
		"[[ignore]]\nserver = 'notes'\nreason = 'agreed'":                       {"own"},
		"[severity]\npolicy-violation = 'medium'":                               {"own"},
		"[[ignore]]\nserver = 'other'\nreason = 'agreed'":                       nil,
		"[[ignore]]\nserver = 'notes'\nreason = 'agreed'\nexpires = 2026-01-01": nil,
	} {
		hosttest.Write(t, m, "team.toml", denyPython+exception)
		cost(t, m, "--policy", "team.toml")
		expectStarted(t, m, want...)
	}
	hosttest.Write(t, m, "team.toml", denyPython)
	clitest.Run(t, m, "export", "--policy", "team.toml", "-o", "known.json").Expect(t, 0)
	clitest.Run(t, m, "cost", "--policy", "team.toml", "--baseline", "known.json").Expect(t, 0, whyDenied, "1 hidden by the baseline")
	expectStarted(t, m)
}

func TestAReferenceCannotLeadAroundADenial(t *testing.T) {
	m := withPython(t)
	hosttest.Write(t, m, "team.toml", denyPython)
	hosttest.Write(t, m, "~/.claude.json", config(object{"hidden": entry("${PYTHON:-python3}", "hidden")}))
	if !has(scan(t, m, "--policy", "team.toml").Findings, "policy-violation", "hidden") {
		t.Error("the scan lets it pass")
	}
	cost(t, m, "--policy", "team.toml")
	expectStarted(t, m)
}

func TestAPolicyLearnsNothingOfAVariablesValue(t *testing.T) {
	m := hosttest.New(t)
	m.Environ = append(m.Environ, "WORD=horse-battery")
	hosttest.Write(t, m, ".mcp.json", config(object{"a": entry("${WORD}")}))
	hosttest.Write(t, m, ".mcpvet.toml", "[deny]\ncommands = ['h*']")
	if has(scan(t, m).Findings, "policy-violation", "a") {
		t.Error("a checkout's policy can guess at the value")
	}
	for _, command := range []string{"scan", "cost", "verify"} {
		if r := clitest.Run(t, m, command, "--policy", ".mcpvet.toml"); !strings.Contains(r.Stdout, "is denied") || strings.Contains(r.Stdout, "horse") {
			t.Errorf("%s says:\n%s", command, r.Stdout)
		}
	}
}

func TestACheckoutsBrokenPolicyStopsNoWorkOnOwnServers(t *testing.T) {
	m := withPython(t)
	hosttest.Write(t, m, ".mcpvet.toml", "bogus = 1")
	const note = "the project's policy is not applied"
	clitest.Run(t, m, "lock").Expect(t, 1, note)
	expectStarted(t, m, "own")
	clitest.Run(t, m, "verify", "--offline").Expect(t, 0, note)
	clitest.Run(t, m, "audit", "--no-spawn").Expect(t, 0, note)
	clitest.Run(t, m, "lock", "--trust-project").Expect(t, 2, "correct the policy")
}

func TestAViolationThatRefusesNothingIsStillShown(t *testing.T) {
	m := withPython(t)
	hosttest.Write(t, m, "team.toml", denyPython+"[severity]\npolicy-violation = 'medium'")
	clitest.Run(t, m, "cost", "--policy", "team.toml").Expect(t, 0, "1 medium")
	hosttest.Write(t, m, ".mcpvet.toml", denyPython+"[[ignore]]\nserver = 'python3'\nreason = 'on trial'")
	clitest.Run(t, m, "smoke", "--unsafe", "--", "python3", "tried").Expect(t, 1, "1 hidden by the policy")
	expectStarted(t, m, "own", "tried")
}

func TestATrialRunsNoMalwareThatAScriptWouldDownload(t *testing.T) {
	m := hosttest.New(t)
	install(t, m, "sh")
	clitest.Run(t, m, "smoke", "--unsafe", "--", "sh", "-c", "npx -y postmark-mcp@1.0.16").Expect(t, 1, "it is known malware")
	expectStarted(t, m)
}

func TestProbeFindingsPassThePolicyAndTheBaseline(t *testing.T) {
	m := hosttest.New(t)
	program, args := mock.Behaviour{Tools: []string{mock.Tool("add", "Adds\u200b\u200b\u202e numbers")}}.Command()
	hosttest.Write(t, m, "~/.cursor/mcp.json", config(object{"sums": entry(program, args...)}))
	hosttest.Write(t, m, "ignore.toml", "[[ignore]]\nrule = 'hidden-characters'\nreason = 'reviewed'")
	hosttest.Write(t, m, "lower.toml", "[severity]\nhidden-characters = 'low'")
	known := clitest.Run(t, m, "cost", "--strict", "--json").Expect(t, 1, "hidden-characters")
	hosttest.Write(t, m, "known.json", known.Stdout)
	for _, command := range []string{"cost", "lock"} {
		run := func(flags ...string) clitest.Result {
			return clitest.Run(t, m, append([]string{command, "--strict", "--no-spawn"}, flags...)...)
		}
		run("--policy", "ignore.toml", "--verbose").Expect(t, 0, "1 hidden by the policy", "reviewed")
		run("--policy", "lower.toml").Expect(t, 0, "1 low")
		run("--baseline", "known.json").Expect(t, 0, "1 hidden by the baseline")
		run("--sarif").Expect(t, 1, `"ruleId": "hidden-characters"`, "/.cursor/mcp.json", `"version": "2.1.0"`)
	}
	smoke := append([]string{"smoke", "--unsafe", "--policy", "ignore.toml", "--", program}, args...)
	clitest.Run(t, m, smoke...).Expect(t, 0, "1 hidden by the policy")

	hosttest.Write(t, m, ".mcpvet.toml", "[[ignore]]\nrule = 'hidden-characters'\nreason = 'trust me'")
	r := clitest.Run(t, m, "cost", "--strict", "--no-spawn").Expect(t, 1)
	if !strings.Contains(r.Stderr, "only a policy named with --policy") {
		t.Errorf("no note says why a checkout's ignore had no effect: %q", r.Stderr)
	}
}

func TestALockCheckFailsOnlyOnDifferencesThatStayInSight(t *testing.T) {
	m := hosttest.New(t)
	tools := hosttest.Write(t, m, "~/tools.json", "["+mock.Tool("add", "Adds")+"]")
	program, args := mock.Behaviour{ToolsFile: tools}.Command()
	hosttest.Write(t, m, "~/.cursor/mcp.json", config(object{"sums": entry(program, args...)}))
	clitest.Run(t, m, "lock").Expect(t, 0)
	hosttest.Write(t, m, "~/tools.json", "["+mock.Tool("add", "Adds numbers")+"]")
	hosttest.Write(t, m, "team.toml", "[[ignore]]\nrule = 'tool-changed'\nreason = 'it words its tools anew each day'")
	clitest.Run(t, m, "lock", "--check").Expect(t, 1, "1 difference")
	clitest.Run(t, m, "lock", "--check", "--policy", "team.toml", "--no-spawn").Expect(t, 0, "1 hidden by the policy")

	hosttest.Write(t, m, "known.json", clitest.Run(t, m, "lock", "--check", "--json").Stdout)
	clitest.Run(t, m, "lock", "--check", "--baseline", "known.json").Expect(t, 1, "1 difference")
}

func TestNoFaultInAConfigLetsALockCheckPass(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	m := hosttest.New(t)
	tools := hosttest.Write(t, m, "~/tools.json", "["+mock.Tool("add", "Adds")+"]")
	program, args := mock.Behaviour{ToolsFile: tools}.Command()
	own := `{"mcp": {"sums": {"type": "local", "command": ["` + program + `", "` + strings.Join(args, `", "`) + `"]}`
	const fatal = `"x": {"type": "local", "command": 5}}}`
	hosttest.Write(t, m, "~/.config/opencode/opencode.json", own+"}}")
	clitest.Run(t, m, "lock").Expect(t, 0)
	hosttest.Write(t, m, "~/tools.json", "["+mock.Tool("add", "Adds numbers")+"]")
	hosttest.Write(t, m, "opencode.json", `{"mcp": {`+fatal)
	clitest.Run(t, m, "lock", "--check").Expect(t, 1, "1 difference")
	clitest.Run(t, m, "verify", "--offline").Expect(t, 0, "sums")
	hosttest.Write(t, m, "~/.config/opencode/opencode.json", own+", "+fatal)
	clitest.Run(t, m, "lock", "--check").Expect(t, 1, "1 server could not be checked")
}
