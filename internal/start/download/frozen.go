package download

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/start/process"
)

// Order asks for what a launcher would run, with every dependency at one version and hash.
type Order struct {
	launch.Recipe
	// Machine has the environment that the installer gets.
	Machine host.Machine
	// Dir is an empty folder. What is installed there cannot be moved.
	Dir string
	// Vet hears of every release before it is installed, and can end the installation.
	Vet func(context.Context, []launch.Package) error
	// OnlyVet ends it there in any case.
	OnlyVet bool
	// Like is the Lock of an earlier installation, whose releases are then taken again.
	Like string
}

// Frozen is an order, installed. Its paths are relative to the order's folder.
type Frozen struct {
	// Program is what the launcher would start, in the folder Bin. Script is the file behind an npm program.
	Program, Bin, Script string
	Releases             []launch.Package
	// Lock names each release. It holds no address, which might hold a password.
	Lock string
	// Scripts are those that the launcher would have run.
	Scripts []Script
}

// Script is what an npm package runs on installing.
type Script struct{ Package, Line string }

// Freeze installs an order. The installer holds each file to the hash that its registry gives.
func Freeze(ctx context.Context, o Order) (Frozen, error) {
	freeze := map[string]func(context.Context) (Frozen, error){"npm": o.freezeNPM, "uv": o.freezeUV, "pip": o.freezePip}[o.Installer]
	frozen, err := freeze(ctx)
	for _, complaint := range []string{"EINTEGRITY", "Hash mismatch", "DO NOT MATCH THE HASHES"} {
		if strings.Contains(said(err), complaint) {
			return frozen, errors.New("a download does not match its registry's hash")
		}
	}
	return frozen, err
}

// Beside finds a program of the launcher's own installation, or else on PATH.
func Beside(m host.Machine, launcher, name string) (string, bool) {
	if path, found := m.LookPath(launcher); found {
		if sibling, found := m.LookPath(filepath.Join(filepath.Dir(path), name)); found {
			return sibling, true
		}
	}
	return m.LookPath(name)
}

// run starts a program in the order's folder, where no checkout's settings reach it.
func (o Order) run(ctx context.Context, name string, args ...[]string) (string, error) {
	path, found := o.Machine.LookPath(name)
	if !filepath.IsAbs(name) {
		path, found = Beside(o.Machine, o.Command, name)
	}
	if !found {
		return "", notFound(name + " is not on its PATH")
	}
	env := append(slices.Clone(o.Machine.Environ), noGit)
	return Run(ctx, process.Command{Path: path, Args: slices.Concat(args...), Env: env, Dir: o.Dir})
}

func (o Order) write(name, text string) error {
	return os.WriteFile(filepath.Join(o.Dir, name), []byte(text), 0o600)
}

func release(ecosystem, name, version string) launch.Package {
	return launch.Package{Ecosystem: ecosystem, Name: name, Version: version, Pinned: true}
}
