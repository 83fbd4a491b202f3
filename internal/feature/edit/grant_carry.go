package edit

import (
	"bytes"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/grants"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// lineage says where a command's rewritten entries come from. With its zero value, no grant is carried.
type lineage struct {
	// inPlace is set where each entry is made from itself and from what the user has typed.
	inPlace bool
	// copied holds, by name, the entry that the others are made from.
	copied map[string]*inventory.Server
}

// CarryGrants finishes a plan. A granted entry that it rewrites keeps its secrets, and its former launch loses them.
// No other entry gains one: a note then says how to grant it.
func (e *Editor) CarryGrants() error {
	if !slices.ContainsFunc(e.plan.Paths(), e.namesUs) {
		return nil
	}
	after := slices.DeleteFunc(e.wholeInventory().Servers, func(s *inventory.Server) bool { return s.Checkout })
	// What a damaged grant covered counts as not granted.
	all, _ := grants.Load(e.machine)
	if len(all) == 0 && !slices.ContainsFunc(after, asksForSecrets) {
		return nil
	}
	before := inventory.Load(e.machine, inventory.Options{}).Servers
	for _, s := range after {
		former := formerSelves(before, s)
		err := e.carry(all, former, s)
		if err == nil {
			err = e.revokeUnused(all, after, func(g grants.Grant) bool { return slices.ContainsFunc(former, g.IsFor) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func asksForSecrets(s *inventory.Server) bool { return len(grants.Wishes(s)) > 0 }

func (e *Editor) namesUs(path string) bool {
	text, _ := e.plan.Bytes(path, document.SyntaxOf(path))
	text, _ = document.DecodeText(text)
	return bytes.Contains(text, []byte("mcpvet"))
}

// formerSelves finds the entry that s was before the plan. Where it has moved to another file, there may be several.
func formerSelves(before []*inventory.Server, s *inventory.Server) []*inventory.Server {
	alike := slices.DeleteFunc(slices.Clone(before), func(old *inventory.Server) bool {
		return old.Client != s.Client || old.Name != s.Name || old.Project != s.Project
	})
	isElsewhere := func(old *inventory.Server) bool { return old.File.File != s.File.File }
	if here := slices.DeleteFunc(slices.Clone(alike), isElsewhere); len(here) > 0 {
		return here
	}
	return alike
}

func (e *Editor) carry(all []grants.Grant, former []*inventory.Server, s *inventory.Server) error {
	if !asksForSecrets(s) {
		return nil
	}
	fresh := grants.Of(e.machine, s)
	if slices.ContainsFunc(former, fresh.IsFor) || grants.IsGiven(e.plan, e.machine, fresh) {
		return nil
	}
	if model := e.inheritance(all, former, s); model != nil {
		if carried, ok := model.CarriedTo(e.machine, s); ok {
			return grants.Give(e.plan, e.machine, carried)
		}
	}
	if grants.For(all, s) == nil {
		e.notef("%s in %s does not start until you have granted it its secrets: %s", s.Label(), s.Client.Name, launch.Join([]string{"mcpvet", "secret", "grant", s.Label()}))
	}
	return nil
}

// inheritance is the grant that passes to s. It is nil if any entry that s is made from is a checkout's, or asked for
// secrets without a grant.
func (e *Editor) inheritance(all []grants.Grant, former []*inventory.Server, s *inventory.Server) *grants.Grant {
	sources := slices.Clone(former)
	if origin := e.lineage.copied[s.Name]; origin != nil {
		sources = append(sources, origin)
	} else if !e.lineage.inPlace {
		return nil
	}
	var model *grants.Grant
	for _, source := range sources {
		g := grants.For(all, source)
		switch {
		case source.Checkout || g == nil && asksForSecrets(source):
			return nil
		case g == nil:
		case g.Jail != nil && !s.Jail().On && !slices.Contains(former, source):
			// A copy gets no more freedom with the secret than its origin has.
			return nil
		case model == nil:
			model = new(*g)
		default:
			model.Keys = slices.Concat(model.Keys, g.Keys)
		}
	}
	return model
}

// revokeUnused takes back those of the picked grants that are for none of the entries.
func (e *Editor) revokeUnused(all []grants.Grant, entries []*inventory.Server, picks func(grants.Grant) bool) error {
	for _, g := range all {
		if !picks(g) || slices.ContainsFunc(entries, g.IsFor) {
			continue
		}
		err := grants.Revoke(e.plan, e.machine, g)
		if err != nil {
			return err
		}
	}
	return nil
}
