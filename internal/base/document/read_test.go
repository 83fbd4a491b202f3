package document

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

// show writes a tree compactly, in file order.
func show(n *Node) string {
	var parts []string
	switch {
	case n == nil:
		return "absent"
	case n.Is(Null):
		return "null"
	case n.Is(String):
		return strconv.Quote(n.Text)
	case n.Is(List):
		for _, item := range n.Items {
			parts = append(parts, show(item))
		}
		return "[" + strings.Join(parts, " ") + "]"
	case n.Is(Map):
		for _, field := range n.Fields {
			parts = append(parts, field.Key+":"+show(field.Value))
		}
		return "{" + strings.Join(parts, " ") + "}"
	}
	return n.Text
}

func mustParse(t failer, text string, syntax Syntax, keep ...Route) *Document {
	doc, err := Parse([]byte(text), syntax, keep...)
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return doc
}

func TestValuesInEveryEncoding(t *testing.T) {
	for _, c := range []struct {
		syntax     Syntax
		text, want string
	}{
		{JSON, `{"a": [1.50, true, null, "é\u00e9😀"], "b": {}}`, `{a:[1.50 true null "éé😀"] b:{}}`},
		{JSON, "// c\n{\"a\": \"//x\", /* , */ \"b\": [1,],\n} // end", `{a:"//x" b:[1]}`},
		{JSON, `{"cut": "\ud83d"}`, `{cut:"�"}`},
		{JSON, " \n", "absent"},
		{JSON, "/* a */ // b", "absent"},
		{TOML, "# only\n", "absent"},
		{YAML, "# only\n---\n", "absent"},
		{TOML, "x.y = 1\n[a.\"b c\"]\nk = [\n 'v', # c\n {z = 1,\n},\n]\n[a]\nd = 2026-01-02\n", `{x:{y:1} a:{b c:{k:["v" {z:1}]} d:"2026-01-02"}}`},
		{TOML, "[[s]]\nn = 1\n[s.env]\nk = true\n[[s]]\n", `{s:[{n:1 env:{k:true}} {}]}`},
		{YAML, "b: &b {x: 1, y: 2}\nc:\n  <<: *b\n  y: True\nd: *b\ne:\nf: |\n  t\n", `{b:{x:1 y:2} c:{y:true x:1} d:{x:1 y:2} e:null f:"t\n"}`},
	} {
		for _, enc := range []encoding{plainUTF8, markedUTF8, utf16Little, utf16Big} {
			for _, eol := range []string{"\n", "\r\n"} {
				doc := mustParse(t, string(enc.encode([]byte(strings.ReplaceAll(c.text, "\n", eol)))), c.syntax)
				if got := show(doc.Root); got != c.want || doc.BOM != (enc != plainUTF8) || doc.UTF16 != enc.isUTF16() || doc.Empty != (c.want == "absent") {
					t.Errorf("%q as %v: got %s, %+v", c.text, enc, got, doc)
				}
			}
		}
	}
}

func TestPositionsCountCharacters(t *testing.T) {
	for syntax, c := range map[Syntax]struct {
		text       string
		key, value Pos
	}{
		JSON: {"\uFEFF{\r\n/*é*/\"é\": {\"k\": [0, 7]}}", Pos{2, 12}, Pos{2, 21}},
		TOML: {"# c\r\n\"é\".k = [0, 7]", Pos{2, 5}, Pos{2, 13}},
		YAML: {"# c\r\né: {k: [0, 7]}", Pos{2, 5}, Pos{2, 12}},
	} {
		field, _ := mustParse(t, c.text, syntax).Root.Get("é").Field("k")
		if field.Pos != c.key || field.Value.Items[1].Pos != c.value {
			t.Errorf("%q: key at %v, value at %v", c.text, field.Pos, field.Value.Items[1].Pos)
		}
	}
}

