package teams

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

func TestTheDocumentedQueries(t *testing.T) {
	duckdb := harness.Need(t, "duckdb", "make ci-tools")
	office := hosttest.New(t)
	for i, c := range []struct {
		label, date string
		servers     object
	}{
		{"ann", "2026-01-01", object{"a": command("npx", "a@0.1.0")}},
		{"ann", "2026-06-01", object{"a": command("npx", "a@2.0.0"), "r": object{"url": "http://me@plain.example.com:81/x"}}},
		{"bob", "2026-05-20", object{"a": command("npx", "a@2.0.0"), "r": command("npx", "mcp-remote@0.1.38", "https://plain.example.com")}},
		{"cy", "2026-03-01", object{"a": command("npx", "a@1.0.0"), "bad": command("npx", "postmark-mcp@1.0.16")}},
	} {
		m := hosttest.New(t)
		writeServers(t, m, "~/.cursor/mcp.json", c.servers)
		rows := run(t, m, "export", "--jsonl", "--machine", c.label)
		today := decode[report.Entry](t, strings.SplitN(rows, "\n", 2)[0]).GeneratedAt.Format(time.DateOnly)
		hosttest.Write(t, office, fmt.Sprint("reports/", i, ".jsonl"), strings.ReplaceAll(rows, today, c.date))
	}
	hosttest.Write(t, office, "reports/idle.jsonl", run(t, office, "export", "--jsonl"))
	want := []string{
		"a,1.0.0,cy\na,2.0.0,ann bob\nmcp-remote,0.1.38,bob\npostmark-mcp,1.0.16,cy\n",
		"ann,insecure-transport,1\ncy,known-malicious-package,1\n",
		"plain.example.com,2\n",
		"cy,2026-03-01\n",
	}
	blocks := examples(t, "docs/formats.md", "sql")
	if len(blocks) != 1+len(want) {
		t.Fatalf("the page has %d blocks of SQL", len(blocks))
	}
	for i, query := range blocks[1:] {
		if got := harness.Finish(t, harness.Command(t, office, duckdb, "-csv", "-noheader", "-c", blocks[0]+query)); got.Stdout != want[i] {
			t.Errorf("%s\ngives\n%s%s\nwant\n%s", query, got.Stdout, got.Stderr, want[i])
		}
	}
}
