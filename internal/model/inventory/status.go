package inventory

import (
	"slices"

	"github.com/mcpvet/mcpvet/internal/model/client"
)

// State is what a client does with an entry.
type State uint8

// The states. Where several would fit, the first after Loads counts.
const (
	Loads State = iota
	// Off is switched off, by a switch that the client obeys.
	Off
	// Ignored stands where the client never looks.
	Ignored
	// Refused is spelled in a way that the client does not take.
	Refused
	// Shadowed gives way to another entry of its name in this project.
	Shadowed
	// Dropped is sound, and lost with a file or a whole config that the client refuses.
	Dropped
	// Unstartable is loaded, and its command cannot work as it is written.
	Unstartable
)

// Status says whether the client loads an entry. Reason says why not, or what the client will ask for first.
type Status struct {
	State  State
	Reason string
}

// Status is the one answer to "will it load?", which every command gives.
func (s *Server) Status() Status {
	merged := s.Merged()
	switch {
	case !merged.Enabled():
		return Status{Off, s.Mask(merged.Off)}
	case s.Ignored:
		return Status{Ignored, "its client never reads it here"}
	case s.Refused() || merged.Refused():
		return Status{Refused, "its client refuses it"}
	case s.HiddenBy != nil && (s.Client.Merges || !s.HiddenBy.File.refused):
		return Status{Shadowed, "the " + string(s.HiddenBy.Scope) + " entry of this name takes its place"}
	case s.File.refused:
		return Status{Dropped, "its client refuses the file"}
	case s.configRefused:
		return Status{Dropped, "another entry makes its client refuse the whole config"}
	case slices.ContainsFunc(merged.LaunchFaults(), client.Problem.Stops):
		return Status{Unstartable, "its command cannot start"}
	}
	return Status{Loads, s.Waiting}
}

// LoadsSomewhere reports whether the client loads the entry here, or in a project where nothing shadows it.
func (s *Server) LoadsSomewhere() bool {
	state := s.Status().State
	return state == Loads || state == Shadowed
}

// noteRefusals marks what a client loses with a file or an entry that it refuses.
func noteRefusals(inv *Inventory) {
	for _, file := range inv.Files {
		isSure := func(r client.Refusal) bool { return r.Evidence == client.Confirmed }
		badSyntax := file.Doc != nil && slices.ContainsFunc(file.Refusals(file.Doc), isSure)
		file.refused = badSyntax || slices.ContainsFunc(file.Problems, client.Problem.Stops)
	}
	stopped := map[*client.Client]bool{}
	for _, s := range inv.Servers {
		isRead := !s.Source.Optional && s.Waiting == ""
		if isRead && s.Dialect().Fatal && s.Refused() {
			stopped[s.Client] = true
		}
	}
	for _, s := range inv.Servers {
		s.configRefused = stopped[s.Client]
	}
}
