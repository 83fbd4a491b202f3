package secret

import (
	"fmt"
	"io"
)

// Value is a secret that cannot be printed, logged or encoded by accident. The zero Value is empty.
type Value struct {
	// A function keeps the text from fmt, which reads unexported fields by reflection.
	text func() string
}

// NewValue wraps a secret.
func NewValue(text string) Value { return Value{func() string { return text }} }

// Reveal gives the secret, for the one place where it is meant to go.
func (v Value) Reveal() string {
	if v.text == nil {
		return ""
	}
	return v.text()
}

// Format writes Hidden for every verb.
func (Value) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, Hidden) }

// MarshalText writes Hidden in every encoding.
func (Value) MarshalText() ([]byte, error) { return []byte(Hidden), nil }
