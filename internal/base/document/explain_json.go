package document

import (
	"bytes"
	"strings"
)

// jsonContext is what surrounds the token at which a parser stopped.
type jsonContext struct {
	token span
	// previous is the last byte of the token before, which ends at previousEnd.
	previous    byte
	previousEnd int
	open        []byte
	wantsKey    bool
	afterKey    bool
}

func jsonContextAt(text []byte, offset int) jsonContext {
	var c jsonContext
	for i := 0; ; i = c.token.end {
		for isSpace(byteAt(text, i)) {
			i++
		}
		c.token = span{i, jsonTokenEnd(text, i)}
		neverClosed := c.token.end == len(text) && strings.IndexByte(`"/`, byteAt(text, i)) >= 0 && !isClosed(text[i:])
		if i == len(text) || c.token.end > offset || neverClosed {
			return c
		}
		if commentEnd(text, i, JSON) > i {
			continue
		}
		first := text[i]
		if first == '{' || first == '[' {
			c.open = append(c.open, first)
		} else if (first == '}' || first == ']') && len(c.open) > 0 {
			c.open = c.open[:len(c.open)-1]
		}
		c.afterKey = c.wantsKey && first == '"'
		c.wantsKey = byteAt(c.open, len(c.open)-1) == '{' && (first == '{' || first == ',')
		c.previous, c.previousEnd = text[c.token.end-1], c.token.end
	}
}

// isClosed reports whether a string or comment is complete, and not cut off by the end of the file.
func isClosed(token []byte) bool {
	if token[0] == '"' {
		return quotedEnd(append(token[:len(token):len(token)], ' '), 0) == len(token)
	}
	return byteAt(token, 1) != '*' || bytes.HasSuffix(token[2:], []byte("*/"))
}

func jsonTokenEnd(text []byte, start int) int {
	if end := commentEnd(text, start, JSON); end > start {
		return end
	}
	if byteAt(text, start) == '"' {
		return quotedEnd(text, start)
	}
	length := bytes.IndexAny(text[start:], "{}[]:,\" \t\r\n")
	if length < 0 {
		return len(text)
	}
	return start + max(length, 1)
}

func explainJSON(text []byte, offset int) *Error {
	c := jsonContextAt(text, offset)
	// One parser blames a separator where the other blames the token that cannot follow it.
	first := byteAt(text, c.token.start)
	soundComma := first == ',' && c.afterValue() && !c.afterKey && len(c.open) > 0
	soundColon := first == ':' && c.afterKey
	if soundComma || soundColon {
		c = jsonContextAt(text, skipTrivia(text, c.token.end, JSON))
	}
	at, cause := c.explain(text)
	return errorAt(text, at, cause)
}

func (c jsonContext) afterValue() bool { return strings.IndexByte("\x00{[,:", c.previous) < 0 }

func (c jsonContext) explain(text []byte) (offset int, cause string) {
	at := c.token.start
	first := byteAt(text, at)
	switch {
	case at == len(text):
		return c.previousEnd, cutShort
	case pastedCharacter(text, at) != "":
		return at, pastedCharacter(text, at)
	case first == '\'':
		return at, "single quotes: JSON needs double quotes"
	case first == '#':
		return at, "JSON has no # comments: delete the comment"
	case commentEnd(text, at, JSON) > at:
		return at, "a comment is never closed with */"
	case len(c.open) == 0 && first == ':':
		return at, "the outer { } are missing"
	case len(c.open) == 0 && c.previous != 0:
		return at, "there is more text after the last closing bracket"
	case c.previous == '"' && at == c.previousEnd && strings.IndexByte(`{}[],:"`, first) < 0:
		return c.strayQuote(text)
	case c.afterKey:
		return c.previousEnd, "a colon is missing after the key"
	case c.previous == ':' && strings.IndexByte("}],", first) >= 0:
		return at, missingValue
	case first == ',':
		return at, extraComma
	case first == '}', first == ']', first == ':' && byteAt(c.open, len(c.open)-1) == '[':
		return at, wrongBracket
	case first == ':':
		return at, "a colon stands where none belongs"
	case c.afterValue():
		return c.previousEnd, missingComma
	case first == '"':
		return explainString(text, c.token)
	case c.wantsKey:
		return at, "a key in double quotes is missing"
	case strings.IndexByte("+-.0123456789", first) >= 0:
		return at, badNumber
	case c.previous == 0:
		return at, "this is not JSON: it should start with {"
	}
	return at, needsQuotes + "; true, false and null are lower case"
}

// strayQuote explains a word that touches the end of a string.
func (c jsonContext) strayQuote(text []byte) (offset int, cause string) {
	if c.afterKey && byteAt(text, c.token.start) == '=' {
		return c.token.start, "JSON has a colon after a key, not ="
	}
	return c.previousEnd - 1, "a quote is missing, or one inside a string needs a backslash"
}

func explainString(text []byte, token span) (offset int, cause string) {
	for i := token.start + 1; i < token.end; i++ {
		switch c := text[i]; {
		case c == '\n' || c == '\r':
			if bytes.Contains(text[token.start:i], []byte(`\"`)) && bytes.Contains(text[token.start:i], []byte(`:\`)) {
				return token.start, loneBackslash
			}
			return token.start, unclosedQuote
		case c < ' ':
			return i, controlChar
		case c == '\\' && i+1 < token.end:
			if !isJSONEscape(text[i+1 : token.end]) {
				return i, loneBackslash
			}
			i++
		}
	}
	return token.start, unclosedQuote
}

func isJSONEscape(rest []byte) bool {
	if rest[0] == 'u' {
		return len(rest) > 4 && len(bytes.Trim(rest[1:5], "0123456789abcdefABCDEF")) == 0
	}
	return strings.IndexByte(`"\/bfnrt`, rest[0]) >= 0
}
