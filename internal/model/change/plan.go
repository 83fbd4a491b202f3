// Package change is the only code that edits users' files. A plan lands whole or not at all, also when the process is
// killed; it never overwrites what it has not read; its diff shows no secret; and it can be undone.
//
//	err := change.Retry(func() error {
//		plan, err := change.New(ctx, machine, "install github")
//		…
//		err = plan.Edit(path, syntax, document.Set(route, entry))
//		…
//		if plan.Empty() || !consent(plan.Diff()) {
//			return nil
//		}
//		return plan.Commit(ctx)
//	})
package change

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/store"
)

// Plan is a change to some files that has not been made yet.
type Plan struct {
	// Title says what the change is, as undo will list it.
	Title string
	// Notes tell what happens to the history and the backups. Show them to the user before the question.
	Notes []string
	// Interrupted is the change that had to be rolled back first, if any.
	Interrupted *Rollback
	// Steps say in words what the edits do. Declined holds the words of those that the person has left out.
	Steps    []*Step
	Declined []string

	stepsByWords map[string]*Step
	hidden       []string
	revision     int

	machine host.Machine
	// past is the journal as it was when the plan began.
	past  *journal
	files []*file
	first []func(context.Context) error
	// undoes is the ID of the change that this plan reverses, or zero.
	undoes int
}

// file is one file of a plan. Its content is nil when it is absent, and empty but not nil when it is empty.
type file struct {
	// path is the name that the user knows, and target the file that its symlinks lead to.
	path, target  string
	syntax        document.Syntax
	before, after []byte
	// routes are where the edits act.
	routes []document.Route
	// formerMode is that of a removed file which an undo brings back.
	formerMode fs.FileMode
	// revision is the plan's, after the last edit to this file.
	revision int
}

func (f *file) changes() bool { return !same(f.before, f.after) }

func same(a, b []byte) bool { return (a == nil) == (b == nil) && bytes.Equal(a, b) }

// New starts an empty plan. It writes nothing, except to roll back a change that was interrupted,
// so that no plan is built on half of one.
func New(ctx context.Context, m host.Machine, title string) (*Plan, error) {
	p := &Plan{Title: title, machine: m, stepsByWords: map[string]*Step{}}
	j, err := loadJournal(m)
	if err != nil {
		return nil, err
	}
	p.past = j
	if j.Pending != nil {
		err = p.locked(ctx, func(settled *journal) error {
			p.past = settled
			return nil
		})
	}
	return p, err
}

func (p *Plan) note(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}

// revise gives a file new content. The first time, the plan becomes a change that will need room in the history.
func (p *Plan) revise(f *file, content []byte) {
	if p.revision == 0 {
		p.Notes = append(p.Notes, p.past.expiryNotes()...)
	}
	f.after = content
	p.revision++
	f.revision = p.revision
}

// Read parses a file as the plan would leave it; an absent one is an empty document. Decide from what Read gives,
// and Commit will refuse if the file has changed since.
func (p *Plan) Read(path string, syntax document.Syntax, keep ...document.Route) (*document.Document, error) {
	f, err := p.open(path, syntax)
	if err != nil {
		return nil, err
	}
	doc, err := document.Parse(f.after, syntax, keep...)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", p.machine.Display(f.path), err)
	}
	doc.Absent = f.after == nil
	return doc, nil
}

// Edit adds edits to a file, which is created if it is absent. After an error the plan's edits are as they were.
func (p *Plan) Edit(path string, syntax document.Syntax, edits ...document.Edit) error {
	f, err := p.open(path, syntax)
	if err != nil {
		return err
	}
	after, err := document.Apply(f.after, syntax, edits...)
	if err == nil && bytes.Equal(after, f.after) {
		return nil
	}
	if err == nil {
		err = refuseHardLinks(f.target)
	}
	if err != nil {
		return fmt.Errorf("cannot edit %s: %w", p.machine.Display(f.path), err)
	}
	f.routes = append(f.routes, document.Routes(edits...)...)
	p.revise(f, append([]byte{}, after...))
	return nil
}

