//go:build !windows

package grants

import (
	"os"
	"strconv"
	"syscall"
)

// stampOf is a fact about a folder that no copy, archive or clone of it can set.
func stampOf(dir string) string {
	info, err := os.Stat(dir)
	if err != nil {
		return ""
	}
	return strconv.FormatUint(info.Sys().(*syscall.Stat_t).Ino, 10)
}
