package rule

import (
	"fmt"

	"github.com/mcpvet/mcpvet/internal/model/advisory"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/target"
)

var catalogDrift = Rule{
	ID: "catalog-drift", Severity: Medium,
	Summary: "is pinned to a version other than the catalog's",
	Fires:   "A pinned version or digest that differs from the one the catalog pins.",
	Quiet:   "Unpinned packages, which have their own rule, and entries for which the catalog pins nothing.",
	Why:     "The catalog's hash and tool count describe its own version, not yours.",
	Advice:  "Pin the catalog's version, or move the catalog on with `mcpvet verify --update NAME`.",
	entry: ifCatalogued(func(_ *Facts, s *inventory.Server, e catalog.Entry) []Finding {
		pkg := s.Launch.Package
		if pkg == nil || !pkg.Pinned || e.Package == "" {
			return nil
		}
		own, errOwn := target.OfPackage(*pkg)
		listed, errListed := e.Target()
		have, want := own.Version, listed.Version
		if own.Digest != "" && listed.Digest != "" {
			have, want = own.Digest, listed.Digest
		}
		order, ordered := advisory.Compare(pkg.Ecosystem, have, want)
		if errOwn != nil || errListed != nil || have == "" || want == "" || want == "latest" || have == want || ordered && order == 0 {
			return nil
		}
		remedy := fmt.Sprintf("write %q", pkg.WithVersion(want))
		if order > 0 {
			remedy = "move the catalog on with mcpvet verify --update " + e.Name + ", or " + remedy
		}
		return []Finding{{
			Subject: pkg.Key(), Pos: s.Word(pkg.Arg).Node.Pos,
			Message: fmt.Sprintf("%s is at %s, and the catalog has %s", pkg.Name, have, want), Remedy: remedy,
			Command: onEntry(s, "update", "--to", want),
		}}
	}),
}