func TestTraitsAndDuplicates(t *testing.T) {
	doc := mustParse(t, "{\"s\": {\"a\": 1, \"b\": 2,\n\"a\": 3,}, // c\n\"o\": 1, \"o\": 2}", JSON, Route{"s"})
	want := []Duplicate{{Route{"s", "a"}, Pos{1, 8}, Pos{2, 1}}}
	if show(doc.Root) != "{s:{b:2 a:3}}" || !reflect.DeepEqual(doc.Duplicates, want) || doc.Comment != (Pos{2, 11}) || doc.TrailingComma != (Pos{2, 7}) {
		t.Errorf("got %s, %+v", show(doc.Root), doc)
	}
	doc = mustParse(t, "l:\n- a: 1\n  a: 2\n", YAML)
	if want = []Duplicate{{Route{"l", "0", "a"}, Pos{2, 3}, Pos{3, 3}}}; show(doc.Root) != "{l:[{a:2}]}" || !reflect.DeepEqual(doc.Duplicates, want) {
		t.Errorf("got %s, %+v", show(doc.Root), doc)
	}
}

func TestLargeJSONC(t *testing.T) {
	doc := mustParse(t, `{"h": "`+strings.Repeat("//", largestHujsonInput)+"\", // c\n\"m\": [1,],}", JSON, Route{"m"})
	if show(doc.Root) != "{m:[1]}" || doc.Comment.Line != 1 || doc.TrailingComma != (Pos{2, 8}) {
		t.Errorf("got %s, %+v", show(doc.Root), doc)
	}
}

func TestKeep(t *testing.T) {
	const tree = `{"m": {"a": 1}, "account": {"m": 2}, "p": {"x": {"m": [3], "history": [4]}, "y": {"history": 5}}}`
	for syntax, text := range map[Syntax]string{JSON: tree, YAML: tree, TOML: "m.a=1\naccount.m=2\n[p]\nx={m=[3],history=[4]}\ny.history=5"} {
		if got := show(mustParse(t, text, syntax, Route{"m"}, Route{"p", "*", "m"}).Root); got != "{m:{a:1} p:{x:{m:[3]} y:{}}}" {
			t.Errorf("%q: got %s", text, got)
		}
	}
}

func TestErrorsNameTheSlip(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	million := func(s string) string { return strings.Repeat(s, 1_000_000) }
	for _, c := range []struct {
		syntax Syntax
		text   string
		line   int
		cause  string
	}{
		{JSON, "{\n\"a\": \"hunter2\"\n\"b\": 1}", 2, missingComma},
		{JSON, "{\n\"a\": “hunter2”}", 2, "curly quotes"},
		{JSON, "{\n'a': 'http://hunter2'}", 2, "single quotes"},
		{JSON, "{\n\"a\": \"C:\\Users\\hunter2\"}", 2, loneBackslash},
		{JSON, "{\n\"a\": \"C:\\users\"}", 2, loneBackslash},
		{JSON, "{\n\"a\": \"hunter2,\n\"b\": 1}", 2, unclosedQuote},
		{JSON, "{\n\"a\": \"hunter2", 2, unclosedQuote},
		{JSON, "{\n\"a\": hunter2}", 2, needsQuotes},
		{JSON, "{\nhunter2: 1}", 2, "a key in double quotes"},
		{JSON, "{\n\"a\" 1}", 2, "a colon is missing"},
		{JSON, "{\n\"a\": }", 2, missingValue},
		{JSON, "{\n\"a\": 1,, \"b\": 2}", 2, extraComma},
		{JSON, "{\n\"a\": [1}", 2, wrongBracket},
		{JSON, "{\n\"a\": {}\n", 2, cutShort},
		{JSON, "{}\n}", 2, "more text after"},
		{JSON, "\"mcpServers\": {}", 1, "outer { }"},
		{JSON, "{\n\u00a0\"a\": 1}", 2, "invisible"},
		{JSON, "{\n# hunter2\n}", 2, "no # comments"},
		{JSON, "{\n/* hunter2\n}", 2, "never closed"},
		{JSON, "\n/* hunter2", 2, "never closed"},
		{JSON, "```json\n{}\n```", 1, "code fence"},
		{JSON, "{\n\"a\": \"caf\xe9\"}", 2, notUTF8},
		{JSON, "{\n<<<<<<< HEAD\n}", 2, "merge conflict"},
		{JSON, million("["), 1, tooDeep},
		{JSON, `{"skipped":` + million("["), 1, tooDeep},
		{TOML, "a = 1\na = 'hunter2'", 2, "key is already defined on line 1"},
		{TOML, "[a]\n[b]\n[a]", 3, "table is already defined on line 1"},
		{TOML, "a = {}\n[a.b]", 2, "already defined"},
		{TOML, "a.b = 1\n[a]", 2, "already defined"},
		{TOML, "\na = \"C:\\Users\"", 2, loneBackslash},
		{TOML, "\na = hunter2", 2, needsQuotes},
		{TOML, "\na = “hunter2”", 2, "curly quotes"},
		{TOML, "\na = \"hunter2\nb = 1", 2, unclosedQuote},
		{TOML, "a = " + million("["), 1, tooDeep},
		{TOML, million("a.") + "a = 1", 1, tooDeep},
		{TOML, "[" + strings.Repeat("a.", 150) + "a]\n" + strings.Repeat("a.", 150) + "a = 1", 2, tooDeep},
		{YAML, "a:\n\tb: hunter2", 2, "a tab"},
		{YAML, "a: 1\nb: *hunter2", 2, "names no anchor"},
		{YAML, "a:\n- @hunter2/x", 2, "needs quotes"},
		{YAML, "a: 1\nb: \"hunter2\nc: 1\n", 2, unclosedQuote},
		{YAML, "a: 1\nb: \"C:\\Users\"", 2, loneBackslash},
		{YAML, "a: 1\nb: \x01", 2, controlChar},
		{YAML, "a: 1\n---\nb: 2", 3, "second YAML document"},
		{YAML, "a: &a [*a]", 1, "its own anchor"},
		{YAML, million("["), 1, tooDeep},
		{YAML, million("- "), 1, tooDeep},
		{YAML, bomb, 7, "aliases expand"},
	} {
		texts := []string{c.text}
		if c.syntax == JSON {
			texts = append(texts, "/**/"+c.text, "/*"+strings.Repeat(" ", largestHujsonInput)+"*/"+c.text)
		}
		for _, text := range texts {
			_, err := Parse([]byte(text), c.syntax, Route{"a"})
			var failure *Error
			if !errors.As(err, &failure) || failure.Pos.Line != c.line || !strings.Contains(failure.Cause, c.cause) || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("%.60q: got %v, want line %d: %s", text, err, c.line, c.cause)
			}
		}
	}
}

