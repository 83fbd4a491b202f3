package trim

import (
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Uses looks entries up in a report of usage.
type Uses struct{ *report.Usage }

// Of is an entry's use. Calls count from all of its client's entries of that name, since switches and filters often
// go by the name alone.
func (u Uses) Of(s *inventory.Server) report.EntryUse {
	own := report.EntryUse{Unknown: "no history was read for it"}
	var namesakes []report.EntryUse
	for _, server := range u.Servers {
		for _, e := range server.Entries {
			switch {
			case e.Client != s.Client.ID || e.Name != s.Label():
			case e.File == s.File.File && int(e.Line) == s.Pos.Line && (e.Project == "") == (s.Workspace == ""):
				own = e
			default:
				namesakes = append(namesakes, e)
			}
		}
	}
	for _, e := range namesakes {
		own.Calls, own.OtherUses = own.Calls+e.Calls, own.OtherUses+e.OtherUses
		own.Tools = slices.Concat(own.Tools, e.Tools)
	}
	// Where the transcripts are unknown and the entry is not, the guard's log speaks for it.
	if history := u.History(s.Client.ID); history.Unconfirmed && history.Unknown == "" {
		own.Unknown = report.Optional("the reader of " + s.Client.Name + "'s history is unconfirmed")
	}
	return own
}

// History is what was seen of a client.
func (u Uses) History(id string) report.ClientHistory {
	for _, history := range u.Usage.History {
		if history.Client == id {
			return history
		}
	}
	return report.ClientHistory{Client: id}
}

// IsCalled reports whether any client has called the server of an entry, under whatever name.
func (u Uses) IsCalled(s *inventory.Server) bool {
	holds := func(e report.EntryUse) bool { return e.Client == s.Client.ID && e.Name == s.Label() }
	return slices.ContainsFunc(u.Servers, func(server report.ServerUse) bool {
		return server.Calls > 0 && slices.ContainsFunc(server.Entries, holds)
	})
}

// Tried counts the sessions in which an entry went uncalled. It is 0 where the history cannot tell, or has ended
// before the entry came.
func Tried(m host.Machine, usage *report.Usage, s *inventory.Server) (sessions int) {
	r := reading{Server: s, use: Uses{usage}.Of(s)}
	if r.use.Unknown != "" || r.use.Calls+r.use.OtherUses > 0 || r.use.Seen.To == nil {
		return 0
	}
	if came, _ := newPast(m, usage).ageOf(r); came.After(*r.use.Seen.To) {
		return 0
	}
	return r.use.Seen.Sessions
}
