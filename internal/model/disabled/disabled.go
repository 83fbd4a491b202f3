// Package disabled keeps what "mcpvet enable" needs to know: the entries that were parked because their client has no
// off switch, and the keys that were added only to hold one. "mcpvet guard --off" finds here what it gives back.
// Nothing here is ever pruned.
package disabled

import (
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/store"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
)

const (
	kind    = "disabled"
	version = 1
)

// Ledger is disabled.json in the state folder.
type Ledger struct {
	Schema string     `json:"schema"`
	Parked []Parked   `json:"parked"`
	Added  []Addition `json:"added"`
	// Bridged is absent from the files of earlier releases.
	Bridged []Bridged `json:"bridged,omitempty"`
}

// Parked is an entry that has been taken out of its file.
type Parked struct {
	known.Origin
	// Copy names a file in the folder "parked". It is a config of that one entry, as its client's file spelled it.
	Copy string `json:"copy"`
}

// Addition is the outermost key that a switch brought into a file. An empty Route stands for the whole file.
type Addition struct {
	File  string         `json:"file"`
	Route document.Route `json:"route"`
}

// Path is where the ledger is kept.
func Path(m host.Machine) string { return filepath.Join(m.StateDir(), "disabled.json") }

// Load reads the ledger. An absent one is empty.
func Load(m host.Machine) (*Ledger, error) {
	ledger := &Ledger{Schema: store.Schema(kind, version), Parked: []Parked{}, Added: []Addition{}}
	_, err := store.Load(Path(m), kind, version, ledger)
	return ledger, err
}

// Encode gives the file's content, and nil where there is nothing to keep.
func (l *Ledger) Encode() ([]byte, error) {
	if len(l.Parked)+len(l.Added)+len(l.Bridged) == 0 {
		return nil, nil
	}
	return store.EncodeFile(l, "  ")
}

// Park makes the record for an entry. Its name may be anything, so the copy's name is a hash.
func Park(m host.Machine, e *client.Entry) Parked {
	origin := known.OriginOf(m, e.Source)
	section := e.Route[:len(e.Route)-1]
	sum := sha256.Sum256([]byte(strings.Join(section.To(origin.File, e.Key), "\x00")))
	return Parked{Origin: origin, Copy: origin.Client + "-" + hex.EncodeToString(sum[:6]) + filepath.Ext(e.Source.File)}
}

// CopyPath is where the entry's text is kept.
func (p Parked) CopyPath(m host.Machine) string {
	return filepath.Join(folder(m), filepath.Base(p.Copy))
}

// Source reads the copy as its client would read the file that it came from. It is nil where that file does not apply.
func (p Parked) Source(m host.Machine) *client.Source {
	origin := p.Origin.Source(m)
	if origin == nil {
		return nil
	}
	source, place := *origin, *origin.Place
	// It hides no other entry, and the client never sees its syntax.
	place.Optional, place.Rejects, place.Readers = true, &client.Rejects{}, nil
	source.Place, source.File, source.ParkedFrom = &place, p.CopyPath(m), origin
	source.Off = "parked by mcpvet disable"
	return &source
}

// Covers reports whether another addition lies within this one.
func (a Addition) Covers(other Addition) bool {
	return a.File == other.File && lists.HasPrefix(other.Route, a.Route)
}
