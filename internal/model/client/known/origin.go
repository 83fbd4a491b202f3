package known

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// Origin names a client's file in mcpvet's own state. Paths in the home folder start with ~/, so that a copy of the
// home refers to itself.
type Origin struct {
	Client  string `json:"client"`
	Place   string `json:"place"`
	File    string `json:"file"`
	Project string `json:"project,omitempty"`
}

// OriginOf names a source.
func OriginOf(m host.Machine, source *client.Source) Origin {
	return Origin{Client: source.Client.ID, Place: source.Path, File: m.Stored(source.File), Project: m.Stored(source.Project)}
}

// Source finds the file again. It is nil for one of another project, or of a client that only a newer release knows.
func (o Origin) Source(m host.Machine) *client.Source {
	c := ByID(o.Client)
	if c == nil {
		return nil
	}
	source := &client.Source{Place: &client.Place{Path: o.Place}, Client: c, File: m.Unstored(o.File), Project: m.Unstored(o.Project)}
	if at := slices.IndexFunc(c.Places, func(p client.Place) bool { return p.Path == o.Place }); at >= 0 {
		source.Place = &c.Places[at]
	}
	if source.Project == "" || source.Project == m.Project {
		return source
	}
	rest, below := host.Within(source.Project, m.Project)
	if !below || source.Upwards == 0 {
		return nil
	}
	source.Depth = 1 + strings.Count(rest, string(filepath.Separator))
	return source
}
