package configured

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
	"github.com/mcpvet/mcpvet/internal/start/probe"
)

const tellAuthor = "update the server, or report this to its author"

// Verdict is what one entry's client makes of what the probe saw.
type Verdict struct {
	// Failure is why that client gets no tools, whether or not we got some.
	Failure *probe.Failure
	// Unsure is set where it may get them all the same: it waits longer than we did, or we have only reports of it.
	Unsure bool
	// drops has a place for each tool, or is nil.
	drops []*client.Drop
	// withheld is alike, for the tools that a lock keeps back.
	withheld []bool
}

// Verdict is the one on an entry of the outcome.
func (s *Outcome) Verdict(entry *inventory.Server) Verdict {
	if v, judged := s.verdicts[entry]; judged {
		return v
	}
	return Verdict{Failure: s.Failure}
}

func (v Verdict) surelyFails() bool { return v.Failure != nil && !v.Unsure }

// Served lists the ids of the clients that get the server's tools.
func (s *Outcome) Served() []string {
	if !s.Listed() {
		return nil
	}
	return clientsOf(slices.DeleteFunc(slices.Clone(s.Entries), func(entry *inventory.Server) bool { return s.Verdict(entry).surelyFails() }))
}

// Offered lists the tools that the client of one of its entries puts before the model.
func (s *Outcome) Offered(entry *inventory.Server) []tooldef.Tool { return s.wanted(entry, false) }

// Withheld lists those that it would, if the entry's lock approved them.
func (s *Outcome) Withheld(entry *inventory.Server) []tooldef.Tool { return s.wanted(entry, true) }

func (s *Outcome) withhold(withholds func(*inventory.Server, tooldef.Listing) []bool) {
	for _, entry := range s.Entries {
		if withholds != nil && entry.Guard() != nil && s.Listed() {
			v := s.Verdict(entry)
			v.withheld = withholds(entry, s.Masked(s.Mask))
			s.verdicts[entry] = v
		}
	}
}

func (s *Outcome) wanted(entry *inventory.Server, withheld bool) []tooldef.Tool {
	v := s.Verdict(entry)
	if v.surelyFails() {
		return nil
	}
	var offered []tooldef.Tool
	for i, tool := range s.Tools {
		isDropped := v.drops != nil && v.drops[i] != nil
		isWithheld := v.withheld != nil && v.withheld[i]
		if !isDropped && isWithheld == withheld && entry.Filter.Permits(tool.Name) {
			offered = append(offered, tool)
		}
	}
	return offered
}

// dropped lists the faults for which the entry's client leaves out some tools and keeps others.
func (s *Outcome) dropped(entry *inventory.Server) (problems []tooldef.Problem) {
	v := s.Verdict(entry)
	for _, drop := range v.drops {
		if v.Failure == nil && drop != nil && !drop.IsMeant && entry.Filter.Permits(drop.Tool) {
			problems = append(problems, drop.Problem)
		}
	}
	return problems
}

// judge holds what the probe saw to the demands of each entry's client, in the order in which that client meets it.
func (s *Outcome) judge(m host.Machine) {
	s.verdicts = map[*inventory.Server]Verdict{}
	var trees []map[string]any
	for _, entry := range s.Entries {
		p := &entry.Client.Protocol
		var v Verdict
		switch {
		case s.Listed() || s.Seen.Partial && p.FirstPageOnly:
			if trees == nil && p.Messages != nil {
				trees = decoded(s.Tools)
			}
			v = s.onAnswers(entry, trees)
			v.Failure = cmp.Or(s.onTransport(entry), s.onTime(m, entry), s.onQuirks(entry), v.Failure)
		case s.Failure != nil && s.Failure.Class == probe.Timeout:
			v = s.onSilence(m, entry)
		default:
			continue
		}
		if p.Reported && v.Failure != nil {
			v.Unsure, v.drops = true, nil
		}
		s.verdicts[entry] = v
	}
}

func decoded(tools []tooldef.Tool) []map[string]any {
	trees := make([]map[string]any, len(tools))
	for i, tool := range tools {
		trees[i] = tool.Tree()
	}
	return trees
}

// says words a fact about the entry's client.
func says(entry *inventory.Server, verb string) string {
	if entry.Client.Protocol.Reported {
		return entry.Client.Verb(client.Reported, verb)
	}
	return entry.Client.Verb(client.Confirmed, verb)
}

