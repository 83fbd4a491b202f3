package document

import (
	"strings"
	"testing"
)

func TestSetChangesOnlyWhatDiffersInAString(t *testing.T) {
	for syntax, texts := range map[Syntax][]string{
		JSON: {`{"k": "@s\/p@1.2.3 \u00e9\ud83d\ude00\u0020\n\/@s\/p@1.2.3"}`},
		TOML: {
			"k = \"\"\"\nset -e\nnpx \\\n    p@1.2.3 \"x\" \\t\\U0001F600 p@1.2.3\n\"\"\" # c\n",
			"k = '''\nset -e\n\n  npx p@1.2.3 C:\\dir 'x'\n'''\n",
			"k = '''p@1.2.3'''\n", "k = \"\"\"1.2.3\"\"\"\n", "k = 'p@1.2.3'\n",
		},
		YAML: {
			"k: | # c\n  set -e\n\n    # é\n  npx p@1.2.3\nz: 0\n",
			"k: >-\n  npx\n  p@1.2.3\n\n  1.2.3 x\n",
			"k: |2+\n    npx p@1.2.3\n\nz: 0\n",
			"k: |\n  p@1.2.3",
			"k: npx -y\n  p@1.2.3 && echo \"x\" ~\n",
			"k: 'it''s\n  p@1.2.3'\n",
			"k: \"a\\x41\\ \\\n  b\\_\n\n  p@1.2.3\"\n",
			"q: \"x\"\nr: \"y\"\nk: !!str &a p==1.2.3\n",
			"{k: img:1.2.3}\n",
		},
	} {
		for _, text := range texts {
			for _, version := range []string{"1.2.4", "10.20.30-rc.1", "0.1.2"} {
				for _, text := range []string{text, strings.ReplaceAll(text, "\n", "\r\n")} {
					value := strings.ReplaceAll(mustParse(t, text, syntax).Root.Get("k").Text, "1.2.3", version)
					if got := mustApply(t, text, syntax, Set(at("k"), NewString(value))); got != strings.ReplaceAll(text, "1.2.3", version) {
						t.Errorf("%q became %q", text, got)
					}
				}
			}
		}
	}
}

func TestEditsLoseNothingNearby(t *testing.T) {
	one := newNumber("1")
	for name, c := range map[string]struct {
		syntax        Syntax
		before, after string
		edit          Edit
	}{
		"deleted line":        {TOML, "[s]\n  a = true # why\n  b = 1\n", "[s]\n  # why\n  b = 1\n", Delete(at("s/a"))},
		"deleted table":       {TOML, "[a] # why\nk = 1 # inner\n\n[b]\n", "# why\n\n[b]\n", Delete(at("a"))},
		"replaced table":      {TOML, "z = 0\n[a] # why\nk = 1 # inner\n", "z = 0\na = 1\n# why\n# inner\n", Set(at("a"), one)},
		"deleted YAML key":    {YAML, "s:\n  a: true # why\n  b: 1\n", "s:\n  # why\n  b: 1\n", Delete(at("s/a"))},
		"deleted after dash":  {YAML, "- a: true # why\n  b: 1\n", "- # why\n  b: 1\n", Delete(at("0/a"))},
		"replaced block":      {YAML, "a:\n  - x # why\n  - y\nz: 0\n", "# why\na: 1\nz: 0\n", Set(at("a"), one)},
		"replaced text":       {YAML, "a: | # why\n  x\n", "# why\na: 1\n", Set(at("a"), one)},
		"deleted only key":    {JSON, "{\n  \"a\": { // why\n    \"k\": 1 // inner\n  } // after\n}", "{\n  // why\n  // after\n}", Delete(at("a"))},
		"replaced list":       {JSON, "{\n  \"a\": [\n    0 // why\n  ]\n}", "{\n  // why\n  \"a\": 1\n}", Set(at("a"), one)},
		"deleted in brackets": {YAML, "s: {a: 0, b: [ # why\n  ], c: 0}\n", "s: { # why\n           c: 0}\n", Set(at("s"), NewMap(Field{Key: "c", Value: newNumber("0")}))},
		"mixed line ends":     {TOML, "[a]\r\nx = 0\ny = 0\n[b]\r\n", "[a]\r\nx = 0\ny = 0\nz = 1\n[b]\r\n", Set(at("a/z"), one)},
		"mixed in JSON":       {JSON, "{\n  \"a\": 0\r\n}\n", "{\n  \"a\": 0,\r\n  \"b\": 1\r\n}\n", Set(at("b"), one)},
		"TOML date":           {TOML, "d = 'x'\n", "d = 2026-01-02\n", Set(at("d"), mustParse(t, "d = 2026-01-02", TOML).Root.Get("d"))},
		"date in JSON":        {JSON, `{"d": 0}`, `{"d": "2026-01-02"}`, Set(at("d"), mustParse(t, "d = 2026-01-02", TOML).Root.Get("d"))},
		"YAML 1.2":            {YAML, "# c\n%YAML 1.2\n---\na: 0\n", "# c\n%YAML 1.2\n---\na: 1\n", Set(at("a"), one)},
		"no longer plain":     {YAML, "a: 1.2.3\n", "a: \"1.3\"\n", Set(at("a"), NewString("1.3"))},
		"a line more":         {YAML, "a: |\n  x\n  y\n", "a: |\n  x\n  y z\n  w\n", Set(at("a"), NewString("x\ny z\nw\n"))},
	} {
		if got := mustApply(t, c.before, c.syntax, c.edit); got != c.after {
			t.Errorf("%s:\n got %q\nwant %q", name, got, c.after)
		}
	}
}
