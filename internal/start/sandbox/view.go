package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
)

// access is what a cell has of a path.
type access int

const (
	absent access = iota
	readOnly
	writable
	hidden
)

// A view is a jail's file system. All its paths are real ones, with no link in them.
type view struct {
	home   string
	mounts map[string]access
	// sources holds the mounts of our own, which show through a hidden folder.
	sources map[string]string
	// given are the paths of --read and --write.
	given []string
	// links are copied into the jail. One leads only to what is shown anyway.
	links map[string]string
	// folders are there, and empty.
	folders []string
	// unfollowed are the program's files that are left out, as the server could have chosen them.
	unfollowed []string
}

func emptyView(m host.Machine) *view {
	return &view{home: m.Home, mounts: map[string]access{}, sources: map[string]string{}, links: map[string]string{}}
}

func newView(m host.Machine, s Server) (*view, error) {
	v := emptyView(m)
	for _, path := range append(systemFiles(false), "/etc/localtime", "/etc/os-release") {
		v.show(path)
	}
	var first error
	var drops []string
	for i, path := range slices.Concat(s.Read, s.Write) {
		how := readOnly
		if i >= len(s.Read) {
			how = writable
		}
		if err := v.give(m, path, how); err != nil {
			first, drops = cmp.Or(first, err), append(drops, "--drop", path)
		}
	}
	// guard tries the jail before it writes, so the remedy must name them all.
	if first != nil {
		return nil, fmt.Errorf("%w; %s takes it off the list", first, s.guard(drops...))
	}
	if program, err := filepath.EvalSymlinks(m.Program); err == nil && v.access(program) == writable {
		v.mounts[program] = readOnly
	}
	return v, v.hide(m, s.Environ)
}

// give follows no link, since whoever can write beside a path could aim one anywhere.
func (v *view) give(m host.Machine, written string, how access) error {
	path := m.Abs(fromHome(m.Home, written))
	resolved, links, err := trace(path)
	if err != nil {
		return fmt.Errorf("its jail is given %s, which cannot be reached: %w", path, errors.Unwrap(err))
	}
	for _, l := range links {
		// These are the system's, such as /home on Silverblue.
		if filepath.Dir(l.at) != "/" && !holdsAny(l.at, []string{m.Home}) {
			return fmt.Errorf("its jail is given %s, but %s is a link, which a server could have planted; if it is yours, name the real path", path, l.at)
		}
		v.links[l.at] = l.to
	}
	if err := checkPath(resolved); err != nil {
		return err
	}
	if written[0] != '~' && !filepath.IsAbs(written) && holdsAny(resolved, homeFolders(m)) {
		return fmt.Errorf("its jail is given %s, which from here is all of %s", written, resolved)
	}
	v.given = append(v.given, resolved)
	v.spread(resolved, how)
	return nil
}

// RealPath is what to write into an entry for a path, or says why a jail cannot be given that.
func RealPath(m host.Machine, path string) (string, error) {
	resolved, _, err := trace(path)
	if err != nil {
		return "", fmt.Errorf("a jail cannot be given %s: %w", path, errors.Unwrap(err))
	}
	for _, hidden := range hiddenPaths(m) {
		if hidden, _, err := trace(hidden); err == nil && liesIn(resolved, []string{hidden}) {
			return "", fmt.Errorf("no jail shows %s, which belongs to mcpvet, your keychain or your session", hidden)
		}
	}
	return resolved, checkPath(resolved)
}

// checkPath says why no jail shows a real path, or gives nil.
func checkPath(path string) error {
	if path == "/run" || liesIn(path, []string{"/proc", "/sys", "/dev", cellFolder}) {
		return fmt.Errorf("no jail shows %s, which is a way out of it", path)
	}
	return nil
}

// spread mounts a folder's entries one by one where the jail has its own among them.
func (v *view) spread(path string, how access) {
	if path != "/" && path != "/etc" {
		v.mounts[path] = how
		return
	}
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		child := filepath.Join(path, entry.Name())
		switch target, err := os.Readlink(child); {
		case checkPath(child) != nil, path == "/etc" && slices.Contains(cellFiles(), entry.Name()):
		case err == nil:
			v.links[child] = target
		default:
			v.spread(child, how)
		}
	}
}

// show adds a path read-only, with the links that lead to it.
func (v *view) show(path string) {
	resolved, links, err := trace(path)
	if err != nil || isKernelFolder(resolved) || holdsAny(resolved, []string{v.home}) || v.isSteered(path) {
		return
	}
	v.copyLinks(links)
	if v.access(resolved) == absent {
		v.mounts[resolved] = readOnly
	}
}

