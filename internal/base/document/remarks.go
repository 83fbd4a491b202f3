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

func (d *Document) keepComments(text []byte) {
	if d.Comment != (Pos{}) || d.Syntax != JSON && bytes.IndexByte(text, '#') >= 0 {
		d.commented = text
	}
}

// Remarks yields the comments of the whole file in order, whichever routes were kept.
func (d *Document) Remarks() iter.Seq[Remark] {
	return func(yield func(Remark) bool) {
		text, places := d.commented, &locator{text: d.commented}
		var run []byte
		start, end := 0, 0
		for comment := range d.comments() {
			if len(run) > 0 && len(bytes.TrimSpace(text[end:comment.start])) > 0 {
				if !yield(Remark{string(run), start, places}) {
					return
				}
				run = run[:0]
			}
			if len(run) == 0 {
				start, end = comment.start, comment.start
			}
			run, end = append(run, text[end:comment.end]...), comment.end
			blankMarks(run[comment.start-start:])
		}
		if len(run) > 0 {
			yield(Remark{string(run), start, places})
		}
	}
}

func blankMarks(comment []byte) {
	if bytes.HasPrefix(comment, []byte("/*")) && len(comment) >= len("/**/") {
		copy(comment, "  ")
		copy(comment[len(comment)-2:], "  ")
		return
	}
	for i, mark := 0, comment[0]; i < len(comment) && comment[i] == mark; i++ {
		comment[i] = ' '
	}
}

// comments passes over strings, as the text is known to be sound.
func (d *Document) comments() iter.Seq[span] {
	return func(yield func(span) bool) {
		text, scalars := d.commented, d.scalars
		for i := 0; i < len(text); i++ {
			switch c := text[i]; {
			case c == '"' && d.Syntax == JSON:
				i = quotedEnd(text, i) - 1
			case (c == '"' || c == '\'') && d.Syntax == TOML:
				i = tomlStringEnd(text, i) - 1
			case c == '#' || c == '/':
				for len(scalars) > 0 && scalars[0].end <= i {
					scalars = scalars[1:]
				}
				if len(scalars) > 0 && scalars[0].start <= i {
					continue
				}
				end := commentEnd(text, i, d.Syntax)
				if end > i && !yield(span{i, end}) {
					return
				}
				i = max(i, end-1)
			}
		}
	}
}
