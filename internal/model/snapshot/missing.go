package snapshot

import (
	"slices"

	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// Missing lists the entries that have vanished without mcpvet. One that was renamed, or moved to another file of its
// client, has not. Of a file that cannot be read there is no telling.
func (s *Snapshot) Missing(inv *inventory.Inventory) []Entry {
	absent := slices.DeleteFunc(s.Absent(inv), func(e Entry) bool { return e.Removed })
	if len(absent) == 0 {
		return nil
	}
	type trace struct{ client, word string }
	known, newcomers := keysOf(s.Entries), map[trace]bool{}
	for _, server := range inv.Servers {
		if isKept(server) && !known[describe(inv.Machine, server).key()] {
			newcomers[trace{server.Client.ID, server.Key}] = true
			newcomers[trace{server.Client.ID, server.Identity().Line}] = true
			newcomers[trace{server.Client.ID, digestOfLine(server.Identity().Line)}] = true
		}
	}
	unread := unreadable(inv)
	return slices.DeleteFunc(absent, func(e Entry) bool {
		moved := newcomers[trace{e.Client, e.Name}] || e.Runs != "" && newcomers[trace{e.Client, e.Runs}]
		return moved || unread[inv.Machine.Unstored(e.File)]
	})
}

// Absent lists the entries that their files do not hold now, for whatever reason, as far as the inventory has looked.
func (s *Snapshot) Absent(inv *inventory.Inventory) []Entry {
	if len(s.Entries) == 0 {
		return nil
	}
	present := map[string]bool{}
	for _, server := range inv.Servers {
		entry := describe(inv.Machine, server)
		if from := server.Source.ParkedFrom; from != nil {
			entry.File = inv.Machine.Stored(from.File)
		}
		present[entry.key()] = true
	}
	return slices.DeleteFunc(slices.Clone(s.Entries), func(e Entry) bool {
		return present[e.key()] || !inv.Covers(e.Source(inv.Machine))
	})
}

func unreadable(inv *inventory.Inventory) map[string]bool {
	files := map[string]bool{}
	for _, file := range inv.Files {
		files[file.File] = file.Err != nil
	}
	return files
}
