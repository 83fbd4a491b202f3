package policy_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

const (
	machinePolicy = "/etc/mcpvet/policy.toml"
	pinned        = `{"mcpServers": {"q": {"command": "npx", "args": ["-y", "quillfern-mcp@1.0.0"]}}}`
	denying       = "[deny]\ncontact = '#platform'\npackages = [\n  'npm:other',\n  {pattern = 'npm:quillfern-mcp', reason = 'It uploads notes'},\n]\n"
)

func withMachine(t *testing.T, text string) host.Machine {
	m := hosttest.New(t)
	hosttest.Install(t, m, "npx", "node", "uvx", "bash", "env")
	hosttest.Write(t, m, machinePolicy, text)
	hosttest.Write(t, m, "~/.cursor/mcp.json", pinned)
	return m
}

func naming(m host.Machine, file string) host.Machine {
	m.Environ = append(slices.Clip(m.Environ), "MCPVET_POLICY="+file)
	return m
}

func run(t *testing.T, m host.Machine, line string) clitest.Result {
	t.Helper()
	return clitest.Run(t, m, strings.Fields(line)...)
}

func TestNothingLoosensTheMachinesPolicy(t *testing.T) {
	for rule, text := range map[string]string{"policy-violation": denying, "unpinned-package": "severity.unpinned-package = 'high'"} {
		m := withMachine(t, text)
		hosttest.Write(t, m, "~/.cursor/mcp.json", unpinned)
		hosttest.Write(t, m, ".mcp.json", unpinned)
		run(t, m, "export -o known.json").Expect(t, 0)
		for _, loosening := range []string{ignoring(rule), "severity." + rule + " = 'info'"} {
			hosttest.Write(t, m, ownPolicy, loosening)
			hosttest.Write(t, m, ".mcpvet.toml", loosening)
			team := hosttest.Write(t, m, "team.toml", loosening+"\n[projects]\nexceptions = ['"+rule+"']")
			for _, line := range []string{
				"scan", "scan --no-policy", "scan --policy team.toml", "scan --baseline known.json", "scan --project-only", "scan -r",
				"scan --home " + m.Home, "merge known.json --policy team.toml",
			} {
				for _, m := range []host.Machine{m, naming(m, team)} {
					var scanned report.Report
					hosttest.Must(t, json.Unmarshal([]byte(run(t, m, line+" --json").Expect(t, 1).Stdout), &scanned))
					held := slices.DeleteFunc(scanned.Findings, func(f report.Finding) bool { return f.Rule != rule || f.Severity != report.High })
					if len(held) != len(scanned.Servers) || len(held) == 0 {
						t.Errorf("%s with %q leaves %d findings on %d entries", line, loosening, len(held), len(scanned.Servers))
					}
				}
			}
			run(t, m, "scan").Expect(t, 1, "nothing loosens the machine's policy")
		}
	}
}

func TestAMachinesViolationOutlastsAMerge(t *testing.T) {
	m := withMachine(t, denying)
	run(t, m, "export -o laptop.json").Expect(t, 0)
	hosttest.Must(t, os.Remove(hosttest.Path(m, machinePolicy)))
	hosttest.Write(t, m, "team.toml", ignoring("policy-violation"))
	run(t, m, "merge laptop.json --policy team.toml").Expect(t, 1, "It uploads notes")
}

func TestTheMachinesPolicyExceptsOnlyFromItsOwnLists(t *testing.T) {
	m := withMachine(t, denying+ignoring("policy-violation"))
	run(t, m, "scan").Expect(t, 0, "1 hidden by the policy")
	run(t, m, "policy show q").Expect(t, 0, "policy.toml:8: an ignore makes an exception to that: known")
	hosttest.Write(t, m, ownPolicy, denying)
	run(t, m, "scan").Expect(t, 1, "in "+ownPolicy+":5")
}

