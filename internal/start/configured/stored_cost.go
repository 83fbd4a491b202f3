package configured

import (
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
	"github.com/mcpvet/mcpvet/internal/start/stored"
)

// StoredCost gives the tools that this very entry last listed, and their tokens. The tools are nil if it never did.
func StoredCost(m host.Machine, entry *inventory.Server) (tools []tooldef.Tool, tokens int, err error) {
	record, _, err := stored.Last(m, subjectOf(entry.Merged()))
	if err != nil || record.Listed == nil {
		return nil, 0, err
	}
	// A later failure leaves the list as it was.
	record.Failure = nil
	return append([]tooldef.Tool{}, record.Result().Tools...), record.Listed.Tokens, nil
}
