package host

import (
	"os"
	"path/filepath"
	"strings"
)

// Respell gives the start of a path the case of each known folder that it leads through. On macOS and Windows, a shell
// keeps a folder as it was typed, and an editor may say c: for C:.
func Respell(path string, known ...string) string {
	for _, dir := range known {
		if len(path) < len(dir) || len(path) > len(dir) && !os.IsPathSeparator(path[len(dir)]) {
			continue
		}
		if start := path[:len(dir)]; start != dir && strings.EqualFold(start, dir) && SameFile(start, dir) {
			path = dir + path[len(dir):]
		}
	}
	return path
}

// SameFile reports whether two paths lead to one file or folder.
func SameFile(a, b string) bool {
	if a == b {
		return true
	}
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}

// RealPath follows the links in a path, and gives the path itself where that fails.
func RealPath(path string) string {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return path
	}
	return resolved
}
