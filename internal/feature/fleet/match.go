package fleet

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/lists"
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
	// server is the same for all copies of one server.
	server int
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

func (r Request) setups(registry *Registry) []setup {
	var setups []setup
	for _, c := range configured.Select(r.Judge, r.Inventory.Servers, r.TrustProject) {
		setups = append(setups, setup{Candidate: c, label: c.Entry.Label(), source: sourceOf(c.Entry)})
	}
	registry.numberServers(r.Judge.Machine, setups)
	return setups
}

// matching gives the setups that are most surely the entry's server: among those that may start, if any of them is.
// Their copies under other names come with them.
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
	for _, s := range setups {
		isIt := func(b setup) bool { return b.Entry == s.Entry }
		isCopy := func(b setup) bool { return b.server == s.server }
		if s.Skipped == "" && slices.ContainsFunc(best, isCopy) && !slices.ContainsFunc(best, isIt) {
			best = append(best, s)
		}
	}
	return best
}

// drafts proposes an entry for each server that may be started and that the registry lacks. notes name those left out.
func (r *Registry) drafts(setups []setup) (drafts []Entry, notes []string) {
	covered, taken := map[int]bool{}, map[string]bool{}
	for _, entry := range r.Entries {
		taken[entry.ID] = true
		for _, s := range matching(entry, setups) {
			covered[s.server] = true
		}
	}
	for _, s := range setups {
		if s.Skipped != "" || covered[s.server] {
			continue
		}
		covered[s.server] = true
		copies := slices.DeleteFunc(slices.Clone(setups), func(c setup) bool { return c.server != s.server || c.Skipped != "" })
		usual := mostUsual(copies)
		draft := Entry{
			ID: cmp.Or(strings.TrimSpace(usual.label), "server"), Package: usual.source.String(),
			Transport: string(usual.Entry.Transport), Tier: supporting,
		}
		// Two clients may mean different packages by one name.
		for base, n := draft.ID, 2; taken[draft.ID]; n++ {
			draft.ID = base + "-" + strconv.Itoa(n)
		}
		taken[draft.ID] = true
		for _, c := range copies {
			draft.SecretKeys = lists.SortedSet(append(draft.SecretKeys, secretKeys(c.Entry)...))
			if c.label != usual.label {
				notes = append(notes, c.label+" is a copy of "+draft.ID+", and is audited with it")
			}
		}
		drafts = append(drafts, draft)
	}
	for _, s := range setups {
		if !covered[s.server] {
			notes = append(notes, s.label+" is left out: "+s.Skipped)
		}
	}
	slices.SortFunc(drafts, func(a, b Entry) int { return strings.Compare(a.ID, b.ID) })
	return drafts, lists.SortedSet(notes)
}

// mostUsual is the first copy with the name that most of them have.
func mostUsual(copies []setup) setup {
	uses := map[string]int{}
	for _, c := range copies {
		uses[c.label]++
	}
	return slices.MaxFunc(copies, func(a, b setup) int { return cmp.Compare(uses[a.label], uses[b.label]) })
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
