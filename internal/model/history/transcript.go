package history

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/document"
)

// transcript is one file while it is read.
type transcript struct {
	all  *collector
	path string
	// steps is the path below the client's folder.
	steps   []string
	file    *os.File
	size    int64
	written time.Time

	// A reader sets isKnown once it has met a row of its client's, and session where the file is part of one.
	isKnown          bool
	session, project string
	from, to         time.Time

	// hasNoTimes is set for a format that has none.
	hasNoTimes bool

	// begun has the calls whose end has not come.
	begun map[string]*record
	// rows counts the whole lines so far, and isSqueezed tells of the last.
	rows       int
	isSqueezed bool
}

// saw widens the session's time.
func (t *transcript) saw(at time.Time) { t.from, t.to = earliest(t.from, at), latest(t.to, at) }

// begin notes a call whose result is on a later line.
func (t *transcript) begin(r record) {
	if earlier := t.begun[r.id]; earlier != nil {
		t.add(*earlier)
	}
	t.begun[r.id] = &r
}

// end gives a call its result, if it has begun.
func (t *transcript) end(id string, at time.Time, bytes int, failed bool) {
	if r := t.begun[id]; r != nil {
		delete(t.begun, id)
		r.to, r.bytes, r.failed = at, bytes, failed
		t.add(*r)
	}
}

func (t *transcript) add(r record) {
	t.saw(r.from)
	t.saw(r.to)
	r.Project = cmp.Or(r.Project, t.project)
	if r.from.IsZero() && r.to.IsZero() {
		// It was made at some time before the file was last written.
		r.to = t.written
		if !t.hasNoTimes {
			t.all.note(undated, t.path)
		}
	}
	t.all.add(t.path, r)
}

func (t *transcript) finish() {
	for _, r := range t.begun {
		t.add(*r)
	}
	if !t.isKnown && t.rows > 0 {
		t.all.note(strange, t.path)
	}
	if t.to.IsZero() {
		t.saw(t.written)
	}
	if t.session != "" {
		t.all.addSession(t.session, Session{t.project, t.from, t.to})
	}
}

// beside is the path of a file in the folder that the first steps lead to.
func (t *transcript) beside(steps int, name string) string {
	return filepath.Join(t.path, strings.Repeat("../", len(t.steps)-steps), name)
}

// decodeBeside fills into from a small JSON file, if there is one.
func (t *transcript) decodeBeside(steps int, name string, into any) {
	text, _ := document.ReadText(t.beside(steps, name))
	_ = unmarshal([]byte(text), into) // it only names the project
}
