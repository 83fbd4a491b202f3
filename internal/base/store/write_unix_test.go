//go:build unix

package store

import (
	"os"
	"syscall"
	"testing"
)

func TestWriteFileKeepsTheOwner(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("file", nil, 0o600))
	if err := os.Chown("file", 1234, 5678); err != nil {
		t.Skip("only root can give a file away")
	}
	must(t, WriteFile("file", []byte("new"), 0o600))
	info, err := os.Stat("file")
	must(t, err)
	if owner := info.Sys().(*syscall.Stat_t); owner.Uid != 1234 || owner.Gid != 5678 {
		t.Errorf("owned by %d:%d", owner.Uid, owner.Gid)
	}
}
