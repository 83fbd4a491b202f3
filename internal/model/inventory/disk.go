package inventory

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// askDisk looks up what rules need to know about the files that entries name, since rules themselves do no I/O.
func askDisk(inv *Inventory) {
	manifests := map[string]*document.Node{}
	for _, s := range inv.Servers {
		s.Declared = isDeclared(s, manifests)
		if inv.CanCheck(s) {
			s.missingFiles = missingFiles(inv.Machine, s)
		}
	}
}

// CanCheck reports whether this machine's programs, files and variables are the ones that the entry would get.
func (inv *Inventory) CanCheck(s *Server) bool {
	return inv.Live && !s.Ignored && !s.Dialect().BundledRuntime
}

func isDeclared(s *Server, manifests map[string]*document.Node) bool {
	pkg := s.Launch.Package
	// A version, even "latest", makes npx look past the project's copy.
	if pkg == nil || !s.Launch.PrefersLocal || pkg.Version != "" || s.Project == "" {
		return false
	}
	manifest, known := manifests[s.Project]
	if !known {
		if doc, err := document.Read(filepath.Join(s.Project, "package.json"), document.JSON); err == nil {
			manifest = doc.Root
		}
		manifests[s.Project] = manifest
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

func missingFiles(m host.Machine, s *Server) []string {
	var missing []string
	for _, value := range s.Values {
		for _, ref := range client.References(value.Text) {
			if ref.Style&(client.File|client.CurlyFile) == 0 || !s.Expands(ref, value.Role, m.OS) {
				continue
			}
			if _, err := os.Stat(s.ReferencedFile(m, ref)); errors.Is(err, fs.ErrNotExist) {
				missing = append(missing, ref.Name)
			}
		}
	}
	return missing
}

// SameFile reports whether two paths lead to one file.
func SameFile(a, b string) bool {
	if a == b {
		return true
	}
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}
