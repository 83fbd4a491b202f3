package resolve

import (
	"path/filepath"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/host"
)

var systemFolders = []string{"/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/usr/local/sbin", "/opt/homebrew/bin", "/snap/bin"}

// IsUsualFolder reports whether the system, an installer or a version manager keeps programs in dir.
func IsUsualFolder(home, dir string) bool {
	rest, inHome := host.Within(home, dir)
	if !inHome || dir != filepath.Clean(dir) {
		return slices.Contains(systemFolders, dir)
	}
	return slices.ContainsFunc(homeFolders, func(pattern string) bool {
		matches, _ := filepath.Match(filepath.FromSlash(pattern), rest)
		return matches
	})
}
