package upstream

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	cvss "github.com/pandatix/go-cvss/31"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
)

// Record is an advisory in OSV's format.
type Record struct {
	ID        string     `json:"id"`
	Aliases   []string   `json:"aliases,omitempty"`
	Summary   string     `json:"summary,omitempty"`
	Details   string     `json:"details,omitempty"`
	Withdrawn string     `json:"withdrawn,omitempty"`
	Scores    []Score    `json:"severity,omitempty"`
	Affected  []Affected `json:"affected,omitempty"`
	Specific  struct {
		Severity looseText `json:"severity"`
	} `json:"database_specific,omitzero"`
}

// Score holds a CVSS vector, not a number.
type Score struct {
	Vector string `json:"score"`
}

// Affected is some of the affected versions of one package.
type Affected struct {
	Package  RecordPackage `json:"package"`
	Versions []string      `json:"versions,omitempty"`
	Ranges   []Range       `json:"ranges,omitempty"`
}

// RecordPackage names a package as OSV does, with the ecosystem npm or PyPI.
type RecordPackage struct {
	Ecosystem string `json:"ecosystem"`
	Name      string `json:"name"`
}

// Range is a list of events, each with one member: introduced, fixed, last_affected or limit.
type Range struct {
	Type   string              `json:"type"`
	Events []map[string]string `json:"events"`
}

// Headline is the summary or, as PyPI's own records have none, the first line of the details.
func (r Record) Headline() string {
	first, _, _ := strings.Cut(strings.TrimSpace(r.Details), "\n")
	return cmp.Or(r.Summary, first)
}

// Link is the record's page, for people.
func (r Record) Link() string { return osvPages + url.PathEscape(r.ID) }

// Malware reports whether the record, under any of its ids, is a report of malware.
func (r Record) Malware() bool { return isMalware(r.ID) || slices.ContainsFunc(r.Aliases, isMalware) }

func isMalware(id string) bool { return strings.HasPrefix(id, "MAL-") }

// Severity is critical, high, medium or low, or "" when unknown. GitHub's label is preferred to a CVSS 3 vector.
func (r Record) Severity() string {
	if r.Malware() {
		return "critical"
	}
	switch label := strings.ToLower(string(r.Specific.Severity)); label {
	case "critical", "high", "medium", "low":
		return label
	case "moderate":
		return "medium"
	}
	for _, score := range r.Scores {
		// A 3.0 vector has the same base metrics as 3.1.
		if vector, err := cvss.ParseVector(strings.Replace(score.Vector, "CVSS:3.0/", "CVSS:3.1/", 1)); err == nil {
			rating, _ := cvss.Rating(max(vector.BaseScore(), 0.1)) // there is no severity below low
			return strings.ToLower(rating)
		}
	}
	return ""
}

func (r Record) about(q Query) []Affected {
	return slices.DeleteFunc(slices.Clone(r.Affected), func(a Affected) bool {
		return a.Package.Ecosystem != osvEcosystem(q.Ecosystem) ||
			launch.CanonicalName(q.Ecosystem, a.Package.Name) != launch.CanonicalName(q.Ecosystem, q.Name)
	})
}

// Listed gives the versions of the query's package that the record names one by one.
func (r Record) Listed(q Query) []string {
	var listed []string
	for _, affected := range r.about(q) {
		listed = append(listed, affected.Versions...)
	}
	return listed
}

// Fixes gives the versions of the query's package at which a range ends.
func (r Record) Fixes(q Query) []string {
	var fixes []string
	for _, span := range r.ranges(q) {
		for _, event := range span.Events {
			if event["fixed"] != "" {
				fixes = append(fixes, event["fixed"])
			}
		}
	}
	return fixes
}

func (r Record) ranges(q Query) []Range {
	var ranges []Range
	for _, affected := range r.about(q) {
		ranges = append(ranges, affected.Ranges...)
	}
	return slices.DeleteFunc(ranges, func(span Range) bool { return span.Type == "GIT" })
}

// Affects reports whether the version is listed or inside a range. For malware with a list only the list counts,
// since some such records add an open range that would condemn every release of a genuine package.
func (r Record) Affects(q Query) bool {
	listed := r.Listed(q)
	if len(listed) > 0 && (advisory.Advisory{Ecosystem: q.Ecosystem, Versions: listed}).Affects(q.Version) {
		return true
	}
	if len(listed) > 0 && r.Malware() {
		return false
	}
	return slices.ContainsFunc(r.ranges(q), func(span Range) bool { return span.contains(q) })
}

func (span Range) contains(q Query) bool {
	order := func(a, b string) int {
		if a == "0" || b == "0" {
			return cmp.Compare(a, b)
		}
		order, _ := advisory.Compare(q.Ecosystem, a, b)
		return order
	}
	at := func(event map[string]string) string {
		return event["introduced"] + event["fixed"] + event["last_affected"] + event["limit"]
	}
	events := slices.Clone(span.Events)
	slices.SortStableFunc(events, func(a, b map[string]string) int { return order(at(a), at(b)) })
	var affected, limited, belowLimit bool
	for _, event := range events {
		switch since := order(q.Version, at(event)); {
		case event["introduced"] != "" && since >= 0:
			affected = true
		case event["fixed"] != "" && since >= 0, event["last_affected"] != "" && since > 0:
			affected = false
		case event["limit"] != "":
			limited, belowLimit = true, belowLimit || since < 0 || event["limit"] == "*"
		}
	}
	return affected && (!limited || belowLimit)
}
