package report

import "slices"

// Verification is what verify found.
type Verification struct {
	Header
	// Offline says that only stored data was used, and Audited that OSV was among the sources.
	Offline bool           `json:"offline"`
	Audited bool           `json:"audited"`
	Results []VerifyResult `json:"results"`
	// Failed says that a check reached the threshold, and Incomplete that a look-up failed.
	Failed, Incomplete bool `json:"-"`
}

// VerifyResult is one target, with the status of its worst check.
type VerifyResult struct {
	Target string `json:"target"`
	Status string `json:"status"`
	// Resolved is the target at the exact version or digest that was checked.
	Resolved  Optional `json:"resolved"`
	Integrity Optional `json:"integrity"`
	// ClearedBy is the lowest version that clears the advisories found.
	ClearedBy Optional      `json:"cleared_by"`
	UsedBy    []string      `json:"used_by"`
	Checks    []VerifyCheck `json:"checks"`
}

// VerifyCheck is one thing that was looked at. Severity and URL belong to an advisory.
type VerifyCheck struct {
	Check    string   `json:"check"`
	Status   string   `json:"status"`
	Detail   string   `json:"detail"`
	Severity Optional `json:"severity"`
	URL      Optional `json:"url"`
}

// VerifyOK is the status of a check that passed.
const VerifyOK = "OK"

// VerifyStatuses lists the statuses of a check, worst first.
func VerifyStatuses() []string {
	return []string{"FAIL", "CVE", "UNVERIFIED", "SKIP", "WARN", "HOOK", "MISS", "NOTE", VerifyOK}
}

// WorstFirst gives the results in the order of their statuses.
func (v *Verification) WorstFirst() []VerifyResult {
	return slices.SortedStableFunc(slices.Values(v.Results), func(a, b VerifyResult) int {
		return slices.Index(VerifyStatuses(), a.Status) - slices.Index(VerifyStatuses(), b.Status)
	})
}
