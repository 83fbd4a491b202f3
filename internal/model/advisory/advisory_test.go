package advisory

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestEveryRowIsFoundByItsKey(t *testing.T) {
	for row := range strings.Lines(builtInRows) {
		var a struct {
			Advisory
			Span
		}
		if err := json.Unmarshal([]byte(row), &a); err != nil {
			t.Fatalf("%v: %s", err, row)
		}
		if a.Introduced != "" {
			a.Spans = []Span{a.Span}
		}
		if !slices.ContainsFunc(BuiltIn(a.Ecosystem, a.Package), func(b Advisory) bool { return reflect.DeepEqual(a.Advisory, b) }) {
			t.Errorf("not found by its key: %s", row)
		}
		if len(a.IDs) == 0 || a.Summary == "" || !strings.HasPrefix(a.URL, "https://") || (a.Introduced == "") == (a.Versions == nil) {
			t.Errorf("incomplete: %s", row)
		}
		for _, version := range append([]string{a.Introduced, a.Fixed}, a.Versions...) {
			if version != "" && parse(a.Ecosystem, version) == nil {
				t.Errorf("%s: %q is no version", a.Package, version)
			}
		}
	}
}

func TestAffects(t *testing.T) {
	for _, c := range []struct {
		ecosystem, name, version string
		want                     int
	}{
		{"npm", "mcp-remote", "0.0.4", 0},
		{"npm", "mcp-remote", "0.0.5", 1},
		{"npm", "mcp-remote", "v0.1.15", 1},
		{"npm", "mcp-remote", "=0.1.9", 1},
		{"npm", "mcp-remote", "0.1.16", 0},
		{"npm", "mcp-remote", "latest", 0},
		{"npm", "remote", "0.1.0", 0},
		{"npm", "@playwright/mcp", "0.0.0-alpha", 1},
		{"npm", "@azure/mcp", "2.0.0-beta.9", 1},
		{"npm", "@azure/mcp", "2.0.0-beta.17", 0},
		{"npm", "@browserbasehq/mcp", "2.1.1", 1},
		{"npm", "@browserbasehq/mcp", "2.1.2", 0},
		{"npm", "postmark-mcp", "1.0.15", 0},
		{"npm", "postmark-mcp", "3.0.0", 1},
		{"npm", "mcp-server-fetch", "anything", 1},
		{"pypi", "mcp-server-fetch", "1.0", 0},
		{"pypi", "MCP_Runcmd.Server", "2.0.0", 1},
		{"pypi", "awslabs.aws-api-mcp-server", "1.3.8", 2},
		{"oci", "hashicorp/terraform-mcp-server", "1.0.0", 1},
		{"oci", "docker.io/hashicorp/terraform-mcp-server", "0.3.0-alpine", 1},
		{"oci", "docker.io/hashicorp/terraform-mcp-server", "1.1.0-alpine", 0},
		{"oci", "ghcr.io/hashicorp/terraform-mcp-server", "1.0.0", 0},
	} {
		got := slices.DeleteFunc(BuiltIn(c.ecosystem, c.name), func(a Advisory) bool { return !a.Affects(c.version) })
		if len(got) != c.want {
			t.Errorf("%s %s %s: %d advisories, want %d", c.ecosystem, c.name, c.version, len(got), c.want)
		}
	}
}

func TestCompare(t *testing.T) {
	for _, c := range []struct {
		ecosystem, a, b string
		order           int
		ok              bool
	}{
		{"npm", "1.10.0", "1.2.0", 1, true},
		{"npm", "1.0.0-rc.1", "1.0.0", -1, true},
		{"npm", "1.0.0+build", "v1.0.0", 0, true},
		{"npm", "^1.0.0", "1.0.0", 0, false},
		{"npm", "1.x", "1.0.0", 0, false},
		{"npm", "", "1.0.0", 0, false},
		{"pypi", "2.0", "==2.0.0", 0, true},
		{"pypi", "1.0.post1", "1.0", 1, true},
		{"pypi", "0.0.1a8", "0.0.1", -1, true},
		{"pypi", "1!0.1", "2026.1", 1, true},
		{"oci", "v1.2", "1.10.0", -1, true},
		{"oci", "1.2.0-rc.1", "1.2.0", -1, true},
		{"oci", "latest", "1.2.0", 0, false},
		{"oci", "sha256:1234", "1.2.0", 0, false},
	} {
		if order, ok := Compare(c.ecosystem, c.a, c.b); order != c.order || ok != c.ok {
			t.Errorf("Compare(%s, %q, %q) = %d, %t", c.ecosystem, c.a, c.b, order, ok)
		}
	}
}

func TestClears(t *testing.T) {
	for _, c := range []struct{ name, version, want string }{
		{"mcp-server-kubernetes", "2.0.0", "3.9.0"},
		{"mcp-server-kubernetes", "4.0.0", "4.0.0"},
		{"n8n-mcp", "2.0.0", "2.47.14"},
		{"@modelcontextprotocol/server-filesystem", "0.6.2", "0.6.3"},
		{"@modelcontextprotocol/server-filesystem", "2025.3.28", "2025.7.1"},
		{"postmark-mcp", "1.0.16", ""},
		{"@browserbasehq/mcp", "2.1.1", ""},
	} {
		if got := Clears(BuiltIn("npm", c.name), c.version); got != c.want {
			t.Errorf("%s %s is cleared by %q, want %q", c.name, c.version, got, c.want)
		}
	}
}

func TestClearsAgreesWithCountingUp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		version := func(n int) string { return fmt.Sprintf("1.%d.0", n) }
		var advisories []Advisory
		var affected [32]bool
		for _, from := range rapid.SliceOfN(rapid.IntRange(0, 20), 0, 6).Draw(t, "starts") {
			to := from + rapid.IntRange(1, 8).Draw(t, "length")
			advisories = append(advisories, Advisory{Ecosystem: "npm", Spans: []Span{{Introduced: version(from), Fixed: version(to)}}})
			for n := from; n < to; n++ {
				affected[n] = true
			}
		}
		start := rapid.IntRange(0, 20).Draw(t, "version")
		if got, want := Clears(advisories, version(start)), version(start+slices.Index(affected[start:], false)); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	})
}

func BenchmarkBuiltIn(b *testing.B) {
	for b.Loop() {
		BuiltIn("npm", "@modelcontextprotocol/server-memory")
	}
}

func TestMalwareIsJudgedByVersionOnlyWhenPinned(t *testing.T) {
	whole := Advisory{Ecosystem: "npm", Malicious: true, Versions: []string{"1.0.2"}}
	hijacked, flaw := whole, whole
	hijacked.Hijacked, flaw.Malicious = true, false
	for name, c := range map[string]struct {
		advisory     Advisory
		version      string
		pinned, want bool
	}{
		"a listed release":           {whole, "1.0.2", true, true},
		"an unlisted release":        {whole, "1.0.3", true, false},
		"unpinned malware":           {whole, "^1", false, true},
		"a poisoned release":         {hijacked, "1.0.2", true, true},
		"an unpinned hijack victim":  {hijacked, "", false, false},
		"a flaw, which is no attack": {flaw, "1.0.2", true, false},
	} {
		if got := c.advisory.Condemns(c.version, c.pinned); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
