package document

import (
	"bytes"
	"iter"
)

// Remark is a run of comments with only white space between them, such as an entry that was commented out.
type Remark struct {
	// Text has spaces in place of the marks that make it a comment.
	Text   string
	start  int
	places *locator
}

// At is the place of a byte of Text. It is quick when asked in the order of the file.
func (r Remark) At(offset int) Pos { return r.places.at(r.start + offset) }

func (d *Document) keepComments(text []byte, comments []span) {
	if len(comments) > 0 {
		d.text, d.comments = text, comments
	}
}

// Remarks yields the comments of the whole file in order, whichever routes were kept.
func (d *Document) Remarks() iter.Seq[Remark] {
	return func(yield func(Remark) bool) {
		text, places := d.text, &locator{text: d.text}
		var run []byte
		start, end := 0, 0
		for _, comment := range d.comments {
			if len(run) > 0 && len(bytes.TrimSpace(text[end:comment.start])) > 0 {
				if !yield(Remark{string(run), start, places}) {
					return
				}
				run = run[:0]
			}
			if len(run) == 0 {
				start, end = comment.start, comment.start
			}
			body := bodyOf(text, comment)
			run = append(append(run, text[end:comment.start]...), bytes.Repeat([]byte(" "), body.start-comment.start)...)
			run = append(append(run, text[body.start:body.end]...), "  "[:comment.end-body.end]...)
			end = comment.end
		}
		if len(run) > 0 {
			yield(Remark{string(run), start, places})
		}
	}
}

// bodyOf is a comment without the marks that make it one.
func bodyOf(text []byte, comment span) span {
	if written := text[comment.start:comment.end]; bytes.HasPrefix(written, []byte("/*")) && len(written) >= len("/**/") {
		return span{comment.start + len("/*"), comment.end - len("*/")}
	}
	body := comment
	for body.start < body.end && text[body.start] == text[comment.start] {
		body.start++
	}
	return body
}

// yamlComments finds the comments between the scalars, which are in order.
func yamlComments(text []byte, scalars []span) (comments []span) {
	done := 0
	for _, scalar := range append(scalars, span{len(text), len(text)}) {
		for ; done < scalar.start; done++ {
			if end := commentEnd(text, done, YAML); end > done {
				comments, done = append(comments, span{done, end}), end-1
			}
		}
		done = max(done, scalar.end)
	}
	return comments
}
