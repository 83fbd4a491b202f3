package process

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// ShedProgramPages lets go of the code and constants that the start of every linked library has touched. The kernel maps
// in again whatever is still used.
func ShedProgramPages() {
	program, _ := os.Readlink("/proc/self/exe")
	mappings, _ := os.ReadFile("/proc/self/smaps")
	var from, to uintptr
	isProgram := false
	for line := range strings.Lines(string(mappings)) {
		fields := strings.Fields(line)
		switch {
		case len(fields) < 2:
		case !strings.HasSuffix(fields[0], ":"):
			_, err := fmt.Sscanf(fields[0], "%x-%x", &from, &to)
			isProgram = err == nil && !strings.Contains(fields[1], "w") && strings.HasSuffix(line, " "+program+"\n")
		// A page that a loader has written to is anonymous, and would be lost.
		case isProgram && fields[0] == "Anonymous:" && fields[1] == "0":
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, from, to-from, unix.MADV_DONTNEED)
		}
	}
}
