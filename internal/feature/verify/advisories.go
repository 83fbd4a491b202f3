package verify

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
	"github.com/mcpvet/mcpvet/internal/model/target"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

// askOSV sends one batch for all exact versions.
func (v Verifier) askOSV(ctx context.Context, jobs []*job) {
	if v.Offline || v.NoAudit {
		return
	}
	jobs = slices.DeleteFunc(slices.Clone(jobs), func(j *job) bool {
		return j.version == "" || j.target.Kind == target.OCI || len(j.embeddedMalware()) > 0
	})
	queries := make([]upstream.Query, len(jobs))
	for i, j := range jobs {
		queries[i] = j.query(j.version)
	}
	for i, answer := range v.Services.OSV.Query(ctx, queries) {
		jobs[i].answer = &answer
	}
}

func (j *job) query(version string) upstream.Query {
	return upstream.Query{Ecosystem: j.ecosystem(), Name: launch.CanonicalName(j.ecosystem(), j.target.Name), Version: version}
}

// applies holds a package that is malware, rather than hijacked, against every unpinned use of it.
func (j *job) applies(a advisory.Advisory) bool {
	return !j.isExact() && a.Condemns("", false) || j.version != "" && a.Affects(j.version)
}

func (j *job) embeddedMalware() []advisory.Advisory {
	return slices.DeleteFunc(advisory.For(j.ecosystem(), j.target.Name), func(a advisory.Advisory) bool { return !a.Malicious || !j.applies(a) })
}

// checkAdvisories adds a check for each flaw or report, however many ids it has, and says whether one is malware.
func (j *job) checkAdvisories() (malware bool) {
	embedded := advisory.For(j.ecosystem(), j.target.Name)
	before := len(j.result.Checks)
	var found []advisory.Advisory
	for _, a := range embedded {
		if j.applies(a) {
			found = merge(found, a)
		} else if a.Malicious && !a.Hijacked {
			j.add("advisories", Warn, "%s: other releases of this package are malware", a.IDs[0])
		}
	}
	var records []upstream.Record
	if j.answer != nil {
		records = j.applicable(j.answer.Records)
		if j.answer.Err != nil {
			j.add("advisories", Unverified, "%v", j.answer.Err)
		}
	}
	for _, r := range records {
		found = merge(found, advisory.Advisory{
			IDs: append([]string{r.ID}, r.Aliases...), Malicious: r.Malware(), Severity: r.Severity(), Summary: r.Headline(), URL: r.Link(),
		})
	}

	slices.SortStableFunc(found, func(a, b advisory.Advisory) int { return cmp.Compare(rank(b.Severity), rank(a.Severity)) })
	for _, a := range found {
		status, kind := CVE, cmp.Or(a.Severity, "severity unknown")
		if a.Malicious {
			status, kind, malware = Fail, "malware", true
		}
		detail := strings.TrimSuffix(a.IDs[0]+" ("+kind+"): "+a.Summary, ": ")
		j.result.Checks = append(j.result.Checks, Check{"advisories", status, clean(detail), a.Severity, clean(a.URL)})
	}
	switch {
	case len(found) > 0:
		j.result.Clears = j.clears(embedded, records)
		if j.result.Clears != "" {
			j.add("remedy", Note, "%s is the lowest version that clears these advisories", j.result.Clears)
		}
	case len(j.result.Checks) > before:
	case j.answer != nil:
		j.add("advisories", OK, "none in OSV or the embedded list")
	case len(embedded) > 0 && !launch.IsExact(j.ecosystem(), j.version):
		j.add("advisories", Note, "%s applies to some versions, and the exact one is unknown", embedded[0].IDs[0])
	case j.version != "" || j.result.Resolved.Digest != "":
		j.add("advisories", OK, "none in the embedded list; OSV was not asked")
	}
	return malware
}

// applicable drops, with a warning, malware records that name other versions and matched only by an open range.
func (j *job) applicable(records []upstream.Record) []upstream.Record {
	q := j.query(j.version)
	return slices.DeleteFunc(slices.Clone(records), func(r upstream.Record) bool {
		listed := r.Listed(q)
		spared := r.Malware() && len(listed) > 0 && !r.Affects(q)
		if spared {
			j.add("advisories", Warn, "%s covers this version only by an open range; the poisoned ones are %s", r.ID, strings.Join(listed, ", "))
		}
		return spared
	})
}

// merge adds an advisory, or folds it into the one that shares an id with it.
func merge(found []advisory.Advisory, a advisory.Advisory) []advisory.Advisory {
	for i := range found {
		if same := &found[i]; slices.ContainsFunc(a.IDs, func(id string) bool { return slices.Contains(same.IDs, id) }) {
			same.IDs, same.Malicious, same.Summary = slices.Concat(same.IDs, a.IDs), same.Malicious || a.Malicious, cmp.Or(same.Summary, a.Summary)
			if rank(a.Severity) > rank(same.Severity) {
				same.Severity = a.Severity
			}
			return found
		}
	}
	return append(found, a)
}

func rank(severity string) int {
	return slices.Index([]string{"low", "medium", "high", "critical"}, severity)
}

// clears prefers a published version, as an advisory's "fixed" is a bound and not always a release.
func (j *job) clears(embedded []advisory.Advisory, records []upstream.Record) string {
	var bounds []string
	for _, a := range embedded {
		if a.Malicious && !a.Hijacked {
			return ""
		}
		bounds = append(bounds, a.Fixed)
	}
	for _, r := range records {
		// Where we cannot see why a record applies, we cannot see where it stops.
		if !r.Affects(j.query(j.version)) {
			return ""
		}
		bounds = append(bounds, r.Fixes(j.query(j.version))...)
	}
	stable := slices.DeleteFunc(slices.Clone(j.published), func(version string) bool { return strings.Contains(version, "-") })
	for _, candidates := range [][]string{stable, bounds} {
		lowest := ""
		for _, version := range candidates {
			if j.before(j.version, version) && (lowest == "" || j.before(version, lowest)) && launch.IsExact(j.ecosystem(), version) &&
				!slices.ContainsFunc(embedded, func(a advisory.Advisory) bool { return a.Affects(version) }) &&
				!slices.ContainsFunc(records, func(r upstream.Record) bool { return r.Affects(j.query(version)) }) {
				lowest = version
			}
		}
		if lowest != "" {
			return lowest
		}
	}
	return ""
}
