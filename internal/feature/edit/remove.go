package edit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// Remove takes out every entry of that name that applies here, or with global only the user-wide ones.
func (e *Editor) Remove(name string, global bool) error {
	copies, err := e.copiesToEdit(name)
	if err != nil {
		return err
	}
	copies = slices.DeleteFunc(copies, func(s *inventory.Server) bool { return global && s.Scope != client.User })
	if len(copies) == 0 {
		return mistakef("there is no user-wide server %q; mcpvet scan lists them", name)
	}
	for i, s := range copies {
		if slices.ContainsFunc(copies[:i], func(done *inventory.Server) bool { return sameEntry(done, s) }) {
			continue
		}
		err := e.step("remove "+s.Label(), s.Client, func() error { return e.remove(s) })
		if err != nil {
			return err
		}
		if len(e.options.Clients) > 0 && len(s.Source.Readers) > 0 {
			e.notef("%s is read by %s too", e.machine.Display(s.File.File), strings.Join(append([]string{s.Client.ID}, s.Source.Readers...), ", "))
		}
	}
	return nil
}

func (e *Editor) remove(s *inventory.Server) error {
	if s.Source.ParkedFrom != nil {
		return e.discard(s)
	}
	return e.apply(s.Source, s.Removal())
}

func noSuchServer(inv *inventory.Inventory, name, where string) error {
	for _, file := range inv.Files {
		if file.Err != nil {
			return fmt.Errorf("%q may be in %s, which cannot be read: %w", name, inv.Machine.Display(file.File), file.Err)
		}
	}
	return mistakef("there is no server %q%s; mcpvet scan lists them", name, where)
}

// checkNamed fails for the first name that no entry has.
func checkNamed(inv *inventory.Inventory, names []string) error {
	for _, name := range names {
		if len(inv.Named(name)) == 0 {
			return noSuchServer(inv, name, "")
		}
	}
	return nil
}

// lastFirst orders entries so that removing an item of a list never moves one that is still to come.
func lastFirst(a, b *inventory.Server) int {
	return cmp.Or(strings.Compare(a.File.File, b.File.File), cmp.Compare(b.Pos.Line, a.Pos.Line), cmp.Compare(b.Pos.Column, a.Pos.Column))
}
