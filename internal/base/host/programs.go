package host

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// LookPath finds a program as this machine's shell would, without running anything.
// A name with a folder in it must be absolute. Relative folders in PATH are passed over,
// since they would let a checkout supply the program.
func (m Machine) LookPath(name string) (path string, found bool) {
	if filepath.IsAbs(name) {
		return m.executable(name)
	}
	for _, dir := range filepath.SplitList(m.Getenv("PATH")) {
		if !filepath.IsAbs(dir) {
			continue
		}
		if path, found := m.executable(filepath.Join(dir, name)); found {
			return path, true
		}
	}
	return "", false
}

// IsShim reports whether a program is a version manager's stand-in, which picks the real one at each start.
func IsShim(path string) bool {
	dir := filepath.ToSlash(filepath.Dir(path))
	return strings.HasSuffix(dir, "/shims") || strings.HasSuffix(dir, ".volta/bin")
}

// MayRun reports whether a file's mode lets it run. Windows has no such mode.
func MayRun(info fs.FileInfo) bool { return runtime.GOOS == Windows || info.Mode()&0o111 != 0 }

func (m Machine) executable(path string) (string, bool) {
	if m.OS != Windows {
		info, err := os.Stat(path)
		return path, err == nil && !info.IsDir() && MayRun(info)
	}
	endings := strings.Split(strings.ToLower(cmp.Or(m.Getenv("PATHEXT"), ".com;.exe;.bat;.cmd")), ";")
	if filepath.Ext(path) != "" {
		endings = append([]string{""}, endings...)
	}
	for _, ending := range endings {
		if info, err := os.Stat(path + ending); err == nil && !info.IsDir() {
			return path + ending, true
		}
	}
	return "", false
}
