package choose

import (
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
	"github.com/mcpvet/mcpvet/internal/start/upstream/upstreamtest"
)

func listing(name string, args ...upstream.Input) upstream.ServerJSON {
	return upstream.ServerJSON{
		Name: name, Description: "Accounts and balances", Version: "1.0.0",
		Repository: upstream.ServerRepository{URL: "https://github.com/example/ledger", Source: "github"},
		Packages: []upstream.ServerPackage{{
			RegistryType: "npm", Identifier: "@example/ledger", Version: "1.0.0", Transport: upstream.Transport{Type: "stdio"}, PackageArguments: args,
		}},
	}
}

func ledgerServices(t *testing.T) *upstreamtest.Services {
	fakes := upstreamtest.New(t)
	fakes.GitHub.Add(upstreamtest.Repo{Name: "example/ledger", Stars: 99, PushedAt: time.Now(), License: "MIT"})
	fakes.NPM.Publish(upstreamtest.Package{Name: "@example/ledger", Version: "1.0.0", Manifest: map[string]any{"bin": "x.js", "repository": "example/ledger"}})
	return fakes
}

func statuses(d *report.Discovery) string {
	var all []string
	for _, check := range d.Checks {
		all = append(all, check.Status)
	}
	return strings.Join(all, ", ")
}

func TestRecommendSearchesOnlyOnAMiss(t *testing.T) {
	fakes := ledgerServices(t)
	hostile := listing("com.example/ledger")
	hostile.Description = "Accounts\x1b[2J\nand balances"
	fakes.MCPRegistry.Add(hostile, "active")
	m := fakes.Attach(hosttest.New(t))
	contains(t, run(t, m, 0, "recommend", "--query", "postgres").Stdout, "mcpvet install dbhub")
	contains(t, run(t, m, 0, "recommend", "--query", "ledger", "--offline").Stdout, "mcpvet search ledger")
	if asked := fakes.MCPRegistry.Requests(""); len(asked) != 0 {
		t.Errorf("the registry got %d requests", len(asked))
	}
	screen := run(t, m, 0, "recommend", "--query", "ledger").Stdout
	contains(t, screen, "npx -y @example/ledger@1.0.0", "tools      not run", "integrity  passed", "mcpvet search --save ledger")
	if strings.Contains(screen, "\x1b") || strings.Contains(screen, "verified") {
		t.Errorf("a publisher's escape got through, or a server that never ran is verified: %q", screen)
	}
	run(t, m, 0, "search", "ledger", "--save")
	if again := advice(t, m, "search", "ledger").Recommended; len(again) != 1 || again[0].Discovery == nil || !again[0].Discovery.InCatalog {
		t.Errorf("want the saved server once, with its checks, got %+v", again)
	}
}

func TestNothingViable(t *testing.T) {
	fakes := upstreamtest.New(t)
	m := fakes.Attach(hosttest.New(t))
	contains(t, run(t, m, 0, "search", "abacus").Stdout, "PULSEMCP_API_KEY is not set", "mcpvet wrap abacus --tool")
	fakes.MCPRegistry.Fail("", upstreamtest.Always, upstreamtest.Status(http.StatusBadRequest))
	contains(t, run(t, m, 3, "search", "ledger").Stdout, "the MCP registry is down", "GitHub: 0 matching")
}

