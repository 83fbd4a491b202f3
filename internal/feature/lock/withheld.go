package lock

import (
	"cmp"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
	"github.com/mcpvet/mcpvet/internal/start/configured"
)

// Withholding is for a request whose totals are to be what the clients are really offered. It asks what "mcpvet run" does.
func Withholding(m host.Machine) func(*inventory.Server, tooldef.Listing) []bool {
	return func(entry *inventory.Server, masked tooldef.Listing) []bool {
		// A lock that cannot be read approves nothing.
		approved, _ := ApprovedFor(m, entry)
		withheld := make([]bool, len(masked.Tools))
		for i, tool := range masked.Tools {
			withheld[i] = !approved.Tool(tool)
		}
		return withheld
	}
}

// ApprovedFor is LoadApproved for the "mcpvet run" of a guarded entry.
func ApprovedFor(m host.Machine, entry *inventory.Server) (*Approved, error) {
	running := Running{Name: cmp.Or(entry.Guard().Name, entry.Label()), Launch: entry.Identity().Line, Words: entry.Plain().Words()}
	return LoadApproved(configured.StateOf(m, entry), running)
}
