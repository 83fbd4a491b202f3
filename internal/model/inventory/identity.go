package inventory

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// Identity says which server an entry is. Stored results, locks and the fleet registry all know it by this.
type Identity struct {
	// Endpoint or else Package is what runs, behind any wrapper or bridge. A local program has neither.
	// They are as written, and may hold secrets.
	Endpoint string
	Package  *launch.Package
	// Line is the command line or the URL, masked, and Env the names of its variables.
	Line string
	Env  []string
	// Key differs wherever a setting might change the server's tools. Stored results are filed under its hash,
	// so its bytes must stay, and it holds no secret that could be guessed from that.
	Key string
}

// Identity is the one answer to "which server is it?". It is the same behind "mcpvet run" and with its secrets
// stored. To compare copies across dialects, use Signature.
func (s *Server) Identity() Identity {
	s = s.Plain()
	id := Identity{Endpoint: s.Endpoint(), Package: s.Launch.Package, Line: secret.HideStored(s.Mask(s.URL))}
	if s.Transport == client.Stdio {
		command, args := s.Shown()
		line := append([]string{command}, args...)
		for i, word := range line {
			line[i] = secret.HideStored(word)
		}
		id.Line = launch.Join(line)
		for variable := range s.With(client.Env) {
			id.Env = append(id.Env, secret.Mask(variable.Name))
		}
	}
	words := []string{s.Name, id.Line, s.Cwd, s.EnvFile, s.Project}
	for _, value := range s.Values {
		if value.Role != client.Env && value.Role != client.Header {
			continue
		}
		words = append(words, value.Name)
		if !secret.SensitiveName(value.Name) {
			words = append(words, secret.HideStored(secret.Mask(value.Text)))
		}
	}
	id.Key = strings.Join(words, "\x00")
	return id
}

// InCatalog finds the catalog's entry for what the server runs or reaches. The name in the config says nothing.
func (s *Server) InCatalog(db *catalog.Catalog) (catalog.Entry, bool) {
	if e, found := db.ForURL(s.Endpoint()); found {
		return e, true
	}
	if pkg := s.Launch.Package; pkg != nil {
		if e, found := db.ForPackage(pkg.Ecosystem, pkg.Name); found {
			return e, true
		}
	}
	return db.ForCommand(launch.Join(s.Plain().Words()))
}

// IsSameServer reports whether two entries reach one address, or run one package or command line, whatever their names.
func (s *Server) IsSameServer(other *Server) bool {
	mine, theirs := s.Launch.Package, other.Launch.Package
	switch {
	case s.Endpoint() != "" || other.Endpoint() != "":
		return s.Endpoint() == other.Endpoint()
	case mine != nil && theirs != nil:
		return mine.Key() == theirs.Key()
	}
	return s.Command != "" && slices.Equal(s.Plain().Words(), other.Plain().Words())
}
