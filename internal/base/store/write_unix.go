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
	if want.Uid == have.Uid && want.Gid == have.Gid {
		return nil
	}
	err = temp.Chown(int(want.Uid), int(want.Gid))
	// On macOS a file from /tmp has a group that its owner is not in, and mostly that group has the rights of anyone.
	groupMatters := old.Mode()>>3&0o7 != old.Mode()&0o7
	switch {
	case err != nil && want.Uid != have.Uid:
		return errors.New("its owner or group would change: run mcpvet as its owner")
	case err != nil && groupMatters:
		return errors.New("its group would change, as you are not in it: give it one of yours with chgrp")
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

func isHeld(error) bool { return false }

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
