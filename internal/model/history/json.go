package history

import (
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// unmarshal's errors may quote the text, so they are never shown.
func unmarshal(text []byte, into any) error {
	return json.Unmarshal(text, into, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// size is the length of a value as JSON, and of a string without its quotes. The value itself is not kept.
type size int

func (s *size) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	value, err := decoder.ReadValue()
	switch value.Kind() {
	case 'n':
	case '"':
		*s = size(fullLength(value) - len(`""`))
	default:
		*s = size(fullLength(value))
	}
	return err
}

// moment is a time in RFC 3339 or in Unix milliseconds. Anything else leaves it zero.
type moment struct{ time.Time }

func (m *moment) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	value, err := decoder.ReadValue()
	text := strings.Trim(string(value), `"`)
	at, notRFC := time.Parse(time.RFC3339, text)
	if notRFC != nil {
		milliseconds, _ := strconv.ParseFloat(text, 64)
		at = fromMilliseconds(int64(milliseconds))
	}
	if isPlausible(at) {
		m.Time = at
	}
	return err
}

func fromMilliseconds(n int64) time.Time {
	if at := time.UnixMilli(n); isPlausible(at) {
		return at
	}
	return time.Time{}
}

// isPlausible keeps out a wrong unit, and years that JSON cannot carry.
func isPlausible(at time.Time) bool { return at.Year() >= 2000 && at.Year() < 3000 }

// ifFits is a list or an object in whose place a plain value may stand, as a text may for a message. It is then zero.
type ifFits[T any] struct{ value T }

func (f *ifFits[T]) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if kind := decoder.PeekKind(); kind != '[' && kind != '{' {
		return skip(decoder)
	}
	return json.UnmarshalDecode(decoder, &f.value)
}

// eachMember has read take the value of each member of an object, whose name it gets with its quotes. It skips any other value.
func eachMember(decoder *jsontext.Decoder, read func(name []byte) error) error {
	if decoder.PeekKind() != '{' {
		return skip(decoder)
	}
	_, err := decoder.ReadToken()
	for err == nil && decoder.PeekKind() != '}' {
		var name jsontext.Value
		name, err = decoder.ReadValue()
		if err == nil {
			err = read(name)
		}
	}
	if err == nil {
		_, err = decoder.ReadToken()
	}
	return err
}

// skip is faster than SkipValue, which goes token by token.
func skip(decoder *jsontext.Decoder) error {
	_, err := decoder.ReadValue()
	return err
}

func readText(decoder *jsontext.Decoder, into *string) error {
	if decoder.PeekKind() != '"' {
		return skip(decoder)
	}
	token, err := decoder.ReadToken()
	if err == nil {
		*into = token.String()
	}
	return err
}
