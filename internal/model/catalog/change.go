package catalog

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/store"
	"github.com/mcpvet/mcpvet/internal/model/target"
)

// Change is what to store. It is written whole or not at all.
type Change struct {
	// Entries become the user's own, each in place of any entry with its name. They are scored on the way in, and
	// an empty InstallCmd is built from the package or URL. One without a hash cannot be Verified.
	Entries []Entry
	// Releases and Figures are by the name of an entry that exists.
	Releases map[string]Release
	Figures  map[string]Figures
	// Hashes are by exact version, for packages and versions that no entry pins.
	Hashes map[target.Target]string
}

// Apply stores a change in the user's overlay, or in the file that stands in for the catalog, and takes it up.
// It keeps what other processes have stored meanwhile. It refuses a new hash for a version that has one.
func (c *Catalog) Apply(ctx context.Context, change Change) error {
	unlock, err := store.Lock(ctx, c.path)
	if err != nil {
		return err
	}
	defer unlock()
	f, err := c.read()
	if err != nil {
		return err
	}
	if err := c.edit(f, change); err != nil {
		return err
	}
	if err := f.write(c.path); err != nil {
		return err
	}
	return c.build(f)
}

func (c *Catalog) edit(f *file, change Change) error {
	for t, hash := range change.Hashes {
		if err := c.admit(t, hash); err != nil {
			return err
		}
		f.Hashes[hashKey(t)] = hash
	}
	for _, e := range change.Entries {
		if _, err := target.Parse(e.Name); err != nil || strings.Contains(e.Name, ":") {
			return fmt.Errorf("%q cannot name a catalog entry; use letters, digits, dots and dashes", e.Name)
		}
		if err := e.complete(); err != nil {
			return err
		}
		if e.Integrity == "" {
			e.Trust = Candidate
		}
		e.rate()
		if err := c.replace(f, e, true); err != nil {
			return err
		}
	}
	for _, e := range c.entries {
		release, repinned := change.Releases[e.Name]
		figures, refreshed := change.Figures[e.Name]
		if repinned {
			e.Release = release
		}
		if refreshed {
			e.Figures = figures
			// A score that its author stated is better than one made from gaps.
			if rating, _ := Rate(e.Inputs()); e.Provisional || !rating.Provisional {
				e.Rating = rating
			}
		}
		if repinned || refreshed {
			if err := c.replace(f, e, false); err != nil {
				return err
			}
		}
	}
	return nil
}

// admit guards the record of hashes. An image's tag may move; a package's version may not.
func (c *Catalog) admit(t target.Target, hash string) error {
	if stored := c.StoredHash(t); t.Kind != target.OCI && hash != "" && stored != "" && stored != hash {
		return fmt.Errorf("%s already has another hash on record; nothing was stored", t)
	}
	return nil
}

// replace stores e as a row if it has one or is the user's own, and otherwise as what differs from the embedded entry.
func (c *Catalog) replace(f *file, e Entry, own bool) error {
	if err := c.admit(target.Target{Kind: target.Kind(e.Ecosystem), Name: e.Package, Version: e.Version}, e.Integrity); err != nil {
		return err
	}
	old, _ := c.Get(e.Name)
	if key := old.hashKey(); key != "" && key != e.hashKey() {
		f.Hashes[key] = old.Integrity
	}
	at := slices.IndexFunc(f.rows, func(r row) bool { return r.entry.Name == e.Name })
	if at < 0 && own {
		at, f.rows = len(f.rows), append(f.rows, row{text: []byte("{}")})
	}
	if at >= 0 {
		return f.rows[at].set(e)
	}
	if e.Release != old.Release {
		replaces := old.InstallCmd
		if earlier, found := f.Pins[e.Name]; found && earlier.Release == old.Release {
			replaces = earlier.Replaces
		}
		// The hash outlives the pin, which a later embedded catalog overrules.
		f.Pins[e.Name], f.Hashes[e.hashKey()] = pin{e.Release, replaces}, e.Integrity
	}
	if e.Figures != old.Figures {
		f.Figures[e.Name] = e.Figures
	}
	return nil
}
