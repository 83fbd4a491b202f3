package resolve

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

type lookUp struct{ name, searchPath string }

// Missing gives the scan's view of Entry: which program an entry lacks, or in words which folder or file. It keeps quiet where that is
// not certain, or where another finding gives the cause.
func Missing(inv *inventory.Inventory) func(*inventory.Server) (program, other string) {
	programs := map[lookUp]string{}
	return func(s *inventory.Server) (program, other string) {
		merged := s.Merged()
		isOneName := !merged.Launch.Unsplit || s.Dialect().SplitsCommand && !strings.HasPrefix(s.Command, "#")
		if !inv.CanCheck(s) || s.Transport != client.Stdio || s.Refused() || !isOneName {
			return "", ""
		}
		r := &resolver{machine: inv.Machine, entry: merged, scanning: true, programs: programs}
		// Claude Code keeps the entries of a project long after its folder is gone.
		if !s.Elsewhere || isFolder(s.Project) {
			r.start = s.Project
		}
		r.readOwnVariables()
		command := r.words()[0]
		// A checkout's "cmd /c" is a matter of portability. What it wraps must still be here.
		if inner := merged.Launch.Programs(); s.Checkout && len(inner) > 1 && merged.Launch.Wrappers[0].Has(launch.Batch) {
			command = inner[1]
		}
		r.locate(command)
		if isOpen(r.Dir) {
			return "", ""
		}
		if r.MissingFolder != "" {
			r.lacks = "its folder does not exist: " + r.MissingFolder
		}
		if isOpen(r.Path) || len(client.References(r.searchPath())) > 0 {
			return "", r.lacks
		}
		return r.MissingProgram, r.lacks
	}
}

// locate finds the folder, the program, and whatever a wrapper would look for in turn.
func (r *resolver) locate(command string) {
	r.Dir = r.start
	if r.entry.Cwd != "" {
		r.Dir = within(r.start, r.expand(client.Folder, r.entry.Cwd))
		if isRooted(r.Dir) && !isFolder(r.Dir) {
			r.MissingFolder = r.entry.Cwd
		}
	}
	var found bool
	r.Path, found = r.find(r.expand(client.Command, command))
	if !found {
		r.MissingProgram = command
	}
	for i, program := range r.entry.Launch.Programs() {
		if i == 0 || r.MissingProgram != "" {
			continue
		}
		name, _ := r.entry.Expand(r.machine, client.Argument, program)
		if _, found := r.find(name); !found && !isOpen(name) {
			r.MissingProgram = program
		}
	}
}

// find takes a relative path from a folder that is not known on trust.
func (r *resolver) find(name string) (path string, found bool) {
	if strings.ContainsAny(name, `/\`) {
		name = within(r.Dir, name)
		if !isRooted(name) {
			return name, true
		}
	}
	key := lookUp{name, r.searchPath()}
	path, known := r.programs[key]
	if !known {
		own := host.Machine{OS: r.machine.OS, Environ: []string{"PATH=" + key.searchPath, "PATHEXT=" + r.machine.Getenv("PATHEXT")}}
		if hit, found := own.LookPath(name); found {
			path = hit
		}
		r.programs[key] = path
	}
	return cmp.Or(path, name), path != ""
}

// isOpen reports whether a path still holds something that was meant to be filled in.
func isOpen(path string) bool {
	return strings.HasPrefix(path, "~") || strings.Contains(path, "/~/") || secret.Placeholder(path) || len(client.References(path)) > 0
}

// isRooted also takes a drive's path for one, on any system.
func isRooted(path string) bool { return filepath.IsAbs(path) || len(path) > 2 && path[1] == ':' }

func within(dir, path string) string {
	if isRooted(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
