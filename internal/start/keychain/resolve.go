package keychain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/store"
	"github.com/mcpvet/mcpvet/internal/model/grants"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/start/resolve"
)

// longestUnlock ends before the shortest start limit of a client, so that our error is the one that is seen.
const longestUnlock = 8 * time.Second

// ErrNotGranted is the cause where a launch asks for a secret that it may not have.
var ErrNotGranted = errors.New("not granted to this command")

// Launch is a command with its secrets filled in. It is never shown. Its program is to be looked for on the PATH of Environ.
type Launch struct {
	Words, Environ []string
	Dir            string
	// Values must be masked wherever the server repeats them.
	Values []secret.Value
	// Fetched has the same by their references.
	Fetched map[secret.Stored]secret.Value
	// Notes say what the launch does not get as it came. They are for the log.
	Notes []string
	// Jailed is set where it starts in a jail.
	Jailed bool

	detour *detour
}

// Resolve fills in the secrets that a command and its environment refer to, if a grant in m's state folder names that
// launch. One that refers to none comes back as it is.
func Resolve(ctx context.Context, m host.Machine, words, environ []string, dir string) (Launch, error) {
	return ResolveIn(ctx, m, launch.Jail{}, words, environ, dir)
}

// ResolveIn is Resolve for a launch in a jail. A grant that was made for one serves no other.
func ResolveIn(ctx context.Context, m host.Machine, jail launch.Jail, words, environ []string, dir string) (Launch, error) {
	l, err := resolveIn(ctx, m, jail, words, environ, dir)
	l.Jailed = jail.On
	return l, err
}

func resolveIn(ctx context.Context, m host.Machine, jail launch.Jail, words, environ []string, dir string) (Launch, error) {
	variables := grants.Variables(m, environ)
	wishes := grants.WishesIn(words, variables)
	if len(wishes) == 0 {
		return Launch{Words: words, Environ: environ, Dir: dir}, nil
	}
	// A refusal tells of any damage.
	candidates, _ := grants.LoadFor(m, wishes)
	candidates = slices.DeleteFunc(candidates, func(g grants.Grant) bool { return g.ObjectionToJail(jail) != "" })
	g, found := choose(m, candidates, words, variables, dir)
	var granted []grants.Wish
	if found {
		granted = grants.WishesIn(words, g.Owned(m, variables))
	}
	refused := slices.DeleteFunc(slices.Clone(wishes), func(w grants.Wish) bool {
		isSame := func(other grants.Wish) bool {
			return other.Stored == w.Stored && strings.EqualFold(other.Variable, w.Variable)
		}
		return slices.ContainsFunc(granted, isSame) || isMerelyInherited(m, dir, w)
	})
	switch {
	case len(refused) > 0:
		return Launch{}, refusal(m, refused[0], jail, words, variables)
	case !found:
		note := "references that no entry asks for and no grant names are passed on as text, such as that in " + wishes[0].Variable
		return Launch{Words: words, Environ: environ, Dir: dir, Notes: []string{note}}, nil
	}
	return fill(ctx, m, g, words, variables, dir)
}

// choose prefers the grant that was made for this folder, and then the one that pins the most.
func choose(m host.Machine, all []grants.Grant, words []string, variables map[string]string, dir string) (best grants.Grant, found bool) {
	fitting := slices.DeleteFunc(slices.Clone(all), func(g grants.Grant) bool { return g.Objection(m, words, variables) != "" })
	if len(fitting) == 0 {
		return best, false
	}
	distance := func(g grants.Grant) int {
		switch {
		case isTrusted(g, dir):
			return 0
		case g.Dir == "":
			return 1
		}
		return 2
	}
	losses := func(g grants.Grant) int {
		_, withheld := g.Inherit(m, variables)
		return len(withheld)
	}
	return slices.MinFunc(fitting, func(a, b grants.Grant) int {
		return cmp.Or(len(b.Own)-len(a.Own), distance(a)-distance(b), losses(a)-losses(b))
	}), true
}

