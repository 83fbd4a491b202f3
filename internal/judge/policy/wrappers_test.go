package policy_test

import "testing"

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
