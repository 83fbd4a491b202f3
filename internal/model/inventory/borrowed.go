package inventory

import (
	"slices"

	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
)

// ByReader is the inventory with a shared file's entries once more for each client that borrows the file, since that
// client has its own parser, trust and filters.
func (inv *Inventory) ByReader() *Inventory {
	if !inv.Live || !slices.ContainsFunc(inv.Files, func(file *File) bool { return len(file.Readers) > 0 }) {
		return inv
	}
	options := inv.options
	options.byReader = true
	return Load(inv.Machine, options)
}

func (l *loader) borrow(ids []string) {
	for _, c := range known.Clients {
		if c.Borrows == "" || !slices.Contains(ids, c.ID) && (len(ids) > 0 || !l.site.IsInUse(c)) {
			continue
		}
		for _, file := range slices.Clone(l.Files) {
			if file.Client.ID != c.Borrows || !slices.Contains(file.Readers, c.ID) || file.Doc == nil || !l.site.IsThisProject(file.Project) {
				continue
			}
			l.Files = append(l.Files, l.readAs(c, file))
			if len(ids) > 0 && !slices.Contains(ids, c.Borrows) {
				l.Files = slices.DeleteFunc(l.Files, func(other *File) bool { return other == file })
			}
		}
	}
}

// readAs reads another client's file by the rules for the borrower's own file in a project.
func (l *loader) readAs(c *client.Client, file *File) *File {
	place := c.Places[slices.IndexFunc(c.Places, func(p client.Place) bool { return p.InProject() })]
	place.Path = file.Path
	source := &client.Source{Place: &place, Client: c, File: file.File, Project: file.Project, Depth: file.Depth, Borrowed: true}
	contents := client.Read(source, file.Doc)
	borrowed := &File{Source: source, Doc: file.Doc, Problems: contents.Problems}
	for _, entry := range contents.Entries {
		borrowed.Servers = append(borrowed.Servers, newServer(l.site, borrowed, entry))
	}
	return borrowed
}
