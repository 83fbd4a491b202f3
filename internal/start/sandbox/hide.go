package sandbox

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
)

// hiddenPaths lists what no cell shows, whatever it is given: our own files, the keyrings, and the session's sockets.
func hiddenPaths(m host.Machine) []string {
	usual := m
	usual.State = ""
	data := m.Folder("XDG_DATA_HOME", ".local/share")
	paths := []string{
		m.StateDir(), usual.StateDir(), m.CacheDir(), m.ConfigDir(),
		filepath.Join(data, "keyrings"), filepath.Join(data, "kwalletd"), "/run/user", "/run/dbus", "/tmp/.X11-unix",
		filepath.Join(m.Home, "Library/Keychains"), m.Getenv("XDG_RUNTIME_DIR"), m.Getenv("SSH_AUTH_SOCK"), m.Getenv("GNOME_KEYRING_CONTROL"),
	}
	for part := range strings.FieldsFuncSeq(m.Getenv("DBUS_SESSION_BUS_ADDRESS"), func(r rune) bool { return strings.ContainsRune(":,;", r) }) {
		if path, isPath := strings.CutPrefix(part, "path="); isPath {
			paths = append(paths, path)
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return !filepath.IsAbs(path) })
}

// realHiddenPaths gives those that are there, and are not so wide that no jail could do without them.
func realHiddenPaths(m host.Machine) (paths []string) {
	for _, path := range hiddenPaths(m) {
		resolved, err := filepath.EvalSymlinks(path)
		if err == nil && !holdsAny(resolved, append(homeFolders(m), "/usr", "/tmp")) && !slices.Contains(paths, resolved) {
			paths = append(paths, resolved)
		}
	}
	return paths
}

// hide covers those, and every other socket in a given folder: being read-only keeps nobody from connecting.
func (v *view) hide(m host.Machine, environ []string) error {
	m.Environ = slices.Concat(environ, m.Environ)
	paths := hiddenPaths(m)
	if len(v.given) > 0 {
		paths = append(paths, slices.DeleteFunc(boundSockets(), func(path string) bool {
			resolved, _, _ := trace(path)
			return !v.shows(resolved) || slices.Contains(v.given, resolved)
		})...)
	}
	_, links, _ := trace(m.StateDir())
	for _, l := range links {
		if v.access(l.at) == writable {
			return fmt.Errorf("it could write the link %s, and so replace mcpvet's state folder; give it narrower paths", l.at)
		}
	}
	for _, path := range paths {
		resolved, _, err := trace(path)
		if err != nil || holdsAny(resolved, []string{v.home, "/usr", "/tmp"}) {
			continue
		}
		maps.DeleteFunc(v.mounts, func(mount string, _ access) bool { return liesIn(mount, []string{resolved}) })
		if v.access(resolved) != hidden {
			v.mounts[resolved] = hidden
		}
	}
	return nil
}

// boundSockets asks the kernel, since a client may pass on no variable that names an agent's.
func boundSockets() (paths []string) {
	table, _ := os.ReadFile("/proc/net/unix")
	for line := range strings.Lines(string(table)) {
		if _, path, found := strings.Cut(strings.TrimSuffix(line, "\n"), " /"); found {
			paths = append(paths, "/"+path)
		}
	}
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || info.Mode()&fs.ModeSocket == 0
	})
}
