package lock

import (
	"cmp"
	"errors"

	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
	"github.com/mcpvet/mcpvet/internal/start/configured"
)

// Withholding is for a request whose totals are to be what the clients are really offered. It asks what "mcpvet run" does.
func Withholding(j judge.Judge) func(*inventory.Server, tooldef.Listing) []bool {
	return func(entry *inventory.Server, masked tooldef.Listing) []bool {
		// A lock that cannot be read approves nothing.
		approved, err := ApprovedFor(j, entry)
		if errors.Is(err, ErrNotLocked) && !entry.IsLocked() {
			return nil
		}
		withheld := make([]bool, len(masked.Tools))
		for i, tool := range masked.Tools {
			withheld[i] = !approved.Tool(tool)
		}
		return withheld
	}
}

// ApprovedFor is LoadApproved for the "mcpvet run" of a guarded entry.
func ApprovedFor(j judge.Judge, entry *inventory.Server) (*Approved, error) {
	running := Running{Name: cmp.Or(entry.Guard().Name, entry.Label()), Launch: entry.Identity().Line, Words: entry.Plain().Words()}
	running.Policy, running.Unlocked = j.Policy.AtStart(), !entry.IsLocked()
	return LoadApproved(configured.StateOf(j.Machine, entry), running)
}
