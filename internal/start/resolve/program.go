package resolve

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

type lookUp struct{ name, searchPath string }

// locate finds the folder, the program, and whatever a wrapper would look for in turn.
func (r *resolver) locate(command string) {
	r.locateFolder(command)
	r.locateGuard()
	role := client.Command
	if r.isBehindRun() {
		role = client.Argument
	}
	r.Command = r.expand(role, command)
	var found bool
	r.Path, found = r.find(r.Command)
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

func (r *resolver) locateFolder(command string) {
	e := r.entry
	r.Dir = r.start
	script, _ := e.Launch.Files()
	switch cwd := e.Node.Get("cwd"); {
	case e.Cwd != "" && !e.Dialect().NoCwd:
		r.Dir = within(r.start, r.expand(client.Folder, e.Cwd))
		if isRooted(r.Dir) && !host.IsFolder(r.Dir) {
			r.MissingFolder = e.Cwd
		}
	case e.Client.Start.FailsOnEmptyFolder && cwd.Is(document.String):
		r.MissingFolder = `""`
	case e.Client.Start.FromDesktop && !e.Dialect().BundledRuntime && (isRelative(script) || isPath(command) && isRelative(command)):
		// Other launches do not depend on it, and so can share a start with other clients.
		r.Dir = filepath.VolumeName(r.machine.Home) + string(filepath.Separator)
	}
}

// find takes a relative path from a folder that is not known on trust.
func (r *resolver) find(name string) (path string, found bool) {
	if isPath(name) {
		name = within(r.Dir, name)
		if !isRooted(name) {
			return name, true
		}
	}
	path = r.lookUp(name, r.searchPath())
	return cmp.Or(path, name), path != ""
}

// lookUp gives "" for a program that is not there.
func (r *resolver) lookUp(name, searchPath string) string {
	key := lookUp{name, searchPath}
	path, known := r.programs[key]
	if !known {
		own := host.Machine{OS: r.machine.OS, Environ: []string{"PATH=" + searchPath, "PATHEXT=" + r.machine.Getenv("PATHEXT")}}
		if hit, found := own.LookPath(name); found {
			path = hit
		}
		r.programs[key] = path
	}
	return path
}

func isPath(name string) bool { return strings.ContainsAny(name, `/\`) }

func isRelative(path string) bool {
	return path != "" && path[0] != '/' && path[0] != '\\' && !isRooted(path) && !isOpen(path)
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
