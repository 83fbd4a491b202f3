// Package download puts a server's package in a folder without running any of its code. It uses the
// user's own npm, uv or pip, and so their registry, credentials and proxy.
package download

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/start/probe"
	"github.com/mcpvet/mcpvet/internal/start/process"
)

// Request names a package and where it goes.
type Request struct {
	Name string
	// Spec is the name with its version, as the installer takes it.
	Spec string
	// Program picks one of the package's programs. The default is the one its runner would start.
	Program string
	// Dir is an empty folder.
	Dir string
	// ForImage asks for builds that run in a Linux container rather than on this machine.
	ForImage bool
}

// Package is an installed server.
type Package struct {
	Version string
	// Program is the file to run, and Name what npm calls it.
	Program, Name string
	// Env is what the program needs to find its libraries.
	Env []string
	// Bytes is the size of the package with its dependencies.
	Bytes int64
}

// Run runs an installer to its end and returns what it printed. Its error holds a *probe.Failure.
func Run(ctx context.Context, command process.Command) (string, error) {
	stdout, stderr, err := process.Run(ctx, command)
	name := filepath.Base(command.Path)
	switch {
	case err == nil:
		return strings.TrimSpace(stdout), nil
	case errors.Is(err, context.DeadlineExceeded):
		return "", &probe.Failure{Class: probe.Timeout, Detail: name + " did not finish installing in time"}
	}
	return "", &installerError{probe.Diagnose(stderr, name+" could not install it", command.Env), stderr}
}

// An installerError keeps all that the installer wrote, which is not masked and never shown.
type installerError struct {
	error
	stderr string
}

func (e *installerError) Unwrap() error { return e.error }

// install runs the user's installer in the request's folder, with further variables.
func install(ctx context.Context, m host.Machine, r Request, name string, args []string, env ...string) error {
	path, found := m.LookPath(name)
	if !found {
		return notFound(name + " is not on PATH; install it to try this package")
	}
	args, env = append(args, "--", r.Spec), append(m.ChildEnviron(), env...)
	_, err := Run(ctx, process.Command{Path: path, Args: args, Env: env, Dir: r.Dir})
	return err
}

func notFound(detail string) error { return &probe.Failure{Class: probe.NotFound, Detail: detail} }

// choose picks the program that was asked for, or the one named like the package, or the only one.
func choose(programs []string, r Request) (string, error) {
	slices.Sort(programs)
	unscoped := r.Name[strings.LastIndexByte(r.Name, '/')+1:]
	switch {
	case r.Program != "" && slices.Contains(programs, r.Program):
		return r.Program, nil
	case r.Program == "" && slices.Contains(programs, unscoped):
		return unscoped, nil
	case r.Program == "" && len(programs) == 1:
		return programs[0], nil
	case len(programs) == 0:
		return "", notFound("the package has no program to run")
	}
	return "", &probe.Failure{Class: probe.NeedsArgs, Detail: probe.Result{}.Line(
		"name one of its programs, as in -- npx -p PACKAGE PROGRAM: " + strings.Join(programs, ", "))}
}

func size(dir string) int64 {
	var total int64
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				total += info.Size()
			}
		}
		return nil // what cannot be read is not counted
	})
	return total
}
