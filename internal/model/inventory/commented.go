package inventory

import (
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/secret"
)

// CommentedSecret is a secret in a comment of a file.
type CommentedSecret struct {
	secret.Commented
	Pos document.Pos
	// Literal is the secret, and Word the word that holds it. Neither is ever shown.
	Literal, Word string
}

func secretsInComments(doc *document.Document) []CommentedSecret {
	var found []CommentedSecret
	for remark := range doc.Remarks() {
		for _, c := range secret.InComment(remark.Text) {
			found = append(found, CommentedSecret{c, remark.At(c.Start), remark.Text[c.Start:c.End], wordAround(remark.Text, c.Match)})
		}
	}
	return found
}

// wordAround gives a secret with the address that it is a part of, as far as that is near.
func wordAround(text string, m secret.Match) string {
	const reach, ends = 256, " \t\r\n\"'"
	before, after := text[max(0, m.Start-reach):m.Start], text[m.End:min(len(text), m.End+reach)]
	if end := strings.IndexAny(after, ends); end >= 0 {
		after = after[:end]
	}
	return before[strings.LastIndexAny(before, ends)+1:] + text[m.Start:m.End] + after
}
