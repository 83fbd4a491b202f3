package download

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/start/probe"
)

// NPM installs with scripts off. before, if set, freezes the dependencies at that date.
func NPM(ctx context.Context, m host.Machine, r Request, before string) (Package, error) {
	// This keeps npm from climbing. So would --prefix, but that also hides the global npmrc.
	if err := os.WriteFile(filepath.Join(r.Dir, "package.json"), []byte("{}\n"), 0o644); err != nil {
		return Package{}, err
	}
	args := append([]string{"install", "--workspaces=false", "--no-package-lock"}, inertNPM(r.Dir)...)
	if before != "" {
		args = append(args, "--before="+before)
	}
	if r.ForImage {
		args = append(args, "--os=linux", "--libc=glibc")
	}
	if err := install(ctx, m, r, "npm", args, noGit); err != nil {
		return Package{}, err
	}
	return readNPM(r)
}

const noGit = "npm_config_allow_git=none"

// inertNPM gives the flags with which npm runs nothing of what it installs in dir.
func inertNPM(dir string) []string {
	return []string{
		"--global=false", "--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier",
		"--loglevel=error", "--fetch-retries=1", "--fetch-retry-mintimeout=500",
		// A dependency from git is built, and can name the git to build it with, whatever --ignore-scripts says.
		"--git=" + filepath.Join(dir, "git-is-not-allowed"),
	}
}

// manifest is an installed package.json.
type manifest struct {
	Version string
	Bin     json.RawMessage
	// all is a map, since a struct would also take "Scripts", which npm does not.
	all map[string]any
}

func readManifest(root string) (m manifest, err error) {
	text, err := document.ReadText(filepath.Join(root, "package.json"))
	if err != nil || json.Unmarshal([]byte(text), &m.all) != nil || json.Unmarshal([]byte(text), &m) != nil {
		return m, notFound("npm left no readable package.json for it")
	}
	return m, nil
}

// programs maps the names of a package's programs to its files.
func (m manifest) programs(name string) map[string]string {
	var only string
	if json.Unmarshal(m.Bin, &only) == nil {
		return map[string]string{path.Base(name): only}
	}
	var written map[string]string
	_ = json.Unmarshal(m.Bin, &written) // anything else is no program
	programs := map[string]string{}
	for name, file := range written {
		programs[path.Base(name)] = path.Clean(file)
	}
	return programs
}

func (m manifest) place(program string) int { return bytes.Index(m.Bin, []byte(`"`+program+`"`)) }

func readNPM(r Request) (Package, error) {
	root := filepath.Join(r.Dir, "node_modules", r.Name)
	manifest, err := readManifest(root)
	if err != nil {
		return Package{}, err
	}
	programs := manifest.programs(r.Name)
	names := slices.Sorted(maps.Keys(programs))
	// Several names for one file are one program.
	if r.Program == "" && len(slices.Compact(slices.Sorted(maps.Values(programs)))) == 1 {
		// A program may look at the name that it is called by, and npm takes the first.
		names = []string{slices.MinFunc(names, func(a, b string) int { return manifest.place(a) - manifest.place(b) })}
	}
	name, err := choose(names, r)
	if err != nil {
		return Package{}, err
	}
	program, err := filepath.EvalSymlinks(filepath.Join(root, programs[name]))
	if err != nil || !host.Holds(r.Dir, program) {
		return Package{}, notFound("the program that the package names is not in it")
	}
	return Package{Version: probe.Result{}.Line(manifest.Version), Name: name, Program: program, Bytes: size(r.Dir)}, nil
}
