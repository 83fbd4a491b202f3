package document

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestExcerptCutAndInsert(t *testing.T) {
	for name, c := range map[string]struct {
		syntax                    Syntax
		route, text, excerpt, cut string
		// back is the text after Insert, where that is not the first again.
		back string
	}{
		"JSONC": {JSON, "s/b", "{\n\t\"s\": {\n\t\t\"a\": 0, // a\n\t\t/* two\n\t\t   lines */\n\t\t\"b\" : { // key\n\t\t\t\"n\": 1.0 // in\n\t\t} // after\n\t}\n}\n",
			"{\n  \"s\": {\n    /* two\n       lines */\n    \"b\" : { // key\n    \t\"n\": 1.0 // in\n    } // after\n  }\n}\n", "{\n\t\"s\": {\n\t\t\"a\": 0 // a\n\t}\n}\n", ""},
		"JSON item": {JSON, "l/0", "{\n  \"l\": [\n    {\"n\": 0}, // zero\n    1\n  ]\n}",
			"{\n  \"l\": [\n    {\"n\": 0} // zero\n  ]\n}\n", "{\n  \"l\": [\n    1\n  ]\n}", "{\n  \"l\": [\n    1,\n    {\"n\": 0} // zero\n  ]\n}"},
		"scattered table": {TOML, "s/b", "# b\n[s.'b'] # key\nd = 2026-01-01\n# off = 1\n\n[s.a]\n\n# env\n[s.b.env]\nK = 'v' # k\n",
			"# b\n[s.'b'] # key\nd = 2026-01-01\n# off = 1\n\n# env\n[s.b.env]\nK = 'v' # k\n", "[s.a]\n", "[s.a]\n\n# b\n[s.'b'] # key\nd = 2026-01-01\n# off = 1\n\n# env\n[s.b.env]\nK = 'v' # k\n"},
		"inline table":    {TOML, "s/b", "[s]\na = 1\n# b\nb = {x='y'} # after\n", "[s]\n# b\nb = {x='y'} # after\n", "[s]\na = 1\n", ""},
		"dotted keys":     {TOML, "s/b", "s.a = 1\ns.b.x = 1 # x\n# y\ns.b.y = 2\n", "[s]\nb.x = 1 # x\n# y\nb.y = 2\n", "s.a = 1\n", ""},
		"array of tables": {TOML, "l/1", "[[l]]\nn = 0\n\n# one\n[[l]]\nn = 1\n[l.e]\n", "# one\n[[l]]\nn = 1\n[l.e]\n", "[[l]]\nn = 0\n", ""},
		"only YAML item": {YAML, "l/0", "l:\n    # one\n    - n: 'x' # in\n      t: |\n        # text\n      # off: 1\nz: 0\n",
			"l:\n  # one\n  - n: 'x' # in\n    t: |\n      # text\n    # off: 1\n", "l: []\nz: 0\n", "l:\n  # one\n  - n: 'x' # in\n    t: |\n      # text\n    # off: 1\nz: 0\n"},
		"after block text": {YAML, "b", "a: |\n  # text\nb: 1\n", "b: 1\n", "a: |\n  # text\n", ""},
		"alias":            {YAML, "b", "a: &a 1\nb:\n  k: *a # shared\n", "# shared\nb:\n  k: 1\n", "a: &a 1\n", "a: &a 1\n# shared\nb:\n  k: 1\n"},
	} {
		for _, enc := range []encoding{plainUTF8, utf16Little} {
			stored := func(text string) string {
				if enc != plainUTF8 {
					text = strings.ReplaceAll(text, "\n", "\r\n")
				}
				return string(enc.encode([]byte(text)))
			}
			if c.back == "" {
				c.back = c.text
			}
			excerpt, err := Excerpt([]byte(stored(c.text)), c.syntax, at(c.route))
			cut, errCut := Apply([]byte(stored(c.text)), c.syntax, Cut(at(c.route)))
			back, errBack := Apply(cut, c.syntax, Insert(at(c.route), excerpt))
			if excerpt != c.excerpt || string(cut) != stored(c.cut) || string(back) != stored(c.back) {
				t.Errorf("%s: %v, %v, %v\nexcerpt %q\n    cut %q\n   back %q", name, err, errCut, errBack, excerpt, cut, back)
				break
			}
		}
	}
}

