package edit

import (
	"errors"
	"maps"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// mark gives a function that takes back what is planned, noted and left out from here on.
// To see what edits would lead to, make them and rewind.
func (e *Editor) mark() (rewind func()) {
	rewindPlan, before := e.plan.Mark(), *e
	before.planned = maps.Clone(e.planned)
	return func() {
		rewindPlan()
		*e = before
	}
}

// attempt plans one part of a change. If that is refused, nothing of it stays, and the rest may go ahead.
func (e *Editor) attempt(part func() error) (*Refusal, error) {
	rewind := e.mark()
	err := part()
	refusal, refused := errors.AsType[*Refusal](err)
	if !refused {
		return nil, err
	}
	rewind()
	return refusal, nil
}

// tryOrLeaveOut is attempt for a part whose refusal leaves one entry out.
func (e *Editor) tryOrLeaveOut(name, clientID string, part func() error) error {
	refusal, err := e.attempt(part)
	if refusal != nil {
		e.leaveOut(name, clientID, refusal.reason)
	}
	return err
}

// step makes the edits that some words describe, unless the person has declined those words. Edits that change
// nothing are no step. Each parses its file, so steps for thousands of entries are patches.
func (e *Editor) step(what string, in *client.Client, edit func() error) error {
	if e.declines(what) {
		return nil
	}
	return e.revise([]*client.Client{in}, edit, func() string { return what })
}

// revise is a step whose words are known only once its edits are, so that they say what really changes.
func (e *Editor) revise(clients []*client.Client, edit func() error, describe func() string) error {
	rewind, before := e.mark(), e.plan.Revision()
	err := edit()
	if err != nil || e.plan.Revision() == before {
		return err
	}
	what := describe()
	if e.declines(what) {
		rewind()
		return nil
	}
	for _, c := range clients {
		e.did(what, c)
	}
	return nil
}

func (e *Editor) declines(what string) bool { return e.plan.Declines(secret.Mask(what)) }

func (e *Editor) did(what string, in *client.Client) { e.plan.Did(secret.Mask(what), in.Name) }

// leaveOut records that one entry is refused, while the others go ahead.
func (e *Editor) leaveOut(name, clientID, reason string) {
	e.Refused = append(e.Refused, report.Refused{Name: secret.Mask(name), Client: secret.Mask(clientID), Reason: secret.Mask(reason)})
}
