package smoke

import (
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
)

func TestForCommand(t *testing.T) {
	for line, want := range map[string]string{
		"npx -y @acme/heron@1.2.3 --stdio":                          "npm:@acme/heron@1.2.3||--stdio|",
		"npx -y --before=2025-07-20 heron":                          "npm:heron|||2025-07-20",
		"npx -y -p heron heron-admin serve":                         "npm:heron|heron-admin|serve|",
		"uvx --from heron[all]==1.0 heron-mcp -v":                   "pypi:heron@1.0|heron-mcp|-v|[all]",
		"docker run -i --privileged -v /:/h acme/heron:1.0.0 stdio": "oci:acme/heron:1.0.0||stdio|",
		"podman run -i localhost/heron:1 npx tern":                  "oci:localhost/heron:1||npx tern|",
		"env A=1 docker run --pull never --entrypoint /h heron -v":  "oci:heron|/h|-v|",
		"node build/index.js --port 1":                              "node index.js|node|build/index.js --port 1|",
	} {
		s, err := ForCommand(hosttest.New(t), strings.Fields(line))
		if got := strings.Join([]string{s.Name, s.Program, strings.Join(s.Args, " "), s.Before + s.Extras}, "|"); err != nil || got != want {
			t.Errorf("%s: got %s, %v; want %s", line, got, err, want)
		}
	}
}

func TestEveryCatalogEntryHasASubject(t *testing.T) {
	m := hosttest.New(t)
	db, err := catalog.Open(m, "")
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range db.Entries() {
		want, _ := entry.Target()
		s := ForEntry(m, entry, true)
		if s.Unrunnable != "" || s.Target != want || len(s.Missing) > 0 || slices.ContainsFunc(s.Args, func(arg string) bool { return strings.Contains(arg, "<") }) {
			t.Errorf("%s: got %+v, want %v", entry.Name, s, want)
		}
	}
}

func TestMalwareIsRefusedByVersion(t *testing.T) {
	for line, want := range map[string]bool{"npx postmark-mcp": true, "npx postmark-mcp@1.0.16": true, "uvx postmark-mcp": false, "npx heron": false} {
		s, _ := ForCommand(hosttest.New(t), strings.Fields(line))
		if o := (Outcome{Subject: s}); o.refuseMalware(hosttest.New(t), s.Target.Version) != want {
			t.Errorf("%s: refused is not %v", line, want)
		}
	}
}