func TestInsertKeepsTheLineEndsInATOMLString(t *testing.T) {
	excerpt, err := Excerpt([]byte("[s.a]\r\nt = '''\r\nx\r\n''' # c\r\n"), TOML, at("s/a"))
	if got := mustApply(t, "k = 1\n", TOML, Insert(at("s/b"), excerpt)); err != nil || got != "k = 1\n\n[s.b]\nt = '''\r\nx\r\n''' # c\n" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestRefusedInserts(t *testing.T) {
	for want, edit := range map[string]Edit{
		"already exists":  Insert(at("s/a"), `{"s": {"a": 2}}`),
		"damaged: line 1": Insert(at("s/b"), `{"s": {"b": `),
		"just one member": Insert(at("s/b"), `{"s": {"b": 1, "c": 2}}`),
		"is not a list":   Insert(at("s/0"), `{"s": [1]}`),
		"is gone":         Insert(at("l/0/k"), `{"l": [{"k": 1}]}`),
	} {
		if got, err := Apply([]byte(`{"s": {"a": 1}}`), JSON, edit); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %s, %v", want, got, err)
		}
	}
	if got, err := Excerpt([]byte(`{"s": {}}`), JSON, at("s/a")); err == nil {
		t.Errorf("an absent member gave %s", got)
	}
}

// notes lists the numbered comments that the author has put in the texts.
func notes(texts ...string) []string {
	return slices.Sorted(slices.Values(regexp.MustCompile(`note\d+`).FindAllString(strings.Join(texts, " "), -1)))
}

func inEverySyntax(t *testing.T, check func(t *rapid.T, syntax Syntax, comments bool)) {
	for name, syntax := range map[string]Syntax{"JSON": JSON, "JSONC": JSON, "TOML": TOML, "YAML": YAML} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) { check(t, syntax, name != "JSON") }))
	}
}

func TestExcerptProperties(t *testing.T) {
	inEverySyntax(t, func(t *rapid.T, syntax Syntax, comments bool) {
		text, tree := drawDocument(t, syntax, comments)
		other, _ := drawDocument(t, syntax, comments)
		// Below a list, the other items of which an excerpt leaves out, a route would not lead to the same place.
		routes := slices.DeleteFunc(routesIn(tree, nil)[1:], func(r Route) bool {
			return slices.ContainsFunc(r.parent(), func(step string) bool { return Route{step}.endsInIndex() })
		})
		excerpts, err := Excerpts([]byte(text), syntax, routes)
		if err != nil {
			t.Fatalf("%v in\n%s", err, text)
		}
		for range 3 {
			i := rapid.IntRange(0, len(routes)-1).Draw(t, "route")
			route, excerpt, value := routes[i], excerpts[i], follow(tree, routes[i])
			cut := mustApply(t, text, syntax, Cut(route))
			if !slices.Equal(notes(cut, excerpt), notes(text)) {
				t.Fatalf("cutting %q from\n%s\ngave\n%s\nand\n%s", route, text, cut, excerpt)
			}
			elsewhere := append(Route{"fresh"}, route[1:]...)
			for target, to := range map[string]Route{cut: route, "": route, other: elsewhere} {
				result := mustApply(t, target, syntax, Insert(to, excerpt))
				root := mustParse(t, result, syntax).Root
				if list := follow(root, to.parent()); list.Is(List) {
					to = to.parent().To(strconv.Itoa(len(list.Items) - 1))
				}
				untouched := isSubsequence(strings.NewReplacer(" {}", "", " []", "", "{}", "").Replace(target), result)
				if !Equal(follow(root, to), value) || !untouched || !slices.Equal(notes(result), notes(target, excerpt)) {
					t.Fatalf("inserting\n%s\nat %q in\n%s\ngave\n%s", excerpt, to, target, result)
				}
			}
			if follow(tree, route.parent()).Is(Map) {
				moved := mustApply(t, text, syntax, Move(route, at("fresh/place")))
				if !Equal(mustParse(t, moved, syntax).Root.Get("fresh", "place"), value) || !slices.Equal(notes(moved), notes(text)) {
					t.Fatalf("moving %q in\n%s\ngave\n%s", route, text, moved)
				}
			}
		}
	})
}

func TestManyEditsSayWhatTheyWouldOneByOne(t *testing.T) {
	inEverySyntax(t, func(t *rapid.T, syntax Syntax, comments bool) {
		text, _ := drawDocument(t, syntax, comments)
		stepwise := mustApply(t, text, syntax, Set(at("anchor"), NewBool(true)))
		text = stepwise
		var edits []Edit
		for i := range 6 {
			root := mustParse(t, stepwise, syntax).Root
			route := rapid.SampledFrom(routesIn(root, nil)[1:]).Draw(t, "route")
			choices := []Edit{Set(route, drawValue(t, 2))}
			// Whether an emptied TOML table stays depends on how it came to be written.
			if parent := follow(root, route.parent()); route[0] != "anchor" && len(written(parent)) > 1 {
				choices = append(choices, Delete(route), Cut(route))
			}
			if !route.endsInIndex() {
				choices = append(choices, Rename(route, fmt.Sprint("renamed", i)))
			}
			edits = append(edits, rapid.SampledFrom(choices).Draw(t, "edit"))
			stepwise = mustApply(t, stepwise, syntax, edits[i])
		}
		if together := mustApply(t, text, syntax, edits...); !Equal(mustParse(t, together, syntax).Root, mustParse(t, stepwise, syntax).Root) {
			t.Fatalf("together:\n%s\none by one:\n%s", together, stepwise)
		}
	})
}
