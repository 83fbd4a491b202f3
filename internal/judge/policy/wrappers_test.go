package policy_test

import (
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/judge/policy"
)

func TestAWrappedScriptKeepsTheSubjectThatBaselinesHold(t *testing.T) {
	p := open(t, `allow.commands = ["node"]`, true)
	for _, prefix := range []string{"op run --", "cmd /c", "env A=b", "timeout 9", "doppler run --", "mise exec --"} {
		words := append(strings.Fields(prefix), "sh", "-c", "cd /x && ./serve")
		if got := p.Judge(policy.Subject{Command: words[0], Args: words[1:]}); len(got) != 1 || got[0].Subject != "command:"+words[0] {
			t.Errorf("%s: got %+v", prefix, got)
		}
	}
}

func TestCommandsAreJudgedThroughWrappers(t *testing.T) {
	denied := func(program, pattern string) string {
		return "the command " + program + ` is denied by "` + pattern + `"`
	}
	unlisted := func(program string) string { return "the command " + program + " is not among the allowed commands" }
	for text, cases := range map[string]map[string]string{
		`deny.commands = ["python3", "doppler run", "foo"]`: {
			"mcpvet run -- python3 x.py":               denied("python3", "python3"),
			"npx -y mcpvet run --jail -- python3 x.py": denied("python3", "python3"),
			"sh -c 'mcpvet run -- python3 x.py'":       denied("python3", "python3"),
			"sudo npx mcpvet run -- python3 x.py":      denied("python3", "python3"),
			"mcpvet run -- doppler run -- node s.js":   denied("doppler", "doppler run"),
			"mcpvet run -- node python3":               "",
			"foo.ps1":                                  denied("foo.ps1", "foo"),
			"/bin/FOO.com":                             denied("/bin/FOO.com", "foo"),
			"sh -c 'foo && x'":                         denied("foo", "foo"),
			"sh -c 'x $(foo)'":                         denied("foo", "foo"),
			"uv run foo":                               denied("foo", "foo"),
			"uv run --with lark foo":                   denied("foo", "foo"),
			"ssh h foo":                                denied("foo", "foo"),
			"pwsh -File foo.ps1":                       denied("foo.ps1", "foo"),
			"mise exec -c 'foo a'":                     denied("foo", "foo"),
			"devbox run foo":                           denied("foo", "foo"),
			"sh -c 'echo foo && x foo'":                "",
			"foo.js":                                   "",
		},
		"[allow]\ncommands = ['node', 'mcpvet', 'op run -- ruby s.rb', './tools/op']\npackages = ['npm:mcpvet', 'npm:quill']": {
			"mcpvet run -- node s.js":               "",
			"~/bin/mcpvet run -- node s.js":         "",
			"./tools/op run -- node s.js":           "",
			"op run -- ruby s.rb":                   "",
			"mcpvet run --url https://h.example":    "the host h.example is not among the allowed hosts",
			"mcpvet run -- python3 x.py":            unlisted("python3"),
			"npx mcpvet run -- python3 x.py":        unlisted("python3"),
			"sudo npx mcpvet run -- python3 x.py":   unlisted("python3"),
			"mcpvet run -- ./node s.js":             unlisted("./node"),
			"./mcpvet run -- node s.js":             unlisted("./mcpvet"),
			"mcpvet run -- bin/op run -- npx quill": unlisted("bin/op"),
			"sh -c './op run -- node s.js'":         unlisted("./op"),
		},
		`allow.hosts = ["h.example"]`: {
			"mcpvet run --url https://h.example":      "",
			"evil mcpvet run --url https://h.example": unlisted("mcpvet"),
			"./mcpvet run --url https://h.example":    unlisted("./mcpvet"),
		},
	} {
		p := open(t, text, true)
		for line, want := range cases {
			if got := judge(t, p, line); got != want {
				t.Errorf("%s\n got %q\nwant %q", line, got, want)
			}
		}
	}
}
