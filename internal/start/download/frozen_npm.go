package download

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/store"
)

const (
	modules = "node_modules"
	npmLock = "package-lock.json"
	// freezing overrides whatever the user's settings say of lock files.
	freezing = "--workspaces=false --package-lock --lockfile-version=3 --omit-lockfile-registry-resolved --save --save-exact --bin-links"
)

// locked is one package of a package-lock.json.
type locked struct {
	Name, Version, Integrity string
	InBundle                 bool
}

func (o Order) freezeNPM(ctx context.Context) (Frozen, error) {
	// npm climbs to the nearest package.json, and obeys the .npmrc beside it.
	err := o.write("package.json", "{}\n")
	if err == nil && o.Like != "" {
		err = o.write(npmLock, o.Like)
	}
	if err != nil {
		return Frozen{}, err
	}
	flags := slices.Concat(o.Options, inertNPM(o.Dir), strings.Fields(freezing))
	if _, err := o.run(ctx, "npm", []string{"install", "--package-lock-only"}, flags, []string{"--"}, o.Specs); err != nil {
		return Frozen{}, err
	}
	lock, releases, err := o.readLock()
	if err != nil {
		return Frozen{}, err
	}
	if err := o.Vet(ctx, releases); err != nil || o.OnlyVet {
		return Frozen{}, err
	}
	if err := o.installLocked(ctx, flags, releases); err != nil {
		return Frozen{}, err
	}
	frozen := Frozen{Bin: filepath.Join(modules, ".bin"), Releases: releases, Lock: npmLock}
	for _, folder := range slices.Sorted(maps.Keys(lock)) {
		frozen.Scripts = append(frozen.Scripts, scriptsIn(filepath.Join(o.Dir, folder), lock[folder].Name)...)
	}
	// Its addresses may hold a registry's password.
	_ = store.Remove(filepath.Join(o.Dir, modules, "."+npmLock))
	err = o.pickProgram(&frozen, lock)
	return frozen, err
}

// installLocked installs what the lock names. npm ci refuses a lock that lacks optional packages, as it does where a
// mirror has none for other systems; npm install takes it, and must leave it as it was vetted.
func (o Order) installLocked(ctx context.Context, flags []string, vetted []launch.Package) error {
	_, err := o.run(ctx, "npm", []string{"ci"}, flags)
	if !strings.Contains(said(err), "from lock file") {
		return err
	}
	if _, err := o.run(ctx, "npm", []string{"install"}, flags); err != nil {
		return err
	}
	_, installed, err := o.readLock()
	if err == nil && !reflect.DeepEqual(installed, vetted) {
		return errors.New("npm installed other releases than those that were checked")
	}
	return err
}

func (o Order) readLock() (lock map[string]locked, releases []launch.Package, err error) {
	var file struct{ Packages map[string]locked }
	text, err := document.ReadFile(filepath.Join(o.Dir, npmLock))
	if err != nil || json.Unmarshal(text, &file) != nil || len(file.Packages) < 2 {
		return nil, nil, errors.New("npm left no lock file to read; it takes npm 7 or later")
	}
	delete(file.Packages, "")
	for _, folder := range slices.Sorted(maps.Keys(file.Packages)) {
		p := file.Packages[folder]
		steps := strings.Split(folder, modules+"/")
		p.Name = cmp.Or(p.Name, steps[len(steps)-1])
		if p.Integrity == "" && !p.InBundle || !filepath.IsLocal(folder) {
			return nil, nil, fmt.Errorf("no registry gives a hash for %s", p.Name)
		}
		file.Packages[folder], releases = p, append(releases, release(launch.NPM, p.Name, p.Version))
	}
	return file.Packages, releases, nil
}

// scriptsIn goes by the files, since the registry's copy of package.json need not match them.
func scriptsIn(root, name string) (scripts []Script) {
	manifest, _ := readManifest(root) // a package for another system is not there
	lines, _ := manifest.all["scripts"].(map[string]any)
	for _, hook := range []string{"preinstall", "install", "postinstall"} {
		if line, _ := lines[hook].(string); line != "" {
			scripts = append(scripts, Script{name, line})
		}
	}
	_, err := os.Stat(filepath.Join(root, "binding.gyp"))
	if err == nil && manifest.all["gypfile"] != false && lines["install"] == nil {
		scripts = append(scripts, Script{name, "node-gyp rebuild"})
	}
	return scripts
}

// pickProgram finds the program that npx would start. One that is named may be a dependency's.
func (o Order) pickProgram(frozen *Frozen, lock map[string]locked) error {
	owners := []string{o.Packages[0].Name}
	if o.Program != "" {
		for _, folder := range slices.Sorted(maps.Keys(lock)) {
			if strings.Count(folder, modules) == 1 {
				owners = append(owners, strings.TrimPrefix(folder, modules+"/"))
			}
		}
	}
	dir, err := filepath.EvalSymlinks(o.Dir)
	if err != nil {
		return err
	}
	for _, owner := range owners {
		if pkg, err := readNPM(Request{Name: owner, Program: o.Program, Dir: dir}); err == nil {
			frozen.Program = pkg.Name
			frozen.Script, err = filepath.Rel(dir, pkg.Program)
			return err
		}
	}
	return errors.New("it is not clear which program of the package is meant")
}
