package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
)

// OwnFiles lists what belongs to a program or script: the file, the package it is part of, and the
// libraries that its runtime looks for beside it. A package's dot files, such as .env and .git, are left out.
func OwnFiles(m host.Machine, path string) []string {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil
	}
	files := []string{path, resolved}
	if info, err := os.Stat(resolved); err != nil || info.IsDir() {
		return files
	}
	homes := homeFolders(m)
	for _, file := range []string{path, resolved} {
		// A runtime outside /usr, or a Python environment, keeps its libraries beside bin.
		prefix := filepath.Dir(filepath.Dir(file))
		if filepath.Base(filepath.Dir(file)) == "bin" && !holdsAny(prefix, homes) && filepath.Base(prefix) != ".local" {
			files = append(files, existing(prefix, "lib", "lib64", "pyvenv.cfg")...)
		}
	}
	// A script is loose until its package is found.
	loose := isSource(resolved) || Interpreter(resolved) != ""
	for dir := filepath.Dir(resolved); !holdsAny(dir, homes) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		files = append(files, existing(dir, "node_modules")...)
		if loose && len(existing(dir, "package.json", "pyproject.toml")) > 0 {
			loose = false
			files = append(files, visibleEntries(dir)...)
		}
	}
	if loose {
		files = append(files, companions(resolved)...)
	}
	return files
}

// companions finds the source files beside a loose script that it names, and that those name in turn.
func companions(script string) []string {
	waiting := slices.DeleteFunc(visibleEntries(filepath.Dir(script)), func(path string) bool {
		return path == script || !isSource(path) && len(existing(path, "__init__.py")) == 0
	})
	found := []string{script}
	for i := 0; i < len(found); i++ {
		words := strings.FieldsFunc(head(found[i], 1<<20), func(r rune) bool {
			return r != '_' && r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
		})
		waiting = slices.DeleteFunc(waiting, func(path string) bool {
			named := slices.Contains(words, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
			if named {
				found = append(found, path)
			}
			return named
		})
	}
	return found[1:]
}

// visibleEntries passes over links, which a package could aim at any file of the user's.
func visibleEntries(dir string) []string {
	entries, _ := os.ReadDir(dir)
	var paths []string
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") && (entry.IsDir() || entry.Type().IsRegular()) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

func existing(dir string, names ...string) []string {
	var paths []string
	for _, name := range names {
		path := filepath.Join(dir, name)
		if info, err := os.Lstat(path); err == nil && info.Mode()&os.ModeSymlink == 0 {
			paths = append(paths, path)
		}
	}
	return paths
}

func isSource(path string) bool {
	return slices.Contains([]string{".js", ".mjs", ".cjs", ".ts", ".mts", ".py"}, filepath.Ext(path))
}

// head is the start of a regular file, and empty for anything else.
func head(path string, size int64) string {
	start, _ := document.ReadHead(path, size)
	return string(start)
}

// Interpreter is the program that a script's first line asks for: a path, or a name to look up. It is empty for other files.
func Interpreter(path string) string {
	line, _, _ := strings.Cut(head(path, 512), "\n")
	line, isScript := strings.CutPrefix(line, "#!")
	if !isScript {
		return ""
	}
	for _, word := range strings.Fields(line) {
		if filepath.Base(word) != "env" && !strings.HasPrefix(word, "-") && !strings.Contains(word, "=") {
			return word
		}
	}
	return ""
}

func homeFolders(m host.Machine) []string {
	var homes []string
	for _, dir := range []string{m.Home, m.RealHome} {
		if resolved, err := filepath.EvalSymlinks(dir); dir != "" && err == nil {
			homes = append(homes, resolved)
		}
	}
	return homes
}

// holdsAny reports whether dir is one of the paths or lies above one.
func holdsAny(dir string, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return host.Holds(dir, path) })
}
