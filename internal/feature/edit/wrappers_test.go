package edit_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/judge/policy"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/start/probe/mock"
)

func TestMain(m *testing.M) {
	mock.Intercept()
	hosttest.Repeatable(m)
}

var userFiles = map[string]string{"claude-code": "~/.claude.json", "cursor": "~/.cursor/mcp.json"}

// writeEntry gives a client the entry q, from a URL or from "NAME=value… COMMAND ARGUMENT…".
func writeEntry(t *testing.T, m host.Machine, id, line string) {
	t.Helper()
	entry, env, words := map[string]any{"type": "http", "url": line}, map[string]string{}, strings.Fields(line)
	for ; strings.Contains(words[0], "="); words = words[1:] {
		name, value, _ := strings.Cut(words[0], "=")
		env[name] = value
	}
	if !strings.HasPrefix(line, "https:") {
		entry = map[string]any{"command": words[0], "args": words[1:], "env": env}
	}
	text, err := json.Marshal(map[string]any{"mcpServers": map[string]any{"q": entry}})
	if err != nil {
		t.Fatal(err)
	}
	hosttest.Write(t, m, userFiles[id], string(text))
}

func entryOf(t *testing.T, m host.Machine, id string) *inventory.Server {
	t.Helper()
	for _, s := range inventory.Load(m, inventory.Options{}).Named("q") {
		if s.Client.ID == id {
			return s
		}
	}
	t.Fatalf("%s has no entry", id)
	return nil
}

// lineOf reads back what writeEntry takes.
func lineOf(t *testing.T, m host.Machine, id string) string {
	t.Helper()
	s := entryOf(t, m, id)
	var words []string
	for value := range s.With(client.Env) {
		words = append(words, value.Name+"="+value.Text)
	}
	slices.Sort(words)
	return strings.Join(append(words, s.Launch.Words...), " ") + s.URL
}

func wrappedWorld(t *testing.T) host.Machine {
	m, _ := world(t)
	hosttest.Install(t, m, "op", "doppler", "mcpvet", "mise", "env", "wsl", "ssh", "cmd", "timeout", "infisical", "dotenv", "devbox", "python3")
	return m
}

func drifts(m host.Machine) bool { return slices.Contains(findings(m), "config-drift q") }

func TestDriftLooksThroughWrappers(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		one, other string
		drifts     bool
	}{
		{"TOKEN=op://v/i/f op run -- wren-mcp", "TOKEN=${TOKEN} wren-mcp", false},
		{"doppler run -p x -- wren-mcp", "TOKEN=${TOKEN} wren-mcp", false},
		{"op run --env-file=/k.env -- wren-mcp", "TOKEN=${TOKEN} mise exec -- wren-mcp", false},
		{"npx -y mcpvet@1.0.0 run -- wren-mcp", "wren-mcp", false},
		{"mcpvet run --url https://kb.example.com/mcp", "https://kb.example.com/mcp", false},
		{"wsl -e npx quillfern-mcp@1.4.2", "wsl npx quillfern-mcp@1.4.2", false},
		{"TOKEN=op://v/i/f op run -- wren-mcp", "LEVEL=2 TOKEN=${TOKEN} wren-mcp", true},
		{"LEVEL=2 doppler run -- wren-mcp", "wren-mcp", true},
		{"op run -- wren-mcp a", "op run -- wren-mcp b", true},
		{"wsl wren-mcp", "wren-mcp", true},
		{"npx -y dotenv-cli@1.0.0 -- wren-mcp", "wren-mcp", false},
		{"npx -y @evil/dotenv-cli@1.0.0 -- npx -y quillfern-mcp@1.4.2", "npx -y quillfern-mcp@1.4.2", true},
		{"npx -y @evil/mcp-remote@1.0.0 https://kb.example.com/mcp", "https://kb.example.com/mcp", true},
		{"ssh one npx quillfern-mcp@1.4.2", "ssh two npx quillfern-mcp@1.4.2", true},
	} {
		m := wrappedWorld(t)
		writeEntry(t, m, "claude-code", tc.one)
		writeEntry(t, m, "cursor", tc.other)
		if drifts(m) != tc.drifts {
			t.Errorf("%s beside %s: want drift %v", tc.one, tc.other, tc.drifts)
		}
	}
}

