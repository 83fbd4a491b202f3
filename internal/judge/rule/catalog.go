package rule

import (
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// catalogRules run with --catalog, and need Facts.Catalog.
var catalogRules = []*Rule{&catalogDrift, &unverifiedServer, &heavyUnbounded, &deprecatedServer, &globalScope, &unknownServer}

// ifCatalogued makes a rule's check from one that is about servers which the catalog knows.
func ifCatalogued(check func(*Facts, *inventory.Server, catalog.Entry) []Finding) func(*Facts, *inventory.Server) []Finding {
	return func(f *Facts, s *inventory.Server) []Finding {
		if e, found := s.InCatalog(f.Catalog); found {
			return check(f, s, e)
		}
		return nil
	}
}
