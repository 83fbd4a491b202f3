package configured

import (
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/start/stored"
)

// StoredTools names the tools that this very entry listed when it was last probed, and is nil if it never did.
func StoredTools(m host.Machine, entry *inventory.Server) ([]string, error) {
	record, _, err := stored.Last(m, subjectOf(entry.Merged()))
	if err != nil || record.Listed == nil {
		return nil, err
	}
	return append([]string{}, record.Listed.Names...), nil
}
