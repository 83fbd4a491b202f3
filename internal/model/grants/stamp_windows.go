package grants

import (
	"os"
	"strconv"
	"syscall"
)

// stampOf is a fact about a folder that no clone of it can set.
func stampOf(dir string) string {
	info, err := os.Stat(dir)
	if err != nil {
		return ""
	}
	return strconv.FormatInt(info.Sys().(*syscall.Win32FileAttributeData).CreationTime.Nanoseconds(), 10)
}
