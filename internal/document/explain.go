package document

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The libraries' own messages quote the source and speak of grammar. These name the slip that a person made.
const (
	missingComma  = "a comma is missing"
	extraComma    = "there is a comma too many"
	missingValue  = "a value is missing"
	unclosedQuote = "a closing quote is missing"
	cutShort      = "the file ends early: a closing bracket is missing"
	wrongBracket  = "a closing bracket is missing or of the wrong kind"
	loneBackslash = `a backslash in a string must be doubled, as in C:\\Users`
	controlChar   = "a control character stands where it is not allowed"
	needsQuotes   = "text must stand in double quotes"
	unknownAnchor = "an alias names no anchor: if it is text, put it in quotes"
	badNumber     = "a number is malformed: if it is text, put it in double quotes"
)

// pastedCharacter recognises what word processors and web pages put in place of quotes and spaces.
func pastedCharacter(text []byte, offset int) string {
	switch r, _ := utf8.DecodeRune(text[offset:]); {
	case strings.ContainsRune("“”„‘’«»", r):
		return "curly quotes: retype them as straight double quotes"
	case r >= utf8.RuneSelf && (unicode.IsSpace(r) || unicode.Is(unicode.Cf, r)):
		return "an invisible character, such as a no-break space: delete it"
	case bytes.HasPrefix(text[offset:], []byte("```")):
		return "a Markdown code fence was pasted in: delete that line"
	}
	return ""
}

// unclosedComment finds a /* that never ends, in a text of comments only.
func unclosedComment(text []byte) int {
	for i := 0; i < len(text); i = max(i+1, commentEnd(text, i, JSON)) {
		if bytes.HasPrefix(text[i:], []byte("/*")) && !bytes.Contains(text[i+2:], []byte("*/")) {
			return i
		}
	}
	return -1
}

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
		if i == len(text) || c.token.end > offset || c.token.end == len(text) && strings.IndexByte(`"/`, text[i]) >= 0 && !isClosed(text[i:]) {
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

// isClosed reports whether a string or comment that runs to the end of the file is complete.
func isClosed(token []byte) bool {
	if token[0] == '"' {
		return quotedEnd(append(token[:len(token):len(token)], ' '), 0) == len(token)
	}
	return unclosedComment(token) < 0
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
	if first := byteAt(text, c.token.start); first == ',' && c.afterValue() && !c.afterKey && len(c.open) > 0 || first == ':' && c.afterKey {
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

// firstCause picks the cause whose clue, a part of a library's message, is the first to match.
func firstCause(message, fallback string, clues [][2]string) string {
	for _, clue := range clues {
		if strings.Contains(message, clue[0]) {
			return clue[1]
		}
	}
	return fallback
}

func explainTOML(text []byte, offset int, message string) *Error {
	if cause := pastedCharacter(text, offset); cause != "" {
		return errorAt(text, offset, cause)
	}
	if bytes.HasPrefix(text[offset:], []byte("//")) {
		return errorAt(text, offset, "TOML comments start with #")
	}
	return errorAt(text, offset, firstCause(message, "this is not valid TOML", [][2]string{
		{"escape", loneBackslash},
		{"new lines", unclosedQuote},
		{"terminated", unclosedQuote},
		{"control characters", controlChar},
		{"carriage return", controlChar},
		{"expected ',' or", "a comma or a closing bracket is missing"},
		{"incomplete", cutShort},
		{"expected '='", "an = is missing after the key, or the key needs quotes"},
		{"to close", "a table name lacks its ], or needs quotes"},
		{"start of key", "a key is missing, or needs quotes"},
		{"expected value but", extraComma},
		{"unexpected comma", extraComma},
		{"expected value", missingValue},
		{"U+000A at start of value", missingValue},
		{"U+000D at start of value", missingValue},
		{"start of value", needsQuotes},
		{"keyword", needsQuotes},
		{"must be quoted", needsQuotes},
		{"expected newline", "there is more on the line than one value: check its quotes"},
		{"digit", badNumber},
		{"number", badNumber},
		{"zeroes", badNumber},
	}))
}

func explainYAML(text []byte, offset int, message string) string {
	line := text[bytes.LastIndexByte(text[:offset], '\n')+1:]
	if indent := line[:len(line)-len(bytes.TrimLeft(line, " \t"))]; bytes.IndexByte(indent, '\t') >= 0 || strings.Contains(message, "tab character") {
		return "a tab in the indentation: YAML needs spaces"
	}
	if cause := pastedCharacter(text, offset); cause != "" {
		return cause
	}
	return firstCause(message, "this is not valid YAML", [][2]string{
		{"unknown anchor", unknownAnchor},
		{"max depth", tooDeep},
		{"escape", loneBackslash},
		{"hexadecimal", loneBackslash},
		{"control characters", controlChar},
		{"end of stream", unclosedQuote},
		{"expected ',' or", "a comma or a closing bracket is missing"},
		{"expected ':'", "a colon and a space are missing after the key"},
		{"cannot start any token", "a value that starts with @, ` or % needs quotes"},
		{"alphabetic or numeric", "a value that starts with * or & needs quotes"},
		{"mapping values", "the indentation is wrong, or a value with a colon needs quotes"},
		{"node content", "a value or a closing bracket is missing"},
		{"expected key", "the indentation is wrong, or a quote is misplaced"},
		{"expected '-'", "the indentation is wrong"},
		{"in this context", "the indentation is wrong"},
	})
}
