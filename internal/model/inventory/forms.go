package inventory

import (
	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
)

// Merged is the entry that its client really loads: this one, with whatever it leaves out taken from its Base.
func (s *Server) Merged() *Server {
	if s.Base == nil {
		return s
	}
	return s.AsWritten().with(s.Over(s.Base.Merged().Entry))
}

// WithoutCheckout is the user's own entry as it is outside the project, where no checkout shadows, changes or drops it.
func (s *Server) WithoutCheckout() *Server {
	switch {
	case s == nil:
		return nil
	case s.Checkout:
		return s.Base.WithoutCheckout()
	}
	own := *s
	own.Base = s.Base.WithoutCheckout()
	if s.HiddenBy != nil && s.HiddenBy.Checkout {
		own.HiddenBy = nil
	}
	if s.DroppedFor != nil && s.DroppedFor.File.InProject() {
		own.DroppedFor = nil
	}
	return &own
}

// Alone is WithoutCheckout, and as if no other entry took its place either.
func (s *Server) Alone() *Server {
	alone := s.WithoutCheckout()
	alone.HiddenBy = nil
	return alone
}

// Expanded is the entry with its command line and URL as its references make them, which may name another server.
// It holds secrets that were never in the file.
func (s *Server) Expanded(m host.Machine) *Server {
	entry := *s.Entry
	entry.Command, _ = s.Expand(m, client.Command, s.Command)
	entry.URL, _ = s.Expand(m, client.URL, s.URL)
	entry.Args = make([]string, len(s.Args))
	for i, arg := range s.Args {
		entry.Args[i], _ = s.Expand(m, client.Argument, arg)
	}
	return s.with(&entry)
}

// SwitchedOn is the entry as it would be once it is enabled.
func (s *Server) SwitchedOn() *Server {
	on, entry := *s, *s.Entry
	on.Entry, entry.Off = &entry, ""
	return &on
}

// Respelled is the entry as it would be with other keys.
func (s *Server) Respelled(node *document.Node) *Server {
	entry := client.ReadEntry(s.Source, s.Key, s.Route, s.Pos, node)
	entry.Root, entry.Scope, entry.Project, entry.Provided = s.Root, s.Scope, s.Project, s.Provided
	entry.Off, entry.Filter = s.Off, s.Filter
	entry.Waiting, entry.LoadsUnasked, entry.WaitsOnlyHere = s.Waiting, s.LoadsUnasked, s.WaitsOnlyHere
	return s.with(entry)
}

func (s *Server) with(entry *client.Entry) *Server {
	other := *s
	other.Entry, other.masker = entry, nil
	other.takeLaunch()
	return &other
}

// Proposed is a server that no file holds yet, as an entry in the commonest dialect.
func Proposed(name string, p client.Portable) *Server {
	settings := func(list []client.Setting) *document.Node {
		node := document.NewMap()
		for _, setting := range list {
			node.Fields = append(node.Fields, document.Field{Key: setting.Name, Value: document.NewString(setting.Text)})
		}
		return node
	}
	node := document.NewMap(document.Field{Key: "url", Value: document.NewString(p.URL)}, document.Field{Key: "headers", Value: settings(p.Headers)})
	if p.Transport == client.Stdio {
		node = document.NewMap(
			document.Field{Key: "command", Value: document.NewString(p.Command)},
			document.Field{Key: "args", Value: document.NewStrings(p.Args)},
			document.Field{Key: "env", Value: settings(p.Env)},
		)
	}
	source := &client.Source{Place: &known.Generic.Places[0], Client: known.Generic}
	entry := client.ReadEntry(source, name, nil, document.Pos{}, node)
	return &Server{Entry: entry, Client: source.Client, File: &File{Source: source}, Launch: launchOf(entry)}
}
