package oauth

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/store"
)

const (
	recordKind    = "login"
	recordVersion = 1
	largestRecord = 512 << 10
	mostScopes    = 200
	longestScope  = 500
	// longestLock outlasts a renewal by another process.
	longestLock = 2 * longestRequest
)

// Record is what is known of a login without its key. It is one file in logins/ in the state folder.
type Record struct {
	Schema string `json:"schema"`
	// URL is masked, and has no query.
	URL    string   `json:"url"`
	Store  string   `json:"store,omitempty"`
	Issuer string   `json:"issuer,omitempty"`
	Scopes []string `json:"scopes,omitempty"`
	// Wanted are scopes that the server has asked for since.
	Wanted     []string  `json:"wanted,omitempty"`
	LoggedInAt time.Time `json:"logged_in_at,omitzero"`
	// ExpiresAt is that of the access token.
	ExpiresAt time.Time `json:"expires_at,omitzero"`
	Renewable bool      `json:"renewable,omitempty"`
	// Ended is set once the server has refused the login for good.
	Ended bool `json:"ended,omitempty"`
	// Sealed is the grant, as an age file.
	Sealed []byte `json:"sealed,omitempty"`

	// path is where it was read.
	path string
}

// Expired reports whether only a new login helps.
func (r Record) Expired(now time.Time) bool {
	return r.Ended || !r.Renewable && !r.ExpiresAt.IsZero() && now.After(r.ExpiresAt)
}

// IsFor reports whether this is the login of the server at that address.
func (r Record) IsFor(address string) bool {
	resource, err := resourceOf(address)
	return err == nil && filepath.Base(r.path) == fileName(resource)
}

func folder(m host.Machine) string { return filepath.Join(m.StateDir(), "logins") }

func fileName(resource *url.URL) string {
	sum := sha256.Sum256([]byte(resource.String()))
	return fmt.Sprintf("%x.json", sum[:16])
}

func pathOf(m host.Machine, resource *url.URL) string {
	return filepath.Join(folder(m), fileName(resource))
}

func newRecord(path string, resource *url.URL) Record {
	return Record{URL: secret.Mask(shown(resource)), path: path}
}

// Find gives the record for an address. It needs no key.
func Find(m host.Machine, address string) (record Record, found bool, err error) {
	resource, err := resourceOf(address)
	if err != nil {
		return Record{}, false, nil
	}
	record, err = load(pathOf(m, resource))
	return record, err != nil || record.Schema != "", err
}

// List gives every record that can be read, and an error for the others. It needs no key.
func List(m host.Machine) ([]Record, error) {
	files, err := os.ReadDir(folder(m))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var records []Record
	for _, file := range files {
		if filepath.Ext(file.Name()) != ".json" {
			continue
		}
		record, damage := load(filepath.Join(folder(m), file.Name()))
		err = errors.Join(err, damage)
		if damage == nil && record.Schema != "" {
			records = append(records, record)
		}
	}
	slices.SortStableFunc(records, func(a, b Record) int { return strings.Compare(a.URL, b.URL) })
	return records, err
}

// load gives a record without a Schema where there is no file.
func load(path string) (Record, error) {
	text, err := read(path)
	if err != nil {
		return Record{path: path}, err
	}
	return decode(path, text)
}

// read gives nil where there is no file.
func read(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular() || info.Size() > largestRecord:
		return nil, fmt.Errorf("%s is no plain file of up to %d KiB", path, largestRecord>>10)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, largestRecord))
}

func decode(path string, text []byte) (Record, error) {
	record := Record{path: path}
	if text == nil {
		return record, nil
	}
	err := store.Decode(text, recordKind, recordVersion, &record)
	if err != nil {
		return Record{path: path}, fmt.Errorf("%s: %w", path, err)
	}
	return record, nil
}

func (r Record) save() error {
	r.Schema = store.Schema(recordKind, recordVersion)
	text, err := store.EncodeFile(r, "  ")
	if err != nil {
		return err
	}
	if len(text) > largestRecord {
		return fmt.Errorf("the login is larger than %d KiB, so it was not stored", largestRecord>>10)
	}
	return store.WriteFile(r.path, text, 0o600)
}

// locked does work while no other process may change that login.
func locked(ctx context.Context, path string, work func() error) error {
	ctx, cancel := context.WithTimeout(ctx, longestLock)
	defer cancel()
	unlock, err := store.Lock(ctx, path)
	if err != nil {
		return err
	}
	defer unlock()
	return work()
}

// joinScopes gives each scope once, in order, and leaves out what RFC 6749 does not allow as one.
func joinScopes(lists ...[]string) []string {
	var joined []string
	for _, scope := range slices.Concat(lists...) {
		isOdd := strings.ContainsFunc(scope, func(r rune) bool { return r <= ' ' || r > '~' || r == '"' || r == '\\' })
		if scope != "" && !isOdd && len(scope) <= longestScope && len(joined) < mostScopes && !slices.Contains(joined, scope) {
			joined = append(joined, scope)
		}
	}
	return joined
}

// StoreInUse is that of the latest login, or "".
func StoreInUse(m host.Machine) string {
	records, _ := List(m) // a damaged one names no store
	if len(records) == 0 {
		return ""
	}
	return slices.MaxFunc(records, func(a, b Record) int { return a.LoggedInAt.Compare(b.LoggedInAt) }).Store
}
