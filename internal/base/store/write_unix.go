//go:build unix

package store

import (
	"errors"
	"io/fs"
	"os"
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
