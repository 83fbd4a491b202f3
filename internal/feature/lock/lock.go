// Package lock records the tool definitions that someone approved, and says exactly how a server
// differs from them. A lock file is sorted, holds no date and no secret, and changes only when a server does.
package lock

import (
	"bytes"
	"cmp"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/store"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
)

const (
	kind     = "lock"
	version  = 1
	fileName = "mcpvet.lock"
)

// ProjectPath is the lock of the project's servers, which is meant to be committed.
func ProjectPath(m host.Machine) string { return filepath.Join(m.Project, fileName) }

// UserPath is the lock of the user's own servers.
func UserPath(m host.Machine) string { return filepath.Join(m.StateDir(), fileName) }

// File is one lock.
type File struct {
	Schema  string   `json:"schema"`
	Servers []Record `json:"servers"`
}

// Key tells servers apart. One name can stand for different servers in different clients or projects.
type Key struct {
	Name    string   `json:"name"`
	Clients []string `json:"clients"`
	// Project is set in the user's lock, for an entry that applies to one project only.
	Project string `json:"project,omitempty"`
}

// Record is what one server offered when it was approved.
type Record struct {
	Key
	// Launch and Env, the names of its variables, say how it was started, since a list can depend on both.
	Launch       string   `json:"launch"`
	Env          []string `json:"env"`
	Instructions text     `json:"instructions,omitempty"`
	Tools        []tool   `json:"tools"`
	// Capable is what only a client that declares capabilities is offered. It is nil where nobody has asked as one.
	Capable *offer `json:"with_capabilities,omitempty"`
}

type offer struct {
	Instructions text   `json:"instructions,omitempty"`
	Tools        []tool `json:"tools,omitempty"`
}

type (
	text string
	tool map[string]any
)

// New records a listing, which must be masked already.
func New(key Key, launch string, env []string, listing tooldef.Listing) Record {
	o := offerOf(listing)
	server := Record{Key: key, Launch: launch, Env: append([]string{}, env...), Instructions: o.Instructions, Tools: o.Tools}
	server.Clients = slices.Sorted(slices.Values(key.Clients))
	slices.Sort(server.Env)
	return server
}

// offerOf is what a lock holds of a masked listing, in order.
func offerOf(listing tooldef.Listing) offer {
	o := offer{text(listing.Instructions), []tool{}}
	for _, listed := range listing.Tools {
		o.Tools = append(o.Tools, recorded(listed))
	}
	slices.SortFunc(o.Tools, func(a, b tool) int {
		if a.name() != b.name() {
			return cmp.Compare(a.name(), b.name())
		}
		return cmp.Compare(show(a), show(b))
	})
	return o
}

// recordedKeys are the parts of a definition that a lock holds.
var recordedKeys = []string{"name", "title", "description", "inputSchema", "outputSchema", "annotations"}

func recorded(listed tooldef.Tool) tool {
	tree, kept := listed.Tree(), tool{}
	for _, key := range recordedKeys {
		if value := tree[key]; value != nil {
			kept[key] = value
		}
	}
	sortRequired(map[string]any(kept))
	return kept
}

func (t tool) equals(other tool) bool { return reflect.DeepEqual(t, other) }

func (t tool) name() string {
	name, _ := t["name"].(string)
	return name
}

// sortRequired orders what is a set, and what some servers build from a hash table.
func sortRequired(node any) {
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			sortRequired(item)
		}
	case map[string]any:
		if names, ok := node["required"].([]any); ok {
			slices.SortFunc(names, func(a, b any) int { return cmp.Compare(show(a), show(b)) })
		}
		for _, value := range node {
			sortRequired(value)
		}
	}
}

// Load reads a lock. An absent one is empty.
func Load(path string) (File, error) {
	var file File
	_, err := store.Load(path, kind, version, &file)
	return file, err
}

// SameName reports whether two keys stand for one name in one place, whichever clients have it.
func (k Key) SameName(other Key) bool { return k.Name == other.Name && k.Project == other.Project }

func (k Key) sharesClient(other Key) bool {
	return slices.ContainsFunc(k.Clients, func(client string) bool { return slices.Contains(other.Clients, client) })
}

// Find returns what was approved for any of the key's clients, or else under its name for another client.
func (f File) Find(key Key) []Record {
	var named, shared []Record
	for _, server := range f.Servers {
		if !server.SameName(key) {
			continue
		}
		named = append(named, server)
		if server.sharesClient(key) {
			shared = append(shared, server)
		}
	}
	if len(shared) > 0 {
		return shared
	}
	return named[:min(len(named), 1)]
}

// Put approves servers for their clients. What other clients have under those names stays.
func (f *File) Put(servers ...Record) {
	for _, server := range servers {
		f.Remove(server.Key)
	}
	f.Servers = append(f.Servers, servers...)
}

// Remove forgets a name for the key's clients.
func (f *File) Remove(key Key) {
	var kept []Record
	for _, server := range f.Servers {
		if server.SameName(key) {
			server.Clients = lists.Without(server.Clients, key.Clients)
			if len(server.Clients) == 0 {
				continue
			}
		}
		kept = append(kept, server)
	}
	f.Servers = kept
}

// MarshalJSON escapes what cannot be seen, because a lock is read in code review.
func (t text) MarshalJSON() ([]byte, error) { return secret.PrintableJSON(string(t), "") }

func (t tool) MarshalJSON() ([]byte, error) { return secret.PrintableJSON(map[string]any(t), "") }

func (t *tool) UnmarshalJSON(data []byte) error {
	*t = tooldef.Tool{Raw: data}.Tree()
	return nil
}

// show is a value as compact JSON.
func show(value any) string {
	data, _ := secret.PrintableJSON(value, "") // it was decoded from JSON
	return string(bytes.TrimSpace(data))
}
