package lock

import (
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/start/configured"
)

// Approvals finds what the locks hold for entries that are not probed. It reads each lock once.
type Approvals struct {
	Machine host.Machine
	files   map[string]File
}

// Of gives the record of an entry, or nil if it is in no lock.
func (a *Approvals) Of(entry *inventory.Server) (*Record, error) {
	c := claimsOf(a.Machine, &configured.Outcome{Name: entry.Label(), Entries: []*inventory.Server{entry}})[0]
	file, isRead := a.files[c.path]
	if !isRead {
		var err error
		file, err = Load(c.path)
		if err != nil {
			return nil, err
		}
		if a.files == nil {
			a.files = map[string]File{}
		}
		a.files[c.path] = file
	}
	records := file.Find(c.key)
	for i := range records {
		if records[i].Launch == entry.Identity().Line || i == len(records)-1 {
			return &records[i], nil
		}
	}
	return nil, nil
}
