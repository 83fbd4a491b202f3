package document

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"pgregory.net/rapid"
)

type failer interface{ Fatalf(string, ...any) }

func mustApply(t failer, text string, syntax Syntax, edits ...Edit) string {
	result, err := Apply([]byte(text), syntax, edits...)
	if err != nil {
		t.Fatalf("edit %d at %q with %s: %v in:\n%s", edits[0].verb, edits[0].route, show(edits[0].value), err, text)
	}
	if syntax == TOML {
		if err := toml.Unmarshal(bytes.TrimPrefix(result, []byte(markedUTF8)), new(map[string]any)); err != nil {
			t.Fatalf("the full TOML decoder says %v of:\n%s", err, result)
		}
	}
	if strings.Contains(text, "\r\n") && strings.Count(text, "\r\n") == strings.Count(text, "\n") && bytes.Count(result, []byte("\r\n")) != bytes.Count(result, []byte("\n")) {
		t.Fatalf("mixed line ends in %q", result)
	}
	return string(result)
}

func isSubsequence(short, long string) bool {
	for i := 0; i < len(long) && short != ""; i++ {
		if long[i] == short[0] {
			short = short[1:]
		}
	}
	return short == ""
}

func routesIn(n *Node, route Route) []Route {
	routes := []Route{route}
	for i, item := range n.Items {
		routes = append(routes, routesIn(item, route.To(strconv.Itoa(i)))...)
	}
	for _, field := range n.Fields {
		routes = append(routes, routesIn(field.Value, route.To(field.Key))...)
	}
	return routes
}

func follow(n *Node, route Route) *Node { return finder{}.follow(n, route) }

// checkAdding holds that a new member only inserts bytes, and that deleting it restores the meaning.
func checkAdding(t failer, text string, syntax Syntax, route Route, value *Node) {
	root := mustParse(t, text, syntax).Root
	fresh := route.To("brand new")
	edit := Set(fresh, value)
	if parent := follow(root, route); parent.Is(List) {
		fresh, edit = route.To(strconv.Itoa(len(parent.Items))), Append(route, value)
		if parent.form == tables && !value.Is(Map) {
			return
		}
	} else if !parent.Is(Map) {
		return
	}
	added := mustApply(t, text, syntax, edit)
	if !isSubsequence(text, added) || !Equal(follow(mustParse(t, added, syntax).Root, fresh), value) {
		t.Fatalf("adding %q to\n%s\ngave\n%s", fresh, text, added)
	}
	if removed := mustApply(t, added, syntax, Delete(fresh)); !Equal(mustParse(t, removed, syntax).Root, root) {
		t.Fatalf("adding and deleting %q in\n%s\ngave\n%s", fresh, text, removed)
	}
}

// checkDeleting holds that the siblings keep their bytes, and that comments go only from below the member's first line.
func checkDeleting(t failer, text string, syntax Syntax, route Route) {
	text = strings.TrimPrefix(text, string(markedUTF8))
	root := mustParse(t, text, syntax).Root
	target, parent := follow(root, route), follow(root, route[:len(route)-1])
	result := mustApply(t, text, syntax, Delete(route))
	siblings := written(parent)
	// Where the member shares its line, a comment that stays needs a line break of its own.
	s := splicer{text: []byte(text), syntax: syntax, root: root}
	hasRemarks := slices.ContainsFunc(statements(target), func(n *Node) bool { return len(s.remarks(n)) > 0 }) || len(s.remarks(target)) > 0
	breaksLine := hasRemarks && (parent.form == inline || !s.startsLine(target.lead))
	if len(siblings) > 1 && !breaksLine && !isSubsequence(result, text) {
		t.Fatalf("deleting %q from\n%s\nadded bytes:\n%s", route, text, result)
	}
	if left := follow(mustParse(t, result, syntax).Root, route[:len(route)-1]); len(siblings) > 1 && len(written(left)) != len(siblings)-1 {
		t.Fatalf("deleting %q from\n%s\ngave\n%s", route, text, result)
	}
	for _, sibling := range siblings {
		if v := sibling.Value; v != target && v.end > 0 && !strings.Contains(result, text[v.lead:v.end]) {
			t.Fatalf("deleting %q from\n%s\nchanged %q:\n%s", route, text, sibling.Key, result)
		}
	}
	own := span{len(text), 0}
	walk(target, func(n *Node) {
		if n.end > 0 {
			own = span{min(own.start, n.lead), max(own.end, n.end)}
		}
	})
	pieces, _ := Pieces([]byte(text), syntax)
	offset := 0
	for _, piece := range pieces {
		if piece.Role == Comment && (offset < own.start || target.form == inline && offset < lineEnd([]byte(text), own.start) || offset > lineEnd([]byte(text), own.end)) && !strings.Contains(result, string(piece.Text)) {
			t.Fatalf("deleting %q from\n%s\nlost %s:\n%s", route, text, piece.Text, result)
		}
		offset += len(piece.Text)
	}
}

func TestEditProperties(t *testing.T) {
	for name, syntax := range map[string]Syntax{"JSON": JSON, "JSONC": JSON, "TOML": TOML, "YAML": YAML} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			text, tree := drawDocument(t, syntax, name != "JSON")
			root := mustParse(t, text, syntax).Root
			if !Equal(root, tree) {
				t.Fatalf("read %s from\n%s", show(root), text)
			}
			for range 4 {
				route, value := rapid.SampledFrom(routesIn(root, nil)[1:]).Draw(t, "route"), drawValue(t, 3)
				parent := route[:len(route)-1]
				checkAdding(t, text, syntax, route, value)
				checkAdding(t, text, syntax, parent, value)
				checkDeleting(t, text, syntax, route)
				if same := mustApply(t, text, syntax, Set(route, follow(tree, route))); same != text {
					t.Fatalf("setting %q to itself gave\n%s", route, same)
				}
				if set := mustApply(t, text, syntax, Set(route, value)); !Equal(follow(mustParse(t, set, syntax).Root, route), value) {
					t.Fatalf("setting %q gave\n%s", route, set)
				}
				if follow(root, parent).Is(Map) {
					renamed := mustApply(t, text, syntax, Rename(route, "re.named"), Set(parent.To("re.named"), value), Set(route, value))
					if got := follow(mustParse(t, renamed, syntax).Root, parent); !Equal(got.Get("re.named"), value) || len(got.Fields) != len(follow(root, parent).Fields)+1 {
						t.Fatalf("renaming %q gave\n%s", route, renamed)
					}
				}
			}
		}))
	}
}

func TestEditPropertiesOnRealFiles(t *testing.T) {
	server := mustParse(t, `{"command": "npx", "args": ["-y", "@s/p@1.2.3"], "env": {"K": "${K}"}}`, JSON).Root
	files := 0
	dir := hosttest.Shared(t, "cases/configs")
	err := filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if err != nil || entry.IsDir() || filepath.Dir(path) == dir {
			return err
		}
		data, err := os.ReadFile(path)
		text, syntax := string(data), SyntaxOf(path)
		files++
		for _, route := range slices.DeleteFunc(routesIn(mustParse(t, text, syntax).Root, nil), func(r Route) bool { return len(r) > 3 }) {
			checkAdding(t, text, syntax, route, server)
			if len(route) > 0 {
				checkDeleting(t, text, syntax, route)
			}
		}
		return err
	})
	if err != nil || files == 0 {
		t.Fatalf("read %d files: %v", files, err)
	}
}
