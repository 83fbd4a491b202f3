package change

import (
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/store"
)

// Kept is how many changes keep their backups and can be undone.
const Kept = 20

const (
	journalKind = "journal"
	// A journal that names a sealed copy is of version 2, so that no older release takes that for a config.
	journalVersion, clearVersion = 2, 1
)

// journal is journal.json in the state folder. It holds paths and keys, and no value from any config.
type journal struct {
	Schema string `json:"schema"`
	LastID int    `json:"last_id"`
	// LastExpired is the ID of the newest change that has been pushed out of the history.
	LastExpired int `json:"last_expired,omitempty"`
	// Pending is set from before a change's first write until after its last. Under the lock, it is an interrupted one.
	Pending *Entry `json:"pending,omitempty"`
	// Changes are the finished ones, oldest first.
	Changes []Entry `json:"changes"`

	machine host.Machine
	// opened holds the sealed copies that this process made, by path, so that its own rollback needs no key.
	opened map[string][]byte
}

// Entry is one change in the journal.
type Entry struct {
	ID    int       `json:"id"`
	Title string    `json:"title"`
	Time  time.Time `json:"time"`
	// Home is the home folder that the paths belong to. Older entries lack it.
	Home  string       `json:"home,omitempty"`
	Files []fileRecord `json:"files"`
}

// Paths lists the user's files of the change.
func (e Entry) Paths(m host.Machine) (paths []string) {
	for _, f := range e.Files {
		f, _ = e.local(m, f)
		if !isBookkeeping(m, f.Path) {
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
	// The hashes are the SHA-256 of those copies. Older entries lack them.
	BeforeHash string `json:"before_sha256,omitempty"`
	AfterHash  string `json:"after_sha256,omitempty"`
	// Sealed is set where the copies are encrypted. TookAway then says whether the change removed something.
	Sealed   bool `json:"sealed,omitempty"`
	TookAway bool `json:"took_away,omitempty"`
	// Folders are those made for the file, innermost first.
	Folders []string `json:"folders,omitempty"`
}

func journalPath(m host.Machine) string { return filepath.Join(m.StateDir(), "journal.json") }

func loadJournal(m host.Machine) (*journal, error) {
	j := &journal{machine: m, Changes: []Entry{}, opened: map[string][]byte{}}
	_, err := store.Load(journalPath(m), journalKind, journalVersion, j)
	return j, err
}

func (j *journal) save() error {
	j.Schema = store.Schema(journalKind, clearVersion)
	if slices.ContainsFunc(j.Changes, Entry.hasSealedCopy) || j.Pending != nil && j.Pending.hasSealedCopy() {
		j.Schema = store.Schema(journalKind, journalVersion)
	}
	return store.Save(journalPath(j.machine), j, 0o600)
}

func (j *journal) index(id int) int {
	return slices.IndexFunc(j.Changes, func(r Entry) bool { return r.ID == id })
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
