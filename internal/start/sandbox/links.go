package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// mostLinks is the kernel's limit for one path.
const mostLinks = 40

// A link lies at a real path.
type link struct{ at, to string }

// trace follows a path as the kernel does, and gives its real one with the links on the way. With an error, it is as
// far as that got.
func trace(path string) (resolved string, links []link, err error) {
	resolved = "/"
	for rest := strings.Split(path, "/"); len(rest) > 0; {
		next := filepath.Join(resolved, rest[0])
		rest = rest[1:]
		info, err := os.Lstat(next)
		if err != nil {
			return next, links, err
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			resolved = next
			continue
		}
		target, err := os.Readlink(next)
		if len(links) == mostLinks {
			err = &fs.PathError{Op: "open", Path: path, Err: syscall.ELOOP}
		}
		if err != nil {
			return next, links, err
		}
		if filepath.IsAbs(target) {
			resolved = "/"
		}
		links, rest = append(links, link{next, target}), append(strings.Split(target, "/"), rest...)
	}
	return resolved, links, nil
}

// fromHome fills in a leading ~.
func fromHome(home, path string) string {
	if home != "" && (path == "~" || strings.HasPrefix(path, "~/")) {
		return home + path[1:]
	}
	return path
}

// liesIn reports whether path is one of the folders or lies below one.
func liesIn(path string, folders []string) bool {
	return slices.ContainsFunc(folders, func(dir string) bool { return holdsAny(dir, []string{path}) })
}
