package document

import (
	"slices"
	"strconv"
)

// Role is what a piece of a file's text is.
type Role uint8

// The roles.
const (
	Punctuation Role = iota // with white space
	Comment
	Key
	Value  // a scalar
	Unread // a whole JSON value outside the routes to keep
)

// Piece is a run of a file's text. The other fields are those of a Value.
type Piece struct {
	Role Role
	Text []byte
	// Route leads to Node, which stands in Parent.
	Route        Route
	Node, Parent *Node
	// Foreign is set outside the routes to keep, and Shared within a YAML anchor that an alias uses.
	Foreign, Shared bool
}

// Pieces cuts the decoded text of a file, all of it and in order, so that a caller can show it with parts hidden.
// Values that a repeated key hides from the tree are among them.
func Pieces(data []byte, syntax Syntax, keep ...Route) ([]Piece, error) {
	text, err := DecodeText(data)
	if err != nil {
		return nil, err
	}
	doc, err := parseText(text, syntax, selecting(keep), true)
	if err != nil {
		return nil, err
	}
	return cutUp(text, syntax, doc.Root, selecting(keep)), nil
}

func cutUp(text []byte, syntax Syntax, root *Node, keep selection) []Piece {
	var found []located
	if root != nil {
		found = collectPieces(nil, Piece{Role: Value, Node: root}, keep)
	}
	slices.SortStableFunc(found, func(a, b located) int { return a.start - b.start })
	var pieces []Piece
	done := 0
	for _, f := range found {
		if f.end > max(done, f.start) {
			pieces = appendGap(pieces, text[done:max(done, f.start)], syntax)
			f.Text, done = text[max(done, f.start):f.end], f.end
			pieces = append(pieces, f.Piece)
		}
	}
	return appendGap(pieces, text[done:], syntax)
}

type located struct {
	span
	Piece
}

func collectPieces(found []located, p Piece, keep selection) []located {
	n := p.Node
	p.Shared = p.Shared || n.shared
	found = append(found, located{n.key, Piece{Role: Key}})
	switch {
	case n.form == alias:
		return found
	case n.form == unread:
		return append(found, located{n.span, Piece{Role: Unread}})
	case !isContainer(n):
		return append(found, located{n.span, p})
	case n.rare != nil:
		for _, mention := range n.rare.mentions {
			found = append(found, located{mention, Piece{Role: Key}})
		}
	}
	for i, member := range written(n) {
		if n.Is(List) {
			member.Key = strconv.Itoa(i)
		}
		rest, wanted := keep.under(member.Key)
		child := Piece{Role: Value, Route: p.Route.To(member.Key), Node: member.Value, Parent: n, Foreign: p.Foreign || !wanted, Shared: p.Shared}
		found = collectPieces(found, child, rest)
	}
	return found
}

// appendGap cuts what lies between keys and values into punctuation and comments.
func appendGap(pieces []Piece, gap []byte, syntax Syntax) []Piece {
	done := 0
	for i := 0; i < len(gap); i++ {
		if end := commentEnd(gap, i, syntax); end > i {
			pieces = append(pieces, Piece{Text: gap[done:i]}, Piece{Role: Comment, Text: gap[i:end]})
			done, i = end, end-1
		}
	}
	return append(pieces, Piece{Text: gap[done:]})
}
