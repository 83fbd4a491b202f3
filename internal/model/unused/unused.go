// Package unused remembers the catalog's servers that were tried, never called, and then switched off or removed, so
// that recommend need not read any transcript.
package unused

import (
	"path/filepath"
	"slices"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/store"
)

const (
	kind    = "unused"
	version = 1
	// Kept is how many servers are remembered. The oldest go first.
	Kept = 500
)

// Ledger is unused.json in the state folder.
type Ledger struct {
	Schema  string   `json:"schema"`
	Servers []Server `json:"servers"`
}

// Server is one that went unused.
type Server struct {
	// Name is the catalog's.
	Name string `json:"name"`
	// Project is set where it was tried only there.
	Project  string    `json:"project,omitempty"`
	Sessions int       `json:"sessions"`
	At       time.Time `json:"at"`
}

// Path is where the ledger is kept.
func Path(m host.Machine) string { return filepath.Join(m.StateDir(), "unused.json") }

// Load reads the ledger. An absent one is empty.
func Load(m host.Machine) (*Ledger, error) {
	ledger := &Ledger{Schema: store.Schema(kind, version)}
	_, err := store.Load(Path(m), kind, version, ledger)
	return ledger, err
}

// Add remembers a server, in place of an earlier record of it.
func (l *Ledger) Add(s Server) {
	l.Servers = slices.DeleteFunc(l.Servers, func(old Server) bool { return old.Name == s.Name && old.Project == s.Project })
	l.Servers = append(l.Servers, s)
	l.Servers = l.Servers[max(0, len(l.Servers)-Kept):]
}

// Forget drops a server that has been called after all.
func (l *Ledger) Forget(name string) {
	l.Servers = slices.DeleteFunc(l.Servers, func(s Server) bool { return s.Name == name })
}

// Find gives the record of a server that counts in the machine's project, or nil.
func (l *Ledger) Find(m host.Machine, name string) *Server {
	for i, s := range l.Servers {
		if s.Name == name && (s.Project == "" || m.Unstored(s.Project) == m.Project) {
			return &l.Servers[i]
		}
	}
	return nil
}

// Encode gives the file's content, and nil where there is nothing to keep.
func (l *Ledger) Encode() ([]byte, error) {
	if len(l.Servers) == 0 {
		return nil, nil
	}
	return store.EncodeFile(l, "  ")
}

// Decode is Load for the file's bytes, which are nil where it is absent.
func Decode(text []byte) (*Ledger, error) {
	ledger := &Ledger{Schema: store.Schema(kind, version)}
	if text == nil {
		return ledger, nil
	}
	return ledger, store.Decode(text, kind, version, ledger)
}
