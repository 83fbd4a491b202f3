package change

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/store"
)

// Kept is how many changes keep their backups and can be undone.
const Kept = 20

const (
	journalKind    = "journal"
	journalVersion = 1
)

// journal is journal.json in the state folder. It holds paths and keys, and no value from any config.
type journal struct {
	Schema string `json:"schema"`
	LastID int    `json:"last_id"`
	// Pending is set from before a change's first write until after its last. Under the lock, it is an interrupted one.
	Pending *Entry `json:"pending,omitempty"`
	// Changes are the finished ones, oldest first.
	Changes []Entry `json:"changes"`

	machine host.Machine
}

// Entry is one change in the journal.
type Entry struct {
	ID    int          `json:"id"`
	Title string       `json:"title"`
	Time  time.Time    `json:"time"`
	Files []fileRecord `json:"files"`
}

// Paths lists the user's files of the change.
func (e Entry) Paths(m host.Machine) (paths []string) {
	for _, f := range e.Files {
		if !isOurState(m, f.Path) {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

type fileRecord struct {
	Path   string           `json:"path"`
	Target string           `json:"target"`
	Syntax document.Syntax  `json:"syntax"`
	Routes []document.Route `json:"routes"`
	// Mode is for when the file has to be created.
	Mode fs.FileMode `json:"mode"`
	// Before and After name copies in the change's backup folder. An absent file has none.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	// Folders are those made for the file, innermost first.
	Folders []string `json:"folders,omitempty"`
}

func journalPath(m host.Machine) string { return filepath.Join(m.StateDir(), "journal.json") }

func loadJournal(m host.Machine) (*journal, error) {
	j := &journal{machine: m, Changes: []Entry{}}
	_, err := store.Load(journalPath(m), journalKind, journalVersion, j)
	return j, err
}

func (j *journal) save() error {
	j.Schema = store.Schema(journalKind, journalVersion)
	return store.Save(journalPath(j.machine), j, 0o600)
}

func (j *journal) index(id int) int {
	return slices.IndexFunc(j.Changes, func(r Entry) bool { return r.ID == id })
}

func (j *journal) backups() string { return filepath.Join(j.machine.StateDir(), "backups") }

func (j *journal) backupPath(id int, name string) string {
	return filepath.Join(j.backups(), strconv.Itoa(id), name)
}

// backUp stores a copy and gives its name, or "" for an absent file.
func (j *journal) backUp(id int, name string, content []byte) (string, error) {
	if content == nil {
		return "", nil
	}
	return name, store.WriteFile(j.backupPath(id, name), content, 0o600)
}

// copies reads a file as it was before and after a change.
func (j *journal) copies(id int, f fileRecord) (before, after []byte, err error) {
	if f.Before != "" {
		before, err = document.ReadFile(j.backupPath(id, f.Before))
	}
	if f.After != "" && err == nil {
		after, err = document.ReadFile(j.backupPath(id, f.After))
	}
	if err != nil {
		return nil, nil, fmt.Errorf("its backup cannot be read: %w", err)
	}
	return before, after, nil
}

// prune removes the backups that the journal no longer names, and whatever a killed writer left.
func (j *journal) prune() {
	store.Sweep(journalPath(j.machine))
	folders, _ := os.ReadDir(j.backups())
	for _, folder := range folders {
		if id, err := strconv.Atoi(folder.Name()); err == nil && j.index(id) < 0 && (j.Pending == nil || j.Pending.ID != id) {
			os.RemoveAll(j.backupPath(id, ""))
		}
	}
}

// History lists the changes that can be undone, newest first. It writes nothing.
func History(m host.Machine) ([]Entry, error) {
	j, err := loadJournal(m)
	if err != nil {
		return nil, err
	}
	slices.Reverse(j.Changes)
	return j.Changes, nil
}