func refusal(detail, remedy string) *probe.Failure {
	return &probe.Failure{Class: probe.Protocol, Detail: detail, Remedy: remedy}
}

func (s *Outcome) onTransport(entry *inventory.Server) *probe.Failure {
	fallsBack := entry.Client.Protocol.FallsBack(entry.Entry)
	switch opens, quirks := entry.Opens(), s.Seen.Quirks; {
	case fallsBack:
	case opens == client.HTTP && quirks&client.OnlySSE != 0:
		return refusal("the server speaks only the older SSE transport, and "+says(entry, "tries")+" only Streamable HTTP", entry.SwitchTo(client.SSE))
	case opens == client.SSE && quirks&client.OnlyStreamable != 0:
		return refusal("the server speaks only Streamable HTTP, and "+says(entry, "tries")+" only SSE", entry.SwitchTo(client.HTTP))
	}
	return nil
}

func (s *Outcome) onQuirks(entry *inventory.Server) *probe.Failure {
	quirks := s.Seen.Quirks
	if entry.IsBridged() {
		quirks &^= ofHTTP
	}
	const toStderr = "have it log to stderr, by a setting of its own or an update"
	for _, known := range []struct {
		quirk        client.Quirk
		what, remedy string
	}{
		{client.OnlyModern, "speaks only protocol 2026-07-28", "update the client, or use a release of the server that still answers initialize"},
		{client.TextFirst | client.TextLater, "writes other text on the line of an answer", toStderr},
		{client.BOMFirst | client.BOMLater, "writes a byte order mark before an answer", tellAuthor},
		{client.NoiseLater, "writes blank lines or other text to stdout after the handshake", toStderr},
		{client.Batch | client.BatchBody, "wraps its answers in a list", tellAuthor},
		{client.NullError, `sends "error": null beside a result`, tellAuthor},
		{client.ExtraField, "sends a key beside jsonrpc, id and result", tellAuthor},
		{client.UnlabelledStream, "does not label its stream text/event-stream", tellAuthor},
		{client.NotificationRefused, "answers notifications/initialized with an HTTP error", tellAuthor},
		{client.NotificationUntyped, "answers notifications/initialized with HTTP 200 instead of 202", tellAuthor},
		{client.EndlessCursor, "gives a nextCursor that leads to no further page", tellAuthor},
	} {
		if known.quirk&quirks&entry.Client.Protocol.Refuses != 0 {
			return refusal("the server "+known.what+", which "+says(entry, "does")+" not take", known.remedy)
		}
	}
	return nil
}

func (s *Outcome) onAnswers(entry *inventory.Server, trees []map[string]any) Verdict {
	p := &entry.Client.Protocol
	if p.Messages == nil {
		return Verdict{}
	}
	messages := p.Messages()
	failure := cmp.Or(
		s.onResult(entry, "initialize", messages.Initialize, s.Seen.Initialize),
		s.onResult(entry, "tools/list", messages.Page, s.Seen.FirstPage),
	)
	if failure != nil {
		return Verdict{Failure: failure}
	}
	drops := make([]*client.Drop, len(s.Tools))
	for i, tool := range s.Tools {
		drops[i] = p.Drops(messages, entry.Name, tool.Name, trees[i], i >= len(s.Tools)-s.Seen.LaterTools)
		if drops[i] != nil && drops[i].CostsAll {
			return Verdict{Failure: refusal(says(entry, "refuses")+" the whole list of tools: "+s.fault(drops[i]), tellAuthor)}
		}
	}
	if len(drops) > 0 && !slices.Contains(drops, nil) {
		return Verdict{Failure: refusal(says(entry, "drops")+" every tool: "+s.fault(drops[0]), tellAuthor)}
	}
	return Verdict{drops: drops}
}

func (s *Outcome) onResult(entry *inventory.Server, method string, demands tooldef.Demands, result json.RawMessage) *probe.Failure {
	// An older stored result lacks these, and so does a server that has no handshake.
	if len(result) == 0 {
		return nil
	}
	problem := demands.Unmet(tooldef.Tool{Raw: result}.Tree())
	if problem == nil {
		return nil
	}
	return refusal(says(entry, "refuses")+" its answer to "+method+": "+s.Line(problem.Place)+" "+s.Line(problem.What), tellAuthor)
}

func (s *Outcome) fault(drop *client.Drop) string {
	return s.Line(drop.Place) + " of " + s.Line(drop.Tool) + " " + s.Line(drop.What)
}
