package edit_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

func TestOneFileBehindTwoClients(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Links)
	t.Parallel()
	m, _ := world(t)
	const file = "~/dotfiles/mcp.json"
	shared := hosttest.Write(t, m, file, `{"mcpServers": {
		"a": {"command": "npx", "args": ["quillfern-mcp"], "env": {"WREN_TOKEN": "${WREN_TOKEN}"}},
		"b": {"command": "node", "args": ["${HOME}/b"]}}}`)
	for _, name := range []string{"~/.cursor/mcp.json", "~/.gemini/settings.json"} {
		link := hosttest.Path(m, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(link), 0o700), os.Symlink(shared, link)); err != nil {
			t.Fatal(err)
		}
	}
	// What mends Cursor's reference would break Gemini's.
	run(t, m, "fix -y").Expect(t, 0, "fixes 2 findings", "two clients share one file")
	holds(t, m, file, "quillfern-mcp@1.4.2", "!env:")
	if slices.Contains(findings(m), "unpinned-package a") {
		t.Errorf("left %q", findings(m))
	}
	run(t, m, "sync b --from gemini -y").Expect(t, 0, "Nothing to change")
	install := "install --as c -y --global --replace --client cursor,gemini "
	run(t, m, install+"--env WREN_TOKEN -- node").Expect(t, 1, "give each its own file")
	run(t, m, install+"-- node").Expect(t, 0, "Changed 1 file")
	run(t, m, "remove a -y").Expect(t, 0, "Changed 1 file")
	holds(t, m, file, `!"a"`, `"b"`, `"c"`)
}
