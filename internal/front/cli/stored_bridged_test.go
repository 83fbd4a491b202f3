package cli_test

import (
	"os"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
)

func TestBridgedEntriesOfEveryVersionComeBack(t *testing.T) {
	for _, sample := range storedSamples(t, "bridged") {
		m := storedMachine(t, sample, false)
		clitest.Run(t, m, "guard", "kb", "--off", "-y").Expect(t, 0)
		const want = `{"headers": {"X-Team": "birds"}, "url" : "https://kb.example.com/mcp", "type": "streamable-http"}`
		if text, _ := os.ReadFile(hosttest.Path(m, "~/.cursor/mcp.json")); !strings.Contains(string(text), want) {
			t.Errorf("%s gives %s", sample, text)
		}
		clitest.Run(t, storedMachine(t, sample, true), "guard", "kb", "--off", "-y").Expect(t, 3, "999")
	}
}
