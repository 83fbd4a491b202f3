// Package secrettest makes up secrets, and logs them in the ways that servers do.
package secrettest

import (
	"encoding/json"
	"fmt"
	"html"
	"math/rand/v2"
	"net/url"
	"strconv"
	"strings"
	"unicode/utf16"
)

// Value makes up a key or a password. Each part of it that matters has letters or digits that no message has by chance.
func Value(r *rand.Rand) string {
	pick := func(alphabet string, n int) string {
		var text []rune
		for letters := []rune(alphabet); len(text) < n; {
			text = append(text, letters[r.IntN(len(letters))])
		}
		return string(text)
	}
	const letters = "ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz23456789"
	switch r.IntN(3) {
	case 0:
		return pick(letters+"+/", 40)
	case 1:
		return pick("0123456789abcdef", 32)
	}
	value := ""
	for range 4 {
		value += pick(letters, 3) + pick("23456789", 1) + pick(letters, 2) + pick(`üßé日🔑"'\/%&<$ `+"\t", 1+r.IntN(2))
	}
	return value + pick(letters, 4)
}

// Way is one way to log a value.
type Way struct {
	Name string
	Log  func(value string) string
}

// Escapes keep all of a value.
var Escapes = []Way{
	{"as it is", func(value string) string { return value }},
	{"Python's json.dumps", asciiJSON},
	{"JSON within JSON", func(value string) string { return asciiJSON(asciiJSON(value)) }},
	{"Go's JSON", func(value string) string {
		text, _ := json.Marshal(value)
		return string(text)
	}},
	{"PHP's JSON", func(value string) string { return strings.ReplaceAll(asciiJSON(value), "/", `\/`) }},
	{"Go's %+q", strconv.QuoteToASCII},
	{"Python's repr", func(value string) string { return repr([]rune(value), 0x10FFFF) }},
	{"Python's ascii", func(value string) string { return repr([]rune(value), '~') }},
	{"Python's repr of bytes", func(value string) string {
		var runes []rune
		for i := range len(value) {
			runes = append(runes, rune(value[i]))
		}
		return "b" + repr(runes, '~')
	}},
	{"a query", url.QueryEscape},
	{"a path", url.PathEscape},
	{"JSON in a query", func(value string) string { return url.QueryEscape(asciiJSON(value)) }},
	{"HTML", html.EscapeString},
}

// Cuts break up what was escaped, or keep a part of it.
var Cuts = []Way{
	{"whole", func(text string) string { return text }},
	{"cut short", func(text string) string { return string([]rune(text)[:20]) }},
	{"with an ellipsis", func(text string) string { return string([]rune(text)[:14]) + "..." }},
	{"its end", func(text string) string { return "…" + string([]rune(text)[len([]rune(text))-16:]) }},
	{"wrapped", func(text string) string { return every(text, 17, "\n    ") }},
	{"in a box", func(text string) string { return every(text, 19, " │\n│ ") }},
	{"coloured", func(text string) string { return every(text, 23, "\x1b[0;31m") }},
}

func every(text string, width int, mark string) string {
	var out strings.Builder
	for i, r := range []rune(text) {
		if i > 0 && i%width == 0 {
			out.WriteString(mark)
		}
		out.WriteRune(r)
	}
	return out.String()
}

func asciiJSON(value string) string {
	var out strings.Builder
	for _, unit := range utf16.Encode([]rune(value)) {
		if quoted := strconv.Quote(string(rune(unit))); unit <= '~' {
			out.WriteString(quoted[1 : len(quoted)-1])
		} else {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return `"` + out.String() + `"`
}

func repr(value []rune, lastRaw rune) string {
	var out strings.Builder
	for _, r := range value {
		switch {
		case r == '\'' || r == '\\':
			out.WriteString(`\` + string(r))
		case r == '\t':
			out.WriteString(`\t`)
		case r <= lastRaw:
			out.WriteRune(r)
		case r <= 0xFF:
			fmt.Fprintf(&out, `\x%02x`, r)
		default:
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return "'" + out.String() + "'"
}

// Shown gives a run of six letters and digits of the value that a text holds, or "".
func Shown(text, value string) string {
	const telling = 6
	for word := range strings.FieldsFuncSeq(value, func(r rune) bool { return r > 'z' || r < '0' || r == '\\' || r == '<' }) {
		for ; len(word) >= telling; word = word[1:] {
			if strings.Contains(text, word[:telling]) {
				return word[:telling]
			}
		}
	}
	return ""
}
