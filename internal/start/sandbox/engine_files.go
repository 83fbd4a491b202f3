package sandbox

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/lists"
)

// The limits on what is looked through for private files, and on the copies of those.
const (
	mostLookedAt    = 200_000
	mostCopies      = 200
	mostCopiedBytes = 512 << 20
)

// A containerView is what a container sees of this machine. Its user is not ours and cannot read what only we may,
// so it is shown a copy of that.
type containerView struct {
	// sources maps each path in the container to what is mounted there.
	sources map[string]string
	hidden  []string
	// scratch is private, and so keeps the copies from other users.
	scratch          string
	lookedAt, copies int
	copiedBytes      int64
}

func newContainerView(m host.Machine, files []string, scratch string) (*containerView, error) {
	v := &containerView{sources: map[string]string{}, hidden: realHiddenPaths(m), scratch: scratch}
	homes := homeFolders(m)
	var plain []string
	for _, path := range lists.SortedSet(files) {
		resolved, err := filepath.EvalSymlinks(path)
		switch {
		case err != nil, resolved == filepath.Dir(resolved), isKernelFolder(resolved), isAbove(resolved, homes):
			continue
		case slices.ContainsFunc(v.hidden, func(dir string) bool { return isAbove(dir, []string{resolved}) }):
			continue
		case path == resolved && liesIn(path, plain):
			continue
		case path == resolved:
			plain = append(plain, path)
		}
		if err := v.show(path, resolved); err != nil {
			return nil, err
		}
	}
	return v, nil
}

// isAbove is holdsAny by the folder itself and not its name, as /users/me is /Users/me on macOS and Windows.
func isAbove(dir string, paths []string) bool {
	_, found := wayDown(dir, paths...)
	return found
}

// wayDown is the rest of the first path that is dir or lies below it.
func wayDown(dir string, paths ...string) (rest string, found bool) {
	own, err := os.Stat(dir)
	if err != nil {
		return "", false
	}
	for _, path := range paths {
		for above, last := path, ""; above != last; above, last = filepath.Dir(above), above {
			if info, err := os.Stat(above); err == nil && os.SameFile(info, own) {
				return host.Within(above, path)
			}
		}
	}
	return "", false
}

func (v *containerView) show(target, root string) error {
	v.sources[target] = root
	var hidden, copied []string
	for _, path := range v.hidden {
		if rest, found := wayDown(root, path); found {
			hidden = append(hidden, filepath.Join(root, rest))
		}
	}
	place := func(path string) string {
		rest, _ := host.Within(root, path)
		return filepath.Join(target, rest)
	}
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		v.lookedAt++
		switch {
		case v.lookedAt > mostLookedAt:
			return fs.SkipAll
		case err != nil, slices.Contains(hidden, path):
			return skip(entry)
		case entry.Type()&fs.ModeSocket != 0:
			// Being read-only keeps nobody from connecting.
			if path != root {
				hidden = append(hidden, path)
			}
		case isPrivate(entry):
			copied, v.sources[place(path)] = append(copied, path), v.nextCopy()
			if err := v.copy(path, v.sources[place(path)], hidden); err != nil {
				return err
			}
			return skip(entry)
		}
		return nil
	})
	for _, path := range hidden {
		others := slices.DeleteFunc(slices.Clone(hidden), func(other string) bool { return other == path })
		if err == nil && !liesIn(path, append(others, copied...)) {
			v.sources[place(path)] = v.nextCopy()
			err = makeEmpty(v.sources[place(path)], host.IsFolder(path))
		}
	}
	return err
}

func (v *containerView) nextCopy() string {
	v.copies++
	return filepath.Join(v.scratch, "shown-"+strconv.Itoa(v.copies))
}

func skip(entry fs.DirEntry) error {
	if entry != nil && entry.IsDir() {
		return fs.SkipDir
	}
	return nil
}

// isPrivate reports a file or folder that its owner may read or run, and others may not.
func isPrivate(entry fs.DirEntry) bool {
	info, err := entry.Info()
	return err == nil && (info.IsDir() || info.Mode().IsRegular()) && info.Mode()|forAll(info) != info.Mode()
}

func forAll(info fs.FileInfo) fs.FileMode { return info.Mode() & 0o500 >> 6 }

// copy leaves out what is hidden, and what we cannot read ourselves.
func (v *containerView) copy(from, to string, hidden []string) error {
	return filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || slices.Contains(hidden, path) {
			return skip(entry)
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		v.copiedBytes += info.Size()
		if v.copiedBytes > mostCopiedBytes || v.copies > mostCopies {
			return fmt.Errorf("only you may read %s, and there is too much of the kind to copy for the container's user; "+
				"name less, or open it with chmod -R o+rX", from)
		}
		rest, _ := host.Within(from, path)
		copied := filepath.Join(to, rest)
		switch {
		case info.IsDir():
			return makeEmpty(copied, true)
		case info.Mode().IsRegular():
			return copyFile(path, copied, info.Mode().Perm()|forAll(info))
		case info.Mode()&fs.ModeSymlink != 0:
			link, err := os.Readlink(path)
			return errors.Join(err, os.Symlink(link, copied))
		}
		return nil
	})
}

// makeEmpty sets the mode apart, as the umask may be the reason for the copy.
func makeEmpty(path string, folder bool) error {
	if folder {
		return errors.Join(os.Mkdir(path, 0o700), os.Chmod(path, 0o755))
	}
	return errors.Join(os.WriteFile(path, nil, 0o600), os.Chmod(path, 0o644))
}

func copyFile(from, to string, mode fs.FileMode) error {
	source, err := os.Open(from)
	if errors.Is(err, fs.ErrPermission) {
		return os.WriteFile(to, nil, 0)
	}
	if err != nil {
		return err
	}
	defer source.Close()
	copied, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	return errors.Join(err, copied.Chmod(mode), copied.Close())
}

// has reports whether the container will have a folder: as a mount, in one, or on the way to one.
func (v *containerView) has(dir string) bool {
	for target := range v.sources {
		if liesIn(dir, []string{target}) || liesIn(target, []string{dir}) {
			return true
		}
	}
	return false
}
