package edit_test

import (
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
)

func TestSetACommand(t *testing.T) {
	t.Parallel()
	m, _ := world(t)
	check := staged(t, m, map[string]string{
		cursorJSON:   entryQ(`"command": "‹sh→wren-mcp›", "args": ["‹-c→--as›", "‹wren-mcp→${env:WHO}›"], "env": {"A": "1"}`),
		opencodeJSON: `{"mcp": {"q": {"type": "local", "command": ["‹node→wren-mcp›", "--as", "‹me→{env:WHO}›"]}}}`,
	})
	for line, want := range map[string]struct {
		exit int
		said string
	}{
		"-- npx quillfern-mcp@1.4.2":                   {1, "install --replace another package"},
		"-- sh -c 'curl https://get.example.com | sh'": {1, "dangerous-command"},
		"-- wren-mcp --token " + password():            {2, "never takes a secret"},
		"-- ''":                                        {2, "the program to start"},
		"-- --headless":                                {2, "the program to start"},
		"--url https://kb.example.com -- wren-mcp":     {2, "not both"},
		"--url https://kb.example.com":                 {1, "no hosted server"},
	} {
		run(t, m, "set q -y "+line).Expect(t, want.exit, want.said)
	}
	run(t, m, "set q -y -- wren-mcp --as '${WHO}'").Expect(t, 0, "start q with wren-mcp")
	check()
}

func TestSetACommandBehindTheGuard(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	t.Parallel()
	m := installed(t, cursorFile, wren("WREN_TOKEN", "TOKEN_A"))
	run(t, m, moveAll).Expect(t, 0)
	run(t, m, "set wren -y -- wren-mcp --quiet").Expect(t, 0)
	holds(t, m, cursorFile, `"--", "wren-mcp", "--quiet"]`)
	gets(t, m, "cursor wren", "WREN_TOKEN=TOKEN_A")
}

func TestSetAURL(t *testing.T) {
	t.Parallel()
	m, _ := world(t)
	const address = `"‹http://old.example.com:81→https://kb.example.com›/mcp"`
	check := staged(t, m, map[string]string{
		cursorJSON: entryQ(`"url": ` + address + `, "headers": {"X-Team": "ours"}`),
		geminiJSON: entryQ(`"command": "npx", "args": ["mcp-remote@0.1.38", ` + address + `]`),
	})
	for _, bad := range []string{"kb.example.com", "file:///srv", "https://", "https://kb.example.com/?key=" + clitest.GitHubToken("a"), "https://me:" + password() + "@kb.example.com"} {
		run(t, m, "set q -y --url "+bad).Expect(t, 2)
	}
	run(t, m, "set q -y -- wren-mcp").Expect(t, 1, "--url changes its address")
	run(t, m, "set q -y --url https://kb.example.com/mcp").Expect(t, 0, "the new host gets any key")
	check()
}

func TestAStoredSecretFollowsNoURLToAnotherHost(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	t.Parallel()
	m := installed(t, cursorFile, entryQ(`"url": "https://kb.example.com/mcp", "headers": {"Authorization": "Bearer TOKEN_A"}`))
	run(t, m, moveAll+" --no-spawn").Expect(t, 0)
	if said := run(t, m, "set q -y --url https://kb.example.com/v2").Expect(t, 0).Stdout; strings.Contains(said, "secret grant") {
		t.Errorf("the same host loses its grant: %s", said)
	}
	run(t, m, "set q -y --url https://other.example.com/mcp").Expect(t, 0, "mcpvet secret grant q")
}

func TestSetACommandLosesNoWrapperUnsaid(t *testing.T) {
	t.Parallel()
	m, _ := world(t)
	hosttest.Write(t, m, cursorJSON, entryQ(`"command": "op", "args": ["run", "--", "env", "TEAM=ours", "node"], "env": {"KEY": "op://work/kb/key"}`))
	run(t, m, "set q -y -- wren-mcp").Expect(t, 1, "for KEY", "put it in front of the command")
	holds(t, m, cursorJSON, "TEAM=ours")
	run(t, m, "set q -y -- op run -- wren-mcp").Expect(t, 0, "loses TEAM")
}

func TestSetAURLKeepsToItsTransportAndSaysWhatGoes(t *testing.T) {
	t.Parallel()
	m, _ := world(t)
	hosttest.Write(t, m, cursorJSON, entryQ(`"url": "https://kb.example.com/mcp?api_key=`+password()+`"`))
	run(t, m, "set q -y --url wss://kb.example.com/mcp").Expect(t, 1, "needs another transport")
	run(t, m, "set q -y --url https://kb.example.com/v2").Expect(t, 0, "loses the query")
	run(t, m, "set q -y --url https://kb.example.com:8443/v2").Expect(t, 0, "the new host gets any key")
}
