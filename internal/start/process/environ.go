package process

import (
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/host"
)

// Environ is the user's environment for a program that we start. A stand-in home stands in for it too.
func Environ(m host.Machine) []string {
	environ := slices.Clone(m.Environ)
	if !m.StandIn {
		return environ
	}
	if m.OS == host.Windows {
		environ = append(environ, "USERPROFILE="+m.Home)
	}
	return append(environ, "HOME="+m.Home)
}
