// Package internal_test holds the rules on which package may import which.
package internal_test

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

const (
	ours   = "github.com/mcpvet/mcpvet/internal/"
	report = "output/report"
	render = "output/render"
)

// layers are the folders of internal/, lowest first.
var layers = []string{"base", "model", "judge", "start", "feature", "output", "front"}

// goPackage is a package as `go list` gives it, without the imports of its tests. Ours are named from internal/ on.
type goPackage struct {
	ImportPath    string
	Standard      bool
	Imports, Deps []string
}

func TestImportLayers(t *testing.T) {
	dependOnSource(t)
	for _, system := range []string{"linux", "darwin", "windows"} {
		t.Run(system, func(t *testing.T) {
			packages := list(t, system)
			for _, name := range []string{report, render, "feature/scan", "feature/usage", "judge"} {
				if _, found := packages[ours+name]; !found {
					t.Errorf("%s is gone, and the rules on it hold nothing", name)
				}
			}
			for _, p := range packages {
				checkTestSupport(t, p)
				if name, isOurs := strings.CutPrefix(p.ImportPath, ours); isOurs {
					checkLayer(t, name, p, packages)
					checkInert(t, name, p)
				}
			}
		})
	}
}

func checkLayer(t *testing.T, name string, p goPackage, packages map[string]goPackage) {
	if rank(name) < 0 {
		t.Errorf("%s lies in none of the layers %v", name, layers)
	}
	for _, imported := range p.Imports {
		other, isOurs := strings.CutPrefix(imported, ours)
		switch {
		case name == report && !packages[imported].Standard:
			t.Errorf("%s imports %s; anything may import it, so it keeps to the standard library", name, other)
		case !isOurs, other == report:
		case rank(other) > rank(name):
			t.Errorf("%s imports %s, of a higher layer", name, other)
		case within(name, render) && (within(other, "feature") || within(other, "start")):
			t.Errorf("%s imports %s; it knows documents, and nothing of how they are made", name, other)
		}
	}
}

// checkInert holds the promise that a scan and usage start no program and open no socket.
func checkInert(t *testing.T, name string, p goPackage) {
	if !within(name, "feature/scan") && !within(name, "feature/usage") && !within(name, "judge") && !within(name, report) {
		return
	}
	for _, active := range []string{"net/http", "os/exec"} {
		if slices.Contains(p.Deps, active) {
			t.Errorf("%s reaches %s", name, active)
		}
	}
}

func checkTestSupport(t *testing.T, p goPackage) {
	for _, imported := range p.Imports {
		if supportsTests(imported) && !supportsTests(p.ImportPath) {
			t.Errorf("%s imports %s, which is for tests only", p.ImportPath, imported)
		}
	}
}

func supportsTests(importPath string) bool {
	return strings.HasPrefix(importPath, ours) && slices.Contains([]string{"clitest", "hosttest", "upstreamtest", "mock"}, path.Base(importPath))
}

func within(name, folder string) bool { return strings.HasPrefix(name+"/", folder+"/") }

func rank(name string) int {
	return slices.IndexFunc(layers, func(layer string) bool { return within(name, layer) })
}

// list gives the product's packages and all that they import, as built for a system.
func list(t *testing.T, system string) map[string]goPackage {
	if _, err := exec.LookPath("go"); err != nil && runtime.GOOS == "windows" {
		t.Skip("there is no go command under Wine")
	}
	cmd := exec.Command("go", "list", "-deps", "-json=ImportPath,Standard,Imports,Deps", "./...", "../cmd/...", "../packaging/...")
	cmd.Env, cmd.Stderr = append(os.Environ(), "GOOS="+system, "CGO_ENABLED=0"), os.Stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	packages := map[string]goPackage{}
	for decoder := json.NewDecoder(bytes.NewReader(output)); decoder.More(); {
		var p goPackage
		if err := decoder.Decode(&p); err != nil {
			t.Fatal(err)
		}
		packages[p.ImportPath] = p
	}
	return packages
}

// dependOnSource looks at what `go list` reads. Go's test cache watches only what the test's own process has opened,
// and of a folder that is each file's size and time.
func dependOnSource(t *testing.T) {
	for _, root := range []string{".", "../cmd", "../packaging", "../go.mod"} {
		if err := filepath.WalkDir(root, func(_ string, _ fs.DirEntry, err error) error { return err }); err != nil {
			t.Fatal(err)
		}
	}
}
