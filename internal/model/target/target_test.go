package target

import (
	"strings"
	"testing"
)

var digest = "sha256:" + strings.Repeat("ab", 32)

func TestParse(t *testing.T) {
	for _, c := range []struct {
		text string
		want Target
		spec string
	}{
		{"mcp-server-git", Target{Kind: Catalog, Name: "mcp-server-git"}, "mcp-server-git"},
		{"npm", Target{Kind: Catalog, Name: "npm"}, "npm"},
		{"npm:@a/b", Target{Kind: NPM, Name: "@a/b"}, "@a/b"},
		{"npm:@a/b@1.2.3-rc.1", Target{Kind: NPM, Name: "@a/b", Version: "1.2.3-rc.1"}, "@a/b@1.2.3-rc.1"},
		{"npm:b@next", Target{Kind: NPM, Name: "b", Version: "next"}, "b@next"},
		{"pypi:a.b_c@1.0", Target{Kind: PyPI, Name: "a.b_c", Version: "1.0"}, "a.b_c==1.0"},
		{"pypi:a==1.0", Target{Kind: PyPI, Name: "a", Version: "1.0"}, "a==1.0"},
		{"pypi:a@latest", Target{Kind: PyPI, Name: "a", Version: "latest"}, "a"},
		{"oci:mcp/fetch", Target{Kind: OCI, Name: "mcp/fetch"}, "mcp/fetch"},
		{"oci:localhost:5000/a", Target{Kind: OCI, Name: "localhost:5000/a"}, "localhost:5000/a"},
		{"oci:node:22@" + digest, Target{Kind: OCI, Name: "node", Version: "22", Digest: digest}, "node:22@" + digest},
		{"https://example.com/mcp?a=1&b=2", Target{Kind: URL, Name: "https://example.com/mcp?a=1&b=2"}, "https://example.com/mcp?a=1&b=2"},
	} {
		if got, err := Parse(c.text); err != nil || got != c.want || got.Spec() != c.spec {
			t.Errorf("Parse(%q) = %+v (%s), %v", c.text, got, got.Spec(), err)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for _, text := range []string{
		"", "-y", "@a/b", "a@1.0.0", "./server.js", "a b", "a\n", "cargo:a", "npm:", "npm:--call", "npm:a;b", "npm:$(id)",
		"npm:a/b", "npm:../a", "npm:@a/..", "npm:a@", "npm:a@^1", "npm:a@-x", "npm:a@npm:b", "npm:a.tgz", "npm:a@b.tgz",
		"pypi:-e", "pypi:a>=1", "pypi:a-", "oci:--privileged", "oci:A", "oci:a:", "oci:a@sha256:12", "oci:a@",
		"ftp://example.com", "https://", "https://example.com/`id`", "npm:https://example.com/a", strings.Repeat("a", 3000),
	} {
		if got, err := Parse(text); err == nil {
			t.Errorf("Parse(%q) = %+v", text, got)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"a", "npm:@a/b@1.0.0", "pypi:a==1", "oci:h:1/a:b@" + digest, "http://a/b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := Parse(text)
		if err != nil {
			return
		}
		if again, err := Parse(got.String()); err != nil || again != got {
			t.Errorf("%+v came back as %+v, %v", got, again, err)
		}
		if spec := got.Spec(); spec[0] == '-' || got.Kind != URL && strings.ContainsAny(spec, " \t\n;&|$`'\"<>()*?\\") {
			t.Errorf("%q could be read as a flag or by a shell", spec)
		}
	})
}
