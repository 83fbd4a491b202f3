package known

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
)

// inheritsBasics is the short list of variables that a program needs to find its way around.
func inheritsBasics(name, os string) bool {
	if os == host.Windows {
		return slices.Contains([]string{
			"PATH", "PATHEXT", "COMSPEC", "SYSTEMROOT", "SYSTEMDRIVE", "USERNAME", "USERDOMAIN", "USERPROFILE", "HOMEDRIVE",
			"HOMEPATH", "PROGRAMFILES", "PROGRAMDATA", "LOCALAPPDATA", "APPDATA", "TEMP", "TMP", "PROCESSOR_ARCHITECTURE",
		}, strings.ToUpper(name))
	}
	return slices.Contains([]string{"HOME", "LOGNAME", "PATH", "SHELL", "USER", "TERM"}, name)
}
