package edit

import (
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/disabled"
)

// ledger is ours as the plan so far would leave it.
func (e *Editor) ledger() (*disabled.Ledger, error) {
	if e.options.Ledger != nil {
		return e.options.Ledger, nil
	}
	// The plan reads first, so that it notices another writer.
	_, err := e.plan.Bytes(disabled.Path(e.machine), document.JSON)
	if err != nil {
		return nil, err
	}
	ledger, err := disabled.Load(e.machine)
	if err == nil {
		e.options.Ledger = ledger
	}
	return ledger, err
}

func (e *Editor) amendLedger(amend func(*disabled.Ledger)) error {
	ledger, err := e.ledger()
	if err != nil {
		return err
	}
	// A copy, as a mark may hold the old one.
	ledger = &disabled.Ledger{Schema: ledger.Schema, Parked: slices.Clone(ledger.Parked), Added: slices.Clone(ledger.Added), Bridged: slices.Clone(ledger.Bridged)}
	amend(ledger)
	e.options.Ledger = ledger
	content, err := ledger.Encode()
	if err != nil {
		return err
	}
	return e.plan.Put(disabled.Path(e.machine), document.JSON, content)
}
