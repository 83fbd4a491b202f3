// Package usage says which servers and tools were called, from the clients' transcripts and the guard's log.
// It starts nothing and writes nothing, and what it could not read is unknown, never unused.
package usage

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
	"github.com/mcpvet/mcpvet/internal/model/history"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Request says whose use is wanted.
type Request struct {
	Inventory *inventory.Inventory
	Version   string
	// Names and Clients narrow the result. Clients must be those that the inventory was opened for.
	Names, Clients []string
	// Days limits the history to the last so many, unless it is 0.
	Days int
	// Stored gives an entry's tools and their cost from its last probe, and nil tools if there was none. It is
	// configured.StoredCost, which this package may not import.
	Stored func(host.Machine, *inventory.Server) (tools []tooldef.Tool, tokens int, err error)
	// ToolTokens asks for each tool's cost, which takes loading the tokenizer.
	ToolTokens bool
	// Signs asks for what trim needs beside the calls.
	Signs bool
	// InPassing bounds what is read, for a command with another job.
	InPassing bool
}

// Run reads the history. Its only error is a name that nothing has.
func Run(r Request) (*report.Usage, error) {
	m := r.Inventory.Machine
	d := &report.Usage{Header: report.NewHeader("usage", r.Version, m.Now()), History: []report.ClientHistory{}}
	var since time.Time
	if r.Days > 0 {
		since = d.GeneratedAt.AddDate(0, 0, -r.Days)
		d.Since = &since
	}
	l := newLedger(r)
	for _, c := range slices.DeleteFunc(slices.Clone(known.Clients), r.leavesOut) {
		l.histories[c] = history.Read(m, c, history.Options{Since: since, Signs: r.Signs, InPassing: r.InPassing})
		l.notes = append(l.notes, l.histories[c].Notes...)
	}
	l.addOtherProjects()
	l.readGuard(since)
	l.countCalls()
	l.readSigns()

	for _, c := range known.Clients {
		if seen, isWanted := l.clientHistory(c); isWanted {
			d.History = append(d.History, seen)
		}
	}
	if len(l.runs) > 0 || l.guardUnknown != "" {
		d.History = append(d.History, report.ClientHistory{Client: report.GuardLog, Span: spanOf(sessionsOf(l.runs)), Unknown: report.Optional(l.guardUnknown)})
	}
	servers, err := l.named(r.Names)
	d.Servers = report.List(each(servers, l.serverUse))
	slices.SortStableFunc(d.Servers, func(a, b report.ServerUse) int { return cmp.Or(b.Calls-a.Calls, cmp.Compare(a.Name, b.Name)) })
	d.Notes = report.List(each(l.notes, l.mask))
	return d, err
}

func (r Request) leavesOut(c *client.Client) bool {
	return len(r.Clients) > 0 && !slices.Contains(r.Clients, c.ID)
}

// clientHistory leaves out a client of which there is no trace.
func (l *ledger) clientHistory(c *client.Client) (seen report.ClientHistory, isWanted bool) {
	h := l.histories[c]
	reader, _ := history.ReaderFor(c)
	seen = report.ClientHistory{Client: c.ID, Span: spanOf(h.Sessions), Unknown: report.Optional(h.Unknown), Unconfirmed: reader.Unconfirmed}
	return seen, len(h.Sessions)+len(h.Calls)+len(h.Notes)+len(l.entries[c]) > 0 || slices.Contains(l.Clients, c.ID)
}

func (l *ledger) named(names []string) ([]*server, error) {
	servers := slices.AppendSeq(slices.Clone(l.servers), maps.Values(l.gone))
	servers = slices.DeleteFunc(servers, func(s *server) bool { return len(s.listed()) == 0 && len(s.tools) == 0 })
	for _, name := range names {
		if !slices.ContainsFunc(servers, func(s *server) bool { return s.isCalled(name) }) {
			return nil, host.Mistakef("no server is called %q; mcpvet usage lists them", name)
		}
	}
	return slices.DeleteFunc(servers, func(s *server) bool { return len(names) > 0 && !slices.ContainsFunc(names, s.isCalled) }), nil
}

func each[From, To any](items []From, convert func(From) To) (converted []To) {
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}
