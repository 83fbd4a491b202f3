//go:build unix

package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

func mayWrite(path string) error { return unix.Access(path, unix.W_OK) }

func keepOwner(temp *os.File, old fs.FileInfo) error {
	fresh, err := temp.Stat()
	if err != nil {
		return err
	}
	want, have := old.Sys().(*syscall.Stat_t), fresh.Sys().(*syscall.Stat_t)
	if (want.Uid != have.Uid || want.Gid != have.Gid) && temp.Chown(int(want.Uid), int(want.Gid)) != nil {
		return errors.New("its owner or group would change: run mcpvet as its owner")
	}
	return nil
}

// syncFolder makes a rename outlast a power cut, on the file systems that can.
func syncFolder(path string) {
	if folder, err := os.Open(path); err == nil {
		_ = folder.Sync()
		folder.Close()
	}
}

func rename(from, to string) error { return os.Rename(from, to) }

// HandOver gives what root has just created to the owner of its folder, who would otherwise be locked out of a part of
// their own home. A folder that anyone may write to is nobody's home.
func HandOver(path string) {
	if os.Geteuid() != 0 {
		return
	}
	folder, err := os.Stat(filepath.Dir(path))
	if err != nil || folder.Mode()&0o002 != 0 {
		return
	}
	if owner := folder.Sys().(*syscall.Stat_t); owner.Uid != 0 {
		// Where root may not do that, as on some network drives, the file system decides the owner.
		_ = os.Lchown(path, int(owner.Uid), int(owner.Gid))
	}
}
