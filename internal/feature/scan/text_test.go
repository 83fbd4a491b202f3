package scan_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
)

func TestAnAddressIsNoLinkInMarkdown(t *testing.T) {
	for address, want := range map[string]string{
		"https://example.com/~ann/mcp?a&b": "| `https://example.com/~ann/mcp?a&b` |",
		"WWW.example.com/a_/*":             "| `WWW.example.com/a_/*` |",
		"ann@example.com":                  "| `ann@example.com` |",
		"https://example.com/|`<www.x.y>":  "| `https://example.com/`\\|\\`&lt;`www.x.y`&gt; |",
		"a@1.0.0":                          "| a@1.0.0 |",
	} {
		m := hosttest.New(t)
		hosttest.Write(t, m, ".cursor/mcp.json", fmt.Sprintf(`{"mcpServers": {%q: {"url": "https://example.com"}}}`, address))
		clitest.Run(t, m, "export", "--md").Expect(t, 0, want)
	}
}

func TestNoNameIsACommandToACIRunner(t *testing.T) {
	m := hosttest.New(t)
	long := strings.Repeat("word ", 14) + strings.Repeat("::warning::y ", 9)
	hosttest.Write(t, m, ".mcp.json", `{"mcpServers": {"::error::x": {"command": "npx", "args": ["a"]},
		"##[error]z": {"command": "npx", "args": ["b"]}, "`+long+`": {"command": "npx", "args": ["c"]}}}`)
	clitest.Run(t, m, "export", "--machine", "::error::x", "-o", "r.json").Expect(t, 0)
	for _, args := range [][]string{{"scan"}, {"scan", "-v"}, {"scan", "--md"}, {"merge", "r.json"}, {"merge", "r.json", "-v"}} {
		for line := range strings.Lines(clitest.Run(t, m, append(args, "--fail-on=none")...).Expect(t, 0, "::error::x").Stdout) {
			if strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[") {
				t.Errorf("%v prints %q", args, line)
			}
		}
	}
}

func TestSARIFLeavesTheLineHashToGitHub(t *testing.T) {
	log := clitest.Run(t, clitest.DemoHome(t), "export", "--sarif").Expect(t, 0, `"mcpvetFingerprint/v1": "`).Stdout
	if strings.Contains(log, "primaryLocationLineHash") {
		t.Error(log)
	}
}

func TestASecondHomeOrProjectIsAUsageError(t *testing.T) {
	m, a, b := hosttest.New(t), t.TempDir(), t.TempDir()
	for _, flags := range [][2]string{{"--home", "--home"}, {"--project", "--project"}, {"--project", "--cwd"}} {
		clitest.Run(t, m, "scan", flags[0], a, flags[1], b).Expect(t, 2, "one folder")
		clitest.Run(t, m, "scan", flags[0], a, flags[1], a+"/").Expect(t, 0)
	}
}

func TestASentencesCommaIsNoPartOfAnAddress(t *testing.T) {
	m := machine(t)
	hosttest.Write(t, m, ".mcp.json", `{"mcpServers": {"s": {"type": "http", "url": "http://a.example/~u?a=1&b=2"}}}`)
	clitest.Run(t, m, "--md").Expect(t, 1, "write `https://`, or", "`http://a.example/~u?a=1&b=2`")
}
