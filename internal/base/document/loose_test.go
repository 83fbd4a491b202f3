package document

import (
	"os"
	"path/filepath"
	"testing"
)

func TestReadLoosely(t *testing.T) {
	for text, want := range map[string]string{
		"{\"é\": 1\n\"b\": [1 2]}":       `{"é": 1, "b": [1, 2]}`,
		`{a: 1, 'b c': 2}`:               `{"'a'": 1, "'b c'": 2}`,
		`{"a": 'x, y', "b": ['x', "y"]}`: `{"b": ["y"]}`,
		`{"a": 1, "b": 'x'}`:             `{"a": 1}`,
		`{"a": 1 "b": 2`:                 "",
		`{"a": 1}}`:                      "",
		"{\n# note\n\"a\": 1}":           "",
		`'`:                              "",
		`{"a": "C:\Data" "b": 1}`:        "",
	} {
		file := filepath.Join(t.TempDir(), "config.json")
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		doc, err := ReadLoosely(file)
		if (err != nil) != (want == "") {
			t.Errorf("%s: got the error %v", text, err)
		}
		if err != nil || want == "" {
			continue
		}
		if sound, _ := Parse([]byte(want), JSON); !Equal(doc.Root, sound.Root) || doc.Forgiven == nil {
			t.Errorf("%s was not read as %s", text, want)
		}
	}
}