func TestEveryCommandObeysTheMachinesPolicy(t *testing.T) {
	m := withMachine(t, "version = 1")
	hosttest.Write(t, m, "~/.gemini/settings.json", "{}")
	hosttest.Write(t, m, "~/.cursor/mcp.json", `{"mcpServers": {"kb": {"url": "https://kb.example.com"}}}`)
	run(t, m, "snapshot -o laptop.json").Expect(t, 0)
	run(t, m, "snapshot").Expect(t, 0)
	hosttest.Write(t, m, "~/.cursor/mcp.json", pinned)
	hosttest.Write(t, m, machinePolicy, denying+"hosts = ['kb.example.com']")
	for _, line := range []string{"restore kb -y", "restore --from laptop.json -y", "install https://kb.example.com -y", "login https://kb.example.com"} {
		run(t, m, line+" --no-policy").Expect(t, 1, "policy.toml:7")
	}
	const why = "policy.toml:5: It uploads notes"
	for _, line := range []string{"scan", "lock", "cost --strict", "verify --offline", "smoke --unsafe npm:quillfern-mcp", "sync q --from cursor --to gemini -y"} {
		run(t, m, line+" --no-policy").Expect(t, 1, why)
	}
	run(t, m, "doctor").Expect(t, 0, "never started", why)
	run(t, m, "scan").Expect(t, 1, "or ask #platform")
	clitest.Answer(t, m, "\n", "run", "--", "npx", "-y", "quillfern-mcp@1.0.0").Expect(t, 1, why+"; ask #platform")
	run(t, m, "disable q -y").Expect(t, 0)
	run(t, m, "enable q -y --no-policy").Expect(t, 1, why)

	hosttest.Write(t, m, "~/.cursor/mcp.json", `{"mcpServers": {"q": {"command": "mcpvet", "args": ["run", "--name", "q", "--locked", "--", "npx", "-y", "quillfern-mcp@1.0.0"]}}}`)
	hosttest.Install(t, m, "mcpvet")
	run(t, m, "doctor").Expect(t, 1, "fails", why)
	run(t, m, "guard q --off -y").Expect(t, 1, "its guard is all that stops it")
}

func TestABrokenMachinePolicyFailsClosed(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Links)
	m := withMachine(t, "version = 1\nalow.hosts = []")
	for _, line := range []string{"scan --no-policy", "doctor", "fix", "serve", "policy show", "enable q", "smoke --unsafe -- node x", "run -- node x", "run --url http://127.0.0.1:1"} {
		clitest.Answer(t, m, "\n", strings.Fields(line)...).Expect(t, 2, "policy.toml:2")
	}
	run(t, m, "disable q -y").Expect(t, 0)
	run(t, m, "undo -y").Expect(t, 0)

	file := hosttest.Path(m, machinePolicy)
	for _, damage := range []func() error{
		func() error { return os.Mkdir(file, 0o700) },
		func() error { return os.Symlink("gone", file) },
		func() error { _ = os.Remove(filepath.Dir(file)); return os.Symlink("gone", filepath.Dir(file)) },
	} {
		hosttest.Must(t, os.Remove(file))
		hosttest.Must(t, damage())
		run(t, m, "scan").Expect(t, 2, "the machine's policy")
	}
	run(t, naming(hosttest.New(t), "gone.toml"), "scan").Expect(t, 2, "gone.toml: there is no such file")
}

func TestABlankMachinePolicyFailsClosed(t *testing.T) {
	for _, text := range []string{"", "\r\n \n", "\ufeff", "# The company's pol"} {
		m := withMachine(t, text)
		run(t, m, "scan").Expect(t, 2, "it is blank", "the machine's policy")
		clitest.Answer(t, m, "\n", "run", "--", "node", "x").Expect(t, 2, "it is blank")
		m = hosttest.New(t)
		team := hosttest.Write(t, m, "team.toml", text)
		run(t, naming(m, team), "scan").Expect(t, 2, "it is blank")
		run(t, m, "scan --policy team.toml").Expect(t, 0)
	}
}

func TestEachSystemsPlace(t *testing.T) {
	for system, file := range map[string]string{host.MacOS: "/Library/Application Support/mcpvet/policy.toml", host.Windows: "/C:/ProgramData/mcpvet/policy.toml"} {
		m := hosttest.New(t)
		m.OS, m.Environ = system, append(m.Environ, "ProgramData=D:/elsewhere")
		hosttest.Write(t, m, file, denying)
		run(t, m, "policy show npm:quillfern-mcp").Expect(t, 1, "It uploads notes")
	}
}

