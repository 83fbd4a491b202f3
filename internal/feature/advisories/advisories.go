// Package advisories brings the stored advisories up to date: from OSV, or from files in its format.
package advisories

import (
	"context"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// An update is one run, on its way to a document.
type update struct {
	machine host.Machine
	known   *advisory.Known
	batch   advisory.Batch
	*report.Advisories
}

// newUpdate fails at once on a store that cannot be read. To start it afresh would lose a company's own records unsaid.
func newUpdate(m host.Machine, header report.Header) (*update, error) {
	known := advisory.On(m)
	document := &report.Advisories{Header: header, Sources: []string{}, Age: known.Age(), Notes: []string{}, Problems: []string{}}
	return &update{machine: m, known: known, Advisories: document}, known.Err()
}

func (u *update) save(ctx context.Context) (_ *report.Advisories, err error) {
	u.Records, u.Age, err = u.known.Save(ctx, &u.batch)
	if err != nil {
		return nil, err
	}
	return u.Advisories, nil
}