// showOurs mounts a folder of the state at a place, if there is one.
func (v *view) showOurs(source, place string, how access) {
	resolved, links, err := trace(place)
	if place != "" && err == nil {
		v.copyLinks(links)
		v.mounts[resolved], v.sources[resolved] = how, source
	}
}

func (v *view) copyLinks(links []link) {
	for _, l := range links {
		v.links[l.at] = l.to
	}
}

// isSteered reports whether the server could have chosen what lies at a path, or where it leads.
func (v *view) isSteered(path string) bool {
	resolved, links, _ := trace(path)
	return v.access(resolved) == writable || slices.ContainsFunc(links, func(l link) bool { return v.access(l.at) == writable })
}

// nearest gives the mount that a path lies in, or "".
func (v *view) nearest(path string) string {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if v.mounts[path] != absent {
			return path
		}
	}
	return ""
}

func (v *view) access(path string) access { return v.mounts[v.nearest(path)] }

func (v *view) shows(path string) bool {
	return v.access(path) == readOnly || v.access(path) == writable
}

// keepMeaning lets a word of the entry lead where it does outside, if that is shown.
func (v *view) keepMeaning(word string) string {
	at := 0
	if strings.HasPrefix(word, "-") {
		at = strings.IndexByte(word, '=') + 1
	}
	path := fromHome(v.home, word[at:])
	if !filepath.IsAbs(path) {
		return word
	}
	// A file may be still to be made.
	resolved, links, _ := trace(path)
	if !v.shows(resolved) {
		return word
	}
	v.copyLinks(links)
	return word[:at] + path
}

// workDir is the client's where the server has a use for that, and else its home, where it can write.
func (v *view) workDir(dir string, words []string) string {
	resolved, links, err := trace(dir)
	isRelative := func(word string) bool {
		_, err := os.Lstat(filepath.Join(resolved, word))
		return word != "" && !filepath.IsAbs(word) && err == nil && v.access(filepath.Join(resolved, word)) != absent
	}
	if dir == "" || err != nil || !v.shows(resolved) && !slices.ContainsFunc(words, isRelative) {
		return cellHome
	}
	v.copyLinks(links)
	v.folders = append(v.folders, resolved)
	return resolved
}

// homeLinks lead from the private home to the given paths of the real one, for a server that looks in ~/.kube.
func (v *view) homeLinks() map[string]string {
	links := map[string]string{}
	home, _, _ := trace(v.home)
	for _, path := range v.given {
		if rest, inHome := host.Within(home, path); inHome && rest != "." && v.shows(path) {
			links[rest] = path
		}
	}
	return links
}

// arguments gives bubblewrap's, outermost first, and puts into the order what must be found at each given path.
func (v *view) arguments(o *order) ([]string, error) {
	v.pin()
	var args, seal []string
	o.Files = map[string]identity{}
	for _, path := range slices.Sorted(maps.Keys(v.mounts)) {
		how, isCovered := v.mounts[path], v.shows(filepath.Dir(path))
		switch {
		case how == hidden && !isCovered:
		case how == hidden && host.IsFolder(path):
			args, seal = append(args, "--tmpfs", path), append(seal, "--remount-ro", path)
		case how == hidden:
			args = append(args, "--ro-bind", os.DevNull, path)
		case how == readOnly && v.access(filepath.Dir(path)) == readOnly:
		case how == readOnly:
			args = append(args, "--ro-bind", cmp.Or(v.sources[path], path), path)
		default:
			args = append(args, "--bind", cmp.Or(v.sources[path], path), path)
		}
		if how != hidden && v.sources[path] == "" && !IsSystems(path) {
			var err error
			o.Files[path], err = identify(path)
			if err != nil {
				return nil, err
			}
		}
	}
	for _, at := range slices.Sorted(maps.Keys(v.links)) {
		if !v.shows(at) && checkPath(at) == nil {
			args = append(args, "--symlink", v.links[at], at)
		}
	}
	for _, dir := range v.folders {
		if !v.shows(dir) {
			args = append(args, "--dir", dir)
		}
	}
	return append(args, seal...), nil
}

// pin makes a mount of each folder between a writable path and a mount inside it. A mount cannot be renamed, so what
// is hidden or read-only there cannot be moved out of the next jail's way.
func (v *view) pin() {
	for _, path := range slices.Collect(maps.Keys(v.mounts)) {
		outer := v.nearest(filepath.Dir(path))
		for dir := filepath.Dir(path); v.mounts[outer] == writable && dir != outer; dir = filepath.Dir(dir) {
			v.mounts[dir] = writable
		}
	}
}
