package document

import (
	"fmt"
	"maps"
	"slices"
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
			for i := range count {
				data = fmt.Appendf(data, c.entry, i)
			}
			data = append(data, c.rest...)
			var routes []Route
			for _, field := range mustParse(b, string(data), c.syntax).Root.Get("s").Fields[:count] {
				routes = append(routes, Route{"s", field.Key})
			}
			excerpts, err := Excerpts(data, c.syntax, routes)
			if err != nil {
				b.Fatal(err)
			}
			jobs := map[string][]Edit{}
			for i, route := range routes {
				jobs["pin"] = append(jobs["pin"], Set(route.To("args"), NewStrings([]string{"-y", "p@1"})))
				jobs["mend"] = append(jobs["mend"], Rename(route.To("command"), "cmd"), Delete(route.To("args", "0")), Set(route.To("args", "0"), NewBool(true)))
				jobs["cut"] = append(jobs["cut"], Cut(route))
				jobs["insert"] = append(jobs["insert"], Insert(Route{"s", "new" + route[1]}, excerpts[i]))
				jobs["move"] = append(jobs["move"], Move(route, Route{"t", route[1]}))
			}
			b.Run(fmt.Sprint("read ", c.name, "/", count), func(b *testing.B) {
				for b.Loop() {
					mustParse(b, string(data), c.syntax)
				}
			})
			b.Run(fmt.Sprint("excerpt all ", c.name, "/", count), func(b *testing.B) {
				for b.Loop() {
					if _, err := Excerpts(data, c.syntax, routes); err != nil {
						b.Fatal(err)
					}
				}
			})
			for _, job := range slices.Sorted(maps.Keys(jobs)) {
				b.Run(fmt.Sprint(job, " all ", c.name, "/", count), func(b *testing.B) {
					for b.Loop() {
						if _, err := Apply(data, c.syntax, jobs[job]...); err != nil {
							b.Fatal(err)
						}
					}
				})
			}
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
