package grants

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/store"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// Wish is one secret that an entry asks "mcpvet run" for.
type Wish struct {
	secret.Stored
	// Variable is "" for a secret in an argument.
	Variable string
}

// asked is what "mcpvet run" gets from an entry, as its file spells it.
type asked struct {
	*inventory.Server
	words []string
	jail  []string
	own   map[string]string
	// outer is what starts "mcpvet run" itself.
	outer []launch.Wrapper
}

func askedBy(s *inventory.Server) asked {
	if !s.Checkout {
		s = s.WithoutCheckout()
	}
	s = s.Merged()
	a := asked{Server: s, own: map[string]string{}}
	guard, flags, found := s.Launch.Guard()
	if !found {
		return a
	}
	a.words = slices.Concat(guard.Inner, flags.Target())
	a.jail = flags.Jail.Words()
	a.outer = s.Launch.Wrappers[:slices.IndexFunc(s.Launch.Wrappers, func(w launch.Wrapper) bool { return w.Has(launch.Guard) })]
	for v := range s.With(client.Env) {
		if v.From == "" && !v.Unread && !s.Client.Drops(v.Name) && !a.isFilledOutside(v.Text) {
			a.own[v.Name] = v.Text
		}
	}
	for _, v := range s.Launch.Env {
		if slices.ContainsFunc(a.outer, func(w launch.Wrapper) bool { return w.Sets(v.Name) }) {
			a.own[v.Name] = v.Value
		}
	}
	return a
}

func (a asked) isFilledOutside(text string) bool {
	return slices.ContainsFunc(a.outer, func(w launch.Wrapper) bool { return w.Resolves(text) })
}

// Wishes lists the secrets that an entry asks for. One that does not start through "mcpvet run" has none.
func Wishes(s *inventory.Server) []Wish {
	a := askedBy(s)
	return WishesIn(a.words, a.own)
}

// WishesIn lists the references in a command and its variables, but for those that a wrapper in the command fills in.
func WishesIn(words []string, variables map[string]string) []Wish {
	var wishes []Wish
	add := func(variable, text string) {
		for _, stored := range secret.StoredIn(text) {
			if stored.IsOurs() || !launch.Parse(words[0], words[1:]).Resolves(text) {
				wishes = append(wishes, Wish{stored, variable})
			}
		}
	}
	for _, word := range words {
		add("", word)
	}
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		add(name, variables[name])
	}
	return wishes
}

func (a asked) written() string {
	texts := []string{sum(a.words...), a.Cwd, a.EnvFile, a.Project}
	for _, name := range slices.Sorted(maps.Keys(a.own)) {
		texts = append(texts, name, a.own[name])
	}
	if a.jail != nil {
		texts = append(texts, sum(a.jail...))
	}
	return sum(texts...)
}

// For finds the grant that was made for an entry as it is written now, best of all in its own client. It may be nil.
func For(all []Grant, s *inventory.Server) *Grant {
	written := askedBy(s).written()
	var found *Grant
	for i, g := range all {
		if g.Written == written && (found == nil || g.Client == s.Client.ID) {
			found = &all[i]
		}
	}
	return found
}

// IsFor reports whether the grant was made for an entry that is written like s.
func (g Grant) IsFor(s *inventory.Server) bool { return g.Written == askedBy(s).written() }

// Of makes the grant for an entry that has Wishes, in the surroundings of this run.
func Of(m host.Machine, s *inventory.Server) Grant {
	a := askedBy(s)
	g := Grant{
		Schema: store.Schema(grantKind, grantVersion), Server: s.Label(), Client: s.Client.ID, Written: a.written(),
		Keys: keysOf(WishesIn(a.words, a.own)), Own: map[string]Pattern{}, Dir: a.fixedFolder(m), Surroundings: a.surroundings(m),
	}
	for _, word := range a.words {
		g.Words = append(g.Words, patternOf(m, a.Entry, client.Argument, word))
	}
	for _, word := range a.jail {
		g.Jail = append(g.Jail, patternOf(m, a.Entry, client.Argument, word))
	}
	for name, text := range a.own {
		// Some clients join the entry's PATH to their own, so it counts folder by folder.
		if !isPath(m, name) {
			g.Own[name] = patternOf(m, a.Entry, client.Env, text)
		}
	}
	return g
}

// CarriedTo makes the grant for a rewritten or copied entry. It takes in nothing from the shell of this run that the
// entry had before. It is not ok where the entry asks for a secret that g does not name.
func (g Grant) CarriedTo(m host.Machine, s *inventory.Server) (carried Grant, ok bool) {
	carried = Of(m, s)
	earlier := slices.AppendSeq(slices.Clone(g.Words), maps.Values(g.Own))
	keep := func(p Pattern) Pattern {
		at := slices.IndexFunc(earlier, func(old Pattern) bool { return old.Written == p.Written })
		if at < 0 || g.Client != carried.Client {
			return p
		}
		return earlier[at]
	}
	for i, p := range carried.Words {
		carried.Words[i] = keep(p)
	}
	for name, p := range carried.Own {
		carried.Own[name] = keep(p)
	}
	a := askedBy(s)
	carried.Surroundings = g.with(a.ownSurroundings(m))
	if a.namedFolder(m) == "" && slices.ContainsFunc(a.words, func(word string) bool { return NamesFileIn(g.Dir, word) }) {
		carried.Dir = g.Dir
	}
	return carried, !slices.ContainsFunc(carried.Keys, func(key string) bool { return !slices.Contains(g.Keys, key) })
}

// fixedFolder is the entry's own, or the one that holds a file which the command names by a relative path.
func (a asked) fixedFolder(m host.Machine) string {
	if named := a.namedFolder(m); named != "" {
		return named
	}
	for _, dir := range []string{m.Home, m.Project} {
		if slices.ContainsFunc(a.words, func(word string) bool { return NamesFileIn(dir, word) }) {
			return dir
		}
	}
	return ""
}

func (a asked) namedFolder(m host.Machine) string {
	varies := slices.ContainsFunc(a.References(a.Cwd), func(ref client.Reference) bool { return isOpen(m, a.Entry, client.Folder, ref) })
	if a.Cwd == "" || a.Dialect().NoCwd || varies {
		return ""
	}
	dir := expand(m, a.Entry, client.Folder, a.Cwd)
	switch {
	case filepath.IsAbs(dir):
		return filepath.Clean(dir)
	case filepath.Clean(dir) == ".":
		return ""
	}
	return filepath.Join(cmp.Or(a.Project, m.Project), dir)
}

// NamesFileIn reports whether a word, or the value of a flag in it, is the relative path of a file in dir.
func NamesFileIn(dir, word string) bool {
	if _, value, isFlag := strings.Cut(word, "="); isFlag {
		word = value
	}
	if dir == "" || filepath.IsAbs(word) {
		return false
	}
	info, err := os.Stat(filepath.Join(dir, word))
	return err == nil && info.Mode().IsRegular()
}
