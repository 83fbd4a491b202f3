// Package catalog is the database of MCP servers: the embedded entries, the user's own on top of them, and the score
// that ranks them. It opens no socket. A figure that is unknown stays null, and every figure keeps its date.
package catalog

import (
	_ "embed" // for the entries and their names
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/target"
)

// embedded is in the shape that --db reads, which is how maintainers refresh it.
//
//go:embed catalog.json
var embedded []byte

// wellKnown has a line for each ecosystem: its name, then its packages. A test keeps it in step with the catalog.
//
//go:embed wellknown.txt
var wellKnown string

// WellKnown lists the embedded catalog's packages in one ecosystem (npm, pypi or oci), spelled as their publishers do.
// It is cheap enough for every scan, as it does not decode the catalog.
func WellKnown(ecosystem string) []string {
	for line := range strings.Lines(wellKnown) {
		if names, ok := strings.CutPrefix(line, ecosystem+" "); ok {
			return strings.Fields(names)
		}
	}
	return nil
}

// Catalog is an opened database. It is safe for concurrent use, except while Apply runs.
type Catalog struct {
	// path is where changes go: the user's overlay, or if standalone the file that stands in for the whole catalog.
	path       string
	standalone bool
	entries    []Entry
	hashes     map[string]string
}

// Open reads the embedded entries and the user's overlay, or, if db is not "", that file in place of both.
// A fault in db is a host.Mistake.
func Open(m host.Machine, db string) (*Catalog, error) {
	c := &Catalog{path: filepath.Join(m.StateDir(), "catalog.json")}
	if db != "" {
		c.path, c.standalone = m.Abs(db), true
	}
	_, err := c.read()
	switch {
	case err == nil:
		return c, nil
	case db != "":
		return nil, host.Mistakef("%v", err)
	}
	return nil, err
}

// builtIn gives the embedded entries, and the hashes of versions that they used to pin.
func builtIn() ([]Entry, map[string]string) {
	var all struct {
		Tools  []Entry           `json:"tools"`
		Hashes map[string]string `json:"hashes"`
	}
	if err := json.Unmarshal(embedded, &all); err != nil {
		panic("the embedded catalog is damaged: " + err.Error())
	}
	return all.Tools, all.Hashes
}

// build lays a file over the embedded entries.
func (c *Catalog) build(f *file) error {
	var entries []Entry
	own := map[string]bool{}
	for _, row := range f.rows {
		if own[row.entry.Name] {
			return fmt.Errorf("%s has two entries named %q", c.path, row.entry.Name)
		}
		own[row.entry.Name] = true
		entries = append(entries, row.entry)
	}
	hashes := map[string]string{}
	if !c.standalone {
		shipped, earlier := builtIn()
		maps.Copy(hashes, earlier)
		for _, e := range shipped {
			// Replacing an entry or its pin does not forget what its version hashed to.
			if key := e.hashKey(); key != "" {
				hashes[key] = e.Integrity
			}
			if !own[e.Name] {
				e.BuiltIn = true
				entries = append(entries, f.update(e))
			}
		}
	}
	maps.Copy(hashes, f.Hashes)
	slices.SortFunc(entries, compareEntries)
	c.entries, c.hashes = entries, hashes
	return nil
}

// Path is the file that changes are written to.
func (c *Catalog) Path() string { return c.path }

// Entries gives every entry, sorted by category, score descending and name.
func (c *Catalog) Entries() []Entry { return slices.Clone(c.entries) }

// Get finds an entry by name. The error for an unknown name says what to type instead.
func (c *Catalog) Get(name string) (Entry, error) {
	if e, found := c.find(func(e *Entry) bool { return e.Name == name }); found {
		return e, nil
	}
	near, found := c.find(func(e *Entry) bool { return strings.EqualFold(e.Name, name) || e.Package == name })
	if found {
		return Entry{}, fmt.Errorf("the catalog has no %q; did you mean %q?", name, near.Name)
	}
	return Entry{}, fmt.Errorf("the catalog has no %q; see \"mcpvet catalog list\",\nor name a package as npm:PKG, pypi:PKG or oci:IMAGE", name)
}

// ForPackage finds the entry of a package or image, whatever its version.
func (c *Catalog) ForPackage(ecosystem, name string) (Entry, bool) {
	return c.find(func(e *Entry) bool { return e.HasPackage(ecosystem, name) })
}

// ForURL finds the entry of a hosted server.
func (c *Catalog) ForURL(address string) (Entry, bool) {
	return c.find(func(e *Entry) bool { return e.ServedAt(address) })
}

// ForCommand finds the entry of a local program by its whole command line.
func (c *Catalog) ForCommand(line string) (Entry, bool) {
	return c.find(func(e *Entry) bool { return e.Ecosystem == Other && e.InstallCmd == line })
}

// HasPackage reports whether the entry stands for that package or image, however its name is spelled.
func (e *Entry) HasPackage(ecosystem, name string) bool {
	return e.Ecosystem == ecosystem && launch.CanonicalName(ecosystem, e.Package) == launch.CanonicalName(ecosystem, name)
}

// ServedAt reports whether an address leads to the entry's hosted server. A query or further segments, as in
// /mcp/readonly, are ignored, and /sse counts as the same server as /mcp.
func (e Entry) ServedAt(address string) bool {
	own := endpoint(e.URL)
	return own != "" && strings.HasPrefix(endpoint(address), own)
}

func endpoint(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		return ""
	}
	path := strings.TrimSuffix(parsed.Path, "/")
	if base, ok := strings.CutSuffix(path, "/sse"); ok {
		path = base + "/mcp"
	}
	return strings.ToLower(parsed.Host) + path + "/"
}

func (c *Catalog) find(matches func(*Entry) bool) (Entry, bool) {
	for i := range c.entries {
		if matches(&c.entries[i]) {
			return c.entries[i], true
		}
	}
	return Entry{}, false
}

// Query selects entries. Case is ignored, and an empty field selects all.
type Query struct {
	Category, Classification string
	// Words must each occur in the name, category, description, package, URL or notes.
	Words string
}

// Select gives the entries that match, in the catalog's order.
func (c *Catalog) Select(q Query) []Entry {
	fits := func(wanted, value string) bool { return wanted == "" || strings.EqualFold(wanted, value) }
	return slices.DeleteFunc(c.Entries(), func(e Entry) bool {
		text := strings.ToLower(strings.Join([]string{e.Name, e.Category, e.Description, e.Package, e.URL, e.Notes}, " "))
		absent := func(word string) bool { return !strings.Contains(text, word) }
		return !fits(q.Category, e.Category) || !fits(q.Classification, e.Classification) ||
			slices.ContainsFunc(strings.Fields(strings.ToLower(q.Words)), absent)
	})
}

// StoredHash is the hash on record for exactly that version of a package, or that tag of an image; "" if there is none.
func (c *Catalog) StoredHash(t target.Target) string {
	key := hashKey(t)
	if e, found := c.find(func(e *Entry) bool { return e.Version == t.Version && e.hashKey() == key }); found {
		return e.Integrity
	}
	return c.hashes[key]
}

func hashKey(t target.Target) string {
	return target.Target{Kind: t.Kind, Name: launch.CanonicalName(string(t.Kind), t.Name), Version: t.Version}.String()
}

// hashKey is "" for an entry without a hash.
func (e *Entry) hashKey() string {
	if e.Integrity == "" || e.Package == "" {
		return ""
	}
	return hashKey(target.Target{Kind: target.Kind(e.Ecosystem), Name: e.Package, Version: e.Version})
}
