package keychain

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/store"
	"github.com/mcpvet/mcpvet/internal/model/grants"
)

// settle picks the folder to start in. That is the client's, unless files there would have a say in what gets the secret.
func (l *Launch) settle(m host.Machine, g grants.Grant, dir string) error {
	l.Dir = dir
	// For a URL no program starts.
	if l.Words[0] == "--url" || isTrusted(g, dir) {
		return nil
	}
	if g.Dir != "" {
		l.Dir = g.Dir
		l.note("it starts in the folder of its grant", []string{g.Dir})
		return nil
	}
	cause := steeredBy(l.Words, dir, g.Home())
	if cause == "" {
		return nil
	}
	l.Dir = filepath.Join(m.StateDir(), "empty")
	l.note("it starts in an empty folder (mcpvet secret grant --trust-project lets it stay), as the project could steer it by", []string{cause})
	l.anchorFolders(dir)
	return store.MakeFolders(l.Dir, 0o700)
}

// anchorFolders lets a downloaded server that is told to work on . or ./src still do so.
func (l *Launch) anchorFolders(dir string) {
	parsed := launch.Parse(l.Words[0], l.Words[1:])
	if parsed.Package == nil || parsed.Container != nil || parsed.RunsFolder() {
		return
	}
	for i := max(len(l.Words)-len(parsed.Args), 1); i < len(l.Words); i++ {
		at := strings.IndexByte(l.Words[i], '=') + 1
		flag, path := l.Words[i][:at], l.Words[i][at:]
		if (path == "." || strings.HasPrefix(path, "./")) && !grants.NamesFileIn(dir, path) {
			l.Words[i] = flag + filepath.Join(dir, path)
		}
	}
}

// isTrusted takes in the folders below a trusted one, but neither a checkout there nor all of the home folder.
func isTrusted(g grants.Grant, dir string) bool {
	dir = realPath(dir)
	if g.Dir != "" && realPath(g.Dir) == dir {
		return true
	}
	for ; !holdsHome(dir, g.Home()); dir = filepath.Dir(dir) {
		if slices.ContainsFunc(g.Trusted, func(trusted string) bool { return realPath(trusted) == dir }) {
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
	_, holds := host.Within(dir, realPath(home))
	return holds || dir == filepath.Dir(dir)
}

// steeredBy names what, in dir or above it, the command would read as code or settings. The home folder is the user's own.
func steeredBy(words []string, dir, home string) string {
	dir = realPath(dir)
	if holdsHome(dir, home) {
		return ""
	}
	l := launch.Parse(words[0], words[1:])
	for _, word := range words {
		if grants.NamesFileIn(dir, word) {
			return "the file " + word
		}
	}
	if l.RunsFolder() {
		return "any of its files"
	}
	for ; !holdsHome(dir, home); dir = filepath.Dir(dir) {
		for _, name := range steeringFiles(l) {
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
	// Many servers load .env themselves, and version managers pick the runtime.
	files := []string{".env", ".env.local", ".tool-versions", ".python-version", "bunfig.toml", "deno.json", "deno.jsonc"}
	if l.Package != nil || len(l.Wrappers) > 0 {
		files = append(files, "node_modules", "package.json", ".npmrc", ".yarnrc", ".yarnrc.yml", ".pnpmfile.cjs", "pnpm-workspace.yaml",
			"pyproject.toml", "uv.toml", ".venv", "go.work", "nuget.config", "NuGet.Config", "mise.toml", ".mise.toml", ".envrc")
	}
	return files
}
