package document

import (
	"strings"
	"testing"
)

func at(path string) Route { return strings.Split(path, "/") }

func TestEditsFollowTheFile(t *testing.T) {
	value := func(text string) *Node { return mustParse(t, text, JSON).Root }
	server := value(`{"command": "npx", "args": ["-y", "@s/p@1.2"], "env": {"K": "${K}"}}`)
	add, one := Set(at("s/new"), server), newNumber("1")
	for name, c := range map[string]struct {
		syntax        Syntax
		before, after string
		edit          Edit
	}{
		"new JSON":             {JSON, "", "{\n  \"s\": {\n    \"new\": {\n      \"command\": \"npx\",\n      \"args\": [\"-y\", \"@s/p@1.2\"],\n      \"env\": {\n        \"K\": \"${K}\"\n      }\n    }\n  }\n}\n", add},
		"tabs, comment":        {JSON, "{\n\t\"a\": 0 // c\n}", "{\n\t\"a\": 0, // c\n\t\"s\": {\n\t\t\"b\": 1\n\t}\n}", Set(at("s/b"), one)},
		"trailing commas":      {JSON, "{\n  \"a\": 0,\n}\n", "{\n  \"a\": 0,\n  \"s\": {\n    \"b\": 1,\n  },\n}\n", Set(at("s/b"), one)},
		"minified":             {JSON, `{"a":0,"s":{}}`, `{"a":0,"s":{"b":[1,2]}}`, Set(at("s/b"), value("[1, 2]"))},
		"only a comment":       {JSON, "{\n  // c\n}", "{\n  // c\n  \"a\": 1\n}", Set(at("a"), one)},
		"list keeps comments":  {JSON, "[\n  \"-y\", // yes\n  \"p\" // pkg\n]", "[\n  \"-q\",\n  \"-y\", // yes\n  \"p@1\" // pkg\n]", Set(nil, value(`["-q", "-y", "p@1"]`))},
		"delete last":          {JSON, "{\n  \"a\": 0, // a\n  // above\n  \"b\": 1 // b\n}", "{\n  \"a\": 0 // a\n  // above\n  // b\n}", Delete(at("b"))},
		"delete only":          {JSON, "{\"s\": {\n  \"b\": 1\n}}", `{"s": {}}`, Delete(at("s/b"))},
		"delete repeats":       {JSON, `{"a": 1, "b": 2, "a": 3}`, `{"b": 2}`, Delete(at("a"))},
		"set the winner":       {JSON, `{"a": 2, "a": 3}`, `{"a": 2, "a": 1}`, Set(at("a"), one)},
		"equal neighbours":     {JSON, "[\n1, // x\n1 // y\n]", "[\n// x\n1 // y\n]", Delete(at("0"))},
		"rename":               {JSON, `{"a": /* c */ 1, "z": 2}`, `{"b": /* c */ 1, "z": 2}`, Rename(at("a"), "b")},
		"move with comments":   {JSON, "{\n  \"s\": {\n    \"a\": 1\n  },\n  // above\n  \"b\": {\n    \"n\": 1.0 /* in */\n  } // after\n}", "{\n  \"s\": {\n    \"a\": 1,\n    // above\n    \"b\": {\n      \"n\": 1.0 /* in */\n    } // after\n  }\n}", Move(at("b"), at("s/b"))},
		"move empties a map":   {JSON, `{"s": {"a": 1}, "x": {"y": {"b": [2]}}}`, `{"s": {"a": 1, "b": [2]}}`, Move(at("x/y/b"), at("s/b"))},
		"move keeps a note":    {JSON, `{"s": {"a": 1}, "x": {/* c */ "b": 2}}`, `{"s": {"a": 1, "b": 2}, "x": {/* c */}}`, Move(at("x/b"), at("s/b"))},
		"move headers":         {TOML, "[s.a]\n\n# b\n[x.y.b] # c\nk = 'v'\n[x.y.b.env]\n", "[s.a]\n\n# b\n[s.b] # c\nk = 'v'\n[s.b.env]\n", Move(at("x/y/b"), at("s/b"))},
		"new TOML":             {TOML, "", "[s.new]\ncommand = \"npx\"\nargs = [\"-y\", \"@s/p@1.2\"]\n\n[s.new.env]\nK = \"${K}\"\n", add},
		"beside its siblings":  {TOML, "[s.a]\nenv = { A = 1 }\n# off = 1\n\n# z\n[z]\n", "[s.a]\nenv = { A = 1 }\n# off = 1\n\n[s.new]\ncommand = \"npx\"\nargs = [\"-y\", \"@s/p@1.2\"]\nenv = { K = \"${K}\" }\n\n# z\n[z]\n", add},
		"key above sub-table":  {TOML, "[s.a]\n  x=0 # c\n[s.a.env]\n", "[s.a]\n  x=0 # c\n  y=1\n[s.a.env]\n", Set(at("s/a/y"), one)},
		"dotted":               {TOML, "s.a.x = 0\nz = 0", "s.a.x = 0\ns.a.\"y y\" = 1\nz = 0", Set(at("s/a/y y"), one)},
		"dotted in braces":     {TOML, "s = { a.x = 0 }", "s = { a.x = 0, a.y = 1 }", Set(at("s/a/y"), one)},
		"first root key":       {TOML, "#:schema x\n\n# a\n[a]\n", "#:schema x\n\nk = 1\n\n# a\n[a]\n", Set(at("k"), one)},
		"literal string":       {TOML, "p = 'a' # c", `p = 'C:\b' # c`, Set(at("p"), NewString(`C:\b`))},
		"array of tables":      {TOML, "[[l]]\nn = 0\n[l.e]\n\n[z]\n", "[[l]]\nn = 0\n[l.e]\n\n[[l]]\nn = 1\n\n[z]\n", Append(at("l"), value(`{"n": 1}`))},
		"scattered table":      {TOML, "[s.a]\nx = 0\n\n# b\n[s.b]\n\n[s.a.env]\nk = 0\n", "# b\n[s.b]\n", Delete(at("s/a"))},
		"rename headers":       {TOML, "[s.a]\n[s.a.env]\n", "[s.\"b.c\"]\n[s.\"b.c\".env]\n", Rename(at("s/a"), "b.c")},
		"new YAML":             {YAML, "# c\n", "# c\ns:\n  new:\n    command: npx\n    args:\n      - -y\n      - \"@s/p@1.2\"\n    env:\n      K: ${K}\n", add},
		"unindented list":      {YAML, "l:\n- n: 0\n  # off\nz: 0", "l:\n- n: 0\n  # off\n- k: \"no\"\n  a:\n  - 1\nz: 0", Append(at("l"), value(`{"k": "no", "a": [1]}`))},
		"blank parent":         {YAML, "l: # c\nz:\n    k: 0\n", "l: # c\n    - 1\nz:\n    k: 0\n", Append(at("l"), one)},
		"null parent":          {YAML, "s: ~ # c\n", "s: # c\n  a: 1\n", Set(at("s/a"), one)},
		"empty brackets":       {YAML, "l: [] # c\n", "l: [{a: 1}] # c\n", Append(at("l"), value(`{"a": 1}`))},
		"first key of an item": {YAML, "- a: 0\n  b: 1\n", "- b: 1\n", Delete(at("0/a"))},
		"last item":            {YAML, "l: # c\n- a: 0\nz: 0\n", "l: [] # c\nz: 0\n", Delete(at("l/0"))},
		"no final break":       {YAML, "a: 0\nb: 1", "a: 0", Delete(at("b"))},
		"after block text":     {YAML, "a: |\n  t", "a: |-\n  t\nb: 1", Set(at("b"), one)},
		"override a merge":     {YAML, "a: &a {x: 0}\nb:\n  <<: *a\n", "a: &a {x: 0}\nb:\n  <<: *a\n  x: 1\n", Set(at("b/x"), one)},
	} {
		for _, enc := range []encoding{plainUTF8, markedUTF8, utf16Big} {
			before, after := c.before, c.after
			if enc != plainUTF8 && strings.Contains(before, "\n") {
				before, after = strings.ReplaceAll(before, "\n", "\r\n"), strings.ReplaceAll(after, "\n", "\r\n")
			}
			got, err := Apply(enc.encode([]byte(before)), c.syntax, c.edit)
			if err != nil || string(got) != string(enc.encode([]byte(after))) {
				t.Errorf("%s: %v\n got %q\nwant %q", name, err, got, after)
				break
			}
		}
	}
}

