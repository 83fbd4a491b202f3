package edit

import (
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// followLinks shows a planned edit to every client that reaches the file under another name, and reports whether any does.
func (e *Editor) followLinks(inv *inventory.Inventory) bool {
	paths := e.plan.Paths()
	if len(paths) == 0 {
		return false
	}
	sources := slices.Clone(inv.Looked)
	for _, file := range inv.Files {
		sources = append(sources, file.Source)
	}
	sources = slices.DeleteFunc(sources, func(s *client.Source) bool { return !exists(s.File) || !e.plan.Changes(s.File) })
	if !slices.ContainsFunc(sources, func(s *client.Source) bool { return !slices.Contains(paths, s.File) }) {
		return false
	}
	for _, source := range sources {
		// The plan holds the file already, and has parsed what it would write.
		_, _ = e.open(source)
	}
	return true
}

// sameEntry reports whether two entries are one piece of text, which symbolic links let two clients read.
func sameEntry(a, b *inventory.Server) bool {
	return slices.Equal(a.Route, b.Route) && host.SameFile(a.File.File, b.File.File)
}
