package launch

import (
	"reflect"
	"testing"
)

func TestParseHost(t *testing.T) {
	for text, want := range map[string]string{
		"API.example.com.": "api.example.com", "db:5432": "db:5432", "127.0.0.1:80": "localhost:80", "[::1]:9": "localhost:9",
		"fd00::5": "fd00::5", "[fd00::5]:8": "[fd00::5]:8", "::ffff:10.0.0.5": "10.0.0.5",
		"": "", "localhost": "", "*.example.com": "", "https://example.com": "", "a:0": "", "a:65536": "", "a b": "", "a\nb": "", "a/b.c": "",
		"0.0.0.0:80": "", "2130706433": "", "0x7f.1": "", "-a": "",
	} {
		h, err := ParseHost(text)
		if (err != nil) != (want == "") || err == nil && h.String() != want {
			t.Errorf("%q: got %v, %v", text, h, err)
		}
	}
}

func TestJailFlagsAreReadAsWritten(t *testing.T) {
	want := GuardFlags{Name: "a", Jail: Jail{On: true, Read: []string{"/a=b", "run"}, Write: []string{"."}, Hosts: []string{"h:1"}, Env: []string{"A", "B"}}}
	words := append(want.Words("mcpvet"), "npx", "heron@1.0.0")
	l := Parse(words[0], words[1:])
	if _, got, _ := l.Guard(); !reflect.DeepEqual(got, want) || l.Package == nil {
		t.Errorf("got %+v and %v", got, l.Package)
	}
}
