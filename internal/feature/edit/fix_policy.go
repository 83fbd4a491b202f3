package edit

import (
	"path/filepath"
	"slices"

	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Enforce switches off each entry whose violation a fix has left. It comes last, since a pin may have mended one.
func (e *Editor) Enforce(outcome Outcome) (Outcome, error) {
	reasons := map[place]string{}
	var left []Left
	for _, l := range outcome.Left {
		if !l.Rule.Is(rule.Team) || l.Server == nil || foreign(l.Server) != "" {
			left = append(left, l)
			continue
		}
		at := placeOf(l.Server)
		if _, tried := reasons[at]; !tried {
			reason, err := e.enforce(l.Server)
			if err != nil {
				return outcome, err
			}
			reasons[at] = reason
		}
		l.Reason = reasons[at]
		if l.Reason == "" {
			outcome.Fixed = append(outcome.Fixed, l.Finding)
		} else {
			left = append(left, l)
		}
	}
	for i, l := range left {
		// A secret lies in a file whether or not its server runs.
		if l.Server == nil || isLeak(l.Finding) {
			continue
		}
		if reason, tried := reasons[placeOf(l.Server)]; tried && reason == "" {
			left[i].Reason = "this change switches the entry off, so that can wait"
		}
	}
	outcome.Left = left
	return outcome, nil
}

// enforce says why an entry stays as it is, or gives "".
func (e *Editor) enforce(violator *inventory.Server) (reason string, err error) {
	if !violator.Enabled() {
		return "it is switched off already", nil
	}
	before := e.inventory()
	at := slices.IndexFunc(before.Servers, func(s *inventory.Server) bool { return placeOf(s) == placeOf(violator) && s.Enabled() })
	if at < 0 {
		// The switch of another copy has reached it.
		return "", nil
	}
	s := before.Servers[at]
	against := e.judge.Over(s).AgainstEntry(s)
	switch {
	case len(against) == 0 && len(e.judge.AgainstEntry(s)) > 0:
		return "a project's policy switches none of your own servers off", nil
	case len(against) == 0:
		return "the policy rates that below high, and so lets it run", nil
	}
	revision := e.plan.Revision()
	refusal, err := e.attempt(func() error { return e.holdOff(s, before, checkoutOf(against)) })
	switch {
	case err != nil:
		return "", err
	case refusal != nil:
		return refusal.reason, nil
	case e.plan.Revision() == revision:
		return declined, nil
	}
	e.notef("%s: %s; once the policy permits it, mcpvet enable brings it back", s.Label(), judge.Told(against[0]))
	return "", nil
}

// checkoutOf is the folder of the policy that was merely found, if no other refuses the entry, or else "".
func checkoutOf(violations []rule.Finding) string {
	if slices.ContainsFunc(violations, func(f rule.Finding) bool { return f.Policy.Layer != report.ProjectLayer }) {
		return ""
	}
	return filepath.Dir(violations[0].Policy.File)
}

// holdOff parks an entry whose switch would not hold it, would reach a namesake that the policy permits, or lies
// outside the checkout. With a checkout, it changes no file elsewhere.
func (e *Editor) holdOff(s *inventory.Server, before *inventory.Inventory, checkout string) error {
	if err := e.confirm(s.File); err != nil {
		return err
	}
	rewind, revision := e.mark(), e.plan.Revision()
	err := e.disableAll([]*inventory.Server{s})
	if err != nil || e.plan.Revision() == revision {
		return err
	}
	isOn := enabledPlaces(e.inventory())
	isBystander := func(other *inventory.Server) bool {
		on, stays := isOn[placeOf(other)]
		return other.Enabled() && stays && !on && len(e.judge.Over(other).AgainstEntry(other)) == 0
	}
	strays := func() bool { return checkout != "" && e.plan.LeavesFolder(checkout, revision) }
	if !isOn[placeOf(s)] && !strays() && !slices.ContainsFunc(before.Servers, isBystander) {
		return nil
	}
	rewind()
	err = e.step("park "+s.Label()+", as no switch turns off just this entry", s.Client, func() error { return e.park(s) })
	if err == nil && strays() {
		return refusef("a project's policy changes no file outside its own folder")
	}
	return err
}

// Refused lists the entries that are switched on and that a policy refuses, each in a sentence.
func Refused(j judge.Judge) []string {
	if len(j.Policy) == 0 {
		return nil
	}
	var sentences []string
	for _, s := range inventory.Load(j.Machine, inventory.Options{}).Servers {
		if against := j.Over(s).AgainstEntry(s); s.Enabled() && len(against) > 0 {
			sentences = append(sentences, s.Label()+" in "+s.Client.Name+" is against the policy: "+judge.Told(against[0]))
		}
	}
	return sentences
}
