package rule

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/typo"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var lookalikePackage = Rule{
	ID: "lookalike-package", Severity: High, Traits: Hostile,
	Summary: "is one slip away from a well-known server",
	Fires:   "A name one typing slip away from a well-known server's, or that name under a near-identical scope.",
	Quiet:   "Well-known names themselves, names too short to tell (x-mcp and nx-mcp), and names that differ in another product's name (ecs and eks, chrome and chroma, gworkspace and workspace).",
	Why:     "Attackers publish under names that people mistype.",
	Advice:  "Check the name against the server's own documentation.",
	entry: func(f *Facts, s *inventory.Server) []Finding {
		var findings []Finding
		for _, pkg := range s.Launch.Packages() {
			genuine := imitated(pkg)
			if genuine == "" {
				continue
			}
			// Malware has the graver finding.
			if _, malicious := f.advisories().Malware(pkg); !malicious {
				findings = append(findings, Finding{
					Subject: pkg.Key(), Pos: s.Word(pkg.Arg).Node.Pos,
					Message: fmt.Sprintf("%s looks like the well-known %s, and is another package", pkg.Name, genuine),
					Remedy:  fmt.Sprintf("write %q, unless you meant this one", genuine),
					Command: reinstallPackage(s, pkg, genuine),
				})
			}
		}
		return findings
	},
}

// A splitName is a canonical name, whole and in its parts.
type splitName struct{ whole, owner, base string }

func split(ecosystem, name string) splitName {
	name = launch.CanonicalName(ecosystem, name)
	i := strings.LastIndexByte(name, '/')
	return splitName{name, strings.TrimPrefix(name[:max(i, 0)], "@"), name[i+1:]}
}

type wellKnownName struct {
	spelled string
	splitName
}

var wellKnownNames = sync.OnceValue(func() map[string][]wellKnownName {
	names := map[string][]wellKnownName{}
	for _, ecosystem := range []string{launch.NPM, launch.PyPI, launch.OCI} {
		spellings := catalog.WellKnown(ecosystem)
		names[ecosystem] = make([]wellKnownName, 0, len(spellings))
		for _, name := range spellings {
			names[ecosystem] = append(names[ecosystem], wellKnownName{name, split(ecosystem, name)})
		}
	}
	return names
})

func imitated(pkg launch.Package) string {
	if pkg.Ecosystem == launch.Git {
		// Without its @, npx takes a scoped name for a GitHub repository.
		if scoped := "@" + pkg.Spec; slices.Contains(catalog.WellKnown(launch.NPM), scoped) {
			return scoped
		}
		return ""
	}
	name := split(pkg.Ecosystem, pkg.Name)
	found := ""
	for _, genuine := range wellKnownNames()[pkg.Ecosystem] {
		if genuine.whole == name.whole {
			return ""
		}
		if found == "" && resembles(name, genuine.splitName) {
			found = genuine.spelled
		}
	}
	if found == "" {
		return ""
	}
	// A built-in advisory may show the package to be a genuine one. Anyone can have a flaw published.
	listed := advisory.BuiltIn(pkg.Ecosystem, pkg.Name)
	if len(listed) > 0 && !slices.ContainsFunc(listed, func(a advisory.Advisory) bool { return a.Malicious && !a.Hijacked }) {
		return ""
	}
	return found
}

func resembles(name, genuine splitName) bool {
	// No slip adds more than "-official".
	if difference := len(name.whole) - len(genuine.whole); difference > 9 || difference < -9 {
		return false
	}
	switch {
	case name.owner == "" && genuine.owner == "":
		return isSlip(name.whole, genuine.whole)
	case name.owner == genuine.owner:
		// Only its owner can publish in a scope, so a slip there is no trap; but it names nothing either.
		return isSlip(name.base, genuine.base) && len(genuine.base) >= 10
	}
	return name.base == genuine.base && name.owner != "" && genuine.owner != "" && isNearOwner(name.owner, genuine.owner)
}

var withoutSigns = strings.NewReplacer("-", "", "_", "", ".", "").Replace

func isNearOwner(owner, genuine string) bool {
	owner, genuine = withoutSigns(owner), withoutSigns(genuine)
	if owner == genuine {
		return true
	}
	// Short scopes lie close together by chance.
	const shortest = 5
	_, oneSlip := typo.At(owner, genuine)
	extra, extended := strings.CutPrefix(owner, genuine)
	return len(genuine) >= shortest && (oneSlip || extended && (len(extra) <= 2 || extra == "official") || confusable(owner) == confusable(genuine))
}

// isSlip reports whether name is a mistyped genuine, rather than another product's name.
func isSlip(name, genuine string) bool {
	at, oneSlip := typo.At(name, genuine)
	if !oneSlip {
		return name != genuine && len(name)-len(genuine) == 1 && confusable(name) == confusable(genuine)
	}
	word, genuineWord := wordAt(name, at), wordAt(genuine, at)
	swapped := len(name) == len(genuine) && at+1 < len(name) && name[at+1] != genuine[at+1]
	const shortName = 4
	switch {
	case isOwnWord(word):
		return false
	case genuineWord == "mcp" || strings.ReplaceAll(name, "-", "") == strings.ReplaceAll(genuine, "-", "") || confusable(name) == confusable(genuine):
		return true
	case len(genuineWord) < shortName && len(genuine) <= len("abc-mcp"):
		// Names this short lie close together by chance.
		return false
	case swapped:
		return true
	case len(genuineWord) <= shortName && len(name) == len(genuine):
		return false
	case len(word) > 2 && word[1:] == genuineWord && word[0] != word[1]:
		// A letter in front makes a product's name, as in gworkspace.
		return false
	}
	return len(genuineWord) >= shortName || hasDoubled(word)
}

// isOwnWord lists words and products that lie one slip from a word of a well-known name.
func isOwnWord(word string) bool {
	return slices.Contains([]string{"chrome", "db", "mssql", "map", "mvp", "gist", "stack", "timer"}, word)
}

func hasDoubled(word string) bool {
	for i := 1; i < len(word); i++ {
		if word[i] == word[i-1] {
			return true
		}
	}
	return false
}

func wordAt(name string, at int) string {
	at = min(at, len(name))
	start := strings.LastIndexAny(name[:at], "-_.") + 1
	return name[start : at+strings.IndexAny(name[at:]+"-", "-_.")]
}

// confusable folds together what looks alike in print.
var confusable = strings.NewReplacer("rn", "m", "0", "o", "1", "l", "i", "l", "_", "-", ".", "-").Replace
