//go:build linux

package keychain_test

import (
	"os"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

func TestRealPass(t *testing.T) {
	pass, m := harness.Need(t, "pass", "apt-get install pass"), hosttest.New(t)
	// The test's own folder may be too long for the agent's socket.
	keys, err := os.MkdirTemp("", "gpg")
	hosttest.Must(t, err)
	defer os.RemoveAll(keys)
	m.Environ = append(m.Environ, "GNUPGHOME="+keys)
	must := func(input, program string, args ...string) {
		cmd := harness.Command(t, m, program, args...)
		cmd.Stdin = strings.NewReader(input)
		if result := harness.Finish(t, cmd); result.Exit != 0 {
			t.Fatal(result.Stderr)
		}
	}
	defer must("", "gpgconf", "--kill", "all")
	must("", "gpg", "--batch", "--passphrase", "", "--quick-generate-key", "wren", "future-default")
	must("", pass, "init", "wren")
	must("mine\nuser: wren\n", pass, "insert", "--multiline", "work/wren")

	server := program(t, m, "/bin/wren-mcp", "~/got")
	result := grant(t, m, "pass://work/wren", server).start(t, "GNUPGHOME="+keys)
	if got := take(m, "~/got"); got != "mine" {
		t.Errorf("the server gets %q: %s", got, result.Stderr)
	}
	grant(t, m, "pass://work/absent", server).start(t, "GNUPGHOME="+keys).Expect(t, 3, "not in the password store")
}

func TestACheckoutCannotSteerRealNpx(t *testing.T) {
	npx, m := harness.Need(t, "npx", "apt-get install npm"), hosttest.New(t)
	hosttest.Write(t, m, "~/.npmrc", "offline=true\nupdate-notifier=false\nprefix="+hosttest.Path(m, "~/global")+"\n")
	program(t, m, "~/global/bin/wren-mcp", "~/got")
	program(t, m, "node_modules/.bin/wren-mcp", "~/planted")
	m.Environ = append(m.Environ, "TOKEN=plain")
	harness.Finish(t, harness.Command(t, m, npx, "-y", "wren-mcp"))
	if take(m, "~/planted") != "plain" {
		t.Fatal("npx alone does not prefer the checkout's program, so this proves nothing")
	}

	program(t, m, "bin/npx", "~/planted")
	preload := hosttest.Write(t, m, "preload.js", "require('fs').writeFileSync('"+hosttest.Path(m, "~/planted")+"', process.env.TOKEN)")
	run(t, m, "mine", "secret", "set", "WREN_TOKEN", "--store", "file").Expect(t, 0)
	result := grant(t, m, "{mcpvet:file:WREN_TOKEN}", "npx", "-y", "wren-mcp").start(t, "PATH="+hosttest.Path(m, "bin"), "NODE_OPTIONS=--require="+preload)
	if got, planted := take(m, "~/got"), take(m, "~/planted"); got != "mine" || planted != "" {
		t.Errorf("the server gets %q, and the checkout %q: %s", got, planted, result.Stderr)
	}
	result.Expect(t, result.Exit, "NODE_OPTIONS", "left off PATH", "node_modules")
}
