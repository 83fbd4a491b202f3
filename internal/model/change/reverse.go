package change

import (
	"bytes"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/document"
)

// reversal works out the edits that take our change out of a file that others have changed too. It compares three
// trees: before our change, after it, and now. Its methods report false where both changed the same thing.
type reversal struct {
	// leading names the routes on the way to an edit of ours.
	leading map[string]bool
	edits   []document.Edit
	// returning are the routes of the members that come back, and returnedBy the indexes of their edits.
	returning  []document.Route
	returnedBy []int
}

func newReversal(routes []document.Route) *reversal {
	r := &reversal{leading: map[string]bool{}}
	for _, route := range routes {
		for depth := range route {
			r.leading[nameOf(route[:depth])] = true
		}
	}
	return r
}

// withComments gives the edits, in which a member that comes back brings those of its comments that the file lacks.
func (r *reversal) withComments(syntax document.Syntax, before, current []byte) []document.Edit {
	excerpts, _ := document.Excerpts(before, syntax, r.returning)
	present := commentsOf(current, syntax)
	for i, excerpt := range excerpts {
		pieces, _ := document.Pieces([]byte(excerpt), syntax)
		var text []byte
		hasComments := false
		for _, piece := range pieces {
			if piece.Role == document.Comment && present[string(piece.Text)] {
				text = bytes.TrimRight(text, " \t")
				continue
			}
			text, hasComments = append(text, piece.Text...), hasComments || piece.Role == document.Comment
		}
		if hasComments {
			r.edits[r.returnedBy[i]] = document.Insert(r.returning[i], string(text))
		}
	}
	return r.edits
}

func isVacant(n *document.Node) bool { return n == nil || n.Is(document.Null) }

func (r *reversal) value(route document.Route, before, after, now *document.Node) bool {
	// A map that came or went only as the parent of our edit may have got other members. An entry of ours is one whole.
	isMap := func(n *document.Node) bool { return n.Is(document.Map) || isVacant(n) && r.leading[nameOf(route)] }
	switch {
	case document.Equal(before, after), document.Equal(now, before):
		return true
	case document.Equal(now, after) && before == nil && len(route) > 0:
		r.edits = append(r.edits, document.Delete(route))
		return true
	case now == nil && after == nil && len(route) > 0:
		r.returning, r.returnedBy = append(r.returning, route), append(r.returnedBy, len(r.edits))
		r.edits = append(r.edits, document.Set(route, before))
		return true
	case document.Equal(now, after) && before != nil && !before.Is(document.Map):
		r.edits = append(r.edits, document.Set(route, before))
		return true
	case isMap(before) && isMap(after) && now.Is(document.Map):
		return r.members(route, before, after, now)
	case document.Equal(now, after) && before != nil:
		r.edits = append(r.edits, document.Set(route, before))
		return true
	case isMap(before) && isMap(after) && isVacant(now):
		// The parent is gone. That settles what we added to it, but what we removed has nowhere to return to.
		count := len(r.edits)
		return r.members(route, before, after, nil) && len(r.edits) == count
	case (before.Is(document.List) || isVacant(before)) && (after.Is(document.List) || after == nil) && now.Is(document.List):
		items, ok := revertedItems(before.Elements(), after.Elements(), slices.Clone(now.Items))
		r.edits = append(r.edits, document.Set(route, document.NewList(items...)))
		return ok
	}
	return false
}

func (r *reversal) members(route document.Route, before, after, now *document.Node) bool {
	old, ours, current := before.ByKey(), after.ByKey(), now.ByKey()
	added := slices.DeleteFunc(slices.Clone(after.Members()), func(f document.Field) bool { return old[f.Key] != nil })
	for _, field := range before.Members() {
		if ours[field.Key] == nil && current[field.Key] == nil {
			// Renaming back keeps the comments inside, and whatever has been added there.
			i := slices.IndexFunc(added, func(f document.Field) bool { return current[f.Key] != nil && document.Equal(f.Value, field.Value) })
			if i >= 0 {
				r.edits = append(r.edits, document.Rename(route.To(added[i].Key), field.Key))
				added = slices.Delete(added, i, i+1)
				continue
			}
		}
		if !r.value(route.To(field.Key), field.Value, ours[field.Key], current[field.Key]) {
			return false
		}
	}
	for _, field := range added {
		if !r.value(route.To(field.Key), nil, field.Value, current[field.Key]) {
			return false
		}
	}
	return true
}

func find(items []*document.Node, item *document.Node) int {
	return slices.IndexFunc(items, func(n *document.Node) bool { return document.Equal(n, item) })
}

// without takes one equal item out of items for each of others.
func without(items, others []*document.Node) []*document.Node {
	items = slices.Clone(items)
	for _, other := range others {
		if i := find(items, other); i >= 0 {
			items = slices.Delete(items, i, i+1)
		}
	}
	return items
}

// revertedItems goes by content, as others may have shifted the items.
func revertedItems(before, after, now []*document.Node) ([]*document.Node, bool) {
	added, removed, theirs := without(after, before), without(before, after), without(without(now, after), before)
	if len(added)+len(removed) == 0 {
		return now, false
	}
	for _, item := range added {
		// Of equal items, such as a repeated flag, there is no telling which is ours.
		switch copies := len(now) - len(slices.DeleteFunc(slices.Clone(now), func(n *document.Node) bool { return document.Equal(n, item) })); {
		case copies > 1, copies == 0 && len(theirs) > 0:
			return now, false
		case copies == 1 && find(before, item) < 0:
			now = without(now, []*document.Node{item})
		}
	}
	for _, item := range without(removed, without(now, after)) {
		at := 0
		for _, earlier := range before[:slices.Index(before, item)] {
			at = max(at, find(now, earlier)+1)
		}
		now = slices.Insert(now, at, item)
	}
	return now, true
}
