// Package report holds the JSON contract, and shows each document in each format. Its types are the contract:
// fields are only ever added. Whatever reaches a format has been masked, and each format escapes it in its own way.
package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/mcpvet/mcpvet/internal/base/store"
)

// Header starts every JSON document.
type Header struct {
	Schema      string    `json:"schema"`
	Version     string    `json:"mcpvet_version"`
	GeneratedAt time.Time `json:"generated_at"`
}

// NewHeader stamps a document of one kind, such as "report".
func NewHeader(kind, version string, now time.Time) Header {
	return Header{Schema: store.Schema(kind, 1), Version: version, GeneratedAt: now.UTC().Truncate(time.Second)}
}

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

// Optional is a string that is null in JSON where it is empty.
type Optional string

// MarshalJSON writes null for "".
func (o Optional) MarshalJSON() ([]byte, error) {
	if o == "" {
		return []byte("null"), nil
	}
	// Most texts need no escapes, and so no encoder of their own.
	if !strings.ContainsFunc(string(o), func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		return []byte(`"` + o + `"`), nil
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(string(o))
	return out.Bytes(), err
}

// Place is a line or a column, counted from 1. It is null in JSON where it is unknown.
type Place int

// MarshalJSON writes null for 0.
func (p Place) MarshalJSON() ([]byte, error) {
	if p == 0 {
		return []byte("null"), nil
	}
	return strconv.AppendInt(nil, int64(p), 10), nil
}

// List gives [] rather than null in JSON for an empty list.
func List[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}
