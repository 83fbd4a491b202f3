package rule

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var knownVulnerablePackage = Rule{
	ID: "known-vulnerable-package", Severity: High, Traits: Flaw | OfLaunch,
	Summary: "runs a version with a known flaw",
	Fires:   "A pinned version inside a built-in or stored advisory, and any version of an archived reference server with a flaw. The severity is that of the worst advisory; it is medium where none is given, and at most that for a flaw of an HTTP mode that the entry does not use.",
	Quiet:   "Fixed versions, and other unpinned packages, whose version a scan cannot know.",
	Why:     "A pin keeps a flaw in place long after its fix is out.",
	Advice:  "Raise the pin, or move to the successor, as the finding says. The built-in list is a selection, and `mcpvet advisories update` adds to it.",
	entry: func(f *Facts, s *inventory.Server) []Finding {
		var findings []Finding
		for _, pkg := range s.Launch.Packages() {
			if finding, vulnerable := flaws(f.advisories(), pkg, s.Values); vulnerable {
				finding.Pos, finding.Repin = s.Word(pkg.Arg).Node.Pos, repinnable(s, pkg)
				findings = append(findings, finding)
			}
		}
		return findings
	},
}

// mayListen reports whether a setting hints that the server serves HTTP, and not only its client's pipes.
func mayListen(settings []client.Value) bool {
	return slices.ContainsFunc(settings, func(value client.Value) bool {
		text := withoutAddresses(strings.ToLower(value.Name + " " + value.Text))
		words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })
		return slices.ContainsFunc(words, func(word string) bool {
			return word == "http" || word == "sse" || strings.HasPrefix(word, "streamable")
		})
	})
}

var withoutAddresses = strings.NewReplacer("http://", "", "https://", "", "http_proxy", "").Replace

func flaws(known *advisory.Known, pkg launch.Package, settings []client.Value) (finding Finding, vulnerable bool) {
	successor, archived := advisory.Archived(pkg)
	// The newest release of an archived server is known: it is the last.
	if !pkg.Pinned && !archived {
		return Finding{}, false
	}
	records := known.For(pkg.Ecosystem, pkg.Name)
	var worst advisory.Advisory
	var ids []string
	for _, record := range records {
		if record.Malicious || !record.Affects(pkg.Version) {
			continue
		}
		severity := Medium
		_ = severity.UnmarshalText([]byte(record.Severity)) // an advisory without one stays medium
		if record.ListeningOnly && !mayListen(settings) {
			severity = min(severity, Medium)
		}
		if severity > finding.Severity {
			finding.Severity, worst = severity, record
		}
		if !slices.Contains(ids, record.IDs[0]) {
			ids, finding.Stored = append(ids, record.IDs[0]), finding.Stored || record.Record != ""
		}
	}
	if len(ids) == 0 {
		return Finding{}, false
	}
	finding.Subject, finding.Advisories = pkg.Key(), slices.Clone(ids)
	others := slices.DeleteFunc(ids, func(id string) bool { return id == worst.IDs[0] })
	finding.Message = nameAndVersion(pkg) + " has " + joinAnd(append(worst.IDs[:1:1], others...))
	if about := strings.Trim(worst.Summary+": "+worst.URL, ": "); about != "" {
		finding.Message += ". " + about
	}
	finding.Remedy = "no release fixes it yet: remove the entry, or switch it off"
	if !worst.IsOpen() && len(worst.Fixes()) == 0 {
		finding.Remedy = "move to a release that the advisory does not list; mcpvet update finds one"
	}
	if fixed := advisory.Clears(records, pkg.Version); fixed != "" {
		finding.Remedy = fmt.Sprintf("write %q or a later version", pkg.WithVersion(fixed))
	} else if archived {
		finding.Remedy = "it is archived: " + moveOn(successor)
	}
	return finding, true
}
