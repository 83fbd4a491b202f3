package edit

import (
	"slices"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/feature/trim"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/unused"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// rememberUnused tells recommend of a catalog's server that goes, unless some client calls it.
func (e *Editor) rememberUnused(s *inventory.Server, sessions int, usage *report.Usage) error {
	listed, found := e.inCatalog(s)
	if !found {
		return nil
	}
	path := unused.Path(e.machine)
	ledger, err := e.unusedLedger(path)
	if err != nil {
		e.notef("recommend may offer %s again, as %s cannot be read: %v", listed.Name, e.machine.Display(path), err)
		return nil
	}
	switch {
	case (trim.Uses{Usage: usage}).IsCalled(s):
		ledger.Forget(listed.Name)
	case sessions > 0:
		at := e.machine.Now().UTC().Truncate(time.Second)
		ledger.Add(unused.Server{Name: listed.Name, Project: e.machine.Stored(s.Workspace), Sessions: sessions, At: at})
	}
	text, err := ledger.Encode()
	if err != nil {
		return err
	}
	return e.plan.Put(path, document.JSON, text)
}

func (e *Editor) unusedLedger(path string) (*unused.Ledger, error) {
	text, err := e.plan.Bytes(path, document.JSON)
	if err != nil {
		return nil, err
	}
	return unused.Decode(text)
}

// inCatalog finds nothing in a catalog that cannot be read, from which recommend offers nothing either.
func (e *Editor) inCatalog(s *inventory.Server) (catalog.Entry, bool) {
	db, err := catalog.Open(e.machine, "")
	if err != nil {
		return catalog.Entry{}, false
	}
	return s.InCatalog(db)
}

// RemoveTried is Remove, and remembers a server of the catalog that was never called. Only then is history read.
func (e *Editor) RemoveTried(name string, global bool, history func() (*report.Usage, error)) error {
	copies := e.inventory().Named(name)
	if err := e.Remove(name, global); err != nil {
		return err
	}
	left := e.inventory().Named(name)
	for _, s := range copies {
		_, isListed := e.inCatalog(s)
		if !isListed || slices.ContainsFunc(left, func(other *inventory.Server) bool { return isCopy(other, s) }) {
			continue
		}
		usage, err := history()
		if err == nil {
			err = e.rememberUnused(s, trim.Tried(e.machine, usage, s), usage)
		}
		if err != nil {
			e.notef("recommend may offer %s again: %v", s.Label(), err)
		}
	}
	return nil
}
