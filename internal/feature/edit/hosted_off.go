package edit

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/disabled"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// recordOf finds what an entry was before it got "mcpvet run --url". It is nil once the entry has other headers.
func (e *Editor) recordOf(s *inventory.Server) *disabled.Bridged {
	ledger, err := e.ledger()
	if err != nil || !s.IsBridged() {
		return nil
	}
	record := ledger.FindBridged(e.machine, s.Entry)
	if record == nil || !slices.Equal(record.Headers, s.Guard().Headers) || record.Transport != s.Guard().Transport {
		return nil
	}
	return record
}

// formerNode is a bridged entry as it was, with the address and the values that it has now.
func formerNode(s *inventory.Server, record disabled.Bridged) *document.Node {
	fields := record.FormerFields(s.Entry, s.Plain().URL)
	gone := slices.Clone(record.Added)
	// What the user has added since stays.
	keep := func(key string, rest *document.Node) {
		if rest.Len() > 0 || s.Node.Get(key) != nil && !slices.Contains(gone, key) {
			fields = append(fields, document.Field{Key: key, Value: rest})
		}
	}
	if env := s.Node.Get(s.EnvKey()); env.Is(document.Map) {
		keep(s.EnvKey(), document.NewMap(slices.DeleteFunc(slices.Clone(env.Fields), func(f document.Field) bool { return client.IsCarrier(f.Key) })...))
	}
	if list := s.Dialect().Forward.Env; len(record.Forwarded) > 0 {
		isOurs := func(item *document.Node) bool { return slices.Contains(record.Forwarded, item.Text) }
		keep(list, document.NewList(slices.DeleteFunc(slices.Clone(s.Node.Get(list).Elements()), isOurs)...))
	}
	return withFields(s.Node, gone, fields)
}

// wayBack gives the edits that make a bridged entry its formerNode.
func wayBack(s *inventory.Server, record disabled.Bridged) (edits []document.Edit) {
	former := formerNode(s, record)
	for _, r := range slices.Backward(record.Renamed) {
		parent, key := r.Route[:max(len(r.Route)-1, 0)], strings.Join(r.Route[max(len(r.Route)-1, 0):], "")
		if node := s.Node.At(parent); node.Get(r.Key) != nil && node.Get(key) == nil {
			edits = append(edits, document.Rename(s.Route.To(parent.To(r.Key)...), key))
		}
	}
	return append(edits, document.Set(s.Route, former))
}

// uncross takes "mcpvet run --url" out of an entry.
func (e *Editor) uncross(s *inventory.Server) error {
	record := e.recordOf(s)
	if record == nil {
		return e.respellHosted(s)
	}
	if err := e.rewrapHarmlessly(s, wayBack(s, *record)); err != nil {
		return err
	}
	syntax := document.SyntaxOf(s.Source.File)
	text, err := e.plan.Bytes(s.Source.File, syntax)
	if err != nil {
		return err
	}
	if err := e.plan.Put(s.Source.File, syntax, record.Layout.On(text, syntax, s.Route)); err != nil {
		return err
	}
	if _, err := e.open(s.Source); err != nil {
		return err
	}
	return e.amendLedger(func(ledger *disabled.Ledger) {
		ledger.Bridged = slices.DeleteFunc(ledger.Bridged, disabled.BridgedOf(e.machine, s.Entry).IsOfSameEntry)
	})
}

// respellHosted is uncross for an entry of which we have no record.
func (e *Editor) respellHosted(s *inventory.Server) error {
	plain, guard := s.Plain(), s.Guard()
	server := client.Portable{Transport: plain.Transport, URL: plain.URL, Kept: true}
	switch {
	case guard.At > 0:
		return refusef("another program starts its mcpvet run, and an entry with a URL has no place for that; change it by hand")
	case s.Dialect().NeedsBridge(plain.Transport):
		for _, header := range guard.Headers {
			name, text := launch.SplitHeader(header)
			server.Headers = append(server.Headers, client.Setting{Name: name, Text: secret.FillPassed(text, client.Refer)})
		}
		local := e.throughMCPRemote(s.Source, server)
		return e.rewrapHarmlessly(s, s.ReplaceWords(0, len(guard.Words), append([]string{local.Command}, local.Args...)...))
	}
	for _, value := range plain.Values {
		switch value.Role {
		case client.Header:
			server.Headers = append(server.Headers, asSetting(value))
		case client.Env:
			server.Env = append(server.Env, asSetting(value))
		}
	}
	spelling, err := s.Source.Spell(e.machine, server)
	if err != nil {
		return &Refusal{err.Error()}
	}
	e.noteSpelling(spelling)
	return e.rewrapHarmlessly(s, s.Alignment(spelling, server.Transport))
}