func TestDepthLimitIsExact(t *testing.T) {
	for syntax, frame := range map[Syntax]string{JSON: `{"a":%s}`, TOML: "a=%s", YAML: "a: %s"} {
		for depth, ok := range map[int]bool{199: true, 200: false} {
			text := fmt.Sprintf(frame, strings.Repeat("[", depth)+strings.Repeat("]", depth))
			if _, err := Parse([]byte(text), syntax); (err == nil) != ok {
				t.Errorf("%s with %d lists: %v", frame, depth, err)
			}
		}
	}
}

func TestReadFileGuards(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Links)
	t.Chdir(t.TempDir())
	err := errors.Join(os.WriteFile("file", []byte("{}"), 0o600), os.Symlink("file", "link"), os.Symlink("gone", "dangling"),
		os.Symlink("loop", "loop"), os.WriteFile("huge", nil, 0o600), os.Truncate("huge", maxSize+1))
	if err != nil {
		t.Fatal(err)
	}
	if doc, err := Read("link", JSON); err != nil || !doc.Root.Is(Map) {
		t.Errorf("through a link: %v", err)
	}
	for _, path := range []string{"gone", filepath.Join("file", "below")} {
		if _, err := ReadFile(path); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: %v", path, err)
		}
	}
	for path, cause := range map[string]string{"dangling": "symlink", "loop": "circle", ".": "not a regular file", "huge": tooLarge} {
		var failure *Error
		if _, err := ReadFile(path); !errors.As(err, &failure) || !strings.Contains(failure.Cause, cause) {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestReadText(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	for data, want := range map[string]string{
		"": "", "é=1": "é=1", "\xEF\xBB\xBFé": "é", "\xFF\xFEa\x00\xE9\x00": "aé", "\xFE\xFF\xD8\x3D\xDE\x00": "😀",
		"caf\xE9": "refused", "\xEF\xBB\xBFcaf\xE9": "refused", "a\x00b\x00": "refused", "\x00a\x00b": "refused",
		"\xFF\xFEa\x00b": "refused", "\xFE\xFF\xD8\x3D\x00a": "refused",
	} {
		if err := os.WriteFile(path, []byte(data), 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := ReadText(path)
		if err != nil && strings.HasSuffix(err.Error(), "save it as UTF-8") {
			got = "refused"
		}
		if got != want {
			t.Errorf("%q: got %q, %v", data, got, err)
		}
	}
}
