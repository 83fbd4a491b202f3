package change

import (
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"github.com/mcpvet/mcpvet/internal/base/document"
)

// withOldComments adds to a reversal, which goes by values, the comments that our change took out or rewrote. That
// works where others have changed other lines. It reports false where some stay out.
func withOldComments(syntax document.Syntax, before, after, current, reversed []byte) ([]byte, bool) {
	old, ours := commentsOf(before, syntax), commentsOf(after, syntax)
	isWhole := func(content []byte) bool {
		present := commentsOf(content, syntax)
		for comment := range old {
			if !ours[comment] && !present[comment] {
				return false
			}
		}
		return true
	}
	if len(old) == 0 || isWhole(reversed) {
		return reversed, true
	}
	base := string(after)
	merged, err := udiff.Apply(base, slices.Concat(lineEdits(base, string(before)), lineEdits(base, string(current))))
	if err != nil {
		return reversed, false
	}
	roots, err := parseAll(syntax, nil, []byte(merged), reversed)
	if err != nil || !document.Equal(roots[0], roots[1]) {
		return reversed, false
	}
	return []byte(merged), isWhole([]byte(merged))
}

func commentsOf(content []byte, syntax document.Syntax) map[string]bool {
	text, _ := document.DecodeText(content)
	pieces, _ := document.Pieces(text, syntax) // what does not parse has none
	comments := map[string]bool{}
	for _, piece := range pieces {
		if piece.Role == document.Comment {
			comments[string(piece.Text)] = true
		}
	}
	return comments
}
