package rule

import (
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var deprecatedServer = Rule{
	ID: "deprecated-server", Severity: Low,
	Summary: "is retired",
	Fires:   "An archived reference server, and with `--catalog` any server that has a successor, an archived repository or a withdrawn release.",
	Quiet:   "A server that merely has a low score. Without `--catalog`, one that `known-vulnerable-package` already reports.",
	Why:     "A retired server gets no more fixes.",
	Advice:  "Move to the successor that the finding names.",
	entry: func(f *Facts, s *inventory.Server) []Finding {
		if finding, deprecated := deprecatedInCatalog(f, s); deprecated {
			return []Finding{finding}
		}
		pkg := s.Launch.Package
		if pkg == nil {
			return nil
		}
		successor, archived := advisory.Archived(*pkg)
		if !archived || len(f.advisories().Against(pkg.Ecosystem, pkg.Name, pkg.Version)) > 0 {
			return nil
		}
		return []Finding{{Pos: s.Word(pkg.Arg).Node.Pos, Message: pkg.Name + " is archived, and gets no more fixes", Remedy: moveOn(successor)}}
	},
}

func deprecatedInCatalog(f *Facts, s *inventory.Server) (finding Finding, deprecated bool) {
	if f.Catalog == nil {
		return Finding{}, false
	}
	e, _ := s.InCatalog(f.Catalog)
	finding = Finding{Message: e.Runs() + " is deprecated", Remedy: "move to " + e.DeprecatedFor}
	if e.DeprecatedFor == "" {
		finding = Finding{Message: e.Runs() + " is " + e.Retired(), Remedy: moveOn("")}
	}
	if successor, err := f.Catalog.Get(e.DeprecatedFor); err == nil {
		finding.Remedy = moveOn(successor.Name)
	}
	// What a registry holds against one release says nothing of another.
	pkg := s.Launch.Package
	return finding, e.DeprecatedFor != "" || e.Archived || e.Withdrawn != "" && pkg != nil && (!pkg.Pinned || pkg.Version == e.Version)
}

// deadEnd reports whether a package is archived with a flaw in its last release, and words the way out.
func deadEnd(pkg launch.Package) (remedy string, isDeadEnd bool) {
	successor, archived := advisory.Archived(pkg)
	return moveOn(successor), archived && len(advisory.BuiltIn(pkg.Ecosystem, pkg.Name)) > 0
}

// moveOn points to a successor in the catalog, or for "" to a search.
func moveOn(successor string) string {
	if successor == "" {
		return "look for a maintained server with mcpvet search, or remove the entry"
	}
	return "move to " + successor + "; see mcpvet catalog show " + successor
}
