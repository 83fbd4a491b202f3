package inventory

import (
	"cmp"
	"errors"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
	"github.com/mcpvet/mcpvet/internal/model/disabled"
)

// readParked adds the entries that "mcpvet disable" has taken out of their files.
func (l *loader) readParked(options Options) {
	ledger := options.Ledger
	if ledger == nil {
		var err error
		ledger, err = disabled.Load(l.Machine)
		if err != nil {
			l.add(&File{Source: OwnFile(disabled.Path(l.Machine)), Err: errors.Unwrap(err), isSideFile: true})
			return
		}
	}
	for _, parked := range ledger.Parked {
		source := parked.Source(l.Machine)
		if source == nil || options.ProjectOnly && !source.InProject() {
			continue
		}
		if len(options.Clients) == 0 || slices.Contains(options.Clients, parked.Client) {
			l.read(source)
			for _, s := range cmp.Or(l.byPath[source.File], &File{}).Servers {
				s.Off, s.Step = source.Off, launch.Join([]string{"mcpvet", "enable", s.Name})
			}
		}
	}
}

// OwnFile stands for a file of mcpvet's state, where that must be reported as unreadable.
func OwnFile(path string) *client.Source {
	return &client.Source{Place: &client.Place{Optional: true}, Client: known.Generic, File: path}
}
