package document

import (
	"errors"
	"fmt"

	"github.com/mcpvet/mcpvet/internal/base/lists"
)

// Move takes a map's member to another route, which must be free, with its comments and as it is spelled.
// The maps that this leaves empty go too, unless they hold a comment.
func Move(from, to Route) Edit { return Edit{verb: moving, route: from, to: to} }

func moveAll(text []byte, syntax Syntax, edits []Edit) ([]byte, error) {
	source, err := openText(text, syntax, tops(edits))
	if err != nil {
		return nil, err
	}
	clips := make([]clip, len(edits))
	for i, edit := range edits {
		c, err := source.clip(edit.route)
		switch {
		case err != nil || !c.parent.Is(Map):
			return nil, errors.New("the key to move does not exist")
		case len(edit.to) > len(edit.route) && lists.HasPrefix(edit.to, edit.route):
			return nil, errors.New("a key cannot be moved into itself")
		case c.parent.rare != nil && len(c.parent.rare.hidden) > 0:
			// A repeat of the key would be lost.
			return nil, errMismatch
		}
		c.to = edit.to
		clips[i] = c
	}
	cuts := make([]Edit, len(edits))
	for i, edit := range edits {
		cuts[i] = Cut(edit.route)
	}
	text, err = paste(text, syntax, clips)
	if err == nil {
		text, err = cutAll(text, syntax, cuts)
	}
	if err != nil {
		return nil, err
	}
	moved, err := openText(text, syntax, tops(edits))
	if err != nil || len(moved.comments()) < len(source.comments()) {
		return nil, errMismatch
	}
	return applyBatch(text, syntax, moved.emptied(edits)...)
}

// tops selects the maps around both ends of each move whole, to tell whether one is empty.
func tops(edits []Edit) []Route {
	routes := Routes(edits...)
	for i, route := range routes {
		routes[i] = route[:min(1, len(route))]
	}
	return routes
}

// emptied deletes the maps that held nothing but what has been moved.
func (s *splicer) emptied(moves []Edit) (deletions []Edit) {
	gone, membersGone := map[string]bool{}, map[*Node]int{}
	for _, move := range moves {
		for route := move.route.parent(); len(route) > 0; route = route.parent() {
			n, name := s.at(route), fmt.Sprintf("%q", route)
			if n == nil {
				continue
			}
			if gone[name] || !n.Is(Map) || len(n.Fields) > membersGone[n] || len(s.commentsIn(n.lead, s.commentsAfter(n.end))) > 0 {
				break
			}
			gone[name], deletions = true, append(deletions, Delete(route))
			membersGone[s.at(route.parent())]++
		}
	}
	return deletions
}
