// Package render shows the documents of package report in each format. It knows no feature.
// Whatever reaches a format has been masked, and each format escapes it in its own way.
package render

import (
	"encoding/json"
	"fmt"
	"io"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// WriteJSON writes an indented document.
func WriteJSON(w io.Writer, document any) error {
	return writeJSON(w, document, "  ")
}

func writeJSON(w io.Writer, document any, indent string) error {
	encoder := newEncoder(w)
	encoder.SetIndent("", indent)
	return encoder.Encode(document)
}

func newEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(invisibleEscaper{w})
	encoder.SetEscapeHTML(false)
	return encoder
}

// invisibleEscaper spells out the control and direction characters that JSON allows raw, since JSON gets printed too.
// It relies on the encoder writing a whole document at once.
type invisibleEscaper struct{ io.Writer }

func (e invisibleEscaper) Write(data []byte) (int, error) {
	for rest := data; len(rest) > 0; {
		at := visiblePrefix(rest)
		if _, err := e.Writer.Write(rest[:at]); err != nil {
			return 0, err
		}
		if at == len(rest) {
			break
		}
		r, size := utf8.DecodeRune(rest[at:])
		for _, unit := range utf16.AppendRune(nil, r) {
			if _, err := fmt.Fprintf(e.Writer, `\u%04x`, unit); err != nil {
				return 0, err
			}
		}
		rest = rest[at+size:]
	}
	return len(data), nil
}

func visiblePrefix(text []byte) (length int) {
	for length < len(text) {
		if text[length] <= '~' {
			length++
			continue
		}
		r, size := utf8.DecodeRune(text[length:])
		if unicode.In(r, unicode.Cc, unicode.Cf) {
			break
		}
		length += size
	}
	return length
}
