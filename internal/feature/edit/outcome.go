package edit

import (
	"fmt"
	"slices"

	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// Outcome is what a fix does to each finding.
type Outcome struct {
	Fixed []rule.Finding
	Left  []Left
	// Unfinished is set where a look-up failed, so that trying again may fix more.
	Unfinished bool
}

// Left is a finding that stays, and why.
type Left struct {
	rule.Finding
	Reason string
}

func (f *fixer) outcome(before, after []rule.Finding) Outcome {
	outcome := Outcome{Unfinished: f.unfinished}
	remaining := keysOf(after)
	for _, finding := range before {
		if !remaining[keyOf(finding)] && (!finding.Rule.Is(rule.Drift) || !driftedBefore(after, finding)) {
			outcome.Fixed = append(outcome.Fixed, finding)
		}
	}
	for _, finding := range after {
		if f.selects(finding) {
			outcome.Left = append(outcome.Left, Left{finding, f.whyLeft(finding)})
		}
	}
	return outcome
}

func (f *fixer) whyLeft(finding rule.Finding) string {
	switch {
	case f.isLeft(finding):
		return f.reasons[keyOf(finding)]
	case finding.Server != nil && foreign(finding.Server) != "":
		return foreign(finding.Server)
	case finding.Fixable():
		return "its remedy does not hold, as where two clients share one file; " + finding.Remedy
	case finding.Rule.Is(rule.Secret) && finding.Severity > rule.Low:
		return "no variable that this client can read holds the same value; " + finding.Remedy
	case finding.Rule.Is(rule.Drift):
		return "which copy is right is your choice; " + finding.Remedy
	}
	return "it needs your hand: " + finding.Remedy
}

func aftercare(finding rule.Finding) string {
	if finding.Rule.Is(rule.Malware) {
		return "if it ever ran, rotate every credential that it could read"
	}
	return "rotate the secret, as it has been in a file; the backup of this change holds it too"
}

// withdrawCauses rules out each remedy that brought up a new finding. Malware goes whatever it uncovers.
func (f *fixer) withdrawCauses(before, after []rule.Finding) (withdrawn bool) {
	known := keysOf(before)
	for _, fresh := range after {
		if known[keyOf(fresh)] || fresh.Rule.Is(rule.Drift) && driftedBefore(before, fresh) {
			continue
		}
		for _, cause := range f.suspects[keyOf(fresh)] {
			if cause.Rule.Is(rule.Malware) || wasLatent(fresh, f.ignored) {
				continue
			}
			if cause.Server == nil && inventory.SameFile(cause.File, fresh.File) || cause.Server != nil && involves(fresh, cause.Server) {
				f.reasons[keyOf(cause)] = fmt.Sprintf("the remedy would bring up %s: %s", fresh.Rule.ID, fresh.Message)
				withdrawn = true
			}
		}
	}
	return withdrawn
}

// wasLatent reports whether a finding is the own fault of an entry that its client did not read before.
// That entry did not work then either, so the finding is no reason to leave it unread, unless others suffer.
func wasLatent(finding rule.Finding, ignored []*inventory.Server) bool {
	s := finding.Server
	return s != nil && len(finding.Related) == 0 && (!s.Dialect().Fatal || !s.Refused()) &&
		slices.ContainsFunc(ignored, func(old *inventory.Server) bool { return involves(finding, old) })
}

// driftedBefore reports whether a drift is an old one that is now placed on another copy.
func driftedBefore(before []rule.Finding, drift rule.Finding) bool {
	return slices.ContainsFunc(before, func(old rule.Finding) bool {
		return old.Rule == drift.Rule && old.Subject == drift.Subject && involves(old, drift.Server)
	})
}

func involves(finding rule.Finding, s *inventory.Server) bool {
	same := func(other *inventory.Server) bool {
		return other != nil && other.Project == s.Project && other.Name == s.Name && inventory.SameFile(other.File.File, s.File.File)
	}
	return same(finding.Server) || slices.ContainsFunc(finding.Related, func(r rule.Related) bool { return same(r.Server) })
}

func keysOf(findings []rule.Finding) map[findingKey]bool {
	keys := make(map[findingKey]bool, len(findings))
	for _, finding := range findings {
		keys[keyOf(finding)] = true
	}
	return keys
}
