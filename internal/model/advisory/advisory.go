// Package advisory knows, without a network, which packages are malware or have a published flaw, and how versions are
// ordered. A selection is built in, and a store adds what was fetched or imported since. Absence from both means nothing.
package advisory

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Advisory is one flaw or one malware report, as far as it concerns one package.
type Advisory struct {
	Ecosystem string `json:"ecosystem,omitempty"`
	Package   string `json:"package,omitempty"`
	Malicious bool   `json:"malicious,omitempty"`
	// Hijacked marks a package of which only some releases are poisoned. It is never malicious as a whole.
	Hijacked bool     `json:"hijacked,omitempty"`
	IDs      []string `json:"ids"`
	// Severity is critical, high, medium or low, or "" when unknown.
	Severity string `json:"severity,omitempty"`
	Summary  string `json:"summary,omitempty"`
	URL      string `json:"url,omitempty"`
	// Versions and Spans together are the affected versions.
	Versions []string `json:"versions,omitempty"`
	Spans    []Span   `json:"spans,omitempty"`
	// ListeningOnly marks a flaw that a server has only while it serves HTTP.
	ListeningOnly bool `json:"listening_only,omitempty"`

	// Record is the id of the OSV record that it comes from, and "" if it is built in.
	Record string `json:"-"`
	// Narrowed is set where a record's open range is left out, as the built-in list knows the package to be genuine.
	Narrowed bool `json:"-"`
	// isGenuine is set where the built-in list has weighed this very report, and found later releases sound.
	isGenuine bool
	modified  time.Time
	// sightings are those of a hijacked package.
	sightings []sighting
}

// Span is a run of versions. Fixed itself is sound, and Last is not. Without either, the span is open.
type Span struct {
	Introduced string `json:"introduced,omitempty"`
	Fixed      string `json:"fixed,omitempty"`
	Last       string `json:"last,omitempty"`
}

// A sighting is the release that a registry gave for a tag or a range.
type sighting struct {
	Spec    string `json:"spec"`
	Version string `json:"version"`
	at      time.Time
}

func (s Span) isOpen() bool { return s.Fixed == "" && s.Last == "" }

func (s Span) holds(ecosystem, version string) bool {
	// "0" precedes everything, even 0.0.0-alpha.
	if s.Introduced != "" && s.Introduced != "0" {
		if order, ok := Compare(ecosystem, version, s.Introduced); !ok || order < 0 {
			return false
		}
	}
	if s.Last != "" {
		order, ok := Compare(ecosystem, version, s.Last)
		return ok && order <= 0
	}
	return s.Fixed == "" || Before(ecosystem, version, s.Fixed)
}

// Affects reports whether an exact version is affected. A leading v or = is tolerated.
// Text that is no version is affected only by an advisory that lists it or covers every release.
func (a Advisory) Affects(version string) bool {
	return slices.ContainsFunc(a.Spans, func(s Span) bool { return s.holds(a.Ecosystem, version) }) ||
		slices.ContainsFunc(a.Versions, func(listed string) bool {
			order, ok := Compare(a.Ecosystem, version, listed)
			return version == listed || ok && order == 0
		})
}

// IsOpen reports whether releases that are yet to come are affected.
func (a Advisory) IsOpen() bool { return slices.ContainsFunc(a.Spans, Span.isOpen) }

// Fixes gives the versions at which a span ends.
func (a Advisory) Fixes() []string {
	var fixes []string
	for _, s := range a.Spans {
		if s.Fixed != "" {
			fixes = append(fixes, s.Fixed)
		}
	}
	return fixes
}

// IsSame reports whether two advisories share an id.
func (a Advisory) IsSame(other Advisory) bool {
	return slices.ContainsFunc(a.IDs, func(id string) bool { return slices.Contains(other.IDs, id) })
}

// Source is where to read more: the page, or else the id.
func (a Advisory) Source() string {
	id := cmp.Or(a.Record, a.IDs[0])
	if a.Record != "" && !strings.Contains(a.URL, id) {
		return strings.TrimSpace(id + " " + a.URL)
	}
	return a.URL
}

// Condemns reports whether to run that version would be to run malware. An unpinned package is malware if it is so as
// a whole, if its tag or range was last seen to lead to a poisoned release, or if it MayRun one.
func (a Advisory) Condemns(version string, pinned bool) bool {
	if !a.Malicious || pinned {
		return a.Malicious && a.Affects(version)
	}
	seen, isSeen := a.sightingOf(version)
	return !a.Hijacked || isSeen && a.Affects(seen.Version) || a.MayRun(version)
}

// MayRun reports whether a tag or range could lead to a poisoned release, with nothing to say that it does or does not.
// Most records that only list versions are of packages that have no others.
func (a Advisory) MayRun(spec string) bool {
	seen, isSeen := a.sightingOf(spec)
	if !a.Hijacked || a.Record == "" || a.isGenuine || len(a.Fixes()) > 0 || isSeen && (a.Affects(seen.Version) || !seen.at.Before(a.modified)) {
		return false
	}
	wanted, err := systemOf(a.Ecosystem).ParseConstraint(spec)
	return spec == "" || err != nil || len(a.Spans) > 0 || slices.ContainsFunc(a.Versions, wanted.Match)
}

func (a Advisory) sightingOf(spec string) (sighting, bool) {
	at := slices.IndexFunc(a.sightings, func(s sighting) bool { return s.Spec == cmp.Or(spec, "latest") })
	if at < 0 {
		return sighting{}, false
	}
	return a.sightings[at], true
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
		for _, fixed := range a.Fixes() {
			if Before(a.Ecosystem, version, fixed) && isClear(fixed) && (lowest == "" || Before(a.Ecosystem, fixed, lowest)) {
				lowest = fixed
			}
		}
	}
	return lowest
}
