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
	// name is as the config has it, and label masked.
	name, label string
	source      source
	// skipped says why it is not started.
	skipped string
}

func setupOf(entry *inventory.Server) setup {
	s := setup{name: entry.Name, label: entry.Label(), source: source{kind: localKind, name: entry.Label()}}
	if id := entry.Identity(); id.Endpoint != "" {
		s.source = source{kind: remoteKind, name: entry.Mask(endpointName(id.Endpoint))}
	} else if pkg := id.Package; pkg != nil {
		s.source = source{pkg.Ecosystem, entry.Mask(pkg.Name), entry.Mask(pkg.Version)}
	}
	return s
}

func setupsOf(candidates []configured.Candidate) []setup {
	setups := make([]setup, len(candidates))
	for i, candidate := range candidates {
		setups[i] = setupOf(candidate.Entry)
		setups[i].skipped = candidate.Skipped
	}
	return setups
}

// closeness ranks how surely a setup is the entry's server. It is 0 for another server.
func (s setup) closeness(id, packageKey string) (rank int) {
	if s.label == id {
		rank += 2
	}
	if s.source.key() == packageKey {
		rank++
	}
	return rank
}

// matching gives the setups that are most surely the entry's server: among those that may start, if any of them is.
func matching(entry Entry, setups []setup) []setup {
	key := parseSource(entry.Package).key()
	var best []setup
	bestRank := 1
	for _, s := range setups {
		rank := s.closeness(entry.ID, key)
		if rank > 0 && s.skipped == "" {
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

// Drafts proposes an entry for each server that may be started and that the registry lacks. notes name those left out.
func Drafts(registry *Registry, candidates []configured.Candidate) (drafts []Entry, notes []string) {
	setups := setupsOf(candidates)
	covered, taken := map[[2]string]bool{}, map[string]bool{}
	identity := func(s setup) [2]string { return [2]string{s.label, s.source.key()} }
	for _, entry := range registry.Entries {
		taken[entry.ID] = true
		for _, s := range matching(entry, setups) {
			covered[identity(s)] = true
		}
	}
	drafted := map[[2]string]int{}
	for i, s := range setups {
		if s.skipped != "" || covered[identity(s)] {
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
			drafts = append(drafts, Entry{ID: id, Package: s.source.String(), Transport: string(candidates[i].Entry.Transport), Tier: Supporting})
		}
		drafts[at].SecretKeys = sortedSet(append(drafts[at].SecretKeys, secretKeys(candidates[i].Entry)...))
	}
	for _, s := range setups {
		if _, seen := drafted[identity(s)]; !seen && !covered[identity(s)] {
			notes = append(notes, s.label+" is left out: "+s.skipped)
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