// isMerelyInherited reports whether no entry asks for a reference. People export op:// ones for other programs.
func isMerelyInherited(m host.Machine, dir string, wish grants.Wish) bool {
	if wish.IsOurs() || wish.Variable == "" {
		return false
	}
	m.Project = dir
	return !slices.ContainsFunc(inventory.Load(m, inventory.Options{}).Servers, func(s *inventory.Server) bool {
		return slices.Contains(grants.Wishes(s), wish)
	})
}

func refusal(m host.Machine, wish grants.Wish, jail launch.Jail, words []string, variables map[string]string) error {
	all, damage := grants.Load(m)
	why := ""
	if _, err := os.Stat(grants.IndexPath(m)); len(all) == 0 && err != nil {
		why = "\n" + m.StateDir() + " holds no secret; if you have moved that folder, move it back, or make that path a link to it"
	}
	for _, g := range all {
		if g.Names(wish.Stored) {
			objection := cmp.Or(g.Objection(m, words, variables), g.ObjectionToJail(jail), "it asks in another variable")
			why = fmt.Sprintf("\nit is granted to %s, and this launch differs: %s", g.Server, objection)
		}
	}
	refused := fmt.Errorf("the secret %s is %w%s\nif the entry is your own, look at it and run: mcpvet secret grant NAME", wish.Key, ErrNotGranted, why)
	return errors.Join(refused, damage)
}

func fill(ctx context.Context, m host.Machine, g grants.Grant, words []string, variables map[string]string, dir string) (Launch, error) {
	var l Launch
	own := g.Owned(m, variables)
	wishes := grants.WishesIn(words, own)
	environ, withheld := g.Inherit(m, variables)
	path, foreign := searchPath(g, variables["PATH"])
	environ["PATH"] = path
	if m.OS == host.Windows {
		environ["NoDefaultCurrentDirectoryInExePath"] = "1"
	}
	l.note("variables that differ from the grant are not passed on (mcpvet secret grant NAME renews them)", withheld)
	l.note("folders that the grant does not know are left off PATH", foreign)
	maps.Copy(environ, own)
	values, err := fetch(ctx, m, wishes, resolve.Pairs(environ), dir)
	if err != nil {
		return Launch{}, err
	}
	for name, text := range own {
		environ[name] = secret.Fill(text, values)
	}
	l.Words = slices.Clone(words)
	l.settle(m, g, dir)
	if l.detour != nil {
		err = store.MakeFolders(l.Dir, 0o700)
	}
	for i, word := range l.Words {
		l.Words[i] = secret.Fill(word, values)
	}
	l.Environ, l.Values = resolve.Pairs(environ), slices.Collect(maps.Values(values))
	l.Fetched = values
	return l, err
}

func (l *Launch) note(what string, names []string) {
	if len(names) > 0 {
		l.Notes = append(l.Notes, secret.Mask(what+": "+strings.Join(names, ", ")))
	}
}

func fetch(ctx context.Context, m host.Machine, wishes []grants.Wish, environ []string, dir string) (map[secret.Stored]secret.Value, error) {
	index, err := grants.LoadIndex(m)
	if err != nil {
		return nil, err
	}
	fetchOne := func(stored secret.Stored) (secret.Value, error) {
		if !stored.IsOurs() {
			err := checkNative(m, index, dir)
			if err != nil {
				return secret.Value{}, err
			}
			return askManager(ctx, m, environ, stored)
		}
		holder, err := Open(m, stored.Store)
		if err != nil {
			return secret.Value{}, err
		}
		ctx, cancel := context.WithTimeout(ctx, longestUnlock)
		defer cancel()
		return holder.get(ctx, index, stored.Key)
	}
	values := map[secret.Stored]secret.Value{}
	for _, wish := range wishes {
		if _, have := values[wish.Stored]; have {
			continue
		}
		values[wish.Stored], err = fetchOne(wish.Stored)
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}
