package document

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

// Relayout turns one text of a member into another that says the same. It holds keys, punctuation and white space,
// and only the places of values and comments, so that it can be kept where no secret may be.
type Relayout struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// An outline is a text's pieces, with a stand-in for each value and comment.
type outline struct {
	parts []string
	// first and last are the parts that hold the member's first and last value.
	first, last int
	texts       map[string]string
}

// outlineOf leaves a piece as it is where keeps says so.
func outlineOf(data []byte, syntax Syntax, route Route, keeps func(standIn string, p Piece) bool) (outline, error) {
	pieces, err := Pieces(data, syntax, route)
	o := outline{first: len(pieces), texts: map[string]string{}}
	for i, p := range pieces {
		raw := string(p.Text)
		place, hidden := fmt.Sprintf("%x", sha256.Sum256(p.Text))[:8], raw
		if p.Role == Value && !p.Foreign && len(p.Route) >= len(route) {
			o.first, o.last = min(o.first, i), i
			place = fmt.Sprintf("raw %q", p.Route)
			o.texts["\x00"+place+"\x00"] = raw
			if p.Node.Text != "" && strings.Trim(raw, `"'`) == p.Node.Text {
				place, hidden = fmt.Sprintf("%q", p.Route), p.Node.Text
			}
		}
		standIn := "\x00" + place + "\x00"
		o.texts[standIn] = hidden
		if p.Role != Punctuation && p.Role != Key && !keeps(standIn, p) {
			raw = strings.Replace(raw, hidden, standIn, 1)
		}
		o.parts = append(o.parts, raw)
	}
	return o, err
}

func keepsNone(string, Piece) bool { return false }

// RelayoutOf finds what makes the member at route in from look as it does in to. A comment or an escaped value that
// only to has is kept as it is, if it isHarmless. The zero value changes nothing.
func RelayoutOf(from, to []byte, syntax Syntax, route Route, isHarmless func(Piece) bool) Relayout {
	have, err := outlineOf(from, syntax, route, keepsNone)
	if err != nil || slices.Equal(from, to) {
		return Relayout{}
	}
	want, err := outlineOf(to, syntax, route, func(standIn string, p Piece) bool {
		text, known := have.texts[standIn]
		return (!known || strings.HasPrefix(standIn, "\x00raw") && text != string(p.Text)) && isHarmless(p)
	})
	if err != nil {
		return Relayout{}
	}
	head, tail := 0, 0
	for head < min(have.first, want.first) && have.parts[head] == want.parts[head] {
		head++
	}
	for tail < min(len(have.parts)-have.last, len(want.parts)-want.last)-1 && have.parts[len(have.parts)-1-tail] == want.parts[len(want.parts)-1-tail] {
		tail++
	}
	between := func(o outline) string { return strings.Join(o.parts[head:len(o.parts)-tail], "") }
	return Relayout{between(have), between(want)}
}

// On gives the file with the other layout. It gives data itself where the member is no longer laid out as it was.
func (r Relayout) On(data []byte, syntax Syntax, route Route) []byte {
	have, err := outlineOf(data, syntax, route, keepsNone)
	if err != nil || r.From == "" {
		return data
	}
	parts := strings.Split(strings.Replace(strings.Join(have.parts, ""), r.From, r.To, 1), "\x00")
	for i := 1; i < len(parts); i += 2 {
		text, known := have.texts["\x00"+parts[i]+"\x00"]
		if !known {
			return data
		}
		parts[i] = text
	}
	changed := encodingOf(data).encode([]byte(strings.Join(parts, "")))
	before, _ := Parse(data, syntax) // it has just been cut up
	after, err := Parse(changed, syntax)
	if err != nil || before == nil || !Equal(before.Root, after.Root) {
		return data
	}
	return changed
}
