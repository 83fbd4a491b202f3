package edit

import (
	"fmt"
	"slices"

	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/change"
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
	remaining, drifting := f.keysOf(after), f.drifts(after)
	for _, finding := range before {
		if !remaining[f.keyOf(finding)] && !drifting[f.driftOf(finding)] {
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
		return f.reasons[f.keyOf(finding)]
	case f.excuses[f.keyOf(finding)] != "":
		return f.excuses[f.keyOf(finding)]
	case finding.Server != nil && foreign(finding.Server) != "":
		return foreign(finding.Server)
	case finding.Fixable():
		return futile + finding.Remedy
	case isLeak(finding) && finding.Server != nil && !finding.Server.Client.InTerminal:
		return finding.Server.Client.Name + " may start without your shell's variables; " + finding.Remedy
	case isLeak(finding) && finding.Server != nil:
		return "no variable that this client can read holds the same value or a new one; " + finding.Remedy
	case finding.Rule.Is(rule.Drift):
		return "which copy is right is your choice; " + finding.Remedy
	}
	if finding.Remedy != finding.ByHand() {
		return "it is your choice: " + finding.Remedy
	}
	return "it needs your hand: " + finding.Remedy
}

func aftercare(finding rule.Finding) string {
	switch {
	case finding.Rule.Is(rule.Malware):
		return finding.Name + ": if it ever ran, rotate every credential that it could read"
	case finding.Server == nil:
		return fmt.Sprintf("a comment's secret is not stored: only this change's backup keeps it, until %d more changes push that out; "+
			"copy it first if you need it, and else rotate it", change.Kept)
	}
	return finding.Name + ": rotate the secret if you have not, as it has been in a file; the backup of this change holds it too"
}

// withdrawCauses rules out each remedy that brought up a new finding. Malware goes whatever it uncovers.
func (f *fixer) withdrawCauses(inv *inventory.Inventory, before, after []rule.Finding) {
	known, drifted := f.keysOf(before), f.drifts(before)
	ignored := map[place]bool{}
	for _, s := range inv.Servers {
		ignored[f.entry(s)] = ignored[f.entry(s)] || s.Ignored
	}
	for _, fresh := range after {
		if known[f.keyOf(fresh)] || drifted[f.driftOf(fresh)] || isOwnFault(fresh) && ignored[f.placeOf(fresh)] {
			continue
		}
		for _, cause := range f.causesOf(fresh) {
			// A pin only brings to light that the copies ran different versions.
			if !cause.Rule.Is(rule.Malware) && (turnOf(cause) != pinning || !fresh.Rule.Is(rule.Drift)) {
				f.reasons[f.keyOf(cause)] = fmt.Sprintf("the remedy would bring up %s: %s", fresh.Rule.ID, fresh.Message)
			}
		}
	}
}

const futile = "its remedy does not hold, as where two clients share one file; "

// withdrawFutile rules out the remedies that were applied to no avail, so that the plan does not claim them.
// Of several secrets in one value, each that goes is a gain.
func (f *fixer) withdrawFutile(after []rule.Finding) {
	for _, finding := range after {
		if turnOf(finding) == editing && f.selects(finding) && !f.isLeft(finding) && !finding.Rule.Is(rule.Secret) {
			f.reasons[f.keyOf(finding)] = futile + finding.Remedy
		}
	}
}

// causesOf finds the remedies that changed the entries of a new finding, or their files, just before it came up.
// Where one of them was about the same value, the others are not to blame.
func (f *fixer) causesOf(fresh rule.Finding) []rule.Finding {
	changed := f.suspects[f.keyOf(fresh)]
	all := slices.Clone(changed[place{file: f.target(fresh.File)}])
	for _, entry := range f.involved(fresh) {
		all = append(append(all, changed[entry]...), changed[place{file: entry.file}]...)
	}
	alike := slices.DeleteFunc(slices.Clone(all), func(cause rule.Finding) bool { return cause.Subject != fresh.Subject })
	if len(alike) > 0 {
		return alike
	}
	return all
}

// isOwnFault reports whether only its entry suffers from a finding. One that its client did not read before did not
// work then either, so such a finding is no reason to leave it unread.
func isOwnFault(finding rule.Finding) bool {
	s := finding.Server
	return s != nil && len(finding.Related) == 0 && (!s.Dialect().Fatal || !s.Refused())
}

// drifts knows each drift by all of its copies, as an edit may put it on another.
func (f *fixer) drifts(findings []rule.Finding) map[findingKey]bool {
	keys := map[findingKey]bool{}
	for _, finding := range findings {
		if !finding.Rule.Is(rule.Drift) {
			continue
		}
		for _, entry := range f.involved(finding) {
			keys[findingKey{entry, finding.Rule.ID, finding.Subject}] = true
		}
	}
	return keys
}

func (f *fixer) driftOf(finding rule.Finding) findingKey {
	return findingKey{f.placeOf(finding), finding.Rule.ID, finding.Subject}
}
