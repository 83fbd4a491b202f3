package inventory

import (
	"cmp"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// Guard is the "mcpvet run" through which an entry starts its server.
type Guard struct {
	launch.GuardFlags
	// Words are its own, from its program to the dashes, or with a URL to the end. At is their place among the entry's.
	Words []string
	At    int
	// Pos is where its program is named.
	Pos document.Pos
}

// Guard gives nil for an entry that has none, or that has it inside a script.
func (s *Server) Guard() *Guard {
	if s.written != nil {
		return s.written.Guard()
	}
	if len(s.Launch.Wrappers) == 0 {
		return nil
	}
	w, flags, found := s.Launch.Guard()
	if !found || s.Launch.Unsplit || !slices.Equal(s.Words()[w.Arg+1:], slices.Concat(w.Words, w.Inner)) {
		return nil
	}
	return &Guard{GuardFlags: flags, Words: w.Words, At: w.Arg + 1, Pos: s.Word(w.Arg).Node.Pos}
}

// WhyNoRun says why "mcpvet run" cannot stand in front of an entry, or gives "".
func (s *Server) WhyNoRun() string {
	switch {
	case s.Transport == "":
		return "it has no command of its own"
	case s.Checkout:
		return "its file is shared with others, whose machines lack this path to mcpvet"
	case s.Dialect().BundledRuntime:
		return "it starts in a place that lacks this machine's mcpvet"
	case s.Transport != client.Stdio:
		return s.WhyNoBridge()
	case s.Launch.Unsplit:
		return "its command holds a whole command line; give the program and each argument a string of its own"
	case s.Guard() == nil && s.Launch.Has(launch.Guard):
		return "it has mcpvet run inside a script, which needs your hand"
	}
	return ""
}

// IsLocked reports whether only the approved tools of the entry's server reach its client.
func (s *Server) IsLocked() bool {
	guard := s.Guard()
	return guard != nil && guard.Locked
}

// Jail is the one that the entry's "mcpvet run" keeps its server in.
func (s *Server) Jail() launch.Jail {
	if guard := s.Guard(); guard != nil {
		return guard.Jail
	}
	return launch.Jail{}
}

// Plain is the entry as it would be written without "mcpvet run". Its Guard is still known, and its edits keep that.
func (s *Server) Plain() *Server {
	guard := s.Guard()
	if guard == nil || s.written != nil {
		return s
	}
	var plain *Server
	if guard.URL != "" {
		plain = s.with(s.Reaching(guard.GuardFlags))
	} else {
		plain = s.with(s.Without(guard.At, len(guard.Words)))
	}
	plain.written = s
	return plain
}

// IsBridged reports whether the entry reaches a hosted server through "mcpvet run --url".
func (s *Server) IsBridged() bool {
	guard := s.Guard()
	return guard != nil && guard.URL != ""
}

// AsWritten is the reverse of Plain.
func (s *Server) AsWritten() *Server { return cmp.Or(s.written, s) }

// StoredSecrets lists the references in a value that only "mcpvet run" would fill in.
func (s *Server) StoredSecrets(value client.Value) []secret.Stored {
	byAnother := func(w launch.Wrapper) bool { return !w.Has(launch.Guard) && w.Resolves(value.Text) }
	if slices.ContainsFunc(s.Launch.Wrappers, byAnother) {
		return nil
	}
	stored := secret.StoredIn(value.Text)
	if s.Guard() == nil {
		// A server may well read op:// itself.
		return slices.DeleteFunc(stored, func(ref secret.Stored) bool { return !ref.IsOurs() })
	}
	return stored
}

// SecretKeys names the stored secrets of the whole entry.
func (s *Server) SecretKeys() []string {
	var keys []string
	for _, value := range s.Values {
		for _, ref := range s.StoredSecrets(value) {
			keys = append(keys, ref.Key)
		}
	}
	return lists.SortedSet(keys)
}

// takeLaunch reads the entry's command line, whose guard may have a tool filter.
func (s *Server) takeLaunch() {
	s.Launch = launchOf(s.Entry)
	if _, flags, found := s.Launch.Guard(); found {
		s.Filter.Guard = flags.Tools
		s.Launch.RemoteURL = cmp.Or(s.WithPassed(flags.URL), s.Launch.RemoteURL)
	}
}
