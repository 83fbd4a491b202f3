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
