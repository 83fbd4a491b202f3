// Package grants records which secrets are stored, and which launch may receive them. It holds no value.
// Each grant is a file of its own in the state folder, so that a change.Plan writes it and undo takes it back.
package grants

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/store"
	"github.com/mcpvet/mcpvet/internal/model/change"
)

const (
	grantKind    = "grant"
	grantVersion = 1
	mostGrants   = 1000
)

// Grant lets one launch receive the secrets that it refers to. Texts are kept as sums, since one may be a secret.
type Grant struct {
	Schema string `json:"schema"`
	// Server and Client are those of the entry that it was made for.
	Server string `json:"server"`
	Client string `json:"client"`
	// Written is the sum of that entry's launch, as its file spells it.
	Written string `json:"written"`
	// Keys are the references, for people.
	Keys []string `json:"keys"`
	// Words are the command after the dashes or the URL with its headers, and Own the entry's variables.
	Words []Pattern          `json:"words"`
	Own   map[string]Pattern `json:"own"`
	// Jail holds the flags of the one jail that the launch must be in, if any.
	Jail []Pattern `json:"jail,omitempty"`
	// Dir is the one folder that the launch starts in, or "" where it follows its client.
	Dir string `json:"dir,omitempty"`
	Surroundings
}

func (g Grant) path(m host.Machine) string {
	return filepath.Join(folder(m), prefixOf(g.Keys)+sum(g.Client, g.Written)+".json")
}

// prefixOf opens the names of the grants for those secrets of our own stores, so that a start need not read all.
func prefixOf(keys []string) string {
	ours := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return strings.Contains(key, "://") })
	return sum(lists.SortedSet(ours)...)[:8] + "-"
}

func keysOf(wishes []Wish) []string {
	var keys []string
	for _, wish := range wishes {
		keys = append(keys, wish.String())
	}
	return lists.SortedSet(keys)
}

func folder(m host.Machine) string { return filepath.Join(m.StateDir(), "grants") }

// Load reads the grants. One that is damaged is told of in the error, and the others are still given.
func Load(m host.Machine) ([]Grant, error) { return load(m, "") }

// LoadFor reads only those that may fit a launch with these wishes.
func LoadFor(m host.Machine, wishes []Wish) ([]Grant, error) {
	return load(m, prefixOf(keysOf(wishes)))
}

func load(m host.Machine, prefix string) ([]Grant, error) {
	files, err := os.ReadDir(folder(m))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read the grants: %w", err)
	}
	files = slices.DeleteFunc(files, func(file fs.DirEntry) bool {
		return !strings.HasPrefix(file.Name(), prefix) || !strings.HasSuffix(file.Name(), ".json")
	})
	if len(files) > mostGrants {
		return nil, fmt.Errorf("%s holds over %d grants: delete those of servers that are gone", folder(m), mostGrants)
	}
	var all []Grant
	var faults []error
	for _, file := range files {
		g, found, err := read(filepath.Join(folder(m), file.Name()))
		if found && err == nil {
			all = append(all, g)
		}
		faults = append(faults, err)
	}
	return all, errors.Join(faults...)
}

func read(path string) (g Grant, found bool, err error) {
	found, err = store.Load(path, grantKind, grantVersion, &g)
	if err != nil {
		err = fmt.Errorf("cannot read %w\nit holds no secret: restore it, or move it away and run mcpvet secret grant NAME", err)
	}
	return g, found, err
}

// Give adds a grant to a plan, in place of an earlier one for the same entry.
func Give(plan *change.Plan, m host.Machine, g Grant) error {
	_, _, err := read(g.path(m))
	if err != nil {
		return err
	}
	text, err := store.EncodeFile(g, " ")
	if err != nil {
		return err
	}
	return plan.Put(g.path(m), document.JSON, text)
}

// IsGiven reports whether the plan leaves a grant for the same entry in the same client.
func IsGiven(plan *change.Plan, m host.Machine, g Grant) bool {
	text, _ := plan.Bytes(g.path(m), document.JSON)
	return text != nil
}

// Revoke adds the removal of a grant to a plan.
func Revoke(plan *change.Plan, m host.Machine, g Grant) error {
	return plan.Put(g.path(m), document.JSON, nil)
}

// Names reports whether the grant is for that secret.
func (g Grant) Names(stored secret.Stored) bool { return slices.Contains(g.Keys, stored.String()) }
