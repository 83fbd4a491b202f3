package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/target"
	"github.com/mcpvet/mcpvet/internal/start/download"
	"github.com/mcpvet/mcpvet/internal/start/probe"
	"github.com/mcpvet/mcpvet/internal/start/sandbox"
)

const installTimeout = 10 * time.Minute

// bench holds what every measurement needs.
type bench struct {
	machine host.Machine
	jail    sandbox.Jail
	node    sandbox.Job
	// log gets the servers' and npm's own words, which may name a registry or a path and so stay out of the catalog.
	log io.Writer
}

// measure gives the entry with what its package shows.
func (b bench) measure(ctx context.Context, e catalog.Entry) (catalog.Entry, error) {
	scratch, err := os.MkdirTemp("", "mcpvet-measure-")
	if err != nil {
		return e, err
	}
	defer os.RemoveAll(scratch)
	if scratch, err = filepath.EvalSymlinks(scratch); err != nil {
		return e, err
	}
	dir := filepath.Join(scratch, "package")
	frozen, err := b.install(ctx, e, dir)
	if err != nil {
		fmt.Fprintf(b.log, "%s: %v\n", e.Name, err)
	}
	if failure, ok := errors.AsType[*probe.Failure](err); ok && failure.Class == probe.NotFound && frozen.gone {
		// A mirror says the same of a package that it merely does not carry, so this withdraws nothing.
		e.Unlisted = "the registry that we installed from lacks it or a dependency; it may be gone"
		return e, nil
	}
	if err != nil {
		return e, err
	}
	if err := describe(&e, dir, frozen.Lock); err != nil {
		return e, err
	}
	return e, b.count(ctx, &e, filepath.Join(dir, frozen.Script), dir, scratch)
}

type installation struct {
	download.Frozen
	// gone is set where npm could not even resolve the package.
	gone bool
}

// install downloads nothing unless the advisories clear the package and each of its dependencies.
func (b bench) install(ctx context.Context, e catalog.Entry, dir string) (installation, error) {
	t, err := e.Target()
	if err != nil {
		return installation{}, err
	}
	pkg := launch.Package{Ecosystem: launch.NPM, Name: t.Name, Version: t.Version, Pinned: t.Version != ""}
	if err := errors.Join(b.vet(ctx, []launch.Package{pkg}), os.Mkdir(dir, 0o755)); err != nil {
		return installation{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, installTimeout)
	defer cancel()
	resolved := false
	frozen, err := download.Freeze(ctx, download.Order{
		Recipe:  launch.Recipe{Command: "npx", Installer: "npm", Packages: []launch.Package{pkg}, Specs: []string{t.Spec()}},
		Machine: b.machine, Dir: dir,
		Vet: func(ctx context.Context, releases []launch.Package) error {
			resolved = true
			return b.vet(ctx, releases)
		},
	})
	return installation{frozen, !resolved}, err
}

func (b bench) vet(_ context.Context, releases []launch.Package) error {
	known := advisory.On(b.machine)
	for _, release := range releases {
		if report, listed := known.Malware(release); listed {
			return fmt.Errorf("%s is known malware, and was not fetched: %s", release.Name, report.Source())
		}
	}
	return known.Err()
}

// describe pins the entry to what was installed. npm has held the download to the hash in the lock.
func describe(e *catalog.Entry, dir, lockFile string) error {
	var lock struct {
		Packages map[string]struct{ Version, Integrity, Deprecated string }
	}
	var manifest struct {
		License any
		MCPName string
	}
	folder := "node_modules/" + e.Package
	if err := errors.Join(readJSON(filepath.Join(dir, lockFile), &lock), readJSON(filepath.Join(dir, folder, "package.json"), &manifest)); err != nil {
		return err
	}
	got := lock.Packages[folder]
	if e.Integrity != "" && e.Integrity != got.Integrity {
		return errors.New("its hash is not the one on record, so it was not started")
	}
	e.Release = e.PinnedTo(target.Target{Kind: target.NPM, Name: e.Package, Version: got.Version}, got.Integrity)
	e.Unpinned, e.Withdrawn, e.MCPName = "", "", cmp.Or(manifest.MCPName, e.MCPName)
	if got.Deprecated != "" {
		e.Withdrawn = "its publisher has deprecated it"
	}
	// Words such as "SEE LICENSE IN LICENSE" say less than a licence that was read in the repository.
	if license, _ := manifest.License.(string); catalog.IsLicense(license) || license != "" && e.LicenseSource != "repository" {
		e.License, e.LicenseSource = license, "package"
	}
	return nil
}

func readJSON(path string, into any) error {
	text, err := document.ReadText(path)
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(text), into)
}
