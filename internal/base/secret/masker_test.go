package secret

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/secret/secrettest"
)

func TestLoggedValuesAreMasked(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 150 {
		value := secrettest.Value(r)
		m := NewMasker(value)
		for _, escape := range secrettest.Escapes {
			if got := m.Mask("got " + escape.Log(value)); secrettest.Shown(got, value) != "" {
				t.Errorf("%q, %s: %q", value, escape.Name, got)
			}
			for _, cut := range secrettest.Cuts {
				got := m.MaskLog("cannot use " + cut.Log(escape.Log(value)) + " (again)\n")
				if secrettest.Shown(got, value) != "" || !strings.HasPrefix(got, "cannot use ") || !strings.HasSuffix(got, " (again)\n") {
					t.Errorf("%q, %s, %s: %q", value, escape.Name, cut.Name, got)
				}
			}
		}
	}
}

func TestMaskLog(t *testing.T) {
	m := NewMasker("github_pat_"+random, "correct horse battery", "mysecretpassword", "test-api-key", "Grüße", "my-company-prod",
		"/srv/data2024/b.json", "postgres://app:tulipbulb@db/shop", `{"Authorization":"Bearer c4n4ry0002long"}`)
	for _, marked := range []string{
		`name "«Gr\u00fc\u00dfe»", '«Gr\xfc\xdfe»', b'«Gr\xc3\xbc\xc3\x9fe»', «Gr&uuml;&#223;e», «Gr\303\274\303\237e», «Gr\u{fc}\u{df}e»`,
		"got «correct horse b», «corr...», «mysecretpa» and ***«word»",
		"cannot reach «postgres://app:tul»",
		"token «github_pat_q7Zk2q», «C4N4RY00»",
		"GITHUB_TOKEN must start with github_pat_; invalid x-api-key; the password is not correct; no Authorization header",
		"my-company-tools: no /srv/data2024/a.json at postgres://app@db, loading...",
	} {
		if text, masked, _ := unmark(marked); m.MaskLog(text) != masked {
			t.Errorf("got %q, want %q", m.MaskLog(text), masked)
		}
	}
}

func TestGiven(t *testing.T) {
	var g Given
	g.AddVariable("API_KEY", "tulip")
	g.AddVariable("TOOLSETS", "issues")
	g.AddVariable("REGION", "eu-west-1")
	g.AddInherited("PWD=/srv/shop", "EDITOR=vi", "WREN_TOKEN=abc123", "DB=postgres://app:swordfish@db")
	g.AddWords("s.js", random, "-e", "MODE=strict", "/srv/notes")
	want := Given{Secrets: []string{"tulip", "abc123", random}, Values: []string{"eu-west-1", "swordfish"}, Settings: []string{"issues", "strict"}}
	if !reflect.DeepEqual(g, want) {
		t.Errorf("got %q", g)
	}
}

func BenchmarkMaskLog(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 1))
	var values []string
	for range 10 {
		values = append(values, secrettest.Value(r))
	}
	const line = `2026-03-01T10:00:00Z INFO request 4711 to /v1/notes took 12 ms, and gave {"status": "ok", "path": "C:\\notes"}`
	b.Run("first line", func(b *testing.B) {
		for b.Loop() {
			NewMasker(values...).MaskLog(line)
		}
	})
	b.Run("further lines", func(b *testing.B) {
		m := NewMasker(values...)
		b.SetBytes(int64(len(line)))
		for b.Loop() {
			m.MaskLog(line)
		}
	})
}