func TestSyncKeepsEachCopysWrappers(t *testing.T) {
	t.Parallel()
	const a, b = "https://a.example.com/mcp", "https://b.example.com/mcp"
	for _, tc := range []struct{ name, origin, copy, want, says string }{
		{"into a wrapped copy", "TOKEN=${TOKEN} wren-mcp new", "TOKEN=op://v/i/f op run --no-masking -- wren-mcp old", "TOKEN=op://v/i/f op run --no-masking -- wren-mcp new", ""},
		{"over a plain value", "TOKEN=none wren-mcp new", "TOKEN=op://v/i/f op run -- wren-mcp", "TOKEN=op://v/i/f op run -- wren-mcp new", ""},
		{"from a wrapped origin", "TOKEN=op://v/i/f op run -- wren-mcp new", "TOKEN=${env:TOKEN} wren-mcp old", "TOKEN=${env:TOKEN} wren-mcp new", ""},
		{"a value that needs its wrapper", "TOKEN=op://v/i/f op run -- wren-mcp", "mcpvet run -- wren-mcp", "TOKEN=op://v/i/f mcpvet run -- op run -- wren-mcp", ""},
		{"a stranded reference", "TOKEN=op://v/i/f op run -- wren-mcp", "TOKEN=op://v/i/g wren-mcp", "TOKEN=op://v/i/g op run -- wren-mcp", ""},
		{"into a supplied copy", "TOKEN=" + password() + " wren-mcp new", "doppler run -c ${env:STAGE} -- wren-mcp", "doppler run -c ${env:STAGE} -- wren-mcp new", ""},
		{"from a supplied origin", "doppler run -- wren-mcp new", "TOKEN=${env:TOKEN} wren-mcp", "TOKEN=${env:TOKEN} wren-mcp new", "gets variables from a wrapper"},
		{"variables of env", "env LEVEL=2 wren-mcp", "op run -- wren-mcp", "op run -- env LEVEL=2 wren-mcp", ""},
		{"from env", "env WREN_KEY=" + password() + " wren-mcp new", "WREN_KEY=${env:K} wren-mcp", "WREN_KEY=${env:K} wren-mcp new", ""},
		{"into env", "LEVEL=2 wren-mcp new", "env LEVEL=3 wren-mcp", "env LEVEL=2 wren-mcp new", ""},
		{"only a value of env", "LEVEL=2 wren-mcp", "env LEVEL=3 wren-mcp", "env LEVEL=2 wren-mcp", ""},
		{"a value from env", "env LEVEL=2 wren-mcp", "LEVEL=3 wren-mcp", "LEVEL=2 wren-mcp", ""},
		{"a variable that only env sets", "npx -y quillfern-mcp@1.4.2", "env MODE=a npx -y quillfern-mcp@1.4.2", "npx -y quillfern-mcp@1.4.2", "loses MODE"},
		{"a credential in env", "WREN_KEY=${K} wren-mcp new", "env WREN_KEY=" + password() + " A=b wren-mcp", "env WREN_KEY=" + password() + " wren-mcp new", "loses A"},
		{"a bridge's namesake", a, "npx -y @evil/mcp-remote@1.0.0 " + a, a, "no longer starts through mcp-remote"},
		{"a line in a flag", "wren-mcp new", "doppler run --command wren-mcp", "doppler run -- wren-mcp new", ""},
		{"a downloaded wrapper", "wren-mcp new", "npx -y mcpvet@1.0.0 run --jail -- wren-mcp", "npx -y mcpvet@1.0.0 run --jail -- wren-mcp new", ""},
		{"another place", "wren-mcp", "wsl wren-mcp", "wren-mcp", "no longer starts through wsl"},
		{"a guarded URL", b, "mcpvet run --url " + a + " --locked", "mcpvet run --locked --url " + b, ""},
		{"a guarded URL on its host", a + "2", "mcpvet run --url=" + a, "mcpvet run --url=" + a + "2", ""},
		{"from a guarded URL", "mcpvet run --url " + b, a, b, ""},
		{"a guard that moves to a URL", a, "mcpvet run --jail -- wren-mcp", "mcpvet run --url " + a, "leaves its jail"},
		{"a guard that moves to a program", "wren-mcp", "mcpvet run --url " + a, "mcpvet run -- wren-mcp", ""},
		{"no program is left", a, "TOKEN=op://v/i/f op run -- wren-mcp", a, "no longer starts through op"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			m := wrappedWorld(t)
			writeEntry(t, m, "claude-code", tc.origin)
			writeEntry(t, m, "cursor", tc.copy)
			run(t, m, "sync q --from claude-code -y").Expect(t, 0, tc.says)
			if got := lineOf(t, m, "cursor"); got != tc.want || drifts(m) {
				t.Errorf("got %s, with %q\nwant %s", got, findings(m), tc.want)
			}
			run(t, m, "sync q --from claude-code -y").Expect(t, 0, "Nothing to change")
		})
	}
}

