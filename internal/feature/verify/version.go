package verify

import (
	"strings"
	"time"

	"deps.dev/util/semver"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
	"github.com/mcpvet/mcpvet/internal/model/target"
)

// young is the age under which a release gets a note: most poisoned ones are found within days.
const young = 7 * 24 * time.Hour

func (j *job) ecosystem() string { return string(j.target.Kind) }

func (j *job) isExact() bool { return launch.IsExact(j.ecosystem(), j.target.Version) }

func (j *job) before(a, b string) bool { return advisory.Before(j.ecosystem(), a, b) }

// same reports whether two spellings name one version, as 1.0 and 1.0.0 do on PyPI. An image's tags are just text.
func (j *job) same(a, b string) bool {
	order, ok := advisory.Compare(j.ecosystem(), a, b)
	return a == b || ok && order == 0 && j.target.Kind != target.OCI
}

// inRange picks as installers do: the latest version if it fits the target's range, else the highest that does, or "".
func (j *job) inRange(latest string) string {
	system, wanted := semver.NPM, j.target.Version
	if j.target.Kind == target.PyPI {
		system = semver.PyPI
		if !strings.ContainsAny(wanted[:1], "<>=!~") {
			wanted = "==" + wanted
		}
	}
	constraint, err := system.ParseConstraint(wanted)
	if err != nil {
		return ""
	}
	if constraint.Match(latest) {
		return latest
	}
	highest := ""
	for _, version := range j.published {
		if constraint.Match(version) && (highest == "" || j.before(highest, version)) {
			highest = version
		}
	}
	return highest
}

// checkRelease says which version was found, and whether it is very new. published is zero if unknown.
func (j *job) checkRelease(published time.Time) {
	switch {
	case j.isExact():
		j.add("release", OK, "%s is published", j.version)
	case j.target.Version == "":
		j.add("release", OK, "the latest version is %s", j.version)
	default:
		j.add("release", OK, "%s now means %s", j.target.Version, j.version)
	}
	if !published.IsZero() && j.Now().Sub(published) < young {
		j.add("age", Note, "published on %s, under 7 days ago", published.UTC().Format(time.DateOnly))
	}
}
