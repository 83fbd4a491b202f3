package document

import (
	"bytes"
	"encoding/json"
	"errors"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
)

func addSeeds(add func(text string, syntax uint8)) {
	for syntax, texts := range map[Syntax][]string{
		JSON: {`{"s": {"a": {"args": ["-y", 1, null]}, "a": {}}}`, "\uFEFF// c\r\n{\"s\": [/* c */ {},],}", "[/**/,]", "[1,,]", "{} /*/", "\xff\xfe{\x00}\x00"},
		TOML: {"a.b = '''x'''\n[s.\"a\"]\nargs = [\"y\", # c\n]\nenv = {k.l = 1}\n[[l]]\n[l.m]\n[[l]]\nd = 2026-01-01"},
		YAML: {"a: &a\n  k: 'v'\ns:\n  <<: *a\n  l:\n  - n: |+\n      t\n\n  -\n  - [a: b, {c}, !!str d]\n? q\n: >-\n  r\nz: # c\n"},
	} {
		for _, text := range texts {
			add(text, uint8(syntax))
		}
	}
}

func FuzzParse(f *testing.F) {
	addSeeds(func(text string, syntax uint8) { f.Add([]byte(text), syntax) })
	f.Fuzz(func(t *testing.T, data []byte, number uint8) {
		syntax := Syntax(number % 3)
		text, undecodable := DecodeText(data)
		doc, err := Parse(data, syntax)
		if blanked, _, _, deep := surveyJSON(text); syntax == JSON && undecodable == nil && deep < 0 {
			// Large files go without hujson, so the two must agree.
			if _, err := hujson.Parse([]byte(string(text) + "\n")); (err == nil) != json.Valid(blanked) && !bytes.ContainsAny(text, "\u2028\u2029") {
				t.Fatalf("blanked to %q, while hujson says %v", blanked, err)
			}
		}
		if err != nil {
			var failure *Error
			if !errors.As(err, &failure) || failure.Cause == "" {
				t.Fatalf("an error without a cause: %v", err)
			}
			if undecodable == nil && failure.Cause != tooDeep && (syntax == JSON && json.Valid(text) || syntax == TOML && toml.Unmarshal(text, new(map[string]any)) == nil) {
				t.Fatalf("refused what another parser reads: %v", err)
			}
			return
		}
		if syntax == JSON && !doc.Empty && doc.Comment.Line+doc.TrailingComma.Line == 0 && !json.Valid(text) {
			t.Fatal("read invalid JSON as strict")
		}
		pieces, err := Pieces(data, syntax)
		var joined []byte
		for _, piece := range pieces {
			joined = append(joined, piece.Text...)
		}
		if err != nil || !bytes.Equal(joined, text) {
			t.Fatalf("the pieces make %q: %v", joined, err)
		}
	})
}

func FuzzApply(f *testing.F) {
	addSeeds(func(text string, syntax uint8) {
		for pick := range uint16(24) {
			f.Add([]byte(text), syntax, pick, "new: #value")
		}
	})
	f.Fuzz(func(t *testing.T, data []byte, number uint8, pick uint16, word string) {
		syntax := Syntax(number % 3)
		doc, err := Parse(data, syntax)
		if err != nil || doc.Empty {
			return
		}
		routes := routesIn(doc.Root, nil)
		route, original := routes[int(pick)%len(routes)], bytes.Clone(data)
		value := NewMap(Field{Key: word, Value: NewStrings([]string{word})})
		for _, edit := range []Edit{Set(route, value), Set(route, NewString(word)), Set(route.To(word), value), Append(route, value), Delete(route), Rename(route, word)} {
			result, err := Apply(data, syntax, edit)
			if !bytes.Equal(data, original) {
				t.Fatal("the input was modified")
			}
			if err != nil {
				continue
			}
			after, err := Parse(result, syntax)
			if err != nil || edit.verb == setting && !Equal(follow(after.Root, edit.route), edit.value) {
				t.Fatalf("edit %d at %q gave %q: %v", edit.verb, edit.route, result, err)
			}
		}
	})
}
