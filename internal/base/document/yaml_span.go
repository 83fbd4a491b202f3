package document

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

// yamlCursor turns the library's positions back into offsets, going on from the last answer.
type yamlCursor struct {
	text                 []byte
	offset, line, column int
}

func (c *yamlCursor) seek(pos Pos) int {
	line, column := pos.Line-1, pos.Column-1
	if line < c.line || line == c.line && column < c.column {
		*c = yamlCursor{text: c.text}
	}
	for c.offset < len(c.text) && (c.line < line || c.line == line && c.column < column) {
		r, size := utf8.DecodeRune(c.text[c.offset:])
		c.offset, c.column = c.offset+size, c.column+1
		loneReturn := r == '\r' && byteAt(c.text, c.offset) != '\n'
		if loneReturn || strings.ContainsRune("\n\u0085\u2028\u2029", r) {
			c.line, c.column = c.line+1, 0
		}
	}
	return c.offset
}

// propertiesEnd passes the &anchor and !tag that may stand before a value.
func propertiesEnd(text []byte, offset int) int {
	for next := offset; byteAt(text, next) == '&' || byteAt(text, next) == '!'; next = skipTrivia(text, offset, YAML) {
		for offset = next; offset < len(text) && strings.IndexByte(" \t\r\n,]}", text[offset]) < 0; {
			offset++
		}
	}
	return offset
}

// yamlScalarEnd finds the end of a scalar, which the library does not keep.
func yamlScalarEnd(text []byte, start int, source *yaml.Node) int {
	offset := propertiesEnd(text, start)
	content := skipTrivia(text, offset, YAML)
	switch {
	case source.Style&yaml.DoubleQuotedStyle != 0:
		return quotedEnd(text, content)
	case source.Style&yaml.SingleQuotedStyle != 0:
		for offset = content; byteAt(text, offset) == '\''; {
			offset = past(text, offset+1, "'")
		}
		return offset
	case source.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		offset = lineEnd(text, content)
	case source.Value != "":
		offset = content
	}
	// Folding changes only white space, so the value's other characters are the text's, in order.
	for _, r := range source.Value {
		if !unicode.IsSpace(r) || r > unicode.MaxASCII && r != '\u0085' {
			offset = past(text, offset, string(r))
		}
	}
	return offset
}
