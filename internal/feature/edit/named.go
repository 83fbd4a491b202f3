package edit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// copiesToEdit finds the entries of that name that are ours to change, last first, and notes those that are not.
func (e *Editor) copiesToEdit(name string) ([]*inventory.Server, error) {
	inv := e.inventory()
	e.noteUnreadable(inv)
	copies := inv.Named(name)
	if len(copies) == 0 {
		return nil, noSuchServer(inv, name, "")
	}
	err := e.confirmAll(copies)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(copies, lastFirst)
	var ours []*inventory.Server
	var left []string
	for _, s := range copies {
		reason := foreign(s)
		if s.Elsewhere {
			reason = "it belongs to another project; pass --project " + s.Project
		}
		if reason == "" {
			ours = append(ours, s)
		} else {
			left = append(left, fmt.Sprintf("the entry in %s stays, as %s", e.machine.Display(s.File.File), reason))
		}
	}
	if len(ours) == 0 {
		return nil, refusef("%s", strings.Join(left, "\n"))
	}
	e.note(left...)
	e.noteAliases(inv, ours)
	return ours, nil
}

// noteAliases points out the entries that run the same server under another name.
func (e *Editor) noteAliases(inv *inventory.Inventory, copies []*inventory.Server) {
	for _, other := range inv.Servers {
		isAlias := func(s *inventory.Server) bool { return other.Name != s.Name && s.IsSameServer(other) }
		if !other.Elsewhere && slices.ContainsFunc(copies, isAlias) {
			e.notef("%s in %s is the same server as %s, under another name", other.Label(), e.machine.Display(other.File.File), copies[0].Label())
		}
	}
}
