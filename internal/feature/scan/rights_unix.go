//go:build unix

package scan

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"syscall"
)

func ownerOf(info fs.FileInfo) account {
	stat := info.Sys().(*syscall.Stat_t)
	return account{uid: int(stat.Uid), gid: int(stat.Gid)}
}

// assume gives the whole process the account's rights, if it is root's. restore must follow, also after an error.
func (a account) assume() (restore func() error, err error) {
	restore = func() error { return nil }
	if os.Geteuid() != 0 || a.uid == 0 {
		return restore, nil
	}
	groups, err := syscall.Getgroups()
	if err != nil {
		return restore, err
	}
	wanted := a.groups
	if runtime.GOOS == "darwin" {
		const mostGroups = 16
		wanted = append([]int{a.gid}, wanted[:min(len(wanted), mostGroups-1)]...)
	}
	if err := syscall.Setgroups(wanted); err != nil {
		return restore, err
	}
	gid := os.Getegid()
	dir, _ := os.Getwd()
	restore = func() error {
		if err := cmp.Or(syscall.Seteuid(0), syscall.Setegid(gid), syscall.Setgroups(groups)); err != nil {
			return fmt.Errorf("cannot take root's rights back: %w", err)
		}
		_ = os.Chdir(dir) // it may be gone, and every path of ours is absolute
		return nil
	}
	// A link to /proc/self/cwd would lead past the closed folders above root's working directory.
	return restore, cmp.Or(os.Chdir("/"), syscall.Setegid(a.gid), syscall.Seteuid(a.uid))
}
