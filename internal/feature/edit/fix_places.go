package edit

import (
	"cmp"

	"github.com/mcpvet/mcpvet/internal/base/store"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// places knows entries and findings again after their files were edited.
type places struct {
	// targets holds the file that each path leads to, as links let two clients read one.
	targets map[string]string
	// origins holds the path that an entry has been moved from.
	origins map[place]string
}

func newPlaces() places { return places{map[string]string{}, map[place]string{}} }

// A place is an entry, or without a name a whole file.
type place struct{ file, project, name string }

func placeOf(s *inventory.Server) place { return place{s.File.File, s.Project, s.Name} }

type findingKey struct {
	place
	rule, subject string
}

func (p *places) target(path string) string {
	if _, known := p.targets[path]; !known {
		target, _ := store.Resolve(path) // one that leads nowhere stands for itself
		p.targets[path] = cmp.Or(target, path)
	}
	return p.targets[path]
}

func (p *places) keyOf(f rule.Finding) findingKey {
	at := place{f.File, f.Project, f.Name}
	at.file = cmp.Or(p.origins[at], at.file)
	return findingKey{at, f.Rule.ID, f.Subject}
}

func (p *places) keysOf(findings []rule.Finding) map[findingKey]bool {
	keys := make(map[findingKey]bool, len(findings))
	for _, finding := range findings {
		keys[p.keyOf(finding)] = true
	}
	return keys
}

func (p *places) entry(s *inventory.Server) place {
	origin := p.origins[place{s.File.File, s.Project, s.Label()}]
	return place{p.target(cmp.Or(origin, s.File.File)), s.Project, s.Name}
}

func (p *places) placeOf(f rule.Finding) place {
	if f.Server == nil {
		return place{file: p.target(f.File)}
	}
	return p.entry(f.Server)
}

// textOf is the piece of text that a finding is about. Unlike a name, it tells apart the items of a list.
func (p *places) textOf(f rule.Finding) place {
	switch {
	case f.Server == nil:
		return p.placeOf(f)
	case f.Offer != nil && f.EditsIn != "":
		// One list of a settings file may be about many entries.
		return place{file: p.target(f.EditsIn)}
	}
	return place{file: p.target(f.Server.File.File), name: routeKey(f.Server.Route)}
}

// involved lists the entries that take part in a finding.
func (p *places) involved(f rule.Finding) []place {
	var entries []place
	if f.Server != nil {
		entries = append(entries, p.entry(f.Server))
	}
	for _, related := range f.Related {
		entries = append(entries, p.entry(related.Server))
	}
	return entries
}

// about is a finding as if it lay on one entry that its remedy changes, so that this part can be ruled out alone.
func about(finding rule.Finding, s *inventory.Server, subject string) rule.Finding {
	finding.Server, finding.Name, finding.File, finding.Project, finding.Subject = s, s.Label(), s.File.File, s.Project, subject
	return finding
}
