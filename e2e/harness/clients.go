package harness

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
)

// Client prepares a real AI client to run on the machine. Its npm package is installed without scripts, so the
// binary is called where the platform's package has it.
func Client(t testing.TB, m host.Machine, id string, args ...string) *exec.Cmd {
	t.Helper()
	platform := "linux-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
	program := map[string]string{
		"claude-code": "@anthropic-ai/claude-code-" + platform + "/claude",
		"codex":       ".bin/codex",
		"gemini":      ".bin/gemini",
		"opencode":    "opencode-" + platform + "/bin/opencode",
		"copilot":     "@github/copilot-" + platform + "/copilot",
	}[id]
	cmd := Command(t, m, filepath.Join(NodeModules(t, "clients"), program), args...)
	// Clients keep files under the user's id in the temporary folder, where another user's would be in the way.
	scratch := t.TempDir()
	cmd.Env = append(cmd.Env, "TMPDIR="+scratch, "CLAUDE_CODE_TMPDIR="+scratch)
	// A server that a client leaves behind must not hold its output open.
	cmd.WaitDelay = 2 * time.Second
	return cmd
}