// Put gives a file its whole content, or removes it for nil.
func (p *Plan) Put(path string, syntax document.Syntax, content []byte) error {
	f, err := p.open(path, syntax)
	if err != nil || same(content, f.after) {
		return err
	}
	if _, notLink := os.Readlink(f.path); content == nil && notLink == nil {
		return fmt.Errorf("cannot remove %s: it is a symlink, which would lead nowhere", p.machine.Display(f.path))
	}
	if err := refuseHardLinks(f.target); err != nil {
		return fmt.Errorf("cannot write %s: %w", p.machine.Display(f.path), err)
	}
	p.revise(f, bytes.Clone(content))
	return nil
}

// Bytes gives a file's content as the plan would leave it, or nil where it is absent.
func (p *Plan) Bytes(path string, syntax document.Syntax) ([]byte, error) {
	f, err := p.open(path, syntax)
	if err != nil {
		return nil, err
	}
	return f.after, nil
}

// open reads a file once, however many names lead to it.
func (p *Plan) open(path string, syntax document.Syntax) (*file, error) {
	path = p.machine.Abs(path)
	target, unresolved := store.Resolve(path)
	if i := slices.IndexFunc(p.files, func(f *file) bool { return f.target == target }); i >= 0 {
		return p.files[i], nil
	}
	content, err := read(path)
	if err := cmp.Or(err, unresolved); err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", p.machine.Display(path), err)
	}
	f := &file{path: path, target: target, syntax: syntax, before: content, after: content}
	p.files = append(p.files, f)
	return f, nil
}

// read gives nil for an absent file.
func read(path string) ([]byte, error) {
	content, err := document.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return content, err
}

func (p *Plan) changing() []*file {
	return slices.DeleteFunc(slices.Clone(p.files), func(f *file) bool { return !f.changes() })
}

// shown leaves out our own bookkeeping, but not an edit inside a parked entry.
func (p *Plan) shown() []*file {
	return slices.DeleteFunc(p.changing(), func(f *file) bool { return isBookkeeping(p.machine, f.path) && len(f.routes) == 0 })
}

// isBookkeeping is false for the user's lock, which lies in our state and holds what the user has approved.
func isBookkeeping(m host.Machine, path string) bool {
	return isOurState(m, path) && filepath.Ext(path) != ".lock"
}

func isOurState(m host.Machine, path string) bool {
	return host.Holds(m.StateDir(), path)
}

// Paths lists the user's files that the plan would write or remove.
func (p *Plan) Paths() []string {
	var paths []string
	for _, f := range p.shown() {
		paths = append(paths, f.path)
	}
	return paths
}

// LeavesFolder reports whether an edit since that revision changes a file outside dir, links followed and our own state aside.
func (p *Plan) LeavesFolder(dir string, since int) bool {
	dir, _ = store.Resolve(dir)
	return slices.ContainsFunc(p.changing(), func(f *file) bool {
		inside := host.Holds(dir, f.target)
		return f.revision > since && !inside && !isOurState(p.machine, f.path)
	})
}

// Changes reports whether the plan would write the file that a path leads to, under whatever name.
func (p *Plan) Changes(path string) bool {
	target, _ := store.Resolve(p.machine.Abs(path))
	return slices.ContainsFunc(p.files, func(f *file) bool { return f.target == target && f.changes() })
}

// Empty reports whether the plan would leave every file as it is.
func (p *Plan) Empty() bool { return len(p.changing()) == 0 }

// ChangedError says that nothing was written, because another program changed a file after the plan had read it.
type ChangedError struct {
	// Path is shortened for people.
	Path string
}

func (e *ChangedError) Error() string {
	return e.Path + " changed meanwhile, so nothing was written: try again"
}

// Of writers that collide one always succeeds, so this many can start at once and all finish.
const maxAttempts = 100

// Retry calls attempt, which makes a plan, gets consent and commits, again for as long as it ends in a *ChangedError,
// up to a hundred times.
func Retry(attempt func() error) (err error) {
	for range maxAttempts {
		err = attempt()
		if !errors.As(err, new(*ChangedError)) {
			break
		}
	}
	return err
}
