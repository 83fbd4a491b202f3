package edit

import (
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/disabled"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// park moves an entry, comments and all, into a file of our own.
func (e *Editor) park(s *inventory.Server) error {
	record := disabled.Park(e.machine, s.Entry)
	kept := settingsFile(record.CopyPath(e.machine))
	if exists(kept.File) {
		return refusef("another %s of %s is parked already, in %s; remove one of the two", s.Label(), s.Client.Name, e.machine.Display(kept.File))
	}
	text, err := e.parkedText(s)
	if err != nil {
		return err
	}
	err = e.overwrite(kept, []byte(text))
	if err != nil {
		return err
	}
	err = e.apply(s.Source, document.Cut(s.Route))
	if err != nil {
		return err
	}
	return e.amendLedger(func(ledger *disabled.Ledger) {
		ledger.Parked = append(slices.DeleteFunc(ledger.Parked, func(p disabled.Parked) bool { return p.Copy == record.Copy }), record)
	})
}

// unpark puts a parked entry back into the file that it came from.
func (e *Editor) unpark(s *inventory.Server) error {
	text, err := e.unparkedText(s)
	if err != nil {
		return err
	}
	putBack, err := e.returnsTo(s.Source.ParkedFrom)
	if err != nil {
		return err
	}
	edits, err := putBack(s.Key, s.Route, text)
	if err != nil {
		return err
	}
	err = e.apply(s.Source.ParkedFrom, edits...)
	if err != nil {
		return err
	}
	return e.discard(s)
}

// discard forgets a parked entry.
func (e *Editor) discard(s *inventory.Server) error {
	err := e.overwrite(s.Source, nil)
	if err != nil {
		return err
	}
	return e.amendLedger(func(ledger *disabled.Ledger) {
		ledger.Parked = slices.DeleteFunc(ledger.Parked, func(p disabled.Parked) bool { return p.CopyPath(e.machine) == s.File.File })
	})
}

func (e *Editor) excerpt(s *inventory.Server) (string, error) {
	syntax := document.SyntaxOf(s.File.File)
	content, err := e.plan.Bytes(s.File.File, syntax)
	if err != nil {
		return "", err
	}
	return document.Excerpt(content, syntax, s.Route)
}

// returnsTo reads a file once. putBack gives the edits that insert an entry's own text where it stood, unless that is taken.
func (e *Editor) returnsTo(source *client.Source) (putBack func(key string, route document.Route, text string) ([]document.Edit, error), err error) {
	doc, err := e.open(source)
	if err != nil {
		return nil, err
	}
	taken := map[place]bool{}
	for _, entry := range client.Read(source, doc).Entries {
		taken[slotOf(source.File, entry.Route, entry.Key)] = true
	}
	return func(key string, route document.Route, text string) ([]document.Edit, error) {
		if taken[slotOf(source.File, route, key)] {
			return nil, refusef("%s has a new %q; rename or remove that one first", e.machine.Display(source.File), key)
		}
		return append(source.Preamble(doc, key), document.Insert(route, text)), nil
	}, nil
}

// slotOf is where an entry stands. A list's items shift, so it holds the key and not the last step of the route.
func slotOf(file string, route document.Route, key string) place {
	return place{file, routeKey(route[:len(route)-1]), key}
}

// overwrite gives a file its whole content, or removes it for nil.
func (e *Editor) overwrite(source *client.Source, content []byte) error {
	err := e.plan.Put(source.File, document.SyntaxOf(source.File), content)
	if err == nil {
		_, err = e.open(source)
	}
	return err
}
