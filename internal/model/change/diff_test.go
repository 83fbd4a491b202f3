package change

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

func diffOf(t testing.TB, name, before string, edit document.Edit) string {
	m := hosttest.New(t)
	return planned(t, m, edit, hosttest.Write(t, m, name, before)).Diff()
}

func TestDiffShowsAChangedSecretAsAChangedLine(t *testing.T) {
	got := diffOf(t, "c.toml", "[mcp_servers.a]\r\ncommand = 'x'\r\nenv.A = 'old'\r\nenv.B = '${B}'\r\n", set(t, "mcp_servers|a|env|A", `"new"`))
	want := "--- c.toml\n+++ c.toml\n@@ -1,4 +1,4 @@\n [mcp_servers.a]\n command = 'x'\n-env.A = \"****\"\n+env.A = \"****\"\n env.B = '${B}'\n"
	if got != want {
		t.Errorf("got\n%s", got)
	}
}

// With nothing to mask, a diff must turn the old text into the new, over several hunks too.
func TestDiffAppliesAsAPatch(t *testing.T) {
	m := hosttest.New(t)
	before := "{\n  \"mcp\": {\n"
	for i := range 9 {
		before += fmt.Sprintf("    \"s%d\": {\n      \"args\": [\n        \"a\"\n      ]\n    },\n", i)
	}
	before += "  }\n}\n"
	path := hosttest.Write(t, m, "c.json", before)
	p := planned(t, m, document.Delete(at("mcp|s0")), path)
	must(t, p.Edit(path, document.JSON, set(t, "mcp|s4|args", `["b", "a", "a"]`), set(t, "mcp|new", `{"args": ["a"]}`)))
	diff := p.Diff()
	must(t, p.Commit(t.Context()))
	old, patched, used := strings.SplitAfter(before, "\n"), []string{}, 0
	for _, line := range slices.Collect(strings.Lines(diff))[2:] {
		var from, count, to int
		if _, err := fmt.Sscanf(line, "@@ -%d,%d +%d", &from, &count, &to); err == nil {
			if patched, used = append(patched, old[used:from-1]...), from-1; len(patched) != to-1 {
				t.Errorf("%q should start at line %d", line, len(patched)+1)
			}
			continue
		}
		if line[0] != '-' {
			patched = append(patched, line[1:])
		}
		if line[0] != '+' {
			used++
		}
	}
	if got := strings.Join(append(patched, old[used:]...), ""); got != content(t, path) || strings.Count(diff, "@@ -") != 3 {
		t.Errorf("the diff\n%s\ngives\n%s", diff, got)
	}
}

func TestDiffOfAFleetRegistry(t *testing.T) {
	m := hosttest.New(t)
	path := hosttest.Write(t, m, "r.json", `{"servers": [{"healthcheck_url": "https://kb.example.com/up?k=tulip", "secret_keys": ["KB_TOKEN", "tulip-9"]}]}`)
	diff := planned(t, m, set(t, "servers|0|tier", `"supporting"`), path).Diff()
	if strings.Contains(diff, "tulip") || !strings.Contains(diff, "KB_TOKEN") || !strings.Contains(diff, "kb.example.com/up?") {
		t.Errorf("got\n%s", diff)
	}
}

func TestDiffOfANewFile(t *testing.T) {
	m := hosttest.New(t)
	got := planned(t, m, set(t, "mcp|a", `"\u001b[2J\u202e"`), "c.yaml").Diff()
	if want := "--- /dev/null\n+++ c.yaml\n@@ -0,0 +1,2 @@\n+mcp:\n+  a: \"\\u001b[2J"; !strings.HasPrefix(got, want) || strings.Contains(got, "\u202e") {
		t.Errorf("got\n%s", got)
	}
}

