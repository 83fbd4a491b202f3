package rule

import (
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// catalogRules run with --catalog, and need Facts.Catalog.
var catalogRules = []*Rule{&catalogDrift, &unverifiedServer, &heavyUnbounded, &deprecatedServer, &globalScope, &unknownServer}

// AgainstCatalog runs the catalog's rules.
func AgainstCatalog(inv *inventory.Inventory, c *catalog.Catalog) []Finding {
	return Run(&Facts{Inventory: inv, Catalog: c}, catalogRules)
}

// catalogued finds the catalog's entry for what a server runs or reaches. The name in the config says nothing.
func catalogued(f *Facts, s *inventory.Server) (catalog.Entry, bool) {
	if e, found := f.Catalog.ForURL(s.Endpoint()); found {
		return e, true
	}
	if pkg := s.Launch.Package; pkg != nil {
		if e, found := f.Catalog.ForPackage(pkg.Ecosystem, pkg.Name); found {
			return e, true
		}
	}
	return f.Catalog.ForCommand(launch.Join(append([]string{s.Command}, s.Args...)))
}

// ifCatalogued makes a rule's check from one that is about servers which the catalog knows.
func ifCatalogued(check func(*Facts, *inventory.Server, catalog.Entry) []Finding) func(*Facts, *inventory.Server) []Finding {
	return func(f *Facts, s *inventory.Server) []Finding {
		if e, found := catalogued(f, s); found {
			return check(f, s, e)
		}
		return nil
	}
}
