package client

import (
	"slices"
	"strconv"

	"github.com/mcpvet/mcpvet/internal/base/document"
)

// rehome words the remedy for entries under a key that is not read, and gives the edits that move them.
// One whose name is taken at the right key stays.
func (r *reader) rehome(entries []*Entry, from document.Route) (remedy string, edits []document.Edit) {
	to := r.source.Routes()[0]
	for depth := range from {
		// A config that was pasted into a section belongs to that section.
		if r.isOwn(from[:depth]) {
			to = from[:depth]
		}
	}
	remedy = "move them under " + strconv.Quote(dotted(to))
	have, want, listed := r.root.Get(from...), r.root.Get(to...), r.source.Speaks().Listed
	isBeside := len(from) == len(to) && slices.Equal(from[:len(from)-1], to[:len(to)-1])
	switch {
	case slices.Contains(to, "*") || have.Is(document.List) != listed:
		return remedy, nil
	case isBeside && want == nil:
		return remedy, []document.Edit{document.Rename(from, to[len(to)-1])}
	case listed || want.Is(document.List) || want.Is(document.String):
		return remedy, nil
	}
	for _, entry := range entries {
		if want.Get(entry.Key) == nil {
			edits = append(edits, document.Move(entry.Route, to.To(entry.Key)))
		}
	}
	if len(edits) < len(entries) {
		remedy += "; where a name is already there, keep one of the two or rename it"
	}
	return remedy, edits
}
