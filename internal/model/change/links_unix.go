//go:build unix

package change

import (
	"os"
	"syscall"
)

func countLinks(path string) int {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return int(info.Sys().(*syscall.Stat_t).Nlink)
}
