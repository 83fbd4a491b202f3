package inventory

import (
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/document"
)

// AddEngineFlags gives the edits that put flags before a container's image. It gives none where the image is no
// argument of its own, as in a script.
func (s *Server) AddEngineFlags(flags ...string) []document.Edit {
	k := s.Launch.Container
	at := k.ImageArg
	if k.Image == "" || at < 1 || s.Args[at] != k.Image {
		return nil
	}
	if s.Args[at-1] == "--" {
		at--
	}
	return s.Respell(s.Command, slices.Insert(slices.Clone(s.Args), at, flags...))
}
