package edit_test

import (
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

func TestAClientsOwnWordForTheProjectIsNoDrift(t *testing.T) {
	t.Parallel()
	m := wrappedWorld(t)
	writeEntry(t, m, "cursor", "wren-mcp ${workspaceFolder}/a")
	writeEntry(t, m, "claude-code", "wren-mcp ${CLAUDE_PROJECT_DIR}/a")
	hosttest.Write(t, m, "~/.gemini/extensions/x/gemini-extension.json", `{"name": "x", "mcpServers": {"q": {"command": "wren-mcp", "args": ["${workspacePath}/a"]}}}`)
	for _, id := range []string{"claude-code", "gemini"} {
		if got, want := entryOf(t, m, id).Signature(m).Line, entryOf(t, m, "cursor").Signature(m).Line; got != want {
			t.Errorf("%s: got %q, want %q", id, got, want)
		}
	}
}
