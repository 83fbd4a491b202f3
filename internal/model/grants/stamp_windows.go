package grants

import (
	"fmt"
	"os"
	"syscall"
)

// stampOf is a fact about a folder that no copy, archive or clone of it can set, as they can its time of creation.
func stampOf(dir string) string {
	folder, err := os.Open(dir)
	if err != nil {
		return ""
	}
	defer folder.Close()
	var info syscall.ByHandleFileInformation
	if syscall.GetFileInformationByHandle(syscall.Handle(folder.Fd()), &info) != nil {
		return ""
	}
	return fmt.Sprint(uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow))
}
