package rule

import (
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var deprecatedServer = Rule{
	ID: "deprecated-server", Severity: Low,
	Summary: "has a successor",
	Fires:   "A server for which the catalog names a successor.",
	Quiet:   "A server that merely has a low score.",
	Why:     "A retired server gets no more fixes.",
	Advice:  "Move to the successor that the finding names.",
	entry: ifCatalogued(func(f *Facts, _ *inventory.Server, e catalog.Entry) []Finding {
		if e.DeprecatedFor == "" {
			return nil
		}
		remedy := "move to " + e.DeprecatedFor
		if successor, err := f.Catalog.Get(e.DeprecatedFor); err == nil {
			remedy += "; see mcpvet catalog show " + successor.Name
		}
		return []Finding{{Message: e.Runs() + " is deprecated", Remedy: remedy}}
	}),
}
