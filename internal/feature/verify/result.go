package verify

import (
	"cmp"
	"slices"

	"github.com/mcpvet/mcpvet/internal/model/target"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Status is the outcome of a check. A later one is worse.
type Status int

// The statuses.
const (
	OK Status = iota
	Note
	// Miss is a version with no stored hash to compare.
	Miss
	// Hook is code that runs on installing.
	Hook
	Warn
	// Skip is a server that has no registry to be checked against.
	Skip
	// Unverified is a look-up that failed: neither sound nor missing.
	Unverified
	CVE
	Fail
)

func (s Status) String() string { return report.VerifyStatuses()[Fail-s] }

// Check is one thing that was looked at.
type Check struct {
	// Name is one of those in docs/verify.md.
	Name   string
	Status Status
	// Detail is masked and printable.
	Detail string
	// Severity and URL belong to an advisory. Severity is "" when unknown.
	Severity, URL string
}

// Verdict is what became of one subject.
type Verdict struct {
	// Label is the subject's, masked and printable.
	Label  string
	UsedBy []string
	Checks []Check

	// Resolved is the package at the exact version, or the image at the digest, that was checked: what to pin.
	// It is zero if that could not be found out, and for a skipped subject.
	Resolved target.Target
	// Integrity is the hash that the artifact was found to have, as the catalog stores it; offline, the stored one.
	Integrity string
	// Clears is the lowest later version that the advisories found leave alone, or "".
	Clears string
}

// Status is the worst of the checks.
func (r Verdict) Status() Status {
	worst := OK
	for _, check := range r.Checks {
		worst = max(worst, check.Status)
	}
	return worst
}

// Failed reports a FAIL or a high or critical CVE; if strict, also a HOOK, WARN or SKIP, and any CVE not rated low.
func (r Verdict) Failed(strict bool) bool { return r.FailedFrom("high", strict) }

// FailedFrom is Failed with another lowest severity for a CVE, or "none". An unrated one counts as medium.
func (r Verdict) FailedFrom(severity string, strict bool) bool {
	return slices.ContainsFunc(r.Checks, func(c Check) bool {
		switch c.Status {
		case CVE:
			rated := rank(cmp.Or(c.Severity, "medium"))
			return severity != "none" && rated >= rank(severity) || strict && rated >= rank("medium")
		case Hook, Warn, Skip:
			return strict
		}
		return c.Status == Fail
	})
}

// Incomplete reports whether any look-up failed, even where a worse status stands above it.
func (r Verdict) Incomplete() bool {
	return slices.ContainsFunc(r.Checks, func(c Check) bool { return c.Status == Unverified })
}