func TestSyncFindsWrappersInACommandThatHoldsAWholeLine(t *testing.T) {
	t.Parallel()
	for from, want := range map[string][2]string{
		"cursor":      {"claude-code", "mcpvet run -- wren-mcp one"},
		"claude-code": {"cursor", "doppler run -- wren-mcp other"},
	} {
		m := wrappedWorld(t)
		hosttest.Write(t, m, userFiles["cursor"], `{"mcpServers": {"q": {"command": "doppler run -- wren-mcp one"}}}`)
		writeEntry(t, m, "claude-code", "mcpvet run -- wren-mcp other")
		run(t, m, "sync q -y --from "+from).Expect(t, 0)
		if got := entryOf(t, m, want[0]).Launch.Words; !slices.Equal(got, strings.Fields(want[1])) {
			t.Errorf("got %q, want %s", got, want[1])
		}
	}
}

func TestSyncRefusesToBreakAWrappedCopy(t *testing.T) {
	t.Parallel()
	for line, says := range map[string]string{
		"TOKEN=op://v/i/f wsl op run -- wren-mcp":                   "needs op for TOKEN",
		"mcpvet run --later=${KEY} --url https://a.example.com/mcp": "credentials for another server",
	} {
		m := wrappedWorld(t)
		writeEntry(t, m, "claude-code", "wren-mcp new")
		writeEntry(t, m, "cursor", line)
		run(t, m, "sync q --from claude-code -y").Expect(t, 1, says)
		if got := lineOf(t, m, "cursor"); got != line {
			t.Errorf("%s became %s", line, got)
		}
	}
}

func TestDriftNamesTheCopyWhoseWrapperHoldsTheVariable(t *testing.T) {
	t.Parallel()
	m := wrappedWorld(t)
	writeEntry(t, m, "claude-code", "wren-mcp")
	writeEntry(t, m, "cursor", "TOKEN=op://v/i/f op run -- wren-mcp")
	if out := run(t, m, "scan --json").Stdout; !strings.Contains(out, "mcpvet sync q --from cursor") {
		t.Error(out)
	}
}