func TestRefusedEdits(t *testing.T) {
	const anchors = "a: &a\n  x: {y: 0}\nb: *a\nc:\n  <<: *a\n"
	one := newNumber("1")
	for _, c := range []struct {
		syntax     Syntax
		text, want string
		edit       Edit
	}{
		{JSON, `{"a": 1 "b": 2}`, missingComma, Set(at("c"), one)},
		{JSON, `{"a": "x"}`, `line 1: "a" is not a map`, Set(at("a/b"), one)},
		{JSON, `{"a": {}}`, "is not a list", Append(at("a"), one)},
		{JSON, `{"a": 1, "b": 2}`, "already exists", Rename(at("a"), "b")},
		{JSON, `{}`, "does not exist", Rename(at("a"), "b")},
		{JSON, `{}`, "malformed", Set(at("a"), newNumber(`1, "b": 2`))},
		{JSON, `{}`, "by hand", Set(at("a"), newNumber("0x10"))},
		{JSON, `{}`, "lacks its value", Set(at("a"), NewList(nil))},
		{TOML, "", "no null", Set(at("a"), &Node{})},
		{YAML, anchors, "alias", Set(at("b/z"), one)},
		{YAML, anchors, "alias", Set(at("a/z"), one)},
		{YAML, anchors, "alias", Set(at("c/x/y"), one)},
		{YAML, anchors, "alias", Delete(at("c/x"))},
		{YAML, anchors, "alias", Delete(at("a"))},
	} {
		if got, err := Apply([]byte(c.text), c.syntax, c.edit); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v on %q: got %q, %v", c.edit.route, c.text, got, err)
		}
	}
}

func TestDropComments(t *testing.T) {
	for before, want := range map[string]string{
		"// top\n{\n  // why\n  \"a\": 1, // after\n\n  \"b\": 2\n}\n// end": "{\n  \"a\": 1,\n\n  \"b\": 2\n}\n",
		"{\r\n\t/* two\r\n lines */ // more\r\n\t\"a\": 1 // after\r\n}\r\n": "{\r\n\t\"a\": 1\r\n}\r\n",
		`{/* a */ "url": /* b */ "https://x/*y*/\"//z"}`:                     `{"url": "https://x/*y*/\"//z"}`,
	} {
		if got := mustApply(t, before, JSON, DropComments(Route{"a"})); got != want {
			t.Errorf("%q became %q, want %q", before, got, want)
		}
	}
	if result, err := Apply([]byte(`{"a": 1/**/2}`), JSON, DropComments(Route{"a"})); err == nil {
		t.Errorf("a broken file became %s", result)
	}
}

func TestDropTrailingCommasRefusesABrokenFile(t *testing.T) {
	if result, err := Apply([]byte(`{"a": [,]}`), JSON, DropTrailingCommas(Route{"a"})); err == nil {
		t.Errorf("got %s, want a syntax error", result)
	}
}
