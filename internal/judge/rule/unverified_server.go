package rule

import (
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var unverifiedServer = Rule{
	ID: "unverified-server", Severity: Medium,
	Summary: "runs a package whose hash was never checked",
	Fires:   "A package or image whose catalog entry is a `candidate`.",
	Quiet:   "Hosted servers and local programs, which have no artifact to check.",
	Why:     "With no hash on record, nobody would notice if that version's bytes changed.",
	Advice:  "Run `mcpvet verify --update TARGET`, which checks the package and stores its hash.",
	entry: ifCatalogued(func(_ *Facts, _ *inventory.Server, e catalog.Entry) []Finding {
		if e.Package == "" || e.Trust == catalog.Verified {
			return nil
		}
		// By name it would also move the pin, and leave this entry behind.
		subject := e.Name
		if t, err := e.Target(); err == nil && launch.IsExact(e.Ecosystem, e.Version) {
			subject = t.String()
		}
		message := "the catalog has no checked hash for " + e.Package
		if e.Integrity != "" {
			message = "the catalog has " + e.Package + " only as a candidate"
		}
		return []Finding{{Message: message, Remedy: "mcpvet verify --update " + subject}}
	}),
}
