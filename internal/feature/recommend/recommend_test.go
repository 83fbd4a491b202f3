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
		if conditions.Sandbox != "" {
			conditions.Version = e.Version
		}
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
		"K8s":              "kubernetes | kubernetes-kubectl:duplicate",
		"stripe mcp":       "stripe-remote | stripe:duplicate",
		"git":              "| git:native",
		"payments":         "| paypal:no-sign square:no-sign stripe:no-sign stripe-remote:no-sign",
		"speech synthesis": "| elevenlabs:no-sign miss",
		"elasticsearch":    "| elasticsearch:deprecated miss",
		"docs":             "context7 | deepwiki:duplicate",
		"kafka":            "| confluent:no-sign miss",
		"confluent":        "confluent |",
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

func advise(t *testing.T, m host.Machine, options Options) *report.Advice {
	t.Helper()
	advice, err := Advise(m, options)
	if err != nil {
		t.Fatal(err)
	}
	return advice
}

func TestNoServerGetsTheApplicationsKey(t *testing.T) {
	for _, c := range []struct{ file, text, want string }{
		{"package.json", `{"dependencies": {"stripe": "1"}}`, "mcpvet install stripe-remote"},
		{"package.json", `{"dependencies": {"resend": "1"}}`, "mcpvet install resend --own-env=RESEND_API_KEY"},
		{".env", "REDIS_HOST=cache", "mcpvet install redis --own-env=REDIS_HOST"},
		{"requirements.txt", "redis", "mcpvet install redis"},
	} {
		m := hosttest.New(t)
		hosttest.Write(t, m, c.file, c.text)
		if got := advise(t, m, Options{}).Install; string(got) != c.want {
			t.Errorf("%s: got %q, want %q", c.text, got, c.want)
		}
	}
}

func TestTheTotalIsOfOneClient(t *testing.T) {
	m := hosttest.New(t)
	signs := `"stack_signals": {"files": ["go.mod"]}`
	db := hosttest.Write(t, m, "~/db.json", `{"tools": [
		{"name": "a", "install_cmd": "npx a@1.0.0", "est_tools_count": 40, "est_tokens": 900, `+signs+`,
			"narrow": {"name": "read-only", "args": ["--ro"], "est_tools_count": 10, "est_tokens": 200}},
		{"name": "b", "install_cmd": "npx b@1.0.0 '<team>'", "est_tools_count": 3, `+signs+`},
		{"name": "c", "install_cmd": "npx c@1.0.0", "est_tools_count": 5, "est_tokens": 50}]}`)
	hosttest.Write(t, m, "go.mod", "module x")
	hosttest.Write(t, m, "~/.cursor/mcp.json", `{"mcpServers": {"c": {"command": "npx", "args": ["c"]}, "d": {"command": "npx", "args": ["d"]}}}`)
	for id, want := range map[string]string{"": "cursor 4 18 250 1 2", "codex": "codex 2 13 200 0 1"} {
		advice := advise(t, m, Options{DB: db, Client: id})
		s := advice.Total
		if got := fmt.Sprintln(s.Client, s.Servers, s.Tools, s.Tokens, s.WithoutTools, s.WithoutTokens); got != want+"\n" {
			t.Errorf("got %s, want %s", got, want)
		}
		if !strings.HasPrefix(string(advice.Install), "mcpvet install a --narrow --client="+s.Client) || advice.Recommended[0].InstallCmd != "npx a@1.0.0 --ro" {
			t.Errorf("got %q and %+v", advice.Install, advice.Recommended)
		}
	}
}

func TestPicksAreFewAndRated(t *testing.T) {
	m := hosttest.New(t)
	hosttest.Write(t, m, "package.json", `{"scripts": {"hooks": "tsc && npx stripe listen"}, "dependencies": {"pg": "1", "redis": "1", "mongodb": "1",
		"next": "1", "stripe": "1", "@sentry/node": "1", "resend": "1", "dd-trace": "1", "@hubspot/api-client": "1"}}`)
	advice := advise(t, m, Options{})
	rules := map[string]string{}
	for _, s := range advice.Skipped {
		rules[s.Name] = s.Rule
	}
	if len(advice.Picks()) != mostPicks || rules["stripe-remote"] != Surplus || rules["hubspot"] != Unrated || rules["dbhub"] != "" {
		t.Errorf("%d picks, and skipped %v", len(advice.Picks()), rules)
	}
	if picks := advise(t, m, Options{Query: new("stripe")}).Picks(); len(picks) != 1 || picks[0].CLI != "stripe" {
		t.Errorf("got %+v", picks)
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

func TestAHeavyServerWithNoFilterGivesWayFirst(t *testing.T) {
	m := hosttest.New(t)
	signs := `"stack_signals": {"files": ["go.mod"]}`
	entries := `{"name": "vast", "install_cmd": "npx vast@1.0.0", "health_score": 100, "est_tools_count": 100, ` + signs + `}`
	for i := range mostPicks {
		entries += fmt.Sprintf(`, {"name": "s%d", "install_cmd": "npx s%[1]d@1.0.0", "health_score": 70, "est_tools_count": 5, %s}`, i, signs)
	}
	hosttest.Write(t, m, "go.mod", "module x")
	advice := advise(t, m, Options{DB: hosttest.Write(t, m, "~/db.json", `{"tools": [`+entries+`]}`)})
	if len(advice.Recommended) != mostPicks || len(advice.Heavy) != 0 {
		t.Errorf("got %q", advice.Install)
	}
}
