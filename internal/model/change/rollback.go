package change

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/store"
)

// Rollback tells what became of a change that did not finish.
type Rollback struct {
	Title string
	// Restored are the user's files that no longer hold the change, and Left all those that may still.
	Restored, Left []string
}

// rollBack takes back what the pending change has written. After an error it stays pending, for the next writer.
func (p *Plan) rollBack(j *journal) (*Rollback, error) {
	change := *j.Pending
	done, stuck := &Rollback{Title: change.Title}, change
	stuck.Files = nil
	for _, recorded := range slices.Backward(change.Files) {
		f, err := change.local(p.machine, recorded)
		written := false
		if err == nil {
			written, err = p.takeBack(j, change.ID, f)
		}
		switch {
		case errors.Is(err, errOvertaken), errors.Is(err, errOtherHome), errors.Is(err, errBadBackup):
			p.note("%s was left as it is: %v\n%s", p.machine.Display(f.Path), err, j.advice(change.ID, f, err))
			stuck.Files, done.Left = append(stuck.Files, recorded), append(done.Left, f.Path)
		case err != nil:
			return nil, fmt.Errorf("cannot roll back %s: %w\n%s", p.machine.Display(f.Path), err, j.advice(change.ID, f, err))
		case written && !isBookkeeping(p.machine, f.Path):
			done.Restored = append(done.Restored, f.Path)
		}
	}
	change.removeFolders(p.machine)
	j.Pending = nil
	if len(stuck.Files) > 0 {
		// What could not be taken back stays in the history, and so keeps its backup.
		j.Changes = append(j.Changes, stuck)
	}
	return done, j.save()
}

func (p *Plan) takeBack(j *journal, id int, f fileRecord) (written bool, err error) {
	store.Sweep(f.Target)
	current, err := read(f.Target)
	if err != nil {
		return false, err
	}
	restored, err := p.reverted(j, id, f, current)
	if err != nil || same(restored, current) {
		return false, err
	}
	return true, put(f, current, restored)
}
