package inventory

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
)

// declarations holds, for each folder that has been asked about, the packages that its node_modules gets.
type declarations map[string]map[string]bool

// commandPackages names the packages that bring a command of another name.
var commandPackages = map[string]string{"playwright": "@playwright/test", "tsc": "typescript", "ng": "@angular/cli", "firebase": "firebase-tools"}

// supply reports whether the entry's launcher finds its package in the project, and so downloads nothing.
func (d declarations) supply(m host.Machine, s *Server) bool {
	pkg := s.Launch.Package
	// A version, even "latest", makes npx look past the project's copy.
	if pkg == nil || !s.Launch.PrefersLocal || pkg.Version != "" || s.Project == "" {
		return false
	}
	dir := s.Project
	if cwd := strings.TrimPrefix(s.Cwd, "${workspaceFolder}/"); filepath.IsLocal(cwd) {
		dir = filepath.Join(dir, cwd)
	}
	// npx looks in each folder above too. Past the repository, a teammate has other ones.
	for {
		if d[dir] == nil {
			d[dir] = declaredIn(dir)
		}
		if d[dir][pkg.Name] || commandPackages[pkg.Name] != "" && d[dir][commandPackages[pkg.Name]] {
			return true
		}
		parent := filepath.Dir(dir)
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil || parent == dir || parent == m.Home {
			return false
		}
		dir = parent
	}
}

// declaredIn lists what a folder's package.json depends on. A workspace's members, and what they depend on, are installed there too.
func declaredIn(dir string) map[string]bool {
	names := map[string]bool{}
	read := func(file string) *document.Node {
		doc, err := document.Read(file, document.JSON)
		if err != nil {
			return nil
		}
		for _, section := range []string{"dependencies", "devDependencies", "optionalDependencies"} {
			for _, dependency := range doc.Root.Get(section).Members() {
				names[dependency.Key] = true
			}
		}
		return doc.Root
	}
	workspaces := read(filepath.Join(dir, "package.json")).Get("workspaces")
	for member := range members(dir, append(workspaces.Strings(), workspaces.Get("packages").Strings()...)) {
		names[read(filepath.Join(dir, member)).Get("name").Scalar()] = true
	}
	return names
}

// members finds the package.json files of a workspace's members, below dir. A ** reaches two folders deep.
func members(dir string, patterns []string) map[string]bool {
	found := map[string]bool{}
	for _, pattern := range patterns {
		pattern, excludes := strings.CutPrefix(pattern, "!")
		for _, depth := range []string{"*", "*/*"} {
			files, _ := fs.Glob(os.DirFS(dir), path.Join(strings.Replace(pattern, "**", depth, 1), "package.json")) // a bad pattern has no members
			for _, file := range files {
				found[file] = true
				if excludes {
					delete(found, file)
				}
			}
		}
	}
	return found
}
