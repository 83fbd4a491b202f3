package edit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/inventory"
)

// Remove takes out every entry of that name that applies here.
func (e *Editor) Remove(name string) error {
	inv := e.inventory()
	e.noteUnreadable(inv)
	copies := inv.Named(name)
	if len(copies) == 0 {
		return noSuchServer(inv, name, "")
	}
	for _, s := range copies {
		if err := e.confirm(s.File); err != nil && s.Source.Owned() {
			return err
		}
	}
	slices.SortFunc(copies, lastFirst)
	removed := false
	var left []string
	for _, s := range copies {
		reason := foreign(s)
		if s.Elsewhere {
			reason = "it belongs to another project; pass --project " + s.Project
		}
		if reason != "" {
			left = append(left, fmt.Sprintf("the entry in %s stays, as %s", e.machine.Display(s.File.File), reason))
			continue
		}
		if err := e.apply(s.Source, s.Removal()); err != nil {
			return err
		}
		removed = true
		if len(e.options.Clients) > 0 && len(s.Source.Readers) > 0 {
			e.note(fmt.Sprintf("%s is read by %s too", e.machine.Display(s.File.File), strings.Join(append([]string{s.Client.ID}, s.Source.Readers...), ", ")))
		}
	}
	if !removed {
		return refusef("%s", strings.Join(left, "\n"))
	}
	e.note(left...)
	return nil
}

func noSuchServer(inv *inventory.Inventory, name, where string) error {
	message := fmt.Sprintf("there is no server %q%s; mcpvet scan lists them", name, where)
	for _, file := range inv.Files {
		if file.Err != nil {
			return fmt.Errorf("%q may be in %s, which cannot be read: %w", name, inv.Machine.Display(file.File), file.Err)
		}
	}
	return &Mistake{message}
}
