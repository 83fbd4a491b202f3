package document

import (
	"fmt"
	"strings"
	"testing"
)

func TestRemarks(t *testing.T) {
	for _, c := range []struct {
		syntax     Syntax
		text, want string
	}{
		{JSON, `{"a": "// no", "b": "\"/* no */"}`, ""},
		{JSON, "// a\r\n// b\n{\"é\": \"//\", /* c\n d */ \"z\": [1 // e\n]}/**/", "1:4 a b|3:16 c d|4:18 e"},
		{TOML, "a = '#' # b\nc = \"\"\"\n# no \\\"\"\" \n\"\"\" ## d\n\n#e\n[f] # it's g", "1:11 b|4:8 d e|7:7 it's g"},
		{YAML, "a: it's # b\nc: | # d\n  # no\n'#': \"# no\" # e\nf: [x#no, # g\n  y]\n# h", "1:11 b|2:8 d|4:15 e|5:13 g|7:3 h"},
		{YAML, "# a", "1:3 a"},
	} {
		doc, err := Parse([]byte(c.text), c.syntax, Route{"a"})
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for remark := range doc.Remarks() {
			if words := strings.Fields(remark.Text); len(words) > 0 {
				pos := remark.At(strings.Index(remark.Text, words[0]))
				got = append(got, fmt.Sprintf("%d:%d %s", pos.Line, pos.Column, strings.Join(words, " ")))
			}
		}
		if strings.Join(got, "|") != c.want {
			t.Errorf("%q: got %q, want %s", c.text, got, c.want)
		}
	}
}
