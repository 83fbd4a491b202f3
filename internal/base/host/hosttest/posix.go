package hosttest

import (
	"runtime"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host"
)

// What a test may need that Windows lacks.
const (
	Links   = "symbolic links, which Windows gives only to the privileged"
	Modes   = "the modes and owners of POSIX files"
	Scripts = "a POSIX shell and its programs"
	Paths   = "the POSIX paths that its inputs and expected texts are written with"
	Renames = "replacing a file while it is open"
	Jail    = "the jail, which only Linux has"
)

// NeedsPOSIX skips a test on Windows, or for the Jail anywhere but on Linux, and says what it needs.
func NeedsPOSIX(t testing.TB, what string) {
	t.Helper()
	if runtime.GOOS == host.Windows || what == Jail && runtime.GOOS != host.Linux {
		t.Skip("it needs " + what)
	}
}
