package edit

import (
	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// A patch is edits to one file that land together or not at all, with their words.
type patch struct {
	source *client.Source
	edits  []document.Edit
	// steps are what it does in that client, and notes what must be said if it lands.
	client       *client.Client
	steps, notes []string
	// err is why it did not land.
	err error
}

// applyAll makes each file's patches together, as each call parses the file. One that fails stops no other.
func (e *Editor) applyAll(patches []*patch) {
	for _, ofFile := range lists.GroupBy(patches, func(p *patch) string { return p.source.File }) {
		e.applyOrHalve(ofFile)
	}
	for _, p := range patches {
		if p.err != nil {
			continue
		}
		for _, what := range p.steps {
			e.did(what, p.client)
		}
		e.note(p.notes...)
	}
}

func (e *Editor) applyOrHalve(patches []*patch) {
	var edits []document.Edit
	for _, p := range patches {
		edits = append(edits, p.edits...)
	}
	err := e.apply(patches[0].source, edits...)
	if half := len(patches) / 2; err != nil && half > 0 {
		e.applyOrHalve(patches[:half])
		e.applyOrHalve(patches[half:])
		return
	}
	patches[0].err = err
}
