package rule

import (
	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var knownMaliciousPackage = Rule{
	ID: "known-malicious-package", Severity: Critical, EvenIfOff: true,
	Summary: "runs a package that is listed as malware",
	Fires:   "A package on the embedded blocklist, by ecosystem, name and version, and any unpinned use of a package that is malicious as a whole.",
	Quiet:   "Sound releases of a package that was once hijacked, and the same name in another ecosystem.",
	Why:     "A server runs with all of your rights, and gets your credentials in its environment.",
	Advice:  "Remove the entry. If it ever ran, rotate every credential that it could read.",
	entry: func(_ *Facts, s *inventory.Server) []Finding {
		var findings []Finding
		for _, pkg := range s.Packages() {
			record, listed := advisory.Malware(pkg)
			if !listed {
				continue
			}
			what, remedy := " is malware", "remove the entry"
			if record.Hijacked {
				what, remedy = " is a poisoned release", "move to a release that the advisory does not list"
			}
			findings = append(findings, Finding{
				Subject: pkg.Key(), Pos: s.Word(pkg.Arg).Node.Pos,
				Message: pkg.Ecosystem + " " + nameAndVersion(pkg) + what + ": " + record.URL,
				Remedy:  remedy + ", and rotate every credential that it could read",
				Edits:   []document.Edit{s.Removal()},
			})
		}
		return findings
	},
}

func nameAndVersion(pkg launch.Package) string {
	if pkg.Version == "" {
		return pkg.Name
	}
	return pkg.Name + " " + pkg.Version
}
