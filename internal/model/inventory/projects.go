package inventory

import "github.com/mcpvet/mcpvet/internal/model/client/known"

// NamedProjects lists the folders in which the clients have been used, and the lists that cannot be read.
// Only a Live inventory knows any.
func (inv *Inventory) NamedProjects() (folders []string, unread map[string]error) {
	if inv.site == nil {
		return nil, nil
	}
	return known.Projects(inv.site, inv.options.Clients)
}
