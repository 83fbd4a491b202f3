package edit

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/grants"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/start/configured"
	"github.com/mcpvet/mcpvet/internal/start/resolve"
)

// throughRun has "mcpvet run" fill in the secrets of one of the user's own entries, and says so in words.
func (m *mover) throughRun(s *inventory.Server, literals []rule.Literal) (words string, err error) {
	now := m.asPlanned(s)
	var edits []document.Edit
	for _, same := range byValue(literals) {
		text := respelled(same, func(value string) string { return m.keeper.store.Reference(m.keys[value]).String() })
		edits = append(edits, document.Set(now.RouteTo(same[0].In.Node), document.NewString(text)))
	}
	if err := m.apply(s.Source, edits...); err != nil {
		return "", &Refusal{err.Error()}
	}
	m.adoptsManagers = len(m.unresolved(s)) > 0
	granted, err := m.runWithSecrets(s)
	m.adoptsManagers = false
	if err != nil {
		return "", err
	}
	if len(literals) > 0 {
		m.note("a secret that has been in a file should be rotated; mcpvet secret set KEY stores the new one")
	}
	m.note("a server with a stored secret inherits only the variables that this shell has now; mcpvet secret grant NAME renews them")
	var parts []string
	say := func(before string, keys []string, after string) {
		if len(keys) > 0 {
			parts = append(parts, before+strings.Join(keys, ", ")+after)
		}
	}
	isReplaced := func(l rule.Literal) bool { return m.replaced[l.Text()] }
	all, kept := calledIn(literals, m.keys), calledIn(slices.DeleteFunc(slices.Clone(literals), isReplaced), m.keys)
	say("keep ", kept, " in "+storeInWords(m.storeName))
	say("drop the old value for your new ", lists.Without(all, kept), " in "+storeInWords(m.storeName))
	say("let it have ", lists.Without(granted, all), "")
	return s.Label() + ": " + strings.Join(append(parts, "start it through mcpvet run"), ", and "), nil
}

// runWithSecrets puts "mcpvet run" in front of a planned entry, and grants it the secrets that it refers to.
func (e *Editor) runWithSecrets(s *inventory.Server) (keys []string, err error) {
	if err := e.putRun(e.asPlanned(s), func(*launch.GuardFlags) {}); err != nil {
		return nil, err
	}
	now := e.asPlanned(s)
	for _, wish := range grants.Wishes(now) {
		if wish.IsOurs() {
			keys = append(keys, wish.Key)
		} else {
			keys = append(keys, wish.String())
			e.plan.First(func(ctx context.Context) error { return grants.Adopt(ctx, e.machine) })
		}
	}
	g := grants.Of(e.machine, now)
	if err := e.checkSurroundings(now, g); err != nil {
		return nil, err
	}
	return lists.SortedSet(keys), grants.Give(e.plan, e.machine, g)
}

// checkSurroundings refuses a grant under which another program would start, and says where the server will.
func (e *Editor) checkSurroundings(s *inventory.Server, g grants.Grant) error {
	m, l := e.machine, resolve.Entry(e.machine, s.Merged(), e.machine.Project)
	if s.IsBridged() || l.Guard == nil {
		return nil
	}
	folder := filepath.Dir(l.Path)
	isSearched := l.MissingProgram == "" && filepath.Base(l.Command) == l.Command
	if isSearched && slices.Contains(filepath.SplitList(m.Getenv("PATH")), folder) && !slices.Contains(g.Path, folder) {
		return refusef("its %s lies in this project's %s, where no server with a stored secret looks; write the program's full path", l.Command, m.Display(folder))
	}
	const stay = "mcpvet secret grant NAME --trust-project"
	switch file := configured.Detour(context.Background(), m, s, g); {
	case file != "":
		e.notef("in this project a server with a stored secret will start in an empty folder, as it could be steered by %s; %s lets it stay", file, stay)
	case g.Dir != "" && s.Cwd == "":
		e.notef("%s names a file by a relative path, so it will always start in %s", s.Label(), m.Display(g.Dir))
	case g.Dir == "" && s.Launch.Container == nil && !s.Client.Start.FromDesktop:
		e.notef("in a project whose files could steer it, such as .env, a server with a stored secret will start in an empty folder; %s there lets it stay", stay)
	}
	return nil
}

// unresolved lists the references to a password manager that nothing fills in, and that "mcpvet run" could.
func (m *mover) unresolved(s *inventory.Server) (found []secret.Stored) {
	if s.Checkout || m.newer != nil {
		return nil
	}
	for _, value := range s.Values {
		if value.Role != client.Env && value.Role != client.Argument || s.Launch.Resolves(value.Text) {
			continue
		}
		for _, stored := range slices.DeleteFunc(secret.StoredIn(value.Text), secret.Stored.IsOurs) {
			if _, installed := m.machine.LookPath(stored.Store); installed {
				found = append(found, stored)
			} else {
				m.notef("%s refers to %s://, which mcpvet run can fill in once %s is on PATH", s.Label(), stored.Store, stored.Store)
			}
		}
	}
	return found
}