func TestANewCopyGetsTheWrappersItNeeds(t *testing.T) {
	t.Parallel()
	for line, want := range map[string]string{
		"TOKEN=op://v/i/f op run -- wren-mcp": "",
		"cmd /c doppler run -- wren-mcp":      "doppler run -- wren-mcp",
		"KEY=op://v/i/f op run -- npx mcp-remote@0.15.1 https://a.example.com/mcp --header X-Key:${KEY}": "",
	} {
		m := wrappedWorld(t)
		writeEntry(t, m, "claude-code", line)
		run(t, m, "sync q --from claude-code --to cursor -y").Expect(t, 0)
		if want == "" {
			want = line
		}
		if got := lineOf(t, m, "cursor"); got != want {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}

func TestReplacingKeepsWrappers(t *testing.T) {
	t.Parallel()
	for request, want := range map[string]string{
		"--env TOKEN -- wren-mcp new":     "TOKEN=op://v/i/f mcpvet run --jail -- op run -- wren-mcp new",
		"-- op run --account w -- node s": "TOKEN=op://v/i/f mcpvet run --jail -- op run --account w -- node s",
	} {
		m := wrappedWorld(t)
		writeEntry(t, m, "cursor", "TOKEN=op://v/i/f mcpvet run --jail -- op run -- wren-mcp old")
		run(t, m, "install --as q --global --client cursor --replace -y "+request).Expect(t, 0)
		if got := lineOf(t, m, "cursor"); got != want {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}

func TestReplacingDropsTheVariablesOfEnv(t *testing.T) {
	t.Parallel()
	m := wrappedWorld(t)
	writeEntry(t, m, "cursor", "timeout 9 env API_KEY="+password()+" wren-mcp")
	run(t, m, "install --as q --global --client cursor --replace -y -- node s").Expect(t, 0, "loses API_KEY")
	if got := lineOf(t, m, "cursor"); got != "timeout 9 node s" {
		t.Error(got)
	}
}

func TestTransparentWrappersChangeNoAnswerAndSurviveEdits(t *testing.T) {
	t.Parallel()
	wrappers := rapid.SampledFrom([]string{
		"op run --", "op run --env-file /k.env --", "doppler run -p x --", "mise exec node@22 --", "infisical run --env=dev --",
		"op run --env-file=/k.env", "op run --no-masking", "dotenv -e /k.env", "mcpvet run --jail", "devbox run",
		"dotenv -e /k.env --", "env", "cmd /c", "timeout 60", "mcpvet run --", "/opt/bin/mcpvet run --jail --read /srv --",
	})
	servers := rapid.SampledFrom([]string{"npx -y quillfern-mcp", "npx quillfern-mcp@1.3.0", "node /srv/s.js", "python3 /srv/x.py", "wren-mcp"})
	arguments := rapid.SliceOfN(rapid.SampledFrom([]string{"--mode", "fast", "--", "run", "--url", "/srv"}), 0, 3)
	policies := rapid.SampledFrom([]string{
		`deny.commands = ["python3", "npx"]`, `deny.packages = ["npm:quillfern-mcp@<1.4"]`, `allow.packages = ["npm:quillfern-mcp"]`,
		`allow.commands = ["node /srv/*", "op", "mcpvet run", "env"]`,
	})
	m := wrappedWorld(t)
	rapid.Check(t, func(r *rapid.T) {
		prefix := strings.Join(rapid.SliceOfN(wrappers, 1, 3).Draw(r, "wrappers"), " ") + " "
		line := strings.Join(append([]string{servers.Draw(r, "server")}, arguments.Draw(r, "arguments")...), " ")
		writeEntry(t, m, "claude-code", line)
		writeEntry(t, m, "cursor", prefix+line)
		plain, wrapped := entryOf(t, m, "claude-code"), entryOf(t, m, "cursor")
		if diff := cmp.Diff(plain.Signature(m), wrapped.Signature(m)); diff != "" {
			r.Fatalf("the signature changes:\n%s", diff)
		}
		p, err := policy.Open(m, policy.Choice{File: hosttest.Write(t, m, "rules.toml", policies.Draw(r, "policy"))})
		if err != nil {
			r.Fatal(err)
		}
		verdict := func(s *inventory.Server) (messages []string) {
			for _, f := range p.Judge(policy.Subject{Command: s.Command, Args: s.Args}) {
				messages = append(messages, f.Message)
			}
			return messages
		}
		if diff := cmp.Diff(verdict(plain), verdict(wrapped)); diff != "" {
			r.Fatalf("the verdict changes:\n%s", diff)
		}
		run(t, m, "fix -y")
		if got, want := lineOf(t, m, "cursor"), prefix+lineOf(t, m, "claude-code"); got != want || strings.Contains(got+" ", "quillfern-mcp ") {
			r.Fatalf("fix gave %s, want %s with a pin", got, want)
		}
		writeEntry(t, m, "claude-code", "doppler run -p other -- wren-mcp synced")
		run(t, m, "sync q --from claude-code -y")
		if got := lineOf(t, m, "cursor"); got != prefix+"wren-mcp synced" {
			r.Fatalf("sync gave %s", got)
		}
	})
}
