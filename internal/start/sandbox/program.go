package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/start/download"
	"github.com/mcpvet/mcpvet/internal/start/installed"
	"github.com/mcpvet/mcpvet/internal/start/process"
)

// Program finds a program of this machine, with its files and those of its interpreter.
func Program(ctx context.Context, m host.Machine, name string) (job Job, found bool) {
	path, found := find(ctx, m, name)
	if !found {
		return job, false
	}
	job = Job{Program: path, Files: OwnFiles(m, path), Path: []string{filepath.Dir(path)}}
	if wanted := Interpreter(path); wanted != "" {
		if interpreter, found := find(ctx, m, wanted); found {
			job.Files = append(job.Files, OwnFiles(m, interpreter)...)
			job.Path = append(job.Path, filepath.Dir(interpreter))
		}
	}
	return job, true
}

// find looks through a version manager's shim, which works only with the user's home at hand.
func find(ctx context.Context, m host.Machine, name string) (string, bool) {
	path, found := lookUp(m, name)
	var question []string
	switch strings.TrimSuffix(filepath.Base(name), ".exe") {
	case "node":
		question = []string{"-p", "process.execPath"}
	case "python", "python3":
		question = []string{"-I", "-c", "import sys; print(sys.executable)"}
	}
	if found && question != nil && host.IsShim(path) {
		behind, err := download.Run(ctx, process.Command{Path: path, Args: question, Env: m.ChildEnviron(), Dir: m.Home})
		if err == nil && filepath.IsAbs(behind) {
			return behind, true
		}
	}
	return path, found
}

func lookUp(m host.Machine, name string) (string, bool) {
	if strings.ContainsAny(name, `/\`) {
		return m.LookPath(m.Abs(name))
	}
	path, found := m.LookPath(name)
	if !found && name == "python3" {
		return m.LookPath("python")
	}
	return path, found
}

// trusted is the machine on which programs may be run outside the jail: with no folder that the server can write on
// its PATH, and none of the entry's variables.
func (v *view) trusted(m host.Machine, s Server) host.Machine {
	m.Environ, m.WorkDir = s.Environ, s.Copy.Dir
	folders := slices.DeleteFunc(filepath.SplitList(m.Getenv("PATH")), func(dir string) bool { return !filepath.IsAbs(dir) || v.isSteered(dir) })
	m.Environ = []string{"PATH=" + searchPath(folders), "HOME=" + m.Home}
	return m
}

// findBwrap prefers the system's, since a project may have a say in PATH.
func findBwrap(m host.Machine) (string, error) {
	for _, name := range []string{"/usr/bin/bwrap", "/run/current-system/sw/bin/bwrap", "bwrap"} {
		if path, found := m.LookPath(name); found {
			return path, nil
		}
	}
	return "", errors.New("its jail needs bubblewrap, and bwrap is not installed; install the package bubblewrap")
}

// showProgram shows what a line runs: each program on the way, and a script with its own files.
func (v *view) showProgram(ctx context.Context, outside host.Machine, line installed.Line) (Job, error) {
	inside := outside
	inside.Environ = slices.Concat(outside.Environ, line.Env)
	job, found := v.showCommand(ctx, outside, inside, line.Words[0])
	if !found {
		return job, fmt.Errorf("no such program: %s", launch.Join(line.Words[:1]))
	}
	job.Args = line.Words[1:]
	l := launch.Parse(line.Words[0], line.Words[1:])
	for _, command := range l.Commands {
		if command[0] != line.Words[0] {
			inner, _ := v.showCommand(ctx, outside, inside, command[0])
			job.Path = append(job.Path, inner.Path...)
		}
	}
	if script := Script(outside, l); script != "" && !v.isSteered(script) {
		v.showAll(OwnFiles(outside, script))
	}
	return job, nil
}

// showCommand takes nothing from a program that the server could have replaced. That sees only what is given.
func (v *view) showCommand(ctx context.Context, outside, inside host.Machine, name string) (Job, bool) {
	path, found := lookUp(inside, name)
	if !found {
		return Job{}, false
	}
	if v.isSteered(path) {
		resolved, _, _ := trace(path)
		v.unfollowed = append(v.unfollowed, slices.DeleteFunc(OwnFiles(outside, resolved), func(file string) bool { return v.access(file) != absent })...)
		v.unfollowed = slices.Compact(v.unfollowed)
		return Job{Program: path}, true
	}
	job, found := Program(ctx, outside, path)
	v.showAll(job.Files)
	return job, found
}

func (v *view) showAll(paths []string) {
	for _, path := range lists.SortedSet(paths) {
		v.show(path)
	}
}

// Script is the source file that a launch's interpreter runs, or "".
func Script(m host.Machine, l launch.Launch) string {
	for _, arg := range l.Args {
		if !isSource(arg) && !slices.Contains([]string{".jar", ".sh", ".rb", ".php", ".pl"}, filepath.Ext(arg)) {
			continue
		}
		if info, err := os.Stat(m.Abs(arg)); err == nil && info.Mode().IsRegular() {
			return m.Abs(arg)
		}
	}
	return ""
}
