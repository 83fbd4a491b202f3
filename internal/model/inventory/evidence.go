package inventory

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// gatherEvidence looks up what rules need to know about the disk, since rules themselves do no I/O.
func gatherEvidence(inv *Inventory) {
	g := gatherer{machine: inv.Machine, programs: map[string]bool{}, manifests: map[string]*document.Node{}}
	for _, s := range inv.Servers {
		s.Declared = g.isDeclared(s)
		if inv.Live && !s.Ignored && !s.Dialect().BundledRuntime {
			s.MissingProgram = g.missingProgram(s)
			s.MissingFiles = g.missingFiles(s)
		}
	}
}

type gatherer struct {
	machine   host.Machine
	programs  map[string]bool
	manifests map[string]*document.Node
}

func (g *gatherer) isDeclared(s *Server) bool {
	pkg := s.Launch.Package
	// A version, even "latest", makes npx look past the project's copy.
	if pkg == nil || !s.Launch.PrefersLocal || pkg.Version != "" || s.Project == "" {
		return false
	}
	manifest, known := g.manifests[s.Project]
	if !known {
		if doc, err := document.Read(filepath.Join(s.Project, "package.json"), document.JSON); err == nil {
			manifest = doc.Root
		}
		g.manifests[s.Project] = manifest
	}
	for _, section := range []string{"dependencies", "devDependencies", "optionalDependencies"} {
		for _, dependency := range manifest.Get(section).Members() {
			// The test runner brings the playwright command with it.
			if dependency.Key == pkg.Name || pkg.Name == "playwright" && dependency.Key == "@playwright/test" {
				return true
			}
		}
	}
	return false
}

func (g *gatherer) missingProgram(s *Server) string {
	if s.Transport != client.Stdio || s.Launch.Unsplit || s.Refused() {
		return ""
	}
	if s.Elsewhere {
		// Claude Code keeps the entries of a project long after its folder is gone.
		if _, err := os.Stat(s.Project); err != nil && !filepath.IsAbs(s.Command) && strings.ContainsAny(s.Command, `/\`) {
			return ""
		}
	}
	program := s.Command
	// A checkout's "cmd /c" is a matter of portability. What it wraps must still be here.
	if len(s.Launch.Wrappers) == 1 && s.Launch.Has(launch.Batch) && s.Launch.Script == nil && (g.machine.OS == host.Windows || s.Checkout) {
		program = s.Launch.Program
	}
	path, unknown := s.Expand(g.machine, client.Command, program)
	if path == "" || len(unknown) > 0 || path[0] == '~' || secret.Placeholder(path) || len(client.References(path)) > 0 {
		return ""
	}
	m := g.machine
	for variable := range s.With(client.Env) {
		if variable.Name == "PATH" && variable.From == "" {
			own, _ := s.Expand(m, client.Env, variable.Text)
			m.Environ = append(slices.Clone(m.Environ), "PATH="+own+string(os.PathListSeparator)+m.Getenv("PATH"))
		}
	}
	if isDrive := len(path) > 2 && path[1] == ':'; strings.ContainsAny(path, `/\`) && !filepath.IsAbs(path) && !isDrive {
		dir, _ := s.Expand(m, client.Folder, s.Cwd)
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(s.Project, dir)
		}
		if !filepath.IsAbs(dir) {
			// The client decides where a user-wide entry starts.
			return ""
		}
		path = filepath.Join(dir, path)
	}
	key := path + "\x00" + m.Getenv("PATH")
	found, known := g.programs[key]
	if !known {
		_, found = m.LookPath(path)
		g.programs[key] = found
	}
	if found {
		return ""
	}
	return program
}

func (g *gatherer) missingFiles(s *Server) []string {
	var missing []string
	for _, value := range s.Values {
		for _, ref := range client.References(value.Text) {
			if ref.Style&(client.File|client.CurlyFile) == 0 || !s.Expands(ref, value.Role, g.machine.OS) {
				continue
			}
			if _, err := os.Stat(s.ReferencedFile(g.machine, ref)); errors.Is(err, fs.ErrNotExist) {
				missing = append(missing, ref.Name)
			}
		}
	}
	return missing
}
