package verify

import (
	"time"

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

// checkRelease says which version was found, and whether it is very new. published is zero if unknown.
// passed is the version that the launcher passes over, with the reason, or "".
func (j *job) checkRelease(published time.Time, passed string) {
	switch {
	case j.isExact():
		j.add("release", OK, "%s is published", j.version)
	case passed != "":
		j.add("release", Note, "its launcher picks %s, as %s", j.version, passed)
	case j.target.Version == "":
		j.add("release", OK, "the latest version is %s", j.version)
	default:
		j.add("release", OK, "%s now means %s", j.target.Version, j.version)
	}
	if !published.IsZero() && j.Now().Sub(published) < young {
		j.add("age", Note, "published on %s, under 7 days ago", published.UTC().Format(time.DateOnly))
	}
}
