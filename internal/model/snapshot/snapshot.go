// Package snapshot keeps the text of each entry as it was last seen, so that one which vanishes can be noticed and
// put back. The file holds secrets, as the backups do.
package snapshot

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/store"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

const (
	kind = "last-snapshot"
	// A snapshot with a sealed entry is of version 2.
	version, clearVersion = 2, 1
	// KeptRemoved is how many entries that were removed on purpose can still be brought back by name.
	KeptRemoved = 100
)

// Snapshot is snapshot.json in the state folder.
type Snapshot struct {
	Schema  string  `json:"schema"`
	Entries []Entry `json:"entries"`
}

// Entry is one entry as it was last seen.
type Entry struct {
	known.Origin
	Name  string         `json:"name"`
	Route document.Route `json:"route"`
	// Text is a config of this one entry, with its comments.
	Text string `json:"text,omitempty"`
	// Sealed holds Text once a secret has been moved, and Runs is then a digest.
	Sealed []byte `json:"sealed,omitempty"`
	// Runs is its masked command line or URL, by which it is known again after a rename.
	Runs string    `json:"runs"`
	Off  bool      `json:"off,omitempty"`
	Seen time.Time `json:"seen"`
	// Since is the earliest time at which it is known to have stood in its file.
	Since time.Time `json:"since,omitzero"`
	// Removed is set where it went on purpose, and so is not missed.
	Removed bool `json:"removed,omitempty"`
}

var errIncomplete = errors.New("an entry is incomplete: restore or delete the file")

// Path is where the snapshot is kept.
func Path(m host.Machine) string { return filepath.Join(m.StateDir(), "snapshot.json") }

// Load reads the last snapshot. Where none was taken, it is empty.
func Load(m host.Machine) (*Snapshot, error) {
	s := &Snapshot{Schema: store.Schema(kind, clearVersion)}
	_, err := store.Load(Path(m), kind, version, s)
	if err == nil && slices.ContainsFunc(s.Entries, func(e Entry) bool { return len(e.Route) == 0 || e.File == "" || e.Text == "" && e.Sealed == nil }) {
		err = fmt.Errorf("%s: %w", Path(m), errIncomplete)
	}
	return s, err
}

// key tells entries apart. A list's items shift, so it holds the name and not the last step of the route.
func (e Entry) key() string { return strings.Join(e.Route[:len(e.Route)-1].To(e.File, e.Name), "\x00") }

func describe(m host.Machine, s *inventory.Server) Entry {
	return Entry{Origin: known.OriginOf(m, s.Source), Name: s.Key, Route: s.Route, Off: !s.Enabled()}
}

func isKept(s *inventory.Server) bool { return s.Source.Owned() && s.Source.ParkedFrom == nil }

// Capture reads the text of every entry that is the user's to edit.
func Capture(inv *inventory.Inventory) ([]Entry, error) {
	var entries []Entry
	for _, file := range inv.Files {
		servers := slices.DeleteFunc(slices.Clone(file.Servers), func(s *inventory.Server) bool { return !isKept(s) })
		if len(servers) == 0 {
			continue
		}
		texts, err := excerpts(file.File, servers)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", inv.Machine.Display(file.File), err)
		}
		for i, s := range servers {
			entry := describe(inv.Machine, s)
			entry.Text, entry.Runs, entry.Seen = texts[i], s.Identity().Line, inv.Machine.Now().UTC().Truncate(time.Second)
			entry.Since = lastWritten(file.File, entry.Seen)
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

func excerpts(path string, servers []*inventory.Server) ([]string, error) {
	content, err := document.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var routes []document.Route
	for _, s := range servers {
		routes = append(routes, s.Route)
	}
	return document.Excerpts(content, document.SyntaxOf(path), routes)
}

// Take makes the machine as it is now the last snapshot. Of the entries that are gone, those that wereThere a moment
// ago went on purpose. The others are still missed, unless acceptLosses is set, and it lists those that it accepts.
func Take(ctx context.Context, inv *inventory.Inventory, wereThere []Entry, acceptLosses bool) (accepted []Entry, err error) {
	m := inv.Machine
	present, err := Capture(inv)
	if err != nil {
		return nil, err
	}
	unlock, err := store.Lock(ctx, Path(m))
	if err != nil {
		return nil, err
	}
	defer unlock()
	last, err := Load(m)
	if err != nil {
		return nil, err
	}
	missing := last.Missing(inv)
	if acceptLosses {
		accepted, missing = missing, nil
	}
	absent, missed, unread, ours := keysOf(last.Absent(inv)), keysOf(missing), unreadable(inv), keysOf(wereThere)
	older, known, removed := slices.Concat(wereThere, last.Entries), keysOf(present), 0
	inheritAges(present, older)
	last.Entries = present
	for _, e := range older {
		key := e.key()
		if known[key] {
			continue
		}
		known[key] = true
		isLetGo := absent[key] && !missed[key] && !unread[m.Unstored(e.File)]
		e.Removed = e.Removed || ours[key] || isLetGo || isProjectGone(m, e)
		if e.Removed {
			removed++
		}
		if !e.Removed || removed <= KeptRemoved {
			last.Entries = append(last.Entries, e)
		}
	}
	return accepted, last.save(m)
}

func isProjectGone(m host.Machine, e Entry) bool {
	_, err := os.Stat(m.Unstored(e.Project))
	return e.Project != "" && errors.Is(err, fs.ErrNotExist)
}

func keysOf(entries []Entry) map[string]bool {
	keys := make(map[string]bool, len(entries))
	for _, e := range entries {
		keys[e.key()] = true
	}
	return keys
}
