package guard

import (
	"bytes"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpvet/mcpvet/internal/base/store"
)

// lenient takes what any parser might, so that a repeated key is seen and not just refused.
var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// A part is a member of an object, or an item of a list. Its value lies in the text that was split, from at on.
type part struct {
	name  string
	value []byte
	at    int
}

// split gives the parts of the object or list that bracket opens. Of a faulty one it gives those before the fault.
func split(text []byte, bracket jsontext.Kind) (parts []part, whole bool) {
	if jsontext.Value(text).Kind() != bracket {
		return nil, false
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), lenient...)
	parts = make([]part, 0, 4)
	_, err := decoder.ReadToken()
	for err == nil && decoder.PeekKind() != '}' && decoder.PeekKind() != ']' {
		var p part
		p, err = readPart(decoder, bracket)
		if err == nil {
			parts = append(parts, p)
		}
	}
	if err == nil {
		_, err = decoder.ReadToken()
	}
	return parts, err == nil && len(bytes.TrimSpace(text[decoder.InputOffset():])) == 0
}

func readPart(decoder *jsontext.Decoder, bracket jsontext.Kind) (p part, err error) {
	if bracket == '{' {
		name, err := decoder.ReadToken()
		if err != nil {
			return p, err
		}
		p.name = name.String()
	}
	// A decoder does not copy from a bytes.Buffer.
	value, err := decoder.ReadValue()
	p.value, p.at = slices.Clip(value), int(decoder.InputOffset())-len(value)
	return p, err
}

// An object is the members of one, in their order.
type object []part

func objectOf(text []byte) object {
	parts, _ := split(text, '{')
	return parts
}

// get is the last member of that name, as most parsers have it.
func (o object) get(name string) []byte {
	for _, member := range slices.Backward(o) {
		if member.name == name {
			return member.value
		}
	}
	return nil
}

func (o object) object(name string) object { return objectOf(o.get(name)) }

// isAmbiguous reports whether parsers differ on a member: some take the first of two, and some a name in any case.
func (o object) isAmbiguous(name string) bool {
	seen := false
	for _, member := range o {
		if !strings.EqualFold(member.name, name) {
			continue
		}
		if seen || member.name != name {
			return true
		}
		seen = true
	}
	return false
}

// replace changes the value of each member that some parser would take for that name. All other bytes stay.
func replace(text []byte, name string, change func(value []byte) []byte) []byte {
	for _, member := range slices.Backward(objectOf(text)) {
		if !strings.EqualFold(member.name, name) {
			continue
		}
		changed := change(member.value)
		if !bytes.Equal(changed, member.value) {
			text = slices.Concat(text[:member.at], changed, text[member.at+len(member.value):])
		}
	}
	return text
}

func isString(value []byte) bool { return len(value) > 0 && value[0] == '"' }

func isSet(value []byte) bool { return value != nil && string(value) != "null" }

// textOf gives "" for what is no string.
func textOf(value []byte) string {
	if !isString(value) {
		return ""
	}
	text, _ := jsontext.AppendUnquote(nil, value) // its only fault can be bad UTF-8, which is replaced
	return string(text)
}

func listOf(items [][]byte) []byte {
	return slices.Concat([]byte("["), bytes.Join(items, []byte(",")), []byte("]"))
}

func encode(value any) []byte {
	text, _ := store.Encode(value, "") // ours are maps of strings and of JSON that was read
	return text
}
