package installed

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/store"
)

// pruneWait is how long Prune waits for an installation, before it leaves that folder for the next time.
const pruneWait = 50 * time.Millisecond

// Prune deletes each copy that none of the launches and no running server uses, and what a killed installation has
// left. Files that a server wrote or changed there are moved instead, to the folders that it returns.
func Prune(ctx context.Context, m host.Machine, used []launch.Launch) (saved []string, err error) {
	for _, name := range names(m, "") {
		if isWanted(open(m, name), used) {
			continue
		}
		path, errRemove := remove(ctx, m, name, used)
		if path != "" {
			saved = append(saved, path)
		}
		err = errors.Join(err, errRemove)
	}
	return saved, err
}

// Releases lists all that the copies hold, dependencies too.
func Releases(m host.Machine) (releases []launch.Package) {
	for _, name := range names(m, "") {
		if f := open(m, name); f != nil && f.err == nil {
			releases = append(releases, f.parse(f.Releases)...)
		}
	}
	return releases
}

// IsEmpty reports whether there is nothing to prune.
func IsEmpty(m host.Machine) bool { return len(names(m, "")) == 0 }

// isWanted goes by packages alone: what an entry's references and variables lead to is known only when it starts.
// A record that cannot be read may be a newer mcpvet's, and stays until Ensure replaces it.
func isWanted(f *folder, used []launch.Launch) bool {
	if f == nil || f.err != nil {
		return f != nil
	}
	isRun := func(own launch.Package, l launch.Launch) bool {
		return slices.ContainsFunc(l.Packages(), func(p launch.Package) bool {
			return p.Key() == own.Key() && (p.Version == own.Version || strings.ContainsAny(p.Version, "${%"))
		})
	}
	return slices.ContainsFunc(used, func(l launch.Launch) bool {
		return !slices.ContainsFunc(f.parse(f.Packages), func(own launch.Package) bool { return !isRun(own, l) })
	})
}

func remove(ctx context.Context, m host.Machine, name string, used []launch.Launch) (saved string, err error) {
	ctx, cancel := context.WithTimeout(ctx, pruneWait)
	defer cancel()
	unlock, err := lockKey(ctx, m, name)
	if err != nil {
		return "", nil
	}
	defer unlock()
	// An installation may have finished meanwhile.
	if isWanted(open(m, name), used) {
		return "", nil
	}
	f := &folder{path: filepath.Join(root(m), name)}
	hold := f.inUse()
	if free, _ := hold.TryLock(); !free {
		return "", nil
	}
	// Windows deletes no file that is open, and without its record nothing starts from the folder.
	if err := errors.Join(f.retire(), hold.Unlock()); err != nil {
		return "", err
	}
	saved, err = f.saveData(filepath.Join(m.StateDir(), "left-by-servers", name))
	if err != nil {
		return saved, err
	}
	// Without the list, a deletion that is cut short is not taken for a server's changes.
	_ = store.Remove(filepath.Join(f.path, sumsFile))
	return saved, os.RemoveAll(f.path)
}

// saveData moves away what was not installed, and gives its new folder or "".
func (f *folder) saveData(to string) (string, error) {
	then, now, err := f.compare()
	written := now.unlike(then)
	switch {
	case errors.Is(err, errNoSums):
		return "", nil
	case err != nil || len(written) == 0:
		return "", err
	}
	for _, name := range written {
		path := filepath.Join(to, name)
		if err := store.MakeFolders(filepath.Dir(path), 0o700); err != nil {
			return "", err
		}
		if err := store.Rename(f.file(name), path); err != nil {
			return to, err
		}
	}
	return to, nil
}
