package download

import (
	"context"
	"encoding/json"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/start/probe"
)

// NPM installs with scripts off. before, if set, freezes the dependencies at that date.
func NPM(ctx context.Context, m host.Machine, r Request, before string) (Package, error) {
	args := []string{
		"install", "--prefix", r.Dir, "--global=false", "--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier",
		"--no-package-lock", "--loglevel=error", "--fetch-retries=1", "--fetch-retry-mintimeout=500",
		// A dependency from git is built, and can name the git to build it with, whatever --ignore-scripts says.
		"--git=" + filepath.Join(r.Dir, "git-is-not-allowed"),
	}
	if before != "" {
		args = append(args, "--before="+before)
	}
	if r.ForImage {
		args = append(args, "--os=linux", "--libc=glibc")
	}
	if err := install(ctx, m, r, "npm", args, "npm_config_allow_git=none"); err != nil {
		return Package{}, err
	}
	return readNPM(r)
}

func readNPM(r Request) (Package, error) {
	root := filepath.Join(r.Dir, "node_modules", r.Name)
	var manifest struct {
		Version string
		Bin     json.RawMessage
	}
	text, err := document.ReadText(filepath.Join(root, "package.json"))
	if err != nil || json.Unmarshal([]byte(text), &manifest) != nil {
		return Package{}, notFound("npm left no readable package.json for it")
	}
	var only string
	var programs map[string]string
	if json.Unmarshal(manifest.Bin, &only) == nil {
		programs = map[string]string{path.Base(r.Name): only}
	} else {
		_ = json.Unmarshal(manifest.Bin, &programs) // anything else is no program
	}
	names := slices.Sorted(maps.Keys(programs))
	// Several names for one file are one program.
	if r.Program == "" && len(slices.Compact(slices.Sorted(maps.Values(programs)))) == 1 {
		names = names[:1]
	}
	name, err := choose(names, r)
	if err != nil {
		return Package{}, err
	}
	program, err := filepath.EvalSymlinks(filepath.Join(root, programs[name]))
	if _, inside := host.Within(r.Dir, program); err != nil || !inside {
		return Package{}, notFound("the program that the package names is not in it")
	}
	return Package{Version: probe.Result{}.Line(manifest.Version), Program: program, Bytes: size(r.Dir)}, nil
}
