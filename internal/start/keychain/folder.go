package keychain

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/grants"
	"github.com/mcpvet/mcpvet/internal/start/installed"
)

// A detour is a start in an empty folder.
type detour struct {
	// from is the client's folder, home the user's, and cause what could steer the command there.
	from, home, cause string
}

const detourNote = "it starts in an empty folder (mcpvet secret grant --trust-project lets it stay), as the project could steer it by"

// settle picks the folder to start in. That is the client's, unless files there would have a say in what gets the secret.
func (l *Launch) settle(m host.Machine, g grants.Grant, dir string) {
	l.Dir = dir
	// For a URL no program starts.
	if l.Words[0] == "--url" || isTrusted(g, dir) {
		return
	}
	if g.Dir != "" {
		l.Dir = g.Dir
		l.note("it starts in the folder of its grant", []string{g.Dir})
		return
	}
	parsed := launch.Parse(l.Words[0], l.Words[1:])
	cause := steeredBy(parsed, dir, g.Home(), steeringFiles(parsed))
	if cause == "" {
		return
	}
	l.Dir, l.detour = filepath.Join(m.StateDir(), "empty"), &detour{dir, g.Home(), cause}
	l.note(detourNote, []string{cause})
	l.anchorFolders(parsed, dir)
}

// Command is installed.Command for the launch. A copy from the store needs no launcher, so that fewer files can steer it,
// and it may go back to the client's folder.
func (l *Launch) Command(ctx context.Context, m host.Machine) (installed.Start, error) {
	start, err := installed.Command(ctx, m, installed.Line{Words: l.Words, Env: l.Environ, Dir: l.Dir, Jailed: l.Jailed})
	heeded, known := start.Heeds()
	if err != nil || l.detour == nil || !known {
		return start, err
	}
	l.Notes = slices.DeleteFunc(l.Notes, func(note string) bool { return strings.HasPrefix(note, detourNote) })
	l.detour.cause = steeredBy(launch.Parse(l.Words[0], l.Words[1:]), l.detour.from, l.detour.home, heeded)
	if l.detour.cause == "" {
		start.MoveTo(l.detour.from)
	} else {
		l.note(detourNote, []string{l.detour.cause})
	}
	return start, nil
}

// Detour names what would make a granted command start in an empty folder, or gives "". It reads no secret.
func Detour(ctx context.Context, m host.Machine, g grants.Grant, line installed.Line) string {
	l := Launch{Words: slices.Clone(line.Words), Environ: line.Env}
	l.settle(m, g, line.Dir)
	if l.detour == nil {
		return ""
	}
	// A damaged copy is told of by its start.
	start, _ := l.Command(ctx, m)
	start.Release()
	return l.detour.cause
}

// anchorFolders lets a server that is told to work on ., ../lib or docs/api still do so. A bare word may be a subcommand.
func (l *Launch) anchorFolders(parsed launch.Launch, dir string) {
	if parsed.Container != nil || parsed.RunsFolder() || parsed.Package == nil && len(parsed.Wrappers) > 0 {
		return
	}
	first := 1
	if parsed.Package != nil {
		first = max(len(l.Words)-len(parsed.Args), 1)
	}
	for i := first; i < len(l.Words); i++ {
		at := strings.IndexByte(l.Words[i], '=') + 1
		flag, path := l.Words[i][:at], l.Words[i][at:]
		if namesFolder(dir, path) {
			l.Words[i] = flag + filepath.Join(dir, path)
		}
	}
}

// namesFolder takes in one that is still to be made, where the word cannot be anything else.
func namesFolder(dir, word string) bool {
	head, _, isNested := strings.Cut(filepath.ToSlash(word), "/")
	if head == "." || head == ".." {
		return !grants.NamesFileIn(dir, word)
	}
	info, err := os.Stat(filepath.Join(dir, word))
	return isNested && head != "" && err == nil && info.IsDir()
}

// isTrusted takes in the folders below a trusted one, but neither a checkout there nor all of the home folder.
func isTrusted(g grants.Grant, dir string) bool {
	dir = host.RealPath(dir)
	if g.Dir != "" && host.RealPath(g.Dir) == dir {
		return true
	}
	for ; !holdsHome(dir, g.Home()); dir = filepath.Dir(dir) {
		if slices.ContainsFunc(g.Trusted, func(trusted string) bool { return host.RealPath(trusted) == dir }) {
			return true
		}
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			break
		}
	}
	return false
}

// holdsHome reports whether dir is the home folder, one above it, or a root. No checkout is such a folder.
func holdsHome(dir, home string) bool {
	return host.Holds(dir, host.RealPath(home)) || dir == filepath.Dir(dir)
}

// steeredBy names what, in dir or above it, the command would read as code or settings. The home folder is the user's own.
func steeredBy(l launch.Launch, dir, home string, files []string) string {
	dir = host.RealPath(dir)
	if holdsHome(dir, home) {
		return ""
	}
	for _, word := range l.Words {
		if grants.NamesFileIn(dir, word) {
			return "the file " + word
		}
	}
	if l.RunsFolder() {
		return "any file there"
	}
	for ; !holdsHome(dir, home); dir = filepath.Dir(dir) {
		for _, name := range files {
			if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
				return filepath.Join(dir, name)
			}
		}
	}
	return ""
}

// steeringFiles lists what the command looks for in its folder and those above.
func steeringFiles(l launch.Launch) []string {
	if l.Container != nil {
		return nil
	}
	node := []string{"bunfig.toml", "deno.json", "deno.jsonc"}
	python := []string{".python-version"}
	// Many servers load .env themselves, and version managers pick the runtime.
	files := []string{".env", ".env.local", ".tool-versions"}
	var others []string
	if l.Package != nil || len(l.Wrappers) > 0 {
		node = append(node, "node_modules", "package.json", ".npmrc", ".yarnrc", ".yarnrc.yml", ".pnpmfile.cjs", "pnpm-workspace.yaml")
		python = append(python, "pyproject.toml", "uv.toml", ".venv")
		others = []string{"go.work", "nuget.config", "NuGet.Config", ".envrc"}
		files = append(files, "mise.toml", ".mise.toml")
	}
	switch isBare := l.Package != nil && len(l.Wrappers) == 0; {
	case isBare && l.Package.Ecosystem == launch.NPM:
		return append(files, node...)
	case isBare && l.Package.Ecosystem == launch.PyPI:
		return append(files, python...)
	}
	return slices.Concat(files, node, python, others)
}
