package rule

import (
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/target"
)

var unknownServer = Rule{
	ID: "unknown-server", Severity: Info,
	Summary:      "is not in the catalog",
	Fires:        "A package, URL or program that no catalog entry stands for.",
	Quiet:        "Known malware, which has its own rule, and entries that run nothing of their own.",
	Why:          "The catalog's other rules say nothing about it, which is not the same as finding it sound.",
	Advice:       "Check it with `mcpvet verify`, and add it to your own catalog entries.",
	SharedRemedy: "check each with mcpvet verify, and add those that you trust to your own catalog entries",
	entry: func(f *Facts, s *inventory.Server) []Finding {
		if _, found := s.InCatalog(f.Catalog); found || s.Command == "" && s.URL == "" {
			return nil
		}
		finding := Finding{Message: "the catalog does not know this server", Remedy: "if you trust it, add it to your own catalog entries"}
		if pkg := s.Launch.Package; pkg != nil && s.Endpoint() == "" {
			if _, malicious := f.advisories().Malware(*pkg); malicious {
				return nil
			}
			finding.Message = "the catalog does not know " + pkg.Name
			if t, err := target.OfPackage(*pkg); err == nil {
				if !pkg.Pinned {
					t.Version = ""
				}
				finding.Remedy = "check it with mcpvet verify " + t.String()
			}
		}
		return []Finding{finding}
	},
}
