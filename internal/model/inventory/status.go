package inventory

import (
	"errors"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/document"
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
	case s.DroppedFor != nil && s.DroppedFor.Entry != s:
		return Status{Dropped, s.DroppedFor.what() + " makes its client refuse the whole config"}
	case slices.ContainsFunc(merged.LaunchFaults(), client.Problem.Stops):
		return Status{Unstartable, "its command cannot start"}
	}
	return Status{Loads, s.Waiting}
}

// NextStep is what the user can do about an entry that is off or waits, masked.
func (s *Server) NextStep() string { return s.Mask(s.Merged().Step) }

// LoadsSomewhere reports whether the client loads the entry here, or in a project where nothing shadows or drops it.
func (s *Server) LoadsSomewhere() bool {
	if !s.Checkout {
		s = s.WithoutCheckout()
	}
	state := s.Status().State
	return state == Loads || state == Shadowed
}

// Culprit is a file, or an entry of it, for which a client loads no server at all.
type Culprit struct {
	File  *File
	Entry *Server
}

func (c *Culprit) what() string {
	if c.Entry == nil {
		return "another file"
	}
	return "another entry"
}

// noteRefusals marks what a client loses with a file or an entry that it refuses.
func noteRefusals(inv *Inventory) {
	culprits := map[*client.Client]*Culprit{}
	for _, file := range inv.Files {
		isSure := func(r client.Refusal) bool { return r.Evidence == client.Confirmed }
		badSyntax := file.Doc != nil && slices.ContainsFunc(file.Refusals(file.Doc), isSure)
		losesFile := func(s *Server) bool { return s.Causes(client.LosesFile) }
		file.refused = badSyntax || slices.ContainsFunc(file.Problems, client.Problem.Stops) || slices.ContainsFunc(file.Servers, losesFile)
		// The user's own files come first, so that a checkout's cannot stand in for one of them.
		if culprits[file.Client] == nil {
			culprits[file.Client] = file.culprit(badSyntax)
		}
	}
	for _, s := range inv.Servers {
		s.DroppedFor = culprits[s.Client]
	}
}

// culprit finds what in the file stops its client altogether, if anything does.
func (f *File) culprit(badSyntax bool) *Culprit {
	untrusted := f.InProject() && slices.ContainsFunc(f.Servers, (*Server).Withheld)
	if f.Optional || f.Instead != "" || untrusted {
		return nil
	}
	// Of a checkout's file that we cannot parse, we do not know whether the client trusts it enough to try.
	syntax, _ := errors.AsType[*document.Error](f.Err)
	unparsed := syntax != nil && syntax.Pos.Line > 0 && !f.InProject() && !f.isSideFile
	if (badSyntax || unparsed) && (f.Refuses().Fatal || f.Speaks().Fatal) {
		return &Culprit{File: f}
	}
	for _, s := range f.Servers {
		if s.Dialect().Fatal && len(s.missingFiles) > 0 || s.Causes(client.LosesConfig) {
			return &Culprit{File: f, Entry: s}
		}
	}
	return nil
}
