package recommend

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/probe"
	"github.com/mcpvet/mcpvet/internal/start/stored"
)

// outcome gives the picks, and after a bar each skipped server with its rule.
func outcome(t *testing.T, m host.Machine, db, query string) string {
	result, err := Advise(m, Options{DB: db, Query: report.Known(query)})
	if err != nil {
		t.Fatal(err)
	}
	var words []string
	picks := result.Picks()
	slices.SortFunc(picks, func(a, b report.AdvisedServer) int {
		return strings.Compare(a.Category+" "+a.Name, b.Category+" "+b.Name)
	})
	for _, p := range picks {
		words = append(words, p.Name)
	}
	words = append(words, "|")
	for _, s := range result.Skipped {
		if !s.Superseded {
			words = append(words, s.Name+":"+s.Rule)
		}
	}
	if result.Miss {
		words = append(words, "miss")
	}
	return strings.Join(words, " ")
}

func TestTaste(t *testing.T) {
	const final, provisional = `"health_score": 70`, `"provisional": true, "health_score": `
	for _, c := range []struct{ name, dbhub, other, want string }{
		{"the higher score", final + `, "publisher_is_vendor": true`, `"health_score": 90`, "postgres-mcp | dbhub:duplicate"},
		{"one is provisional", final, provisional + `15, "publisher_is_vendor": true`, "dbhub | postgres-mcp:duplicate"},
		{"the vendor's", provisional + `80, "downloads_a_month": 9`, provisional + `15, "publisher_is_vendor": true`, "postgres-mcp | dbhub:duplicate"},
		{"the more used", provisional + `80, "downloads_a_month": 9`, provisional + `15, "downloads_a_month": 10`, "postgres-mcp | dbhub:duplicate"},
		{"deprecated", `"health_score": 99, "deprecated_for": "x"`, final, "postgres-mcp | dbhub:deprecated"},
		{"archived", `"health_score": 99, "archived": true`, `"health_score": 20`, "| dbhub:deprecated postgres-mcp:deprecated miss"},
		{"malware", `"health_score": 99, "install_cmd": "npx -y mcp-server-git"`, final, "postgres-mcp | dbhub:unsafe"},
		{"vulnerable", `"health_score": 99, "install_cmd": "npx -y mcp-remote@0.1.0"`, final, "postgres-mcp | dbhub:unsafe"},
		{"fixed", `"health_score": 99, "install_cmd": "npx -y mcp-remote@9.0.0"`, final, "dbhub | postgres-mcp:duplicate"},
	} {
		m := hosttest.New(t)
		db := hosttest.Write(t, m, "~/db.json", fmt.Sprintf(`{"tools": [{"name": "dbhub", %s}, {"name": "postgres-mcp", %s}]}`, c.dbhub, c.other))
		if got := outcome(t, m, db, "postgres"); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestBloatGoesBeforeDuplication(t *testing.T) {
	for _, c := range []struct {
		megabytes int64
		tools     int
		want      string
	}{{101, 3, "postgres-mcp | postgres-reference:deprecated dbhub:bloat"}, {100, 3, "dbhub |"}, {900, 4, "dbhub |"}} {
		m := hosttest.New(t)
		entries, _ := catalog.Open(m, "")
		e, _ := entries.Get("dbhub")
		tool, _ := tooldef.Parse([]byte(`{"name": "query"}`))
		listed := probe.Result{Listing: tooldef.Listing{Tools: slices.Repeat([]tooldef.Tool{tool}, c.tools)}}
		conditions := stored.Conditions{Version: e.Version, InstalledBytes: c.megabytes * 1_000_000}
		if err := stored.Save(t.Context(), m, stored.Subject{Ecosystem: e.Ecosystem, Package: e.Package}, listed, conditions); err != nil {
			t.Fatal(err)
		}
		if got := outcome(t, m, "", "postgres"); !strings.HasPrefix(got, c.want) {
			t.Errorf("%d MB for %d tools: got %q, want %q", c.megabytes, c.tools, got, c.want)
		}
	}
}

func TestASmokeTestCountsAnImagesTools(t *testing.T) {
	for conditions, heavy := range map[stored.Conditions]bool{{Sandbox: "container"}: true, {}: false} {
		m := hosttest.New(t)
		entries, _ := catalog.Open(m, "")
		e, _ := entries.Get("terraform")
		tool, _ := tooldef.Parse([]byte(`{"name": "plan"}`))
		listed := probe.Result{Listing: tooldef.Listing{Tools: slices.Repeat([]tooldef.Tool{tool}, heavyTools)}}
		if err := stored.Save(t.Context(), m, stored.Subject{Ecosystem: e.Ecosystem, Package: e.Package}, listed, conditions); err != nil {
			t.Fatal(err)
		}
		if result, err := Advise(m, Options{Query: new("terraform")}); err != nil || len(result.Picks()) != 1 || (len(result.Heavy) == 1) != heavy {
			t.Errorf("after a probe with %+v: got %+v, %v", conditions, result, err)
		}
	}
}

func TestWhatIsInstalledStays(t *testing.T) {
	m := hosttest.New(t)
	hosttest.Write(t, m, ".mcp.json", `{"mcpServers": {"errors": {"type": "http", "url": "https://mcp.sentry.dev/mcp"}}}`)
	if got, want := outcome(t, m, "", "sentry"), "sentry-remote | sentry:duplicate"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestQueries(t *testing.T) {
	for query, want := range map[string]string{
		"K8s":              "kubernetes-kubectl | kubernetes:duplicate",
		"stripe mcp":       "stripe | stripe-remote:duplicate",
		"git":              "| git:native",
		"payments":         "| paypal:no-sign square:no-sign stripe:no-sign stripe-remote:no-sign",
		"speech synthesis": "| elevenlabs:no-sign miss",
		"elasticsearch":    "| elasticsearch:deprecated miss",
		"docs":             "context7 | deepwiki:duplicate",
		"abacus":           "| miss",
	} {
		if got := outcome(t, hosttest.New(t), "", query); got != want {
			t.Errorf("%s: got %q, want %q", query, got, want)
		}
	}
}

func TestACategoryMeansTheProjectsOwn(t *testing.T) {
	m := hosttest.New(t)
	hosttest.Write(t, m, "requirements.txt", "pymongo")
	if got, want := outcome(t, m, "", "database"), "mongodb |"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNeedsAreWellFormed(t *testing.T) {
	c, err := catalog.Open(hosttest.New(t), "")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(needsText) {
		if names, found := strings.CutPrefix(line, "  servers "); found {
			for name := range strings.FieldsSeq(names) {
				if _, err := c.Get(name); err != nil {
					t.Error(err)
				}
			}
		}
	}
	seen := map[string]bool{}
	for _, n := range needsFor(c.Entries()) {
		unknownKind := slices.ContainsFunc(slices.Concat(n.signs, n.doubtful), func(p pattern) bool { return p.kind < 0 })
		if seen[n.name] || unknownKind || !slices.Contains([]string{"framework", "db", "infra", "need", "quiet"}, n.part) {
			t.Errorf("the need %s is repeated or misspelled", n.name)
		}
		seen[n.name] = true
	}
}
