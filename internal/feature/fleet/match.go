package fleet

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/start/configured"
)

// A setup is one entry of a client's config, in the registry's terms.
type setup struct {
	configured.Candidate
	// label is its name, masked.
	label  string
	source source
}

func sourceOf(entry *inventory.Server) source {
	id := entry.Identity()
	switch pkg := id.Package; {
	case id.Endpoint != "":
		return source{kind: remoteKind, name: entry.Mask(endpointName(id.Endpoint))}
	case pkg != nil:
		return source{pkg.Ecosystem, entry.Mask(pkg.Name), entry.Mask(pkg.Version)}
	}
	return source{kind: localKind, name: entry.Label()}
}

func (r Request) setups() []setup {
	var setups []setup
	for _, c := range configured.Select(r.Judge, r.Inventory.Servers, r.TrustProject) {
		setups = append(setups, setup{c, c.Entry.Label(), sourceOf(c.Entry)})
	}
	return setups
}

// matching gives the setups that are most surely the entry's server: among those that may start, if any of them is.
func matching(entry Entry, setups []setup) []setup {
	key := parseSource(entry.Package).key()
	var best []setup
	bestRank := 1
	for _, s := range setups {
		rank := 0
		if s.label == entry.ID {
			rank += 2
		}
		if s.source.key() == key {
			rank++
		}
		if rank > 0 && s.Skipped == "" {
			rank += 4
		}
		if rank > bestRank {
			best, bestRank = nil, rank
		}
		if rank == bestRank {
			best = append(best, s)
		}
	}
	return best
}

// drafts proposes an entry for each server that may be started and that the registry lacks. notes name those left out.
func (r *Registry) drafts(setups []setup) (drafts []Entry, notes []string) {
	covered, taken := map[[2]string]bool{}, map[string]bool{}
	identity := func(s setup) [2]string { return [2]string{s.label, s.source.key()} }
	for _, entry := range r.Entries {
		taken[entry.ID] = true
		for _, s := range matching(entry, setups) {
			covered[identity(s)] = true
		}
	}
	drafted := map[[2]string]int{}
	for _, s := range setups {
		if s.Skipped != "" || covered[identity(s)] {
			continue
		}
		at, seen := drafted[identity(s)]
		if !seen {
			id := cmp.Or(strings.TrimSpace(s.label), "server")
			// Two clients may mean different packages by one name.
			for base, n := id, 2; taken[id]; n++ {
				id = base + "-" + strconv.Itoa(n)
			}
			at, taken[id], drafted[identity(s)] = len(drafts), true, len(drafts)
			drafts = append(drafts, Entry{ID: id, Package: s.source.String(), Transport: string(s.Entry.Transport), Tier: supporting})
		}
		drafts[at].SecretKeys = sortedSet(append(drafts[at].SecretKeys, secretKeys(s.Entry)...))
	}
	for _, s := range setups {
		if _, seen := drafted[identity(s)]; !seen && !covered[identity(s)] {
			notes = append(notes, s.label+" is left out: "+s.Skipped)
		}
	}
	slices.SortFunc(drafts, func(a, b Entry) int { return strings.Compare(a.ID, b.ID) })
	return drafts, sortedSet(notes)
}

// secretKeys names an entry's secrets: by the variable that a header refers to, where it refers to one.
func secretKeys(entry *inventory.Server) []string {
	var keys []string
	for _, value := range entry.Values {
		if value.Role != client.Env && value.Role != client.Header || !secret.SensitiveName(value.Name) {
			continue
		}
		name := cmp.Or(value.From, value.Name)
		if references := client.References(value.Text); value.Role == client.Header && len(references) > 0 {
			name = references[0].Name
		}
		keys = append(keys, entry.Mask(name))
	}
	return keys
}
