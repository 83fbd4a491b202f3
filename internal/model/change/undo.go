package change

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
)

// Latest stands for the ID of the newest change.
const Latest = 0

// ErrNothingToUndo says that the history is empty.
var ErrNothingToUndo = errors.New("there is no change to undo")

var errOvertaken = errors.New("what mcpvet wrote there has been changed since")

var errWiped = fmt.Errorf("%w: the file or its list of servers has been emptied, so there is nothing to undo in it", errOvertaken)

// Undo plans the reverse of a change from History. A file that is as we left it gets its old bytes back. In one that
// has been rewritten since, only our own edit is reversed; if that is not possible, the error names the backup.
// Commit the plan even if it is Empty, which takes the change out of the history.
func Undo(ctx context.Context, m host.Machine, id int) (*Plan, error) {
	p, err := New(ctx, m, "")
	if err != nil {
		return nil, err
	}
	if p.Interrupted != nil && id == Latest {
		// The latest change was the interrupted one, and it has just been taken back.
		p.Title = "undo " + p.Interrupted.Title
		return p, nil
	}
	j := p.past
	if len(j.Changes) == 0 && j.LastExpired > 0 {
		return nil, fmt.Errorf("the backups of change %d and those before it are gone, as only %d changes are kept\n%s", j.LastExpired, Kept, WayBack)
	}
	if len(j.Changes) == 0 {
		return nil, ErrNothingToUndo
	}
	if id == Latest {
		id = j.Changes[len(j.Changes)-1].ID
	}
	if j.index(id) < 0 {
		return nil, fmt.Errorf("change %d is not among the last %d: see mcpvet undo --list", id, Kept)
	}
	change := j.Changes[j.index(id)]
	p.Title, p.undoes = "undo "+change.Title, id
	for _, recorded := range change.Files {
		entry, err := change.local(m, recorded)
		if err == nil {
			err = p.revert(id, entry)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot undo %s: %w\n%s", m.Display(entry.Path), err, j.advice(id, entry, err))
		}
	}
	if p.Empty() {
		p.note("%q has already been taken back by other means, so it only leaves the history", change.Title)
	}
	return p, nil
}

func (p *Plan) revert(id int, entry fileRecord) error {
	f, err := p.open(entry.Path, entry.Syntax)
	if err != nil {
		return err
	}
	f.routes, f.formerMode = entry.Routes, entry.Mode
	f.after, err = p.reverted(p.past, id, entry, f.after)
	return err
}

// advice is the way back from a file that cannot be reverted for that cause.
func (j *journal) advice(id int, f fileRecord, cause error) string {
	old := "its old content is in " + j.machine.Display(j.backupPath(id, f.Before))
	if f.Sealed {
		old = fmt.Sprintf("its old content is sealed: mcpvet undo %d --copy-to DIR writes it out", id)
	}
	switch {
	case errors.Is(cause, errSealed):
		return "nothing is lost: try again once the secret store opens"
	case errors.Is(cause, errBadBackup):
		return WayBack
	case f.Before == "":
		return "it did not exist before: edit or delete it by hand"
	case errors.Is(cause, errWiped):
		return WayBack + "\n" + old
	}
	return old
}

// reverted gives a file's current content without what a change did to it.
func (p *Plan) reverted(j *journal, id int, f fileRecord, current []byte) ([]byte, error) {
	before, after, err := j.copies(id, f)
	if err != nil {
		return nil, err
	}
	if same(current, after) || same(current, before) {
		return before, nil
	}
	roots, err := parseAll(f.Syntax, nil, before, after, current)
	if err != nil {
		return nil, fmt.Errorf("%w (%w)", errOvertaken, err)
	}
	r := newReversal(f.Routes)
	possible := current != nil && r.value(nil, roots[0], roots[1], roots[2])
	switch wiped := isWiped(f.Routes, roots[0], roots[1], roots[2]); {
	case wiped && (!possible || len(r.edits) == 0):
		return nil, errWiped
	case !possible:
		return nil, errOvertaken
	case wiped:
		p.note("the other servers of %s have vanished since, and this does not bring them back: %s", p.machine.Display(f.Path), WayBack)
	}
	result, err := document.Apply(current, f.Syntax, r.withComments(f.Syntax, before, current)...)
	if err != nil {
		return nil, fmt.Errorf("%w (%w)", errOvertaken, err)
	}
	result, isWhole := withOldComments(f.Syntax, before, after, current, result)
	switch {
	case isWhole:
	case len(r.edits) == 0 && document.Equal(roots[0], roots[1]):
		// There is nothing else to undo here, and the backup would go.
		return nil, fmt.Errorf("%w, so its comments cannot come back", errOvertaken)
	default:
		p.note("%s has been rewritten since, so the comments that the change took out do not come back, and their backup goes; "+
			"before you go on, mcpvet undo %d --copy-to DIR saves them", p.machine.Display(f.Path), id)
	}
	return result, nil
}

// isWiped reports whether the file, or the servers around an edit, are gone although the change had left some.
func isWiped(routes []document.Route, before, after, now *document.Node) bool {
	isFilled := func(n *document.Node) bool { return n.Len() > 0 }
	return slices.ContainsFunc(append(areasOf(routes), nil), func(area document.Route) bool {
		return isFilled(before.Get(area...)) && isFilled(after.Get(area...)) && !isFilled(now.Get(area...))
	})
}
