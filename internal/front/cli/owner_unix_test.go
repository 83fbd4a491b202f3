//go:build unix

package cli_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

func TestTheOwnerOfAHomeOwnsAllThatRootCreatesThere(t *testing.T) {
	d := newDesk(t)
	home := hosttest.Path(d.m, "/other")
	hosttest.Must(t, os.Mkdir(home, 0o700))
	if err := os.Chown(home, 1234, 5678); err != nil {
		t.Skip("only root can give a file away")
	}
	d.run("install https://c.example/mcp --as c --client cursor --global --offline -y --home "+home).Expect(t, 0, "Changed 1 file")
	d.read("/other/.local/state/mcpvet/journal.json.lock")
	hosttest.Must(t, filepath.Walk(home, func(path string, info fs.FileInfo, err error) error {
		if owner := info.Sys().(*syscall.Stat_t); owner.Uid != 1234 || owner.Gid != 5678 {
			t.Errorf("%s is owned by %d:%d", path, owner.Uid, owner.Gid)
		}
		return err
	}))
}