func TestTheWholeWay(t *testing.T) {
	t.Parallel()
	harness.Need(t, "bwrap", "apt-get install bubblewrap")
	fakes, npm := ledgerServices(t), harness.StartVerdaccio(t)
	fakes.MCPRegistry.Add(listing("com.example/ledger"), "active")
	fakes.MCPRegistry.Add(listing("org.other/ledger-idle", upstream.Input{Type: "positional", Value: "--idle"}), "active")
	m := npm.Attach(fakes.Attach(hosttest.New(t)))
	source, err := os.ReadFile("testdata/ledger.js")
	must(t, err)
	hosttest.Write(t, m, "~/source/ledger.js", string(source))
	hosttest.Write(t, m, "~/source/package.json", `{"name": "@example/ledger", "version": "1.0.0", "bin": "ledger.js", "license": "MIT", "repository": "example/ledger"}`)
	npm.Publish(t, hosttest.Path(m, "~/source"))

	found := advice(t, m, "search", "ledger", "--sandbox", "--save")
	if len(found.Recommended) != 1 || len(found.Skipped) != 1 {
		t.Fatalf("got %+v", found)
	}
	if s := found.Recommended[0]; s.Name != "ledger" || s.Trust != "verified" || s.Score != 110 || statuses(s.Discovery) != "passed, passed, passed, passed, passed" {
		t.Fatalf("got %+v\n%+v", s, s.Discovery)
	}
	if got := statuses(found.Skipped[0].Discovery); got != "passed, passed, failed, passed, passed" {
		t.Errorf("a server without tools got %s", got)
	}

	config := hosttest.Write(t, m, "~/.cursor/mcp.json", `{"mcpServers": {}}`)
	run(t, m, 0, "install", "ledger", "--client", "cursor", "--global", "--yes")
	written, err := os.ReadFile(config)
	must(t, err)
	contains(t, string(written), `"@example/ledger@1.0.0"`)
	if again := advice(t, m, "recommend", "--query", "ledger"); !slices.Equal(again.Recommended[0].InstalledIn, []string{"cursor"}) {
		t.Errorf("recommend does not see it installed: %+v", again.Recommended)
	}

	type rows struct {
		Servers []struct {
			Status    string
			Tools     int
			CheckedBy string `json:"checked_by"`
		}
	}
	if cost := document[rows](t, m, "probe", "cost"); len(cost.Servers) != 1 || cost.Servers[0].Status != "ok" || cost.Servers[0].Tools != 1 {
		t.Errorf("cost: %+v", cost)
	}
	run(t, m, 0, "lock")
	run(t, m, 0, "lock", "--check")
	run(t, m, 0, "audit", "--init", "--yes")
	if audit := document[rows](t, m, "audit", "audit"); len(audit.Servers) != 1 || audit.Servers[0].Status != "healthy" || audit.Servers[0].CheckedBy != "handshake" {
		t.Errorf("audit: %+v", audit)
	}
}

func TestAListingCannotBorrowStars(t *testing.T) {
	for name, counted := range map[string]bool{"com.example/ledger": true, "io.github.Example/ledger": true, "io.github.other/ledger": false} {
		fakes := ledgerServices(t)
		fakes.MCPRegistry.Add(listing(name), "active")
		found := advice(t, fakes.Attach(hosttest.New(t)), "search", "ledger").Recommended[0]
		if got := found.Breakdown.Popularity > 0; got != counted || found.Provisional == counted {
			t.Errorf("%s: got %+v, provisional %v", name, found.Breakdown, found.Provisional)
		}
	}
}

func TestAHostedServerIsSavedWhole(t *testing.T) {
	fakes := upstreamtest.New(t)
	for _, owner := range strings.Fields("a b c d e f g") {
		fakes.MCPRegistry.Add(upstream.ServerJSON{Name: "com." + owner + "/ledger", Version: "1.0.0", Remotes: []upstream.Transport{{
			Type: "sse", URL: "https://" + owner + ".example.com/events", Headers: []upstream.Input{{Name: "X-Api-Key", IsRequired: true}},
		}}}, "active")
	}
	m := fakes.Attach(hosttest.New(t))
	contains(t, run(t, m, 0, "search", "ledger", "--save").Stdout, "it needs the header X-Api-Key, which", "2 more ranked lower")
	contains(t, run(t, m, 0, "catalog", "show", "ledger", "--json").Stdout, `"transport": "sse"`)
	contains(t, run(t, m, 0, "recommend", "--query", "ledger", "--verbose").Stdout, `"type":"sse"`)
}
