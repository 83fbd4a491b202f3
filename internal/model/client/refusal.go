package client

import (
	"github.com/mcpvet/mcpvet/internal/base/document"
)

// Refusal is a feature of a file's syntax that its client's parser does not take.
type Refusal struct {
	Evidence Evidence
	Pos      document.Pos
	// What has its article: "a comment".
	What, Remedy string
	// Edits carry out the remedy, and Caution says what is lost by that.
	Edits   []document.Edit
	Caution string
}

// Refusals lists what the client refuses in a document that we could read.
func (s *Source) Refusals(doc *document.Document) []Refusal {
	if s.Instead != "" || doc.Syntax == document.YAML && !doc.UTF16 {
		return nil
	}
	rejects, start := s.Refuses(), document.Pos{Line: 1, Column: 1}
	recode, trim := []document.Edit{document.PlainUTF8(s.Routes()[0])}, []document.Edit{document.DropTrailingCommas(s.Routes()[0])}
	uncomment := []document.Edit{document.DropComments(s.Routes()[0])}
	var refusals []Refusal
	note := func(present bool, refusal Refusal) {
		if present && refusal.Evidence != Unknown {
			refusals = append(refusals, refusal)
		}
	}
	note(doc.UTF16, Refusal{s.Speaks().SeenRunning(), start, "UTF-16 text", "save the file as UTF-8 without a BOM", recode, ""})
	note(doc.BOM && !doc.UTF16, Refusal{rejects.BOM, start, "a byte-order mark", "save the file as UTF-8 without a BOM", recode, ""})
	note(doc.Comment.Line > 0, Refusal{rejects.Comments, doc.Comment, "a comment", "remove the comments", uncomment, "only this change's backup keeps them"})
	note(doc.TrailingComma.Line > 0, Refusal{rejects.TrailingComma, doc.TrailingComma, "a trailing comma", "remove each comma before } or ]", trim, ""})
	note(doc.Empty, Refusal{rejects.Empty, start, "an empty file", "write {} into it", []document.Edit{document.Set(nil, document.NewMap())}, ""})
	return refusals
}
