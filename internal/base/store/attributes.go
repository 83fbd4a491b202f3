//go:build linux || darwin

package store

import (
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// keepAttributes copies extended attributes, among them Linux's access lists, as far as the system lets us.
func keepAttributes(temp *os.File, path string) {
	buffer := make([]byte, 64<<10)
	size, err := unix.Listxattr(path, buffer)
	if err != nil {
		return
	}
	for name := range strings.SplitSeq(string(buffer[:size]), "\x00") {
		if size, err := unix.Getxattr(path, name, buffer); err == nil {
			_ = unix.Fsetxattr(int(temp.Fd()), name, buffer[:size], 0)
		}
	}
}
