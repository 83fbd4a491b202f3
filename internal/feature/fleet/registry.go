// Package fleet audits the servers that a registry file lists: their health, their tools and the age of their secrets.
// One bad entry or dead server never hides the others, a check that failed never overwrites good data, and no edit
// postpones a rotation that has not happened.
package fleet

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// The tiers, which say how much depends on a server.
const (
	loadBearing  = "load-bearing"
	supporting   = "supporting"
	experimental = "experimental"
)

// Tiers lists the tiers, most important first.
func Tiers() []string { return []string{loadBearing, supporting, experimental} }

// promise says how pressing it is that a server of the tier is down, and how soon it should work again, if at all.
func promise(tier string) (priority report.Priority, sla string) {
	switch tier {
	case loadBearing:
		return report.P1, "fix within 4 h"
	case supporting:
		return report.P2, "fix within 48 h"
	}
	return report.P3, ""
}

// Registry is the list of servers to audit.
type Registry struct {
	Path    string
	Entries []Entry

	// list leads to the entries: "servers", or nothing in a bare list.
	list document.Route
}

// A reader reads from the disk, or from a plan, which may see a newer registry than the one that was audited.
type reader func(path string, syntax document.Syntax, keep ...document.Route) (*document.Document, error)

func readRegistry(read reader, path string) (*Registry, error) {
	doc, err := read(path, document.JSON)
	if err != nil {
		return nil, err
	}
	r := &Registry{Path: path, list: document.Route{"servers"}}
	list := doc.Root.Get("servers")
	switch {
	case doc.Root.Is(document.List):
		list, r.list = doc.Root, nil
	case doc.Empty, doc.Root.Is(document.Map) && len(doc.Root.Fields) == 0:
	case !list.Is(document.List):
		return nil, errors.New(`it holds neither {"servers": [...]} nor a list of entries`)
	}
	firstLine := map[string]int{}
	for i, node := range list.Elements() {
		entry := readEntry(node, i)
		entry.route = r.list.To(strconv.Itoa(i))
		if line, repeated := firstLine[entry.ID]; repeated {
			entry.Invalid = append(entry.Invalid, fmt.Sprintf("id is already used on line %d", line))
		} else {
			firstLine[entry.ID] = entry.Line
		}
		r.Entries = append(r.Entries, entry)
	}
	return r, nil
}

// Find gives the first entry with that id.
func (r *Registry) Find(id string) (Entry, bool) {
	i := slices.IndexFunc(r.Entries, func(e Entry) bool { return e.ID == id })
	if i < 0 {
		return Entry{}, false
	}
	return r.Entries[i], true
}

// Select gives the entries with one of the ids and one of the tiers. An empty list of either matches all.
func (r *Registry) Select(ids, tiers []string) ([]Entry, error) {
	for _, id := range ids {
		if _, found := r.Find(id); !found {
			return nil, r.lacks(id)
		}
	}
	return slices.DeleteFunc(slices.Clone(r.Entries), func(e Entry) bool {
		return len(ids) > 0 && !slices.Contains(ids, e.ID) || len(tiers) > 0 && !slices.Contains(tiers, e.Tier)
	}), nil
}

func (r *Registry) lacks(id string) error {
	if len(r.Entries) == 0 {
		return fmt.Errorf("the registry has no server %q; it is empty", id)
	}
	var ids []string
	for _, entry := range r.Entries {
		ids = append(ids, secret.Printable(secret.Mask(entry.ID)))
	}
	return fmt.Errorf("the registry has no server %q; it has %s", id, listSome(ids))
}

// listSome names the first few of a list that may be long.
func listSome(names []string) string { return tty.Some(names, 12, 12) }
