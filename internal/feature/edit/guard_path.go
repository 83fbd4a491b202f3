package edit

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
)

// lastingPath names this program in a way that survives an upgrade: by a link that its installer keeps up to date, and
// not by the file of this version. Where there is no such link, the path is still isOfOneVersion.
func lastingPath(m host.Machine) (string, error) {
	own, err := filepath.EvalSymlinks(m.Program)
	if m.Program == "" || err != nil || slices.ContainsFunc(foldersOf(own), isTemporary) {
		return "", mistakef("this mcpvet is a temporary copy, as go run and npx make, which no entry can rely on; install it first")
	}
	paths := slices.DeleteFunc(waysTo(m, own), func(path string) bool {
		return !filepath.IsAbs(path) || launch.ProgramName(path) != "mcpvet" || !host.SameFile(path, own) ||
			slices.ContainsFunc(foldersOf(path), func(folder string) bool { return strings.HasPrefix(folder, "fnm_multishell") })
	})
	if at := slices.IndexFunc(paths, func(path string) bool { return !isOfOneVersion(path) }); at >= 0 {
		return paths[at], nil
	}
	switch {
	case len(paths) == 0:
		return "", mistakef("entries know this program only by the name mcpvet; rename %s, or link to it from PATH", own)
	case isInNixStore(own):
		return "", mistakef("this mcpvet is in no nix profile, so the garbage collector may remove it; install it first")
	}
	return paths[0], nil
}

// waysTo lists the paths that may lead to a program, best first. npm's launcher is none of them, as it needs node on
// the client's PATH.
func waysTo(m host.Machine, own string) []string {
	name := filepath.Base(own)
	var paths []string
	for _, folder := range filepath.SplitList(m.Getenv("PATH")) {
		paths = append(paths, filepath.Join(folder, "mcpvet"), filepath.Join(folder, "mcpvet.exe"))
	}
	for _, profile := range []string{
		filepath.Join(m.Home, ".nix-profile"), filepath.Join(m.Home, ".local/state/nix/profile"),
		"/etc/profiles/per-user/" + m.Getenv("USER"), "/run/current-system/sw", "/nix/var/nix/profiles/default",
	} {
		if isInNixStore(own) {
			paths = append(paths, filepath.Join(profile, "bin", name))
		}
	}
	for folder := filepath.Dir(own); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		below, _ := host.Within(folder, own)
		parent := filepath.Dir(folder)
		switch store := filepath.Dir(parent); {
		case filepath.Base(store) == "Cellar" || filepath.Base(store) == "Caskroom":
			prefix := filepath.Dir(store)
			paths = append(paths, filepath.Join(prefix, "bin", name), filepath.Join(prefix, "opt", filepath.Base(parent), below))
		case filepath.Base(parent) == ".pnpm":
			paths = append(paths, filepath.Join(parent, below))
		default:
			// Scoop and snap keep a link of the one name, and mise of the other.
			paths = append(paths, filepath.Join(parent, "current", below), filepath.Join(parent, "latest", below))
		}
	}
	return append(paths, m.Program, own)
}

// isTemporary knows the folders of go run, in its cache too, and of npx, pnpm dlx and bunx.
func isTemporary(folder string) bool {
	const hashLength = 64
	isCached := len(folder) == hashLength+len("-d") && strings.HasSuffix(folder, "-d")
	return isCached || strings.HasPrefix(folder, "go-build") || strings.HasPrefix(folder, "bunx-") ||
		folder == "_npx" || folder == "dlx" || strings.HasPrefix(folder, "dlx-")
}

// isOfOneVersion reports whether a folder on the way is named after a release.
func isOfOneVersion(path string) bool {
	return isInNixStore(path) || slices.ContainsFunc(foldersOf(path), func(folder string) bool {
		parts := strings.FieldsFunc(folder, func(r rune) bool { return strings.ContainsRune("@_-+", r) })
		return slices.ContainsFunc(parts, func(part string) bool { return launch.IsExact(launch.NPM, part) })
	})
}

func isInNixStore(path string) bool { return strings.Contains(filepath.ToSlash(path), "/nix/store/") }

func foldersOf(path string) []string { return strings.Split(filepath.ToSlash(filepath.Dir(path)), "/") }