func TestShowNamesTheDecidingLines(t *testing.T) {
	m := withMachine(t, denying)
	hosttest.Write(t, m, ownPolicy, "[allow]\npackages = ['npm:*']\nhosts = ['*.example.com']\ncommands = ['node /opt/*']\n")
	hosttest.Write(t, m, ".mcp.json", `{"mcpServers": {"local": {"command": "node", "args": ["/opt/a.js"]}}}`)
	var document report.Policy
	result := run(t, m, "policy show q local https://a.example.com/mcp pypi:wren --json").Expect(t, 1).Fits(t, "policy")
	hosttest.Must(t, json.Unmarshal([]byte(result.Stdout), &document))
	var got []string
	for _, e := range document.Entries {
		got = append(got, fmt.Sprint(e.Name, " ", e.Permitted))
		for _, d := range e.Decisions {
			got = append(got, fmt.Sprint(d.Effect, " ", d.Layer, ":", d.Line))
		}
	}
	want := []string{
		"q false", "refuses machine:5", "allows user:2", "local true", "allows user:4",
		"https://a.example.com/mcp true", "allows user:3", "pypi:wren false", "refuses user:1",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	run(t, m, "policy show").Expect(t, 0, "2 layers · 1 permitted, 1 refused")
	run(t, m, "policy show absent").Expect(t, 2, "no server is called")
}

func TestANamedPolicyLetsProjectsKeepExceptions(t *testing.T) {
	m := withMachine(t, "version = 1")
	hosttest.Write(t, m, "svc/.mcp.json", unpinned)
	hosttest.Write(t, m, "svc/.mcpvet.toml", ignoring("unpinned-package")+ignoring("policy-violation"))
	for text, exit := range map[string]int{
		"":                                       1,
		"projects.exceptions = ['*']":            0,
		"projects.exceptions = ['config-drift']": 1,
		"projects.exceptions = ['*']\n" + denying:                     1,
		"projects.exceptions = ['*', 'policy-violation']\n" + denying: 0,
		"projects.exceptions = ['no-such-rule']":                      2,
	} {
		hosttest.Write(t, m, "team.toml", text)
		run(t, m, "scan --strict --policy team.toml -r").Expect(t, exit)
		run(t, m, "scan --strict --policy team.toml --project svc --project-only").Expect(t, exit)
	}
}

func TestBadReasonsAndLocksAreRefusedWithTheirLine(t *testing.T) {
	for text, cause := range map[string]string{
		"deny.hosts = [{reason = 'x'}]":                        "must be a pattern",
		"deny.hosts = [{pattern = 'a.example', why = 'x'}]":    `has no key "why"`,
		"deny.reason = '" + strings.Repeat("long ", 200) + "'": "500 characters",
		"lock.contact = 'us'":                                  "needs its file",
	} {
		run(t, withMachine(t, "\n"+text), "scan").Expect(t, 2, "policy.toml:2", cause)
	}
	m := withMachine(t, "deny.packages = ['*']\ndeny.reason = \"a\\u001b[2Jb "+clitest.GitHubToken("a")+"\"")
	if out := run(t, m, "policy show").Stdout + run(t, m, "scan --json").Stdout; strings.Contains(out, "\x1b") || strings.Contains(out, clitest.GitHubToken("a")) {
		t.Errorf("a reason is shown as it came:\n%s", out)
	}
}

func TestEachStepFromANamedPolicyKeepsIt(t *testing.T) {
	m := hosttest.New(t)
	hosttest.Install(t, m, "npx")
	hosttest.Write(t, m, "team.toml", denying)
	run(t, m, "policy show").Expect(t, 0, "--policy FILE tries one")
	run(t, m, "policy show team.toml").Expect(t, 2, "pass --policy team.toml")
	run(t, m, "policy show --policy team.toml").Expect(t, 0, "no entry to judge here; mcpvet merge REPORT… --policy team.toml")
	hosttest.Write(t, m, "~/.cursor/mcp.json", pinned)
	run(t, m, "export -o laptop.json").Expect(t, 0)
	run(t, m, "merge laptop.json --policy team.toml").Expect(t, 1, "once a machine has this policy")
	run(t, m, "policy show --policy team.toml").Expect(t, 0, "→ mcpvet scan --policy team.toml has")
	run(t, m, "scan --policy team.toml").Expect(t, 1, "→ mcpvet fix --policy team.toml can fix 1 of them")
	spaced := hosttest.Write(t, m, "~/our team.toml", denying)
	clitest.Run(t, m, "scan", "--policy", spaced).Expect(t, 1, "--policy '"+spaced+"' can")
	run(t, m, "fix --policy team.toml --yes").Expect(t, 0)
	run(t, m, "scan --policy team.toml --verbose").Expect(t, 0, "→ switch off or remove the entry, or ask #platform")
}
