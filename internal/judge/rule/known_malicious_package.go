package rule

import (
	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var knownMaliciousPackage = Rule{
	ID: "known-malicious-package", Severity: Critical, Traits: Malware | Hostile | OfLaunch,
	Summary: "runs a package that is listed as malware",
	Fires:   "A package that a built-in or stored advisory calls malware, by ecosystem, name and version. Unpinned, one that is malicious as a whole, or that may lead to a poisoned release.",
	Quiet:   "Sound releases of a package that was once hijacked, and the same name in another ecosystem.",
	Why:     "A server runs with all of your rights, and gets your credentials in its environment.",
	Advice:  "Remove the entry. If it ever ran, rotate every credential that it could read.",
	entry: func(f *Facts, s *inventory.Server) []Finding {
		var findings []Finding
		for _, use := range shellUses(s) {
			for _, pkg := range use.launch.Packages() {
				record, listed := f.advisories().Malware(pkg)
				if !listed {
					continue
				}
				finding := malware(record, pkg)
				finding.Pos = use.pos
				if use.launch == &s.Launch {
					finding.Pos = s.Word(pkg.Arg).Node.Pos
				}
				if !isInDoubt(record, pkg) {
					finding.Edits = []document.Edit{s.Removal()}
				}
				findings = append(findings, finding)
			}
		}
		return findings
	},
}

// isInDoubt reports whether the package may be a genuine one that runs a sound release.
func isInDoubt(record advisory.Advisory, pkg launch.Package) bool {
	return !pkg.Pinned && record.MayRun(pkg.Version)
}

func malware(record advisory.Advisory, pkg launch.Package) Finding {
	const rotate = ", and rotate every credential that it could read"
	what, remedy := " is malware", "remove the entry"+rotate
	switch {
	case isInDoubt(record, pkg):
		what, remedy = " is not pinned, and has poisoned releases", "mcpvet verify tells which release it runs; if that is one of them, remove the entry"+rotate
	case record.Hijacked && !pkg.Pinned:
		what, remedy = " led to a poisoned release when it was last verified", "remove the entry or pin a release that the advisory does not list"+rotate
	case record.Hijacked:
		what, remedy = " is a poisoned release", "move to a release that the advisory does not list"+rotate
	}
	return Finding{Subject: pkg.Key(), Message: pkg.Ecosystem + " " + nameAndVersion(pkg) + what + ": " + record.Source(), Remedy: remedy, Stored: record.Record != ""}
}

// Advised is what the advisories say of a package, wherever it runs.
func Advised(known *advisory.Known, pkg launch.Package) []Finding {
	var findings []Finding
	if record, listed := known.Malware(pkg); listed {
		findings = append(findings, knownMaliciousPackage.Complete(malware(record, pkg)))
	}
	if finding, vulnerable := flaws(known, pkg, nil); vulnerable {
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
