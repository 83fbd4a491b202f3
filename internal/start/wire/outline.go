package wire

import (
	"bytes"
	"encoding/json"
)

// An outliner keeps the envelope of a message or batch that streams past. An id may well come after a huge result.
type outliner struct {
	out []byte
	// depth counts the open brackets, and kept is the deepest level that goes into the outline.
	depth, kept       int
	inString, escaped bool
	// quoted is the string that is being read, up to longestString.
	quoted []byte
}

const longestOutline, longestString = 1 << 20, 1 << 10

func (o *outliner) read(piece []byte) {
	for _, c := range piece {
		switch {
		case o.inString:
			o.readQuoted(c)
		case c == '"':
			o.inString, o.quoted = true, append(o.quoted[:0], c)
		case c == '{' || c == '[':
			o.open(c)
		case c == '}' || c == ']':
			o.keep(c)
			o.depth--
		case c > ' ':
			o.keep(c)
		}
	}
}

func (o *outliner) keep(text ...byte) {
	if 0 < o.depth && o.depth <= o.kept && len(o.out) < longestOutline {
		o.out = append(o.out, text...)
	}
}

func (o *outliner) open(bracket byte) {
	switch {
	case o.kept == 0 && bracket == '[':
		o.kept = 2
	case o.kept == 0:
		o.kept = 1
	case o.depth == o.kept:
		o.keep([]byte("null")...)
	}
	o.depth++
	o.keep(bracket)
}

func (o *outliner) readQuoted(c byte) {
	if len(o.quoted) < longestString {
		o.quoted = append(o.quoted, c)
	}
	o.inString, o.escaped = o.escaped || c != '"', !o.escaped && c == '\\'
	switch {
	case o.inString:
	case len(o.quoted) < longestString:
		o.keep(o.quoted...)
	default:
		o.keep([]byte("null")...)
	}
}

// soFar closes the outline of an unfinished message, and reports whether it tells which request to fail.
func (o *outliner) soFar() (outline []byte, telling bool) {
	if o.depth <= o.kept || len(o.out) > 4*longestString {
		return nil, false
	}
	outline = append(bytes.Clone(o.out), '}')
	var members map[string]skipped
	_ = json.Unmarshal(outline, &members) // a batch has none
	has := func(key string) bool {
		_, found := members[key]
		return found
	}
	return outline, has("id") && (has("method") || has("result") || has("error"))
}
