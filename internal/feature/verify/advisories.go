package verify

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
)

// advisories are all those on the subject's package: built in, stored, and in OSV's answer.
func (j *job) advisories() []advisory.Advisory {
	if j.answer == nil {
		return j.Known().For(j.ecosystem(), j.target.Name, j.seen...)
	}
	return j.Known().For(j.ecosystem(), j.target.Name, slices.Concat(j.answer.Records, j.seen)...)
}

// applies holds a package that is malware, rather than hijacked, against every unpinned use of it.
func (j *job) applies(a advisory.Advisory) bool {
	if j.version == "" {
		return a.Condemns(j.target.Version, false)
	}
	return a.Affects(j.version) || !j.isExact() && a.Malicious && !a.Hijacked
}

// isListedMalware goes by the built-in list alone. What is stored may have been withdrawn, or mended by a new release.
func (j *job) isListedMalware() bool {
	return slices.ContainsFunc(j.advisories(), func(a advisory.Advisory) bool {
		return a.Malicious && a.Record == "" && (j.version != "" || !a.Hijacked) && j.applies(a)
	})
}

// checkAdvisories adds a check for each flaw or report, however many ids it has, and says whether one is malware.
func (j *job) checkAdvisories() (malware bool) {
	all, before := j.advisories(), len(j.result.Checks)
	var found []advisory.Advisory
	for _, a := range all {
		if j.applies(a) {
			found = merge(found, a)
		}
	}
	j.checkSpared(all, found)
	if j.answer != nil && j.answer.Err != nil {
		j.add("advisories", Unverified, "%v", j.answer.Err)
	}
	if err := j.Known().Err(); err != nil {
		j.add("advisories", Unverified, "%v", err)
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
		j.result.Clears = j.clears(all)
		if j.result.Clears != "" {
			j.add("remedy", Note, "%s is the lowest version that clears these advisories", j.result.Clears)
		}
	case len(j.result.Checks) > before:
	case j.answer != nil:
		j.add("advisories", OK, "none in OSV, nor built in or stored")
	case len(all) > 0 && !launch.IsExact(j.ecosystem(), j.version):
		j.add("advisories", Note, "%s applies to some versions, and the exact one is unknown", all[0].IDs[0])
	case j.version != "" || j.result.Resolved.Digest != "":
		j.add("advisories", OK, "none built in or stored; OSV was not asked")
	}
	return malware
}

// checkSpared warns of each report of malware that leaves this version out, and yet casts doubt on it.
func (j *job) checkSpared(all, found []advisory.Advisory) {
	told := slices.Clone(found)
	for _, a := range all {
		switch {
		case slices.ContainsFunc(told, a.IsSame):
			continue
		case a.Narrowed:
			j.add("advisories", Warn, "%s covers this version only by an open range; the package is known to be genuine, with a few poisoned releases", a.IDs[0])
		case a.Malicious && !a.Hijacked:
			j.add("advisories", Warn, "%s: other releases of this package are malware", a.IDs[0])
		default:
			continue
		}
		told = append(told, a)
	}
}

// merge adds an advisory, or folds it into the one that shares an id with it.
func merge(found []advisory.Advisory, a advisory.Advisory) []advisory.Advisory {
	at := slices.IndexFunc(found, a.IsSame)
	if at < 0 {
		return append(found, a)
	}
	same := &found[at]
	same.IDs, same.Malicious, same.Summary = slices.Concat(same.IDs, a.IDs), same.Malicious || a.Malicious, cmp.Or(same.Summary, a.Summary)
	if rank(a.Severity) > rank(same.Severity) {
		same.Severity = a.Severity
	}
	return found
}

func rank(severity string) int {
	return slices.Index([]string{"low", "medium", "high", "critical"}, severity)
}

// clears prefers a published version, as an advisory's "fixed" is a bound and not always a release.
func (j *job) clears(all []advisory.Advisory) string {
	if j.isUnbounded || slices.ContainsFunc(all, func(a advisory.Advisory) bool { return a.Malicious && !a.Hijacked }) {
		return ""
	}
	var bounds []string
	for _, a := range all {
		bounds = append(bounds, a.Fixes()...)
	}
	stable := slices.DeleteFunc(slices.Clone(j.published), func(version string) bool { return advisory.IsPrerelease(j.ecosystem(), version) })
	for _, candidates := range [][]string{stable, bounds} {
		lowest := ""
		for _, version := range candidates {
			if j.before(j.version, version) && (lowest == "" || j.before(version, lowest)) && launch.IsExact(j.ecosystem(), version) &&
				!slices.ContainsFunc(all, func(a advisory.Advisory) bool { return a.Affects(version) }) {
				lowest = version
			}
		}
		if lowest != "" {
			return lowest
		}
	}
	return ""
}
