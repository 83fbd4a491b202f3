package verify

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
	"github.com/mcpvet/mcpvet/internal/model/target"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

// maxReleases bounds how many of a package's later releases are looked at.
const maxReleases = 100

// Offer is what a registry has in place of a pin. Nothing is downloaded for it, so it is not verified yet.
type Offer struct {
	// To is the release to move to, and zero where there is none.
	To target.Target
	// Notes tell of releases that were passed over, or taken although they are young. They are masked.
	Notes []string
	// Unordered is set for a pin that no other can be compared with, such as an image's tag that is a commit.
	Unordered bool
	// Err is why it is unknown whether there is a later release.
	Err error
}

// Offers finds for each pin the newest stable release that is at least minAge old, or a younger one that clears a flaw.
func (v Verifier) Offers(ctx context.Context, pins []Subject, minAge time.Duration) []Offer {
	searches := make([]*search, len(pins))
	for i, pin := range pins {
		searches[i] = &search{job: job{Verifier: &v, Subject: pin}, minAge: minAge}
	}
	each(searches, func(s *search) { s.Err = s.find(ctx) })
	flaws := v.flawsAround(ctx, searches)
	offers := make([]Offer, len(pins))
	for i, s := range searches {
		s.weighYoung(flaws)
		offers[i] = s.Offer
	}
	return offers
}

// search is one pin on its way to an offer.
type search struct {
	job
	Offer
	minAge time.Duration
	// young holds the releases that are too young, newest first.
	young []release
}

type release struct {
	target.Target
	// published is zero if unknown.
	published time.Time
	// objection says why it is not to be taken, to follow "it".
	objection string
}

func (s *search) notef(format string, args ...any) {
	s.Notes = append(s.Notes, clean(fmt.Sprintf(format, args...)))
}

func (s *search) at(version string) target.Target {
	return target.Target{Kind: s.target.Kind, Name: s.target.Name, Version: version}
}

// walk goes down from the newest of the later versions to the first that can be taken.
func (s *search) walk(versions []string, describe func(version string) (release, error)) error {
	versions = slices.DeleteFunc(versions, func(version string) bool { return !s.succeeds(version) })
	slices.SortFunc(versions, func(a, b string) int {
		order, _ := advisory.Compare(s.ecosystem(), b, a)
		return cmp.Or(order, cmp.Compare(a, b))
	})
	for i, version := range versions {
		if i == maxReleases {
			return fmt.Errorf("none of its %d newest releases can be taken; name one with --to", maxReleases)
		}
		r, err := describe(version)
		if err != nil {
			return err
		}
		if _, listed := s.Known().Malware(launch.Package{Ecosystem: s.ecosystem(), Name: r.Name, Version: version, Pinned: true}); listed {
			r.objection = "is malware"
		}
		if r.objection != "" && i == 0 {
			s.notef("%s is skipped, as it %s", version, r.objection)
		}
		if r.objection != "" {
			continue
		}
		s.consider(r)
		if s.To.Name != "" {
			break
		}
	}
	return nil
}

// succeeds reports whether a version, which the registry wrote, is a later release of the pin's own series.
func (s *search) succeeds(version string) bool {
	ecosystem, current := s.ecosystem(), s.target.Version
	if !s.before(current, version) || !launch.IsExact(ecosystem, version) || advisory.IsPrerelease(ecosystem, version) {
		return false
	}
	parsed, err := target.Parse(s.at(version).String())
	return err == nil && parsed.Version == version && advisory.Series(ecosystem, version) == advisory.Series(ecosystem, current)
}

func (s *search) consider(r release) {
	switch {
	case s.minAge == 0:
	case r.published.IsZero():
		s.notef("%s has no date, so --min-age cannot hold it back", Release(r.Target))
	case s.Now().Sub(r.published) < s.minAge:
		s.young = append(s.young, r)
		return
	}
	s.To = r.Target
}

// Release is a version or tag, with the start of its digest if it has one.
func Release(t target.Target) string {
	digest := t.Digest[:min(len(t.Digest), len("sha256:")+12)]
	if t.Version != "" && digest != "" {
		return t.Version + "@" + digest
	}
	return t.Version + digest
}

// flawsAround counts the advisories on each young release, and on what would run in its place.
func (v Verifier) flawsAround(ctx context.Context, searches []*search) map[target.Target]int {
	flaws := map[target.Target]int{}
	var queries []upstream.Query
	var answered []func(upstream.Answer)
	for _, s := range searches {
		if len(s.young) == 0 || s.Err != nil {
			continue
		}
		for _, r := range append(slices.Clip(s.young), release{Target: cmp.Or(s.To, s.target)}) {
			flaws[r.Target] = s.countFlaws(r.Version, nil)
			if v.NoAudit || r.Kind == target.OCI {
				continue
			}
			queries = append(queries, s.query(r.Version))
			answered = append(answered, func(answer upstream.Answer) {
				flaws[r.Target] = s.countFlaws(r.Version, answer.Records)
				s.Err = cmp.Or(s.Err, answer.Err)
			})
		}
	}
	if len(queries) > 0 {
		for i, answer := range v.Services.OSV.Query(ctx, queries) {
			answered[i](answer)
		}
	}
	return flaws
}

func (s *search) countFlaws(version string, matched []advisory.Record) int {
	for i, r := range matched {
		matched[i] = r.Confirmed(s.ecosystem(), s.target.Name, version)
	}
	var found []advisory.Advisory
	for _, a := range s.Known().Against(s.ecosystem(), s.target.Name, version, matched...) {
		found = merge(found, a)
	}
	return len(found)
}

// weighYoung takes the lowest of the young releases that has the fewest flaws, if that is fewer than without it.
func (s *search) weighYoung(flaws map[target.Target]int) {
	if s.Err != nil {
		s.To = target.Target{}
		return
	}
	if len(s.young) == 0 {
		return
	}
	aged := s.To
	for _, r := range slices.Backward(s.young) {
		if flaws[r.Target] < flaws[cmp.Or(s.To, s.target)] {
			s.To = r.Target
		}
	}
	if s.To != aged {
		s.notef("%s is younger than --min-age, and is taken as it clears a flaw", Release(s.To))
	}
	if newest := s.young[0]; newest.Target != s.To {
		s.notef("%s of %s is skipped, as it is younger than --min-age", Release(newest.Target), newest.published.UTC().Format(time.DateOnly))
	}
}
