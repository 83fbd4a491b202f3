package change

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/store"
)

// Commit backs up the plan's files, writes them and journals the change. On an error every file has its old content,
// unless the error says otherwise. A *ChangedError means that planning again may succeed.
func (p *Plan) Commit(ctx context.Context) error {
	if p.Empty() && p.undoes == 0 {
		return nil
	}
	return p.locked(ctx, func(j *journal) error {
		if p.undoes != 0 && j.index(p.undoes) < 0 {
			return &ChangedError{p.machine.Display(journalPath(p.machine))}
		}
		for _, f := range p.files {
			if err := p.checkUnchanged(f); err != nil {
				return err
			}
		}
		for _, task := range p.first {
			if err := task(ctx); err != nil {
				return fmt.Errorf("no config was changed: %w", err)
			}
		}
		change, err := p.prepare(j)
		if err != nil {
			return fmt.Errorf("nothing was changed, as the backup failed: %w", err)
		}
		written, err := p.write(ctx, change)
		if err == nil {
			err = p.finish(j, change)
		}
		if err != nil {
			j.Pending.Files = change.Files[:written]
			_, errBack := p.rollBack(j)
			// The file that failed is untouched, but its folders may have been made.
			change.removeFolders(p.machine)
			return errors.Join(err, errBack)
		}
		return nil
	})
}

// First has Commit do a task before it writes anything. Neither a rollback nor undo takes that back.
func (p *Plan) First(task func(context.Context) error) { p.first = append(p.first, task) }

// locked runs work as the only writer, on a journal with nothing pending.
func (p *Plan) locked(ctx context.Context, work func(*journal) error) error {
	unlock, err := store.Lock(ctx, journalPath(p.machine))
	if err != nil {
		return err
	}
	defer unlock()
	j, err := loadJournal(p.machine)
	if err != nil {
		return err
	}
	defer j.prune()
	if j.Pending != nil {
		p.note("rolled back %q, which was interrupted: run it again to make that change", j.Pending.Title)
		p.Interrupted, err = p.rollBack(j)
		if err != nil {
			return err
		}
	}
	return work(j)
}

func (p *Plan) checkUnchanged(f *file) error {
	target, _ := store.Resolve(f.path)
	content, err := read(f.path)
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", p.machine.Display(f.path), err)
	}
	if target != f.target || !same(content, f.before) {
		return &ChangedError{p.machine.Display(f.path)}
	}
	return nil
}

// prepare stores all that a rollback needs, and only then marks the change as pending.
func (p *Plan) prepare(j *journal) (Entry, error) {
	change := Entry{ID: j.LastID + 1, Title: secret.Printable(secret.Mask(p.Title)), Time: p.machine.Now().UTC(), Home: p.machine.Home}
	if err := errors.Join(os.RemoveAll(j.backupPath(change.ID, "")), j.sealBackups()); err != nil {
		return change, err
	}
	for i, f := range p.changing() {
		entry := fileRecord{Path: f.path, Target: f.target, Syntax: f.syntax, Routes: f.routes, Mode: p.mode(f), Folders: store.MissingFolders(filepath.Dir(f.target))}
		entry.Sealed = p.machine.Seals()
		entry.TookAway = entry.Sealed && j.takesAway(entry, f.before, f.after)
		var errBefore, errAfter error
		entry.Before, entry.BeforeHash, errBefore = j.backUp(change.ID, fmt.Sprintf("%d-before-%s", i+1, filepath.Base(f.path)), f.before, entry.Sealed)
		entry.After, entry.AfterHash, errAfter = j.backUp(change.ID, fmt.Sprintf("%d-after-%s", i+1, filepath.Base(f.path)), f.after, entry.Sealed)
		if err := cmp.Or(errBefore, errAfter); err != nil {
			return change, err
		}
		change.Files = append(change.Files, entry)
	}
	pending := change
	j.LastID, j.Pending = change.ID, &pending
	err := j.save()
	if err != nil {
		j.Pending = nil
	}
	return change, err
}

// mode is the file's own. A new one is private, unless it is the project's and so meant to be shared.
func (p *Plan) mode(f *file) fs.FileMode {
	if info, err := os.Stat(f.target); err == nil {
		return info.Mode().Perm()
	}
	if f.formerMode != 0 {
		return f.formerMode
	}
	inProject := host.Holds(p.machine.Project, f.path)
	if inProject && !host.Holds(p.machine.Project, p.machine.Home) && !isOurState(p.machine, f.path) {
		return 0o644
	}
	return 0o600
}

// write replaces the files in turn, and says how many it finished.
func (p *Plan) write(ctx context.Context, change Entry) (int, error) {
	for i, f := range p.changing() {
		err := errors.Join(ctx.Err(), p.checkUnchanged(f))
		if err == nil {
			err = put(change.Files[i], f.before, f.after)
		}
		if errors.Is(err, store.ErrChanged) {
			// Clients do not take our lock.
			err = &ChangedError{p.machine.Display(f.path)}
		}
		if err != nil {
			return i, err
		}
	}
	return len(change.Files), nil
}

// finish is the moment at which the change counts as made. An undo leaves no entry, and takes away the one it reverses.
func (p *Plan) finish(j *journal, change Entry) error {
	next := *j
	next.Pending = nil
	var undone Entry
	if i := j.index(p.undoes); i >= 0 {
		undone, next.Changes = j.Changes[i], slices.Delete(slices.Clone(j.Changes), i, i+1)
	} else {
		expired := j.expiring()
		next.Changes = append(slices.Clone(j.Changes[len(expired):]), change)
		if len(expired) > 0 {
			next.LastExpired = expired[len(expired)-1].ID
		}
	}
	if err := next.save(); err != nil {
		return err
	}
	*j = next
	undone.removeFolders(p.machine)
	return nil
}

// put gives a file that holds expected its content, or removes it for nil.
func put(f fileRecord, expected, content []byte) error {
	if content != nil {
		// Whoever may read the file may enter its new folders.
		errFolders := store.MakeFolders(filepath.Dir(f.Target), 0o700|f.Mode&0o044|f.Mode&0o044>>2)
		if err := cmp.Or(refuseHardLinks(f.Target), errFolders); err != nil {
			return fmt.Errorf("cannot write %s: %w", f.Path, err)
		}
	}
	return store.Swap(f.Target, expected, content, f.Mode)
}

// refuseHardLinks stops a write that could only be atomic by leaving the file's other names with the old content.
func refuseHardLinks(path string) error {
	if countLinks(path) > 1 {
		return errors.New("a write would cut its hard links: make them symlinks")
	}
	return nil
}

// removeFolders removes the folders that were made for the files, as far as they are empty.
func (e Entry) removeFolders(m host.Machine) {
	for _, recorded := range e.Files {
		f, err := e.local(m, recorded)
		if err != nil {
			continue
		}
		for _, dir := range f.Folders {
			if info, err := os.Lstat(dir); err == nil && info.IsDir() {
				os.Remove(dir)
			}
		}
	}
}
