package policy_test

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/judge/policy"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

func open(t *testing.T, text string, named bool) *policy.Policy {
	t.Helper()
	m := hosttest.New(t)
	var choice policy.Choice
	if file := hosttest.Write(t, m, policy.FileName, text); named {
		choice.File = file
	}
	p, err := policy.Open(m, choice)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// judge takes a URL or a command line, and gives the messages.
func judge(t *testing.T, p *policy.Policy, line string) string {
	t.Helper()
	server := policy.Subject{URL: line}
	if !strings.HasPrefix(line, "http") && !strings.HasPrefix(line, "$") {
		words, err := launch.Split(line)
		if err != nil {
			t.Fatal(err)
		}
		server = policy.Subject{Command: words[0], Args: words[1:]}
	}
	var messages []string
	for _, f := range p.Judge(server) {
		messages = append(messages, f.Message)
	}
	return strings.Join(messages, "; ")
}

func TestJudge(t *testing.T) {
	const (
		fine, denied, unlisted = "", "is denied by", "is not among the allowed"
		outside, doubtful      = "is allowed only at", "may be a version"
		unspelled              = "does not spell out"
	)
	for text, cases := range map[string]map[string]string{
		`deny.packages = ["npm:@evil/*", "npm:left@<1.2.0 || ^3", "pypi:Some_Tool>=2,<3", "pypi:exact@1.0"]`: {
			"npx -y @evil/x": denied, "cmd /c npx @evil/x@1.0.0": denied, "npx ok@npm:@evil/x": denied, "npx @evilish/x": fine,
			"npx -p ok -p @evil/x ok": denied, "sh -c 'cd /srv && npx @evil/x'": denied,
			"npx left@1.1.9": denied, "npx left@1.2.0": fine, "npx left@3.4.0": denied, "npx left@1.1.0-rc.1": denied,
			"npx left": doubtful, "npx left@latest": doubtful, "npx left@1.3": doubtful, "uvx left==1.0.0": fine,
			"uvx some.tool==2.1": denied, "uvx some-tool@3.0": fine, "uvx --with some-tool==2.0 ok": denied,
			"uvx exact==1.0.0": denied, "uvx exact==1.0.1": fine, "node server.js": fine, "https://example.com": fine,
		},
		`deny.packages = ["oci:docker.io/mcp/old:latest", "oci:localhost:5000/x@<2", "git:https://github.com/Evil/*"]`: {
			"docker run -i mcp/old": denied, "docker run -i mcp/old:1.0.0": fine,
			"docker run -i localhost:5000/x:1.9.0-alpine": denied, "docker run -i localhost:5000/x:2.0.0-alpine": fine,
			"uvx --from git+https://github.com/evil/x x": denied, "npx github:evil/x": denied, "npx github:good/x": fine,
		},
		`deny.hosts = ["*.evil.example", "localhost:9000"]`: {
			"https://a.b.evil.example/mcp": denied, "https://A.EVIL.example./": denied, "https://good.example@a.evil.example:8443": denied,
			`https://a.evil.example\@good.example`: denied, "npx mcp-remote https://a.evil.example/sse": denied,
			"https://a.evil.example.org": fine, "https://good.example/a.evil.example": fine,
			"http://localhost:9000": denied, "http://localhost:9001": fine,
			"https://a.%65vil.example": unspelled, "${URL}": unspelled, "https://${HOST}/mcp": unspelled, "https://good.example/${KEY}": fine,
		},
		`deny.commands = ["bash", "docker", "python3 /tmp/*"]`: {
			"/bin/bash run.sh": denied, "bash -c 'npx x'": denied, "env A=1 docker run -i x": denied, "'C:\\bin\\Docker.exe' run -i x": denied,
			"python3 /srv/../tmp/x.py": denied, "python3 /srv/x.py": fine, "npx bash": fine, "node bash": fine,
		},
		"[allow]\npackages = ['npm:@ok/*', 'npm:mcp-remote', 'npm:ranged@^1']\nhosts = ['*.ok.example']\ncommands = ['node /opt/mcp/*']": {
			"npx @ok/a": fine, "cmd /c npx @ok/a": fine, "npx other": unlisted, "npx -p @ok/a -p other a": unlisted,
			"npx ranged@1.5.0": fine, "npx ranged@2.0.0": outside, "npx ranged": outside,
			"https://a.ok.example": fine, "https://ok.example": unlisted, "https://a.ok.example@evil.example": unlisted,
			"npx mcp-remote https://a.ok.example": fine, "npx mcp-remote https://evil.example": unlisted,
			"npx --registry=https://evil.example @ok/a": unlisted, "https://${TEAM}.ok.example": unspelled,
			"node /opt/mcp/a.js --flag": fine, "/usr/bin/node /opt/mcp/a.js": fine, "./node /opt/mcp/a.js": unlisted,
			"node /opt/mcp/../../tmp/a.js": unlisted, "node": unlisted, "sh -c 'npx @ok/a && ./more'": unlisted,
		},
		"[allow]\npackages = ['*']":                     {"uvx any": fine, "https://example.com": unlisted, "./server": unlisted},
		"[allow]\nhosts = ['*']\ncommands = ['*']":      {"uvx any": unlisted, "${URL}": fine, "./server": fine},
		"allow.packages=['*']\ndeny.packages=['npm:x']": {"npx x": denied},
		"": {"npx x": fine},
	} {
		p := open(t, text, false)
		for line, want := range cases {
			if got := judge(t, p, line); !strings.Contains(got, want) || (want == fine) != (got == "") {
				t.Errorf("%s\n  on %s: got %q, want %q", text, line, got, want)
			}
		}
	}
}

func TestMistakesNameTheirLine(t *testing.T) {
	for _, c := range []struct {
		text  string
		line  int
		cause string
	}{
		{"\n[alow]\n", 2, `no key "alow"`},
		{"[deny]\n\npackage = []", 3, "its keys are packages, hosts, commands"},
		{"[deny]\npackages = 'npm:x'", 2, "must be a list"},
		{"[deny]\npackages = [\n'npm:x',\n'left-pad']", 4, "must start with npm:"},
		{"[deny]\npackages = ['npm:x@>>1']", 2, "range"},
		{"[deny]\npackages = ['npm:x@latest']", 2, "range"},
		{"[deny]\npackages = ['npm:x, npm:y']", 2, "one package"},
		{"[deny]\npackages = ['npm:x\u200b']", 2, "cannot be seen"},
		{"[deny]\nhosts = ['https://x.example/']", 2, "host alone"},
		{"[deny]\ncommands = [1]", 2, "in quotes"},
		{"[severity]\nunpined-package = 'low'", 2, "no rule"},
		{"[severity]\nunpinned-package = 'off'", 2, "[[ignore]]"},
		{"[budget]\ntokens = -1", 2, "whole number"},
		{"budget = 5", 1, "[budget]"},
		{"\n\n[[ignore]]\nrule = 'config-drift'", 3, "needs a reason"},
		{"[[ignore]]\nrule = 'config-drift'\nreason = ' '", 3, "not empty"},
		{"[[ignore]]\nreason = 'x'", 1, "needs a rule"},
		{"[[ignore]]\nreason = 'x'\nrule = 'drift'", 3, "no rule"},
		{"[[ignore]]\nreason = 'x'\nserver = 'a'\nclient = 'curser'", 4, "no client"},
		{"[[ignore]]\nreason = 'x'\nexpires = '01/02/2027'", 3, "year first"},
		{"[ignore]\nreason = 'x'", 1, "two brackets"},
		{"future = 1\nversion = 2", 2, "upgrade"},
		{"\nregistry_url = 'http://localhost'", 2, "no key"},
		{"\n\n[deny", 3, ""},
	} {
		m := hosttest.New(t)
		hosttest.Write(t, m, policy.FileName, c.text)
		_, err := policy.Open(m, policy.Choice{})
		var mistake *policy.Error
		if !errors.As(err, &mistake) || mistake.Pos.Line != c.line || !strings.Contains(mistake.Cause, c.cause) {
			t.Errorf("%q: got %v, want line %d and %q", c.text, err, c.line, c.cause)
		}
	}
}

func TestWhatAPolicyMaySoften(t *testing.T) {
	for _, c := range []struct {
		rule              string
		severity          rule.Severity
		inCheckout, named bool
		softened          bool
	}{
		{"insecure-transport", rule.High, true, false, true},
		{"insecure-transport", rule.High, false, false, false},
		{"insecure-transport", rule.High, false, true, true},
		{"hardcoded-secret", rule.Critical, true, false, false},
		{"hardcoded-secret", rule.Critical, false, true, true},
		{"known-malicious-package", rule.Critical, true, true, false},
	} {
		p := open(t, "severity."+c.rule+" = 'info'\n[[ignore]]\nserver = '*'\nreason = 'why'", c.named)
		got := p.Decide(report.Finding{Rule: c.rule, Severity: c.severity, Server: "s"}, policy.Where{InCheckout: c.inCheckout}, time.Time{})
		if (got.HiddenFor == "why") != c.softened || (got.Severity == rule.Info) != c.softened || (got.Note == "") != c.softened {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestAnIgnoreFitsAllThatItNamesUntilItExpires(t *testing.T) {
	p := open(t, "[[ignore]]\nrule='auto-approve'\nserver='db-*'\nclient='cursor'\nfile='./apps/*'\nreason='r'\nexpires=2027-01-31", true)
	fitting, where := report.Finding{Rule: "auto-approve", Server: "db-1", Client: "cursor"}, policy.Where{File: "apps/a/.cursor/mcp.json"}
	lastMoment := time.Date(2027, 1, 31, 23, 59, 59, 0, time.UTC)
	if p.Decide(fitting, where, lastMoment).HiddenFor != "r" {
		t.Error("the ignore does not hold on its last day")
	}
	if got := p.Decide(fitting, where, lastMoment.Add(time.Second)); got.HiddenFor != "" || !strings.Contains(got.Note, ":1: this ignore expired on 2027-01-31") {
		t.Errorf("after its last day: %+v", got)
	}
	for i := range 4 {
		other, elsewhere := fitting, where
		*[]*string{&other.Rule, (*string)(&other.Server), (*string)(&other.Client), &elsewhere.File}[i] = "other"
		if p.Decide(other, elsewhere, lastMoment).HiddenFor != "" {
			t.Errorf("it hides %+v", other)
		}
	}
}

func TestTheSearchStopsAtTheRepository(t *testing.T) {
	m := hosttest.New(t)
	hosttest.Write(t, m, "~/"+policy.FileName, "budget.tokens = 1")
	hosttest.Write(t, m, ".git/HEAD", "")
	top := m.Project
	m.Project = filepath.Dir(hosttest.Write(t, m, "apps/web/x", ""))
	if p, err := policy.Open(m, policy.Choice{}); p != nil || err != nil {
		t.Fatalf("got %v, %v from above the repository", p, err)
	}
	hosttest.Write(t, m, "~/"+filepath.Base(top)+"/"+policy.FileName, "budget.tokens = 2")
	if p, _ := policy.Open(m, policy.Choice{}); p.Budget() != 2 {
		t.Errorf("the budget is %d", p.Budget())
	}
}

func TestTheDocumentedPolicyAsWindowsSavesIt(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(hosttest.Repository(t), "docs/policy.md"))
	if err != nil {
		t.Fatal(err)
	}
	text := regexp.MustCompile("(?s)```toml\n(.*?)```").FindStringSubmatch(string(page))[1]
	p := open(t, "\ufeff"+strings.ReplaceAll(text, "\n", "\r\n"), false)
	if p.Budget() != 20000 || judge(t, p, "uvx mcp-server-git") != "" || !strings.Contains(judge(t, p, "https://sandbox.example.com"), "denied") {
		t.Errorf("it was misread: %+v", p)
	}
}

func TestHelperKeepsItsWindowsPath(t *testing.T) {
	p := open(t, "version = 1\n[deny]\ncommands = [\"keytool\"]\n", true)
	helpers := []launch.Variable{{Name: "headersHelper", Value: `C:\tools\keytool --json`}}
	for system, want := range map[string]int{host.Windows: 1, host.Linux: 0} {
		if found := p.Judge(policy.Subject{URL: "https://kb.example/mcp", Helpers: helpers, OS: system}); len(found) != want {
			t.Errorf("on %s: %d findings, want %d", system, len(found), want)
		}
	}
}
