package edit

import (
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// step makes the edits that some words describe, unless the person has declined those words. Edits that change
// nothing are no step.
func (e *Editor) step(what string, in *client.Client, edit func() error) error {
	if e.declines(what) {
		return nil
	}
	before := e.plan.Revision()
	err := edit()
	if err == nil && e.plan.Revision() != before {
		e.did(what, in)
	}
	return err
}

func (e *Editor) declines(what string) bool { return e.plan.Declines(secret.Mask(what)) }

func (e *Editor) did(what string, in *client.Client) { e.plan.Did(secret.Mask(what), in.Name) }

// leaveOut records that one entry is refused, while the others go ahead.
func (e *Editor) leaveOut(name, clientID, reason string) {
	e.Refused = append(e.Refused, report.Refused{Name: secret.Mask(name), Client: secret.Mask(clientID), Reason: secret.Mask(reason)})
}
