package grants

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/store"
)

const (
	indexKind    = "secret-index"
	indexVersion = 1
	// MostSecrets bounds the index, and with it the file store.
	MostSecrets = 1000
)

// Index is secrets.json in the state folder. It holds no value, and no undo changes it, as none changes the stores.
type Index struct {
	Schema  string   `json:"schema"`
	Secrets []Record `json:"secrets"`
	// Bus is where the keychain answered last. StandIn is set if that was under a stand-in home.
	Bus     string `json:"bus,omitempty"`
	StandIn bool   `json:"stand_in,omitempty"`
	// Folders are the paths that the state folder had when it got keychain items, which are named for the path.
	Folders []string `json:"folders,omitempty"`
	// Stamp ties the index to the very folder in which it was written, so that a checkout cannot bring one along.
	Stamp string `json:"stamp"`
}

// Record is one stored secret.
type Record struct {
	Key       string    `json:"key"`
	Store     string    `json:"store"`
	ChangedAt time.Time `json:"changed_at"`
	// RotatedAt is zero for a value that was only moved out of a config, whose age is unknown.
	RotatedAt time.Time `json:"rotated_at,omitzero"`
}

// Stored is the reference to the secret.
func (r Record) Stored() secret.Stored { return secret.Stored{Store: r.Store, Key: r.Key} }

// IndexPath is where the index is kept.
func IndexPath(m host.Machine) string { return filepath.Join(m.StateDir(), "secrets.json") }

// LoadIndex reads the index. An absent one is empty.
func LoadIndex(m host.Machine) (*Index, error) {
	index := &Index{Schema: store.Schema(indexKind, indexVersion), Secrets: []Record{}}
	_, err := store.Load(IndexPath(m), indexKind, indexVersion, index)
	if err != nil {
		return nil, fmt.Errorf("cannot read %w\nit holds names and dates, and no secret: restore it, or move it away and run mcpvet secret set KEY", err)
	}
	return index, nil
}

// UpdateIndex runs work as the only writer of the index and the stores, and saves the index unless work fails.
func UpdateIndex(ctx context.Context, m host.Machine, work func(*Index) error) error {
	const longestWait = time.Minute
	ctx, cancel := context.WithTimeout(ctx, longestWait)
	defer cancel()
	unlock, err := store.Lock(ctx, IndexPath(m))
	if err != nil {
		return err
	}
	defer unlock()
	index, err := LoadIndex(m)
	if err != nil {
		return err
	}
	err = work(index)
	if err != nil {
		return err
	}
	index.Stamp = stampOf(m.StateDir())
	return store.Save(IndexPath(m), index, 0o600)
}

// Adopt makes the state folder native, as after it was restored from a backup.
func Adopt(ctx context.Context, m host.Machine) error {
	return UpdateIndex(ctx, m, func(*Index) error { return nil })
}

// IsNative reports whether the index was written in the folder where it lies now.
func (x *Index) IsNative(m host.Machine) bool {
	return x.Stamp != "" && x.Stamp == stampOf(m.StateDir())
}

// Find gives nil for a secret that is not listed.
func (x *Index) Find(stored secret.Stored) *Record {
	at := slices.IndexFunc(x.Secrets, func(r Record) bool { return r.Stored() == stored })
	if at < 0 {
		return nil
	}
	return &x.Secrets[at]
}

// RotatedAt is zero for a secret of unknown age.
func (x *Index) RotatedAt(stored secret.Stored) time.Time {
	if record := x.Find(stored); record != nil {
		return record.RotatedAt
	}
	return time.Time{}
}

// Named lists the secrets of that key, of which each store may have one.
func (x *Index) Named(key string) []Record {
	return slices.DeleteFunc(slices.Clone(x.Secrets), func(r Record) bool { return r.Key != key })
}

// Forget takes a secret off the list.
func (x *Index) Forget(stored secret.Stored) {
	x.Secrets = slices.DeleteFunc(x.Secrets, func(r Record) bool { return r.Stored() == stored })
}

// StoreInUse names the store that the user's latest secret went to, or gives "".
func StoreInUse(m host.Machine) string {
	index, err := LoadIndex(m)
	if err != nil || len(index.Secrets) == 0 {
		return ""
	}
	return index.Secrets[len(index.Secrets)-1].Store
}

// HasStoreToTry reports whether secrets may move though no store is named. The keychain of this login is not that of a
// stand-in home's owner.
func HasStoreToTry(m host.Machine) bool { return !m.StandIn || StoreInUse(m) != "" }
