package rule

import (
	"fmt"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var knownVulnerablePackage = Rule{
	ID: "known-vulnerable-package", Severity: High, Traits: Flaw,
	Summary: "is pinned to a version with a known flaw",
	Fires:   "A pinned version inside an embedded advisory. The severity is that of the worst advisory, or medium where none is given.",
	Quiet:   "Fixed versions, and unpinned packages, whose version a scan cannot know.",
	Why:     "A pin keeps a flaw in place long after its fix is out.",
	Advice:  "Raise the pin to the version that the finding names. The embedded list is a selection, so silence proves nothing.",
	entry: func(_ *Facts, s *inventory.Server) []Finding {
		var findings []Finding
		for _, pkg := range s.Launch.Packages() {
			if finding, vulnerable := flaws(pkg); vulnerable {
				finding.Pos, finding.Repin = s.Word(pkg.Arg).Node.Pos, repinnable(s, pkg)
				findings = append(findings, finding)
			}
		}
		return findings
	},
}

func flaws(pkg launch.Package) (finding Finding, vulnerable bool) {
	if !pkg.Pinned {
		return Finding{}, false
	}
	records := advisory.For(pkg.Ecosystem, pkg.Name)
	var worst advisory.Advisory
	var ids []string
	for _, record := range records {
		if record.Malicious || !record.Affects(pkg.Version) {
			continue
		}
		severity := Medium
		_ = severity.UnmarshalText([]byte(record.Severity)) // an advisory without one stays medium
		if severity > finding.Severity {
			finding.Severity, worst = severity, record
		}
		if !slices.Contains(ids, record.IDs[0]) {
			ids = append(ids, record.IDs[0])
		}
	}
	if len(ids) == 0 {
		return Finding{}, false
	}
	finding.Subject, finding.Advisories = pkg.Key(), slices.Clone(ids)
	others := slices.DeleteFunc(ids, func(id string) bool { return id == worst.IDs[0] })
	finding.Message = fmt.Sprintf("%s has %s. %s: %s", nameAndVersion(pkg), joinAnd(append(worst.IDs[:1:1], others...)), worst.Summary, worst.URL)
	finding.Remedy = "no release fixes it yet: remove the entry, or switch it off"
	if fixed := advisory.Clears(records, pkg.Version); fixed != "" {
		finding.Remedy = fmt.Sprintf("write %q or a later version", pkg.WithVersion(fixed))
	}
	return finding, true
}
