package resolve

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// serverPath is the PATH that the server gets.
func (r *resolver) serverPath() string {
	inherited := cmp.Or(r.entry.Provided["PATH"], r.machine.Getenv("PATH"))
	if r.lacksShellPath() {
		inherited = joinList(slices.DeleteFunc(filepath.SplitList(inherited), r.isAddedByShell))
	}
	own, set := r.ownPath()
	switch {
	case !set:
		return inherited
	case r.entry.Client.AppendsPath:
		return joinList([]string{inherited, own})
	}
	return own
}

func (r *resolver) ownPath() (path string, set bool) {
	if r.machine.OS == host.Windows {
		return host.Machine{OS: host.Windows, Environ: Pairs(r.Own)}.LookupEnv("PATH")
	}
	path, set = r.Own["PATH"]
	return path, set
}

// searchPath is where the client looks for the program.
func (r *resolver) searchPath() string {
	start := r.entry.Client.Start
	if _, set := r.ownPath(); !set || r.isBehindRun() {
		return r.serverPath()
	}
	folders := filepath.SplitList(cmp.Or(r.serverPath(), start.DefaultPath))
	for i, folder := range folders {
		// A relative folder that comes from the shell's PATH would let a checkout supply the program.
		if slices.Contains(filepath.SplitList(r.machine.Getenv("PATH")), folder) {
			continue
		}
		if start.TildeInPath {
			folder = client.ExpandTilde(r.machine, folder)
		}
		folders[i] = within(r.Dir, folder)
	}
	return joinList(folders)
}

// lacksShellPath reports whether the client's PATH is shorter than the shell's. On Windows both come from the registry.
func (r *resolver) lacksShellPath() bool {
	return r.entry.Client.Start.FromDesktop && r.machine.OS != host.Windows && !r.entry.Dialect().BundledRuntime
}

// isAddedByShell reports whether a folder is on PATH only through a shell's start-up files.
func (r *resolver) isAddedByShell(folder string) bool {
	return host.Holds(r.machine.Home, folder) && len(r.machine.Home) > 1 || isPerShell(folder)
}

// isPerShell matches the link that fnm makes for one shell, and that does not outlast it for long.
func isPerShell(folder string) bool { return strings.Contains(folder, "fnm_multishell") }

// homeFolders is where installers and version managers put programs.
var homeFolders = []string{
	".local/bin", ".cargo/bin", ".bun/bin", ".deno/bin", "go/bin", ".volta/bin", ".asdf/shims", ".local/share/mise/shims", ".pyenv/shims",
	".nvm/versions/node/*/bin", ".local/share/mise/installs/*/*/bin", ".local/share/fnm/node-versions/*/installation/bin",
	"Library/Application Support/fnm/node-versions/*/installation/bin",
}

// findElsewhere looks for a program that the client does not find: beside another, on the shell's PATH, and then in the
// home folder. It is not certain where there are several versions and the shell has none of them.
func (r *resolver) findElsewhere(name, beside string) (path string, certain bool) {
	if name == "" {
		return "", false
	}
	path = r.lookUp(name, joinList([]string{beside, r.machine.Getenv("PATH")}))
	if path != "" {
		if lasting, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil && isPerShell(path) {
			path = filepath.Join(lasting, name)
		}
		return path, true
	}
	for _, pattern := range homeFolders {
		folders, _ := filepath.Glob(filepath.Join(r.machine.Home, pattern))
		folders = slices.DeleteFunc(folders, func(folder string) bool { return r.lookUp(name, folder) == "" })
		if len(folders) > 0 {
			return r.lookUp(name, folders[len(folders)-1]), len(folders) == 1
		}
	}
	return "", false
}

func joinList(folders []string) string { return strings.Join(folders, string(os.PathListSeparator)) }
