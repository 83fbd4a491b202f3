// Package report holds the JSON documents. Its types are the contract: fields are only ever added.
// Each feature fills its own document, and masks it. Any layer may import this package, so it imports none of ours.
package report

import (
	"bytes"
	"encoding/json"
	"strconv"
	"time"
)

// Header starts every JSON document.
type Header struct {
	Schema      string    `json:"schema"`
	Version     string    `json:"mcpvet_version"`
	GeneratedAt time.Time `json:"generated_at"`
}

// NewHeader stamps a document of one kind, such as "report".
func NewHeader(kind, version string, now time.Time) Header {
	return Header{Schema: "mcpvet." + kind + "/1", Version: version, GeneratedAt: now.UTC().Truncate(time.Second)}
}

// Optional is a string that is null in JSON where it is empty.
type Optional string

// MarshalJSON writes null for "".
func (o Optional) MarshalJSON() ([]byte, error) {
	if o == "" {
		return []byte("null"), nil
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

// Known gives null in JSON for a zero value.
func Known[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}
