package change

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/store"
)

// A journal travels with its home folder when that is copied or moved, and its paths still name the original.

var errOtherHome = errors.New("the change was made for another home folder")

// local gives a file of the change as it lies on this machine. Where that is not sure to be ours, it gives it as it
// is, and an error.
func (e Entry) local(m host.Machine, f fileRecord) (fileRecord, error) {
	origin := e.origin(m)
	inHome := host.Holds(m.Home, f.Path)
	inProject := host.Holds(m.Project, f.Path)
	switch {
	case origin == "" && e.Home == "" && m.StandIn && !inHome && !inProject:
		return f, fmt.Errorf("%w, or in a project elsewhere: then run this there", errOtherHome)
	case origin == "":
		return f, nil
	}
	rest, moved := host.Within(origin, f.Path)
	path := filepath.Join(m.Home, rest)
	home, _ := store.Resolve(m.Home)
	target, _ := store.Resolve(path)
	if !moved || !host.Holds(home, target) {
		return f, fmt.Errorf("%w, %s, and the file lies outside this one", errOtherHome, origin)
	}
	folders := make([]string, len(f.Folders))
	for i, dir := 0, filepath.Dir(target); i < len(folders); i, dir = i+1, filepath.Dir(dir) {
		folders[i] = dir
	}
	f.Path, f.Target, f.Folders = path, target, folders
	return f, nil
}

// origin is the home folder that the change was made in, or "" if that is the machine's own.
func (e Entry) origin(m host.Machine) string {
	if !host.Holds(m.Home, m.StateDir()) || host.SameFile(e.Home, m.Home) {
		return ""
	}
	if e.Home != "" {
		return e.Home
	}
	// An entry that does not say gives itself away by a file below another journal's home.
	for _, f := range e.Files {
		for dir := filepath.Dir(f.Path); dir != filepath.Dir(dir) && !host.SameFile(dir, m.Home); dir = filepath.Dir(dir) {
			theirs, err := loadJournal(m.WithHome(dir))
			if err == nil && theirs.LastID >= e.ID && !theirs.contradicts(e) {
				return dir
			}
		}
	}
	return ""
}

// contradicts reports whether the journal knows another change under that ID.
func (j *journal) contradicts(e Entry) bool {
	i := j.index(e.ID)
	return i >= 0 && !j.Changes[i].Time.Equal(e.Time)
}
