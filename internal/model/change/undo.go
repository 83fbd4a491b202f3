package change

import (
	"context"
	"errors"
	"fmt"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
)

// Latest stands for the ID of the newest change.
const Latest = 0

// ErrNothingToUndo says that the history is empty.
var ErrNothingToUndo = errors.New("there is no change to undo")

var errOvertaken = errors.New("what mcpvet wrote there has been changed since")

// Undo plans the reverse of a change from History. A file that is as we left it gets its old bytes back. In one that
// has been rewritten since, only our own edit is reversed; if that is not possible, the error names the backup.
// Commit the plan even if it is Empty, which takes the change out of the history.
func Undo(ctx context.Context, m host.Machine, id int) (*Plan, error) {
	p, err := New(ctx, m, "")
	if err != nil {
		return nil, err
	}
	if len(p.Notes) > 0 && id == Latest {
		// The latest change was the interrupted one, and it has just been taken back.
		p.Title = "undo an interrupted change"
		return p, nil
	}
	j, err := loadJournal(m)
	if err != nil {
		return nil, err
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
	for _, entry := range change.Files {
		f, err := p.open(entry.Path, entry.Syntax)
		if err == nil {
			f.routes = entry.Routes
			f.after, err = j.reverted(id, entry, f.after)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot undo %s: %w\n%s", m.Display(entry.Path), err, j.advice(id, entry))
		}
	}
	return p, nil
}

func (j *journal) advice(id int, f fileRecord) string {
	if f.Before == "" {
		return "it did not exist before: edit or delete it by hand"
	}
	return "its old content is in " + j.machine.Display(j.backupPath(id, f.Before))
}

// reverted gives a file's current content without what a change did to it.
func (j *journal) reverted(id int, f fileRecord, current []byte) ([]byte, error) {
	before, after, err := j.copies(id, f)
	switch {
	case err != nil:
		return nil, err
	case same(current, after), same(current, before):
		return before, nil
	case current == nil:
		return nil, errOvertaken
	}
	var roots [3]*document.Node
	for i, content := range [][]byte{before, after, current} {
		doc, err := document.Parse(content, f.Syntax)
		if err != nil {
			return nil, fmt.Errorf("%w (%w)", errOvertaken, err)
		}
		roots[i] = doc.Root
	}
	r := reversal{routes: f.Routes}
	if !r.value(nil, roots[0], roots[1], roots[2]) {
		return nil, errOvertaken
	}
	result, err := document.Apply(current, f.Syntax, r.edits...)
	if err != nil {
		return nil, fmt.Errorf("%w (%w)", errOvertaken, err)
	}
	return result, nil
}
