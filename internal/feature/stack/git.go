package stack

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
)

// readGit keeps the hosts of the remotes and no more, since their URLs can hold tokens.
func (r *reader) readGit(m host.Machine) {
	folder := gitFolder(m)
	if folder == "" {
		return
	}
	const file = ".git/config"
	r.add(File, ".git/", ".git/")
	config, err := readText(filepath.Join(folder, "config"))
	r.warn(file, err)
	inRemote := false
	for line := range strings.Lines(config) {
		line = strings.ToLower(strings.TrimSpace(line))
		if strings.HasPrefix(line, "[") {
			inRemote = strings.HasPrefix(line, "[remote ")
		} else if key, value, _ := strings.Cut(line, "="); inRemote && strings.TrimSpace(key) == "url" {
			r.add(Remote, remoteHost(strings.Trim(value, " \t\"")), file)
		}
	}
}

// gitFolder finds the repository that the project is in. One that holds a whole home says nothing about a project.
func gitFolder(m host.Machine) string {
	for dir := m.Project; dir != filepath.Dir(dir) && dir != m.Home && dir != m.RealHome; dir = filepath.Dir(dir) {
		folder := filepath.Join(dir, ".git")
		info, err := os.Stat(folder)
		if err != nil {
			continue
		}
		if !info.IsDir() {
			// A linked worktree or a submodule.
			folder = follow(dir, ".git", "gitdir:")
		}
		return follow(folder, "commondir", "")
	}
	return ""
}

// follow gives the folder that a file in dir points to, or else dir.
func follow(dir, file, prefix string) string {
	text, _ := readText(filepath.Join(dir, file))
	to := strings.TrimSpace(strings.TrimPrefix(text, prefix))
	if filepath.IsAbs(to) {
		return to
	}
	return filepath.Join(dir, to)
}

// remoteHost reads a URL or git's user@host:path, and gives "" for a local path.
func remoteHost(address string) string {
	_, rest, isURL := strings.Cut(address, "://")
	if !isURL {
		rest = address
	}
	rest = rest[strings.LastIndexByte(rest, '@')+1:]
	name := leadingName(rest, "-.")
	if !isURL && (len(name) < 2 || !strings.HasPrefix(rest[len(name):], ":")) {
		return ""
	}
	return name
}
