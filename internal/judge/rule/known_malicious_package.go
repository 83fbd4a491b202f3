package rule

import (
	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var knownMaliciousPackage = Rule{
	ID: "known-malicious-package", Severity: Critical, Traits: Malware | Hostile,
	Summary: "runs a package that is listed as malware",
	Fires:   "A package on the embedded blocklist, by ecosystem, name and version, and any unpinned use of a package that is malicious as a whole.",
	Quiet:   "Sound releases of a package that was once hijacked, and the same name in another ecosystem.",
	Why:     "A server runs with all of your rights, and gets your credentials in its environment.",
	Advice:  "Remove the entry. If it ever ran, rotate every credential that it could read.",
	entry: func(_ *Facts, s *inventory.Server) []Finding {
		var findings []Finding
		for _, pkg := range s.Launch.Packages() {
			if finding, listed := malware(pkg); listed {
				finding.Pos, finding.Edits = s.Word(pkg.Arg).Node.Pos, []document.Edit{s.Removal()}
				findings = append(findings, finding)
			}
		}
		return findings
	},
}

func malware(pkg launch.Package) (finding Finding, listed bool) {
	record, listed := advisory.Malware(pkg)
	if !listed {
		return Finding{}, false
	}
	what, remedy := " is malware", "remove the entry"
	if record.Hijacked {
		what, remedy = " is a poisoned release", "move to a release that the advisory does not list"
	}
	return Finding{
		Subject: pkg.Key(), Message: pkg.Ecosystem + " " + nameAndVersion(pkg) + what + ": " + record.URL,
		Remedy: remedy + ", and rotate every credential that it could read",
	}, true
}

// Advised is what the advisories say of a package, wherever it runs.
func Advised(pkg launch.Package) []Finding {
	var findings []Finding
	if finding, listed := malware(pkg); listed {
		findings = append(findings, knownMaliciousPackage.Complete(finding))
	}
	if finding, vulnerable := flaws(pkg, nil); vulnerable {
		findings = append(findings, knownVulnerablePackage.Complete(finding))
	}
	return findings
}

func nameAndVersion(pkg launch.Package) string {
	if pkg.Version == "" {
		return pkg.Name
	}
	return pkg.Name + " " + pkg.Version
}
