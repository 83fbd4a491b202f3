package installed

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/store"
)

const (
	// asInstalled is the time of a private copy's files. One with another time is the server's data.
	asInstalled = 499162500
	// settledFile marks that a jailed server has run for a client. Until then its data is still written outside.
	settledFile = "settled"
	privateWait = time.Minute
)

// Private is what a jailed server sees of its copy. Servers such as the memory server keep their data beside their
// code, so an npm package's own folder is one that only this server writes.
type Private struct {
	// Root is the whole copy, and Own stands in at Place inside it. Each may be "".
	Root, Own, Place string

	hold *flock.Flock
}

// Release lets a later version's start delete the folder.
func (p Private) Release() {
	if p.hold != nil {
		_ = p.hold.Unlock()
	}
}

// Unsettle has the next start take over the data that a server has written while it was not jailed.
func Unsettle(dir string) { os.Remove(filepath.Join(dir, settledFile)) }

// Private makes that folder in dir, with the data of other versions, and until it is settled with that from outside.
func (s Start) Private(ctx context.Context, m host.Machine, dir string, settle bool) (Private, error) {
	if !s.Direct {
		return Private{}, nil
	}
	f := s.folder
	name := f.parse(f.Packages)[0].Name
	p := Private{Root: f.file(), Place: f.file("node_modules", name)}
	if info, err := os.Lstat(p.Place); f.Ecosystem != launch.NPM || err != nil || !info.IsDir() {
		return Private{Root: p.Root}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, privateWait)
	defer cancel()
	unlock, err := store.Lock(ctx, dir)
	if err != nil {
		return Private{}, err
	}
	defer unlock()
	family := filepath.Join(dir, digest(name))
	version := filepath.Join(family, filepath.Base(f.path))
	p.Own, p.hold = filepath.Join(version, filesFolder), flock.New(filepath.Join(version, "in-use"))
	if err := f.copyOwn("node_modules/"+name+"/", p.Own); err != nil {
		return Private{}, err
	}
	left := filepath.Join(m.StateDir(), "left-by-servers")
	err = errors.Join(inherit(family, version, left), s.adopt(m, p, filepath.Join(dir, settledFile), settle))
	if err == nil {
		_, err = p.hold.TryRLock()
	}
	return p, err
}

// copyOwn copies the installed files whose names start that way, unless that has been done.
func (f *folder) copyOwn(prefix, to string) error {
	if _, err := os.Stat(to); err == nil {
		return nil
	}
	then, now, err := f.compare()
	if err != nil {
		return err
	}
	if len(then.unlike(now)) > 0 {
		return ErrDamaged
	}
	draft := to + ".new"
	if err := errors.Join(os.RemoveAll(draft), store.MakeFolders(draft, 0o700)); err != nil {
		return err
	}
	err = between(f.file(prefix), draft, func(from, into *os.Root) error {
		for name := range then {
			if name, isOwn := strings.CutPrefix(name, prefix); isOwn {
				if err := copyInstalled(from, into, name); err != nil {
					return err
				}
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return store.Rename(draft, to)
}

func copyInstalled(from, into *os.Root, name string) error {
	target, err := from.Readlink(name)
	if err != nil {
		return copyFile(from, into, name, time.Unix(asInstalled, 0))
	}
	return errors.Join(into.MkdirAll(filepath.Dir(name), 0o700), into.Symlink(target, name))
}

// inherit takes the data of the other versions, and deletes each that no server runs from. A running one may write more.
func inherit(family, version, left string) error {
	others, err := os.ReadDir(family)
	for _, entry := range others {
		other := filepath.Join(family, entry.Name())
		if other == version {
			continue
		}
		hold := flock.New(filepath.Join(other, "in-use"))
		isFree, _ := hold.TryLock()
		clashes, errCarry := carry(filepath.Join(other, filesFolder), filepath.Join(version, filesFolder))
		if errCarry == nil && isFree {
			errCarry = discard(other, clashes, filepath.Join(left, entry.Name()))
		}
		_ = hold.Unlock()
		err = errors.Join(err, errCarry)
	}
	return err
}

// discard deletes a version's folder, or moves it away if it has data that the new one had no place for.
func discard(version string, clashes bool, left string) error {
	if !clashes {
		return os.RemoveAll(version)
	}
	if err := store.MakeFolders(left, 0o700); err != nil {
		return err
	}
	kept, err := os.MkdirTemp(left, "jailed-")
	if err != nil {
		return err
	}
	return store.Rename(version, filepath.Join(kept, "package"))
}

// adopt takes the data that the server has written outside a jail: in the store, or in npx's cache.
func (s Start) adopt(m host.Machine, p Private, marker string, settle bool) error {
	if _, err := os.Stat(marker); err == nil {
		return nil
	}
	sources := []string{p.Place}
	if isNPM(s.recipe) {
		m.Environ = slices.Concat(m.Environ, s.Env)
		sources = append(sources, cachedByNPX(m, s.recipe))
	}
	for _, source := range sources {
		// What clashes here is the package's own files.
		if _, err := carry(source, p.Own); err != nil {
			return err
		}
	}
	if !settle {
		return nil
	}
	return store.WriteFile(marker, nil, 0o600)
}

// carry copies the regular files that were not installed, where they are newer. It follows no link out of either folder.
func carry(source, target string) (clashes bool, err error) {
	if _, err := os.Stat(source); errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	err = between(source, target, func(from, into *os.Root) error {
		return fs.WalkDir(from.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && name == "node_modules" && entry.IsDir() {
				return fs.SkipDir
			}
			old, err := from.Lstat(name)
			if err != nil || !old.Mode().IsRegular() || old.ModTime().Unix() == asInstalled {
				return nil
			}
			switch present, err := into.Lstat(name); {
			case err == nil && present.ModTime().Unix() == asInstalled:
				clashes = true
			case err != nil || old.ModTime().After(present.ModTime()):
				return copyFile(from, into, name, old.ModTime())
			}
			return nil
		})
	})
	return clashes, err
}

func between(source, target string, work func(from, into *os.Root) error) error {
	from, err := os.OpenRoot(source)
	if err != nil {
		return err
	}
	defer from.Close()
	into, err := os.OpenRoot(target)
	if err != nil {
		return err
	}
	defer into.Close()
	return work(from, into)
}

// copyFile puts the whole file in place at once.
func copyFile(from, into *os.Root, name string, changed time.Time) error {
	source, err := from.Open(name)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	const draft = ".mcpvet-draft"
	_ = into.Remove(draft)
	target, err := into.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	err = errors.Join(err, target.Close(), into.Chtimes(draft, changed, changed), into.MkdirAll(filepath.Dir(name), 0o700))
	if err != nil {
		return err
	}
	return into.Rename(draft, name)
}
