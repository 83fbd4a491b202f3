package tooldef

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
)

// Masked is the listing with every key and string passed through mask, and all else in its place.
func (l Listing) Masked(mask func(string) string) Listing {
	masked := Listing{Instructions: mask(l.Instructions), Tools: make([]Tool, len(l.Tools))}
	for i, tool := range l.Tools {
		masked.Tools[i] = Tool{Name: mask(tool.Name), Raw: maskStrings(tool.Raw, mask)}
	}
	return masked
}

func maskStrings(raw []byte, mask func(string) string) []byte {
	var out bytes.Buffer
	lenient := []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}
	decoder, encoder := jsontext.NewDecoder(bytes.NewReader(raw), lenient...), jsontext.NewEncoder(&out, lenient...)
	for {
		token, err := decoder.ReadToken()
		if err == nil && token.Kind() == '"' {
			token = jsontext.String(mask(token.String()))
		}
		if err != nil || encoder.WriteToken(token) != nil {
			return bytes.TrimSpace(out.Bytes())
		}
	}
}
