// Package advisory knows, without a network, a selection of MCP packages that are malware or have a published flaw,
// and how versions are ordered. Absence from the list means nothing.
package advisory

import (
	_ "embed" // for the list
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/mcpvet/mcpvet/internal/base/launch"
)

// rows holds one advisory a line. Each line starts with its package and ecosystem, in their canonical spelling,
// so that a look-up decodes only the rows it returns.
//
//go:embed advisories.jsonl
var rows string

// Advisory is one flaw or one malware report.
type Advisory struct {
	Ecosystem string `json:"ecosystem"`
	Package   string `json:"package"`
	Malicious bool   `json:"malicious"`
	// Hijacked marks a genuine package with a few poisoned releases. It is never malicious as a whole.
	Hijacked bool     `json:"hijacked"`
	IDs      []string `json:"ids"`
	// Severity is critical, high, medium or low, or "" when unknown.
	Severity string `json:"severity"`
	Summary  string `json:"summary"`
	URL      string `json:"url"`
	// Introduced and Fixed bound the affected versions; Fixed itself is sound, and "" leaves the range open.
	Introduced string `json:"introduced"`
	Fixed      string `json:"fixed"`
	// Versions, where set, are exactly the affected ones, and there is no range.
	Versions []string `json:"versions"`
	// ListeningOnly marks a flaw that a server has only while it serves HTTP.
	ListeningOnly bool `json:"listening_only"`
}

// For returns the advisories on a package, whatever their versions.
func For(ecosystem, name string) []Advisory {
	var found []Advisory
	for _, row := range rowsByName()[launch.CanonicalName(ecosystem, name)] {
		var a Advisory
		if err := json.Unmarshal([]byte(row), &a); err != nil {
			panic("the embedded advisories are damaged: " + err.Error())
		}
		if a.Ecosystem == ecosystem {
			found = append(found, a)
		}
	}
	return found
}

// Malware finds the report, if any, by which running the package would run malware. A pinned package is judged by its
// version. An unpinned one is malware only if it is so as a whole, which a hijacked package is not.
func Malware(pkg launch.Package) (Advisory, bool) {
	for _, a := range For(pkg.Ecosystem, pkg.Name) {
		if a.Condemns(pkg.Version, pkg.Pinned) {
			return a, true
		}
	}
	return Advisory{}, false
}

// Condemns is Malware for one advisory.
func (a Advisory) Condemns(version string, pinned bool) bool {
	if pinned {
		return a.Malicious && a.Affects(version)
	}
	return a.Malicious && !a.Hijacked
}

// rowsByName indexes the rows without decoding them, which would take a tenth of a scan. Each starts with its package.
var rowsByName = sync.OnceValue(func() map[string][]string {
	index := map[string][]string{}
	for row := range strings.Lines(rows) {
		name, _, _ := strings.Cut(strings.TrimPrefix(row, `{"package":"`), `"`)
		index[name] = append(index[name], row)
	}
	return index
})

// Affects reports whether an exact version is affected. A leading v or = is tolerated.
// Text that is no version is affected only by an advisory that covers every release.
func (a Advisory) Affects(version string) bool {
	if len(a.Versions) > 0 {
		return slices.ContainsFunc(a.Versions, func(listed string) bool {
			order, ok := Compare(a.Ecosystem, version, listed)
			return ok && order == 0
		})
	}
	// "0" precedes everything, even 0.0.0-alpha.
	if a.Introduced != "" && a.Introduced != "0" {
		if order, ok := Compare(a.Ecosystem, version, a.Introduced); !ok || order < 0 {
			return false
		}
	}
	return a.Fixed == "" || Before(a.Ecosystem, version, a.Fixed)
}

// Clears returns the lowest version, from the given one on, that none of the advisories affects, or "" if none is
// known. A later version is known only where an advisory names it as its fix.
func Clears(advisories []Advisory, version string) string {
	isClear := func(candidate string) bool {
		return !slices.ContainsFunc(advisories, func(a Advisory) bool { return a.Affects(candidate) })
	}
	if isClear(version) {
		return version
	}
	lowest := ""
	for _, a := range advisories {
		if Before(a.Ecosystem, version, a.Fixed) && isClear(a.Fixed) && (lowest == "" || Before(a.Ecosystem, a.Fixed, lowest)) {
			lowest = a.Fixed
		}
	}
	return lowest
}
