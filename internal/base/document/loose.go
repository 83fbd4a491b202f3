package document

import (
	"bytes"
	"errors"
	"slices"
	"unicode/utf8"
)

// ReadLoosely reads JSON as a forgiving parser does: it supplies a missing comma, and goes on past a key or a string
// that lacks its double quotes. Such a key is kept in single quotes, so that it matches nothing; such a string is dropped.
func ReadLoosely(path string) (*Document, error) {
	// Each slip costs a parse.
	const mostSlips, largest = 100, 1 << 18
	doc, err := Read(path, JSON)
	first, isSyntax := errors.AsType[*Error](err)
	if !isSyntax || first.Pos.Line == 0 {
		return doc, err
	}
	text, _ := ReadText(path)
	mended, failure := []byte(text), first
	for i := 0; i < mostSlips && len(mended) <= largest; i++ {
		mended = mend(mended, failure)
		if mended == nil {
			break
		}
		doc, failure = parseMended(mended)
		if failure == nil {
			doc.Forgiven = first
			return doc, nil
		}
	}
	return nil, first
}

func parseMended(text []byte) (*Document, *Error) {
	doc := &Document{Syntax: JSON}
	return doc, doc.parseJSON(text, nil, false)
}

// mend gives the text without the slip, and with the same lines. It gives nil for any other error.
func mend(text []byte, failure *Error) []byte {
	at := offsetOf(text, failure.Pos)
	if failure.Cause == missingComma {
		return slices.Insert(text, at, ',')
	}
	c := jsonContextAt(text, at)
	end, isQuoted := c.token.end, byteAt(text, at) == '\''
	if isQuoted {
		end = min(past(text, at+1, "'"), lineEnd(text, at))
	}
	next := skipTrivia(text, end, JSON)
	switch {
	case c.token.start != at:
	case c.wantsKey && byteAt(text, next) == ':':
		return slices.Concat(text[:at], []byte(`"'`), bytes.Trim(text[at:end], "'"), []byte(`'"`), text[end:])
	case isQuoted && c.previous == ':':
		keyEnd := bytes.LastIndexByte(text[:at], '"')
		return blankThroughComma(text, max(bytes.LastIndexByte(text[:max(keyEnd, 0)], '"'), 0), next)
	case isQuoted && byteAt(c.open, len(c.open)-1) == '[' && !c.afterValue():
		return blankThroughComma(text, at, next)
	}
	return nil
}

func blankThroughComma(text []byte, start, end int) []byte {
	if byteAt(text, end) == ',' {
		end++
	}
	for i := start; i < end; i++ {
		if text[i] != '\n' {
			text[i] = ' '
		}
	}
	return text
}

func offsetOf(text []byte, pos Pos) int {
	offset := 0
	for range pos.Line - 1 {
		offset = past(text, offset, "\n")
	}
	for range pos.Column - 1 {
		_, size := utf8.DecodeRune(text[offset:])
		offset += size
	}
	return offset
}
