package document

import (
	"fmt"
	"strings"
	"testing"
)

func BenchmarkEntries(b *testing.B) {
	for _, c := range []struct {
		name               string
		syntax             Syntax
		start, entry, rest string
	}{
		{"JSON on one line", JSON, `{"s":{`, `"é%d":{"command":"npx","args":["-y","p"]},`, `"z":{}}}`},
		{"JSONC", JSON, "{\"s\":{\n", "\"s%d\":{\"command\":\"npx\",\"args\":[\"-y\",\"p\"]}, // c\n", "}}"},
		{"TOML", TOML, "", "[s.s%d]\ncommand = 'npx'\nargs = ['-y', 'p']\n", ""},
		{"YAML", YAML, "s:\n", "  s%d:\n    command: npx\n    args: [-y, p]\n", ""},
	} {
		for _, count := range []int{1000, 10_000} {
			data := []byte(c.start)
			var edits []Edit
			for i := range count {
				data = fmt.Appendf(data, c.entry, i)
			}
			data = append(data, c.rest...)
			for _, field := range mustParse(b, string(data), c.syntax).Root.Get("s").Fields {
				edits = append(edits, Set(Route{"s", field.Key, "args"}, NewStrings([]string{"-y", "p@1"})))
			}
			b.Run(fmt.Sprint("read ", c.name, "/", count), func(b *testing.B) {
				for b.Loop() {
					mustParse(b, string(data), c.syntax)
				}
			})
			b.Run(fmt.Sprint("pin all ", c.name, "/", count), func(b *testing.B) {
				for b.Loop() {
					if _, err := Apply(data, c.syntax, edits...); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

func BenchmarkRefusals(b *testing.B) {
	for name, syntax := range map[string]Syntax{"JSON": JSON, "TOML": TOML, "YAML": YAML} {
		data := []byte(strings.Repeat("[", 1_000_000))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := Parse(data, syntax); err == nil {
					b.Fatal("not refused")
				}
			}
		})
	}
}