func TestDiffHidesSecrets(t *testing.T) {
	token := "gh" + "p_" + strings.Repeat("aB3x", 9)
	key := strings.Repeat("qZkXwJvB", 4)
	for name, c := range map[string]struct{ text, shown string }{
		"a.json": {`{"userID": "swordfish",
"mcpServers": {"a": {
 "env": {"PLAIN": "swordfish", "PLAIN": "x", "PIN": 987654, "R": "${TOKEN}", "D": "${A:-swordfish}", "M": "swordfish${B}", "P": "a$swordfish"},
 "headers": {"X-Thing": "swordfish", "Authorization": "Bearer ${input:api-key}"},
 "args": ["--token",
   "swordfish", "-e",
   "DB=swordfish", "` + token + `", "pkg@1.2.3"],
 "command": "docker run -e DB=swordfish img",
 "url": "https://u:swordfish@example.com/?api_key=swordfish",
 "cwd": "/tmp/open-sesame-42", "envs": {"API_KEY": "open-sesame-42"}, // swordfish
 "timeout": 1,
 // "env": {"OLD": "swordfish"},
 /* the password is swordfish
    ` + token + ` */
 // plain words stay
 // was ` + key + ` before
 "note": "${env:` + key + `}", "env": {"A": "${input:` + key + `}"},
 "oauth": {"clientSecret": "swordfish"}
}},
"oauthAccount": {"swordfish": "swordfish"}}`, `${TOKEN}|${A:-****}|****${B}|Bearer ${input:api-key}|pkg@1.2.3|plain words stay|oauthAccount`},
		"a.toml": {"[mcpServers.a]\nbearer_token_env_var = 'MY_TOKEN'\nargs = ['--api-key', # c\n'swordfish']\nhttp_headers.X = 'swordfish'\n# X = swordfish\n" +
			"[mcpServers.a.env]\nK = '''\nswordfish\n'''\n", "MY_TOKEN|--api-key"},
		"a.yaml": {"mcpServers:\n  a:\n    note: &t swordfish\n    envs:\n      A: *t\n      B: |\n        swordfish\n      C: ${{ secrets.C }}\n" +
			"    environment:\n    - K=swordfish\n    # - --token\n    # - swordfish\n    # key:\n    #   swordfish\n    cmd: uvx\n", "${{ secrets.C }}|uvx"},
	} {
		got := diffOf(t, name, c.text, document.Delete(at("mcpServers|a")))
		for _, leak := range []string{"swordfish", "987654", "sesame", token, key} {
			if strings.Contains(got, leak) {
				t.Errorf("%s shows %s:\n%s", name, leak, got)
			}
		}
		for shown := range strings.SplitSeq(c.shown, "|") {
			if !strings.Contains(got, shown) {
				t.Errorf("%s lacks %s:\n%s", name, shown, got)
			}
		}
	}
}

func TestDiffOfOneLongLine(t *testing.T) {
	others := strings.Repeat(`"/p":{"history":["swordfish"]},`, 5000)
	before := `{"projects":{` + others + `"/my-mcp":{"history":["swordfish"],"mcpServers":{}},` + others + `"/z":{}}}`
	got := diffOf(t, "c.json", before, set(t, "projects|/my-mcp|mcpServers|new", `{"command":"npx"}`))
	if len(got) > 600 || strings.Contains(got, "swordfish") || !strings.Contains(got, `"mcpServers":{"new":{"command":"npx"}}`) {
		t.Errorf("got %.2000s", got)
	}
}

// FuzzDiff plants a secret as an env value in any file that takes one, and then deletes it.
func FuzzDiff(f *testing.F) {
	f.Add("{\n// c\n\"mcp\": {\"b\": [1]}}", uint8(document.JSON))
	f.Add("[mcp.b]\nk = '''\n''' # c\n", uint8(document.TOML))
	f.Add("mcp:\r\n  b: |\r\n    t\r\n", uint8(document.YAML))
	f.Fuzz(func(t *testing.T, text string, number uint8) {
		const planted = "sw0rdfish-planted"
		syntax, route := document.Syntax(number%3), at("mcp|a|env|K")
		after, err := document.Apply([]byte(text), syntax, document.Set(route, document.NewString(planted)))
		if err != nil || strings.Contains(text, planted) {
			return
		}
		for _, sides := range [][2][]byte{{[]byte(text), after}, {after, []byte(text)}} {
			p := Plan{files: []*file{{syntax: syntax, before: sides[0], after: sides[1], routes: []document.Route{route}}}}
			if got := p.Diff(); strings.Contains(got, planted) || !strings.Contains(got, "@@") {
				t.Fatalf("got\n%s", got)
			}
		}
	})
}
