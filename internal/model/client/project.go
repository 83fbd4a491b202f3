package client

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
)

func (s *Site) projectFolders(reach Reach) []string {
	m := s.Machine
	if m.Project == "" {
		return nil
	}
	folders := []string{m.Project}
	if reach == 0 || s.Extent != Everywhere {
		return folders
	}
	for _, dir := range s.ancestors() {
		if reach == ToGitRoot && !host.Holds(s.GitRoot(), dir) {
			break
		}
		folders = append(folders, dir)
	}
	return folders
}

// ancestors lists the folders above the project, nearest first, short of a real home that has a stand-in.
func (s *Site) ancestors() []string {
	var folders []string
	for dir := s.Machine.Project; dir != filepath.Dir(dir) && s.Machine.MayRead(filepath.Dir(dir)); {
		dir = filepath.Dir(dir)
		folders = append(folders, dir)
	}
	return folders
}

// GitRoot is the top of the repository that holds the project, or else the project itself.
func (s *Site) GitRoot() string {
	if s.gitRoot != "" || s.Machine.Project == "" {
		return s.gitRoot
	}
	s.gitRoot = s.Machine.Project
	for _, dir := range append([]string{s.Machine.Project}, s.ancestors()...) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			s.gitRoot = dir
			break
		}
	}
	return s.gitRoot
}

// IsThisProject reports whether a path, as a client stores it, names the project or its repository.
func (s *Site) IsThisProject(stored string) bool {
	return s.Names(stored, s.Machine.Project) || s.Names(stored, s.GitRoot())
}

// Names reports whether a path, as a client stores it, names that folder.
func (s *Site) Names(stored, dir string) bool {
	return slices.Contains(s.spellings(dir), s.comparable(stored))
}

// HoldsProject reports whether a folder, as a client stores it, is the project or lies above it.
func (s *Site) HoldsProject(stored string) bool {
	if !filepath.IsAbs(stored) {
		return false
	}
	for _, folder := range s.spellings(stored) {
		for _, project := range s.spellings(s.Machine.Project) {
			if host.Holds(folder, project) {
				return true
			}
		}
	}
	return false
}

// spellings gives a folder as it is written, and with its links followed.
func (s *Site) spellings(dir string) []string {
	if dir == "" || s.spelled[dir] != nil {
		return s.spelled[dir]
	}
	s.spelled[dir] = []string{s.comparable(dir)}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		s.spelled[dir] = append(s.spelled[dir], s.comparable(resolved))
	}
	return s.spelled[dir]
}

func (s *Site) comparable(path string) string {
	if s.Machine.OS == host.Windows {
		path = strings.ToLower(path)
	}
	return filepath.Clean(path)
}

// CanTellTrust reports whether there is a project, and the user's files that say what they trust may be read.
func (s *Site) CanTellTrust() bool { return s.Extent == Everywhere && s.Machine.Project != "" }
