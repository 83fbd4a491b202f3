package run_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/start/probe/mock"
	"github.com/mcpvet/mcpvet/internal/start/wire"
)

func TestStreamsAndExitCodePass(t *testing.T) {
	m := hosttest.New(t)
	sent := strings.Repeat(`{"id":9007199254740993,"method":"x"}`+"\r\nplain text\n\n", 5000) + "no line break"
	cmd := command(t, m, guarded([]string{"sh", "-c", `cat; echo "bad $HERON_TOKEN" >&2; exit 7`}))
	cmd.Stdin, cmd.Env = strings.NewReader(sent), append(cmd.Env, "HERON_TOKEN=reed-bed-4711")
	r := harness.Finish(t, cmd)
	if r.Stdout != sent || r.Stderr != "bad ****\n" || r.Exit != 7 {
		t.Errorf("%d of %d bytes, exit %d and %q", len(r.Stdout), len(sent), r.Exit, r.Stderr)
	}
	wantIn(t, logOf(m), `"event":"start"`, `"event":"exit","detail":"bad ****","code":7`)
	expect(t, harness.Finish(t, command(t, m, guarded([]string{"sh", "-c", "kill -s USR1 $$"}))), 138)
}

func TestOnlyAnOversizedMessageFails(t *testing.T) {
	// The race detector would take half a minute over these bytes.
	s := open(t, harness.Command(t, hosttest.New(t), harness.ReleaseBinary(), guarded(mocked(mock.Behaviour{}))[1:]...))
	if answer := s.call("echo", 20<<20); len(answer) < 20<<20 {
		t.Errorf("a large result became %.200s", answer)
	}
	wantIn(t, s.call("echo", wire.MaxLine), `"error"`, "server's message is over the limit of 64 MiB")
	wantIn(t, s.ask("tools/call", `{"name":"`+strings.Repeat("x", wire.MaxLine)+`"}`), `"error"`, "client's message is over the limit")
	wantIn(t, s.call("echo", 3), `"xxx"`)
}

func TestRefusalsReachThePerson(t *testing.T) {
	const deny = "version = 1\n[deny]\ncommands = [\"heron-mcp\"]\n"
	heron := []string{"heron-mcp"}
	for name, c := range map[string]struct {
		words         []string
		file, content string
		exit          int
		why           string
	}{
		"missing program":  {words: guarded([]string{"absent-mcp"}), exit: 3, why: "no such program: absent-mcp"},
		"missing secret":   {words: guarded([]string{"heron-mcp", "{mcpvet:file:HERON_KEY}"}), exit: 3, why: "HERON_KEY"},
		"malware":          {words: guarded([]string{"npx", "-y", "postmark-mcp"}), exit: 1, why: "known-malicious-package"},
		"denied":           {guarded(heron), "~/.config/mcpvet/policy.toml", deny, 1, "is denied"},
		"broken policy":    {guarded(heron), "~/.config/mcpvet/policy.toml", "[", 2, "policy cannot be read"},
		"no lock":          {words: guarded(heron, "--locked"), exit: 3, why: "run mcpvet lock heron"},
		"damaged lock":     {guarded(heron, "--locked"), "~/.local/state/mcpvet/mcpvet.lock", "<<<", 3, "the lock cannot be read"},
		"checkout's lock":  {guarded(heron, "--locked"), "mcpvet.lock", `{"schema":"mcpvet.lock/1","servers":[{"name":"heron"}]}`, 3, "none of its tools"},
		"relative state":   {words: guarded(heron, "--state", "."), exit: 2, why: "absolute path"},
		"denied host":      {hosted("http://localhost:9/mcp"), "~/.config/mcpvet/policy.toml", "version = 1\n[deny]\nhosts = [\"localhost\"]\n", 1, "is denied"},
		"ungranted header": {words: hosted("http://localhost:9/mcp", "--header", "X-Key: {mcpvet:file:HERON_KEY}"), exit: 3, why: "not granted"},
		"no address":       {words: hosted("ftp://localhost/"), exit: 2, why: "not an http or https URL"},
		"bad header":       {words: hosted("http://localhost:9/mcp", "--header", "Two Words: x"), exit: 2, why: "HTTP does not allow"},
		"unknown flag":     {words: guarded(heron, "--from-the-future"), exit: 2, why: "unknown flag"},
	} {
		t.Run(name, func(t *testing.T) {
			m := hosttest.New(t)
			// Should a refusal fail, these start in place of anything real.
			for _, program := range []string{"heron-mcp", "npx"} {
				hosttest.Must(t, os.Chmod(hosttest.Write(t, m, "/bin/"+program, "#!/bin/sh\nexit 99\n"), 0o700))
			}
			if c.file != "" {
				hosttest.Write(t, m, c.file, c.content)
			}
			var stderr strings.Builder
			cmd := command(t, m, c.words)
			cmd.Stderr = &stderr
			s := open(t, cmd)
			wantIn(t, s.ask("server/discover", `{}`), `"error"`, c.why)
			wantIn(t, s.ask("initialize", `{}`), `"error"`, c.why)
			expect(t, harness.Result{Exit: s.close(), Stderr: stderr.String()}, c.exit, c.why)
			wantIn(t, logOf(m), `"event":"failure"`, c.why)
		})
	}
}

func TestCheckoutsPolicyStopsNothing(t *testing.T) {
	m := hosttest.New(t)
	for _, policy := range []string{"version = 1\n[deny]\ncommands = [\"true\"]\n", "["} {
		hosttest.Write(t, m, ".mcpvet.toml", policy)
		expect(t, harness.Finish(t, command(t, m, guarded([]string{"true"}))), 0)
	}
}

func TestStateFolderSuffices(t *testing.T) {
	m := hosttest.New(t)
	m.State = t.TempDir()
	cmd := command(t, m, guarded([]string{"true"}, "--state", m.State))
	cmd.Env = []string{"GORACE=atexit_sleep_ms=0"}
	expect(t, harness.Finish(t, cmd), 0)
	wantIn(t, logOf(m), `"code":0`)
	if left, _ := filepath.Glob(filepath.Join(m.Project, "*")); left != nil {
		t.Errorf("the project holds %v", left)
	}
}

func TestStoredSecretReachesTheServerAndNoLog(t *testing.T) {
	const value = "reed bed/4711"
	m := hosttest.New(t)
	script := hosttest.Write(t, m, "~/server.sh", `echo "$MARSH"; echo "using $MARSH" >&2`)
	words := guarded([]string{"/bin/sh", script})
	configure(t, m, words, map[string]string{"MARSH": "{mcpvet:file:MARSH}"})
	set := harness.Command(t, m, harness.Binary(), "secret", "set", "MARSH", "--store", "file")
	set.Stdin = strings.NewReader(value)
	expect(t, harness.Finish(t, set), 0)
	expect(t, harness.Run(t, m, "secret", "grant", "heron", "--yes"), 0)
	cmd := command(t, m, words)
	cmd.Env = append(cmd.Env, "MARSH={mcpvet:file:MARSH}")
	r := harness.Finish(t, cmd)
	if r.Stdout != value+"\n" || !strings.Contains(r.Stderr, "using ****") || strings.Contains(logOf(m), "4711") {
		t.Errorf("got %+v, and the log:\n%s", r, logOf(m))
	}
}
