package secret

import (
	"cmp"
	"html"
	"iter"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// A reading is a text with some layers of escapes undone. To search these finds a value however a program escaped it.
type reading struct {
	text string
	// offsets says where each byte, and the end, stood at first. It is nil where nothing was undone.
	offsets []int
}

// mostLayers allows for a URL inside JSON that was logged as JSON, around a value with an escape of its own.
const mostLayers = 4

// readings yields a text as it is, and then with one more layer undone each time.
func readings(text string) iter.Seq[reading] {
	return func(yield func(reading) bool) {
		r := reading{text: text}
		for layer := 0; yield(r) && layer < mostLayers && strings.ContainsAny(r.text, `\%&`); layer++ {
			next := r.unescaped()
			if len(next.text) == len(r.text) {
				return
			}
			r = next
		}
	}
}

func (r reading) offset(i int) int {
	if r.offsets == nil {
		return i
	}
	return r.offsets[i]
}

// inReadings searches each reading of a text, and gives the ranges of the text itself.
func inReadings(text string, search func(string) []span) []span {
	var found []span
	for r := range readings(text) {
		for _, s := range search(r.text) {
			// A range may end within what one escape stands for.
			end := s.end
			for end < len(r.text) && r.offset(end) == r.offset(s.end-1) {
				end++
			}
			found = append(found, span{r.offset(s.start), r.offset(end)})
		}
	}
	return found
}

func (r reading) unescaped() reading {
	out, offsets := make([]byte, 0, len(r.text)), make([]int, 0, len(r.text)+1)
	for i := 0; i < len(r.text); {
		meant, length := escapeAt(r.text[i:])
		out = append(out, meant...)
		for range len(meant) {
			offsets = append(offsets, r.offset(i))
		}
		i += length
	}
	return reading{string(out), append(offsets, r.offset(len(r.text)))}
}

// escapeAt reads the escape that opens a text, in the syntax of a URL, HTML, JSON or a language's strings, or else one byte.
func escapeAt(text string) (meant string, length int) {
	const longestEntity = 10
	switch text[0] {
	case '\\', '%':
		if r, length := bytesAt(text); length > 0 {
			return string(r), length
		}
		if text[0] == '\\' {
			return backslashAt(text)
		}
	case '&':
		end := skip(text, 1, func(c byte) bool { return isAlnum(c) || c == '#' })
		if at(text, end) == ';' && end < longestEntity {
			return html.UnescapeString(text[:end+1]), end + 1
		}
	}
	return text[:1], 1
}

// bytesAt reads a character from escaped bytes. One that is no UTF-8 is Latin-1, as Python writes ü as \xfc.
func bytesAt(text string) (r rune, length int) {
	var raw []byte
	first := 0
	for !utf8.FullRune(raw) {
		value, more := byteAt(text[length:])
		if more == 0 {
			break
		}
		raw, length, first = append(raw, byte(value)), length+more, cmp.Or(first, more)
	}
	if r, size := utf8.DecodeRune(raw); size != 1 {
		return r, length
	}
	return rune(raw[0]), first
}

// byteAt reads %fc, \xfc or \374. The length is 0 if there is none.
func byteAt(text string) (value rune, length int) {
	start, end, base := 0, 0, 16
	switch {
	case strings.HasPrefix(text, "%"):
		start, end = 1, 3
	case strings.HasPrefix(text, `\x`):
		start, end = 2, 4
	case strings.HasPrefix(text, `\`):
		start, end, base = 1, 4, 8
	}
	if value, ok := numberAt(text, start, end, base); ok {
		return value, end
	}
	return 0, 0
}

func backslashAt(text string) (meant string, length int) {
	const letters, controls = "abefnrtv", "\a\b\x1b\f\n\r\t\v"
	c := at(text, 1)
	if i := strings.IndexByte(letters, c); i >= 0 {
		return controls[i : i+1], 2
	}
	if r, length := codePointAt(text); length > 0 {
		if low, more := codePointAt(text[length:]); utf16.IsSurrogate(r) && more > 0 {
			r, length = utf16.DecodeRune(r, low), length+more
		}
		return string(r), length
	}
	if c >= ' ' && c < utf8.RuneSelf && !isAlnum(c) {
		return text[1:2], 2
	}
	return text[:1], 1
}

// codePointAt reads \u00fc, \U0001f511 or \u{fc}. The length is 0 if there is none.
func codePointAt(text string) (r rune, length int) {
	start, end, closer := 2, 0, 0
	switch {
	case strings.HasPrefix(text, `\u{`):
		start, end, closer = 3, skip(text, 3, isHex), 1
	case strings.HasPrefix(text, `\u`):
		end = 6
	case strings.HasPrefix(text, `\U`):
		end = 10
	}
	value, ok := numberAt(text, start, end, 16)
	if !ok || closer > 0 && at(text, end) != '}' {
		return 0, 0
	}
	return value, end + closer
}

func numberAt(text string, start, end, base int) (value rune, ok bool) {
	if start >= end || end > len(text) || !all(text[start:end], isHex) {
		return 0, false
	}
	number, err := strconv.ParseInt(text[start:end], base, 32)
	return rune(number), err == nil
}
