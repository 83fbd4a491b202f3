package scan

import (
	"errors"
	"slices"
	"sync"

	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/snapshot"
)

// compareWithSnapshot finds what has vanished. A snapshot that cannot be read joins the inventory as such a file.
func compareWithSnapshot(inv *inventory.Inventory) []rule.Loss {
	if !inv.Live {
		return nil
	}
	last, err := snapshot.Load(inv.Machine)
	if err != nil {
		inv.Files = append(inv.Files, &inventory.File{Source: inventory.OwnFile(snapshot.Path(inv.Machine)), Err: errors.Unwrap(err)})
		return nil
	}
	var losses []rule.Loss
	for _, entry := range last.Missing(inv) {
		source := entry.Source(inv.Machine)
		at := slices.IndexFunc(losses, func(loss rule.Loss) bool { return loss.Source.File == source.File })
		if at < 0 {
			at, losses = len(losses), append(losses, rule.Loss{Source: source})
		}
		losses[at].Names = append(losses[at].Names, entry.Name)
	}
	return losses
}

// keptInSnapshot tells whether restore has servers for a file. The snapshot is read only once that is asked.
func keptInSnapshot(inv *inventory.Inventory) func(*inventory.File) bool {
	if !inv.Live {
		return nil
	}
	load := sync.OnceValues(func() (*snapshot.Snapshot, error) { return snapshot.Load(inv.Machine) })
	return func(file *inventory.File) bool {
		last, err := load()
		return err == nil && slices.ContainsFunc(last.Absent(inv), func(entry snapshot.Entry) bool {
			return !entry.Removed && inv.Machine.Unstored(entry.File) == file.File
		})
	}
}
