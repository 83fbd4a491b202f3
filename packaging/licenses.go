package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// linkedPackage is what go list says of a package. The standard library has no Module.
type linkedPackage struct {
	Dir    string
	Module *module
}

type module struct {
	Path, Version, Dir string
	Main               bool
}

// linkedLicenses joins the licences and notices of all that the target's binary links.
func linkedLicenses(t target) ([]byte, error) {
	listed, err := t.goTool("list", "-deps", "-json=Dir,Module", mainPackage)
	if err != nil {
		return nil, err
	}
	paths := map[string]string{}
	for decoder := json.NewDecoder(bytes.NewReader(listed)); decoder.More(); {
		var p linkedPackage
		if err := decoder.Decode(&p); err != nil {
			return nil, err
		}
		if p.Module == nil || p.Module.Main {
			continue
		}
		found, err := p.licenses()
		if err != nil {
			return nil, err
		}
		maps.Copy(paths, found)
		// Some distributions move Go's own licence out of GOROOT, and this module has the same one.
		if p.Module.Path == "golang.org/x/sys" {
			paths["Go runtime and standard library: LICENSE"] = filepath.Join(p.Module.Dir, "LICENSE")
		}
	}

	text := []byte("mcpvet contains the following software, each under its own licence.\n")
	for _, title := range slices.Sorted(maps.Keys(paths)) {
		license, err := os.ReadFile(paths[title])
		if err != nil {
			return nil, err
		}
		text = fmt.Appendf(text, "\n==== %s ====\n\n%s\n", title, bytes.TrimRight(license, "\r\n"))
	}
	return text, nil
}

// licenses maps titles to paths. It looks in every folder from the package up to its module's root, because code that
// a module took from elsewhere keeps its licence beside it.
func (p linkedPackage) licenses() (map[string]string, error) {
	below, err := filepath.Rel(p.Module.Dir, p.Dir)
	if err != nil {
		return nil, err
	}
	found := map[string]string{}
	for dir := filepath.ToSlash(below); ; dir = path.Dir(dir) {
		entries, err := os.ReadDir(filepath.Join(p.Module.Dir, dir))
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if !entry.IsDir() && isLicense(entry.Name()) {
				name := path.Join(dir, entry.Name())
				found[p.Module.Path+" "+p.Module.Version+": "+name] = filepath.Join(p.Module.Dir, name)
			}
		}
		if dir == "." {
			break
		}
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%s has no licence file, so it cannot be released", p.Module.Path)
	}
	return found, nil
}

func isLicense(name string) bool {
	name = strings.ToUpper(name)
	if extension := path.Ext(name); extension == ".GO" || extension == ".JSON" {
		return false
	}
	return slices.ContainsFunc([]string{"LICENSE", "LICENCE", "COPYING", "NOTICE", "PATENTS"}, func(prefix string) bool {
		return strings.HasPrefix(name, prefix)
	})
}
