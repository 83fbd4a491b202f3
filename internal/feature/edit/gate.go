package edit

import (
	"fmt"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// refuse turns the findings against a change into its refusal.
func refuse(lead string, against []rule.Finding) error {
	if len(against) == 0 {
		return nil
	}
	for _, finding := range against {
		lead += fmt.Sprintf("\n%s %s: %s", finding.Severity, finding.Rule.ID, judge.Told(finding))
	}
	return refusef("%s", lead)
}

// gate refuses a server that a scan would rate critical or high, wherever it is written.
func gate(m host.Machine, name string, server client.Portable) error {
	return refuse(secret.Mask(name)+" is refused:", judge.Judge{Machine: m}.AgainstInstall(name, server))
}

// review scans the planned entries of that name. The policy may refuse them, and other findings become notes.
func (e *Editor) review(name string) error {
	inv, findings := e.scan()
	isOurs := func(s *inventory.Server) bool {
		return s != nil && s.Name == name && e.plan.Changes(s.File.File)
	}
	for _, s := range inv.Servers {
		if !isOurs(s) {
			continue
		}
		if err := refuse(s.Label()+" is refused:", e.judge.AgainstEntry(s)); err != nil {
			return err
		}
	}
	for _, finding := range findings {
		switch {
		case finding.Rule.Is(rule.Drift) && e.incomplete:
			// A note already says what to add, and the finding's own remedy, another sync, would not help.
		case isOurs(finding.Server) || slices.ContainsFunc(finding.Related, func(r rule.Related) bool { return isOurs(r.Server) }):
			e.notef("%s: %s; %s", finding.Rule.ID, finding.Message, finding.Remedy)
		}
	}
	return nil
}
