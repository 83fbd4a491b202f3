package host

import (
	"path/filepath"
	"strings"
)

// Portable spells a path of any system with forward slashes: relative in the project, with ~/ in the home folder.
func Portable(project, home, path string) string {
	if rest, ok := WithinPortable(project, path); ok && project != home {
		return rest
	}
	if rest, ok := WithinPortable(home, path); ok {
		return "~/" + rest
	}
	return Slashed(path)
}

// WithinPortable is Within for paths that may come from another system.
func WithinPortable(dir, path string) (rest string, ok bool) {
	dir, path = Slashed(dir), Slashed(path)
	if dir == "" || dir == path {
		return ".", dir != ""
	}
	return strings.CutPrefix(path, strings.TrimSuffix(dir, "/")+"/")
}

// Slashed turns the backslashes of a Windows path into forward slashes, on any system.
func Slashed(path string) string {
	if strings.HasPrefix(path, "/") {
		return path
	}
	return strings.ReplaceAll(path, `\`, "/")
}

// Stored spells a path for a file of mcpvet's own: with ~/ in the home folder, which may be moved or copied.
func (m Machine) Stored(path string) string {
	if rest, inHome := Within(m.Home, path); inHome {
		return "~/" + filepath.ToSlash(rest)
	}
	return path
}

// Unstored is the reverse of Stored.
func (m Machine) Unstored(path string) string {
	if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
		return filepath.Join(m.Home, rest)
	}
	return path
}
