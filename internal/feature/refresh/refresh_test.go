package refresh

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
	fake "github.com/mcpvet/mcpvet/internal/start/upstream/upstreamtest"
)

// refresh gives the report, and the entries as they are afterwards.
func refresh(t *testing.T, services *fake.Services, m host.Machine) (*report.Refresh, []catalog.Entry) {
	t.Helper()
	c, err := catalog.Open(m, "db.json")
	if err != nil {
		t.Fatal(err)
	}
	clients := upstream.New(services.Attach(m), upstream.Options{Fresh: true, FirstRetry: time.Millisecond})
	document, err := Refresher{Catalog: c, Services: clients, Now: m.Now}.Run(t.Context(), report.Header{}, c.Entries())
	if err != nil {
		t.Fatal(err)
	}
	return document, c.Entries()
}

func TestFigures(t *testing.T) {
	for _, c := range []struct{ stored, repository, want string }{
		{`"license": null`, "MIT", "MIT 60+"},
		{`"license": null`, "", "Unknown 50+"},
		{`"license": "MIT"`, "NOASSERTION", "MIT 60+"},
		{`"license": "SEE LICENSE IN X", "license_source": "package"`, "MIT", "MIT 60+"},
		{`"license": "BUSL-1.1", "license_source": "package"`, "MIT", "BUSL-1.1 50+"},
	} {
		services, m := fake.New(t), hosttest.New(t)
		services.GitHub.Add(fake.Repo{Name: "acme/a", Stars: 99, OpenIssues: 49, PushedAt: m.Now().AddDate(0, 0, -30), License: c.repository})
		hosttest.Write(t, m, "db.json", `{"tools": [{"name": "a", "install_cmd": "node a.js", "source_url": "https://github.com/acme/a", `+c.stored+`}]}`)
		_, after := refresh(t, services, m)
		if e := after[0]; e.License+" "+e.Label() != c.want || e.LastChecked != "2026-12-25" || *e.LastCommitDays != 30 {
			t.Errorf("%v: got %s %s, %+v", c, e.License, e.Label(), e.Figures)
		}
	}
}

func TestInRegistry(t *testing.T) {
	services, m := fake.New(t), hosttest.New(t)
	services.GitHub.Add(fake.Repo{Name: "acme/a"})
	offer := func(name, kind, identifier, status string) {
		services.MCPRegistry.Add(upstream.ServerJSON{Name: name, Packages: []upstream.ServerPackage{{RegistryType: kind, Identifier: identifier}}}, status)
	}
	offer("io.github.Acme/one", "npm", "by-owner", "active")
	offer("io.github.Acme/two", "npm", "retired", "deprecated")
	offer("io.github.Acme/three", "oci", "docker.io/acme/image:1.0.0", "active")
	offer("com.other/npm", "npm", "by-claim", "active")
	offer("com.other/pypi", "pypi", "By_Readme", "active")
	services.NPM.Publish(fake.Package{Name: "by-claim", Version: "1.0.0", Manifest: map[string]any{"mcpName": "com.other/npm"}})
	services.NPM.Publish(fake.Package{Name: "false-claim", Version: "1.0.0", Manifest: map[string]any{"mcpName": "com.other/npm"}})
	services.PyPI.Publish(fake.Project{Name: "by-readme", Version: "1", Info: map[string]any{"description": "<!-- mcp-name: com.other/pypi-->"}})
	services.MCPRegistry.Add(upstream.ServerJSON{Name: "com.example/x", Remotes: []upstream.Transport{{URL: "https://mcp.example.com/sse"}}}, "active")
	services.MCPRegistry.Add(upstream.ServerJSON{Name: "org.example-fans/x", Remotes: []upstream.Transport{{URL: "https://example.org/mcp"}}}, "active")

	want := map[string]bool{
		"npx by-owner": true, "npx by-claim": true, "uvx by-readme": true, "docker run acme/image": true, "https://mcp.example.com/mcp": true,
		"npx retired": false, "npx false-claim": false, "uvx by-owner": false, "https://example.org/mcp": false,
	}
	var rows []string
	for command := range want {
		rows = append(rows, fmt.Sprintf(`{"name": "e%d", "install_cmd": %q, "source_url": "https://github.com/acme/a"}`, len(rows), command))
	}
	hosttest.Write(t, m, "db.json", `{"tools": [`+strings.Join(rows, ",")+`]}`)
	document, after := refresh(t, services, m)
	for i, e := range after {
		if e.InRegistry == nil || *e.InRegistry != want[e.InstallCmd] || e.Provisional {
			t.Errorf("%s: %v, %v", e.InstallCmd, e.InRegistry, document.Entries[i].Problems)
		}
	}
	if got := len(services.GitHub.Requests("")); got != 1 {
		t.Errorf("one repository was asked about %d times", got)
	}
}

func TestAFailureChangesNothing(t *testing.T) {
	const stored = `{"tools": [{"name": "a", "install_cmd": "npx a", "source_url": "https://github.com/acme/a", "stars": 5, "in_registry": true}]}`
	for _, fault := range []http.HandlerFunc{fake.Status(500), fake.Status(429), http.NotFound, fake.CutOff, fake.Body(""), fake.Body(`{"full_name": "acme/a"}`)} {
		services, m := fake.New(t), hosttest.New(t)
		services.GitHub.Fail("", fake.Always, fault)
		services.MCPRegistry.Fail("", fake.Always, fault)
		path := hosttest.Write(t, m, "db.json", stored)
		document, _ := refresh(t, services, m)
		o := document.Entries[0]
		if now, _ := os.ReadFile(path); o.Status != "failed" || len(o.Problems) != 2 || string(now) != stored {
			t.Errorf("%v left:\n%s", o.Problems, now)
		}
	}
}

func TestResumesAfterARateLimit(t *testing.T) {
	services, m := fake.New(t), hosttest.New(t)
	var rows []string
	for i := range 12 {
		services.GitHub.Add(fake.Repo{Name: fmt.Sprint("acme/r", i), Stars: 1})
		rows = append(rows, fmt.Sprintf(`{"name": "e%d", "source_url": "https://github.com/acme/r%d"}`, i, i))
	}
	hosttest.Write(t, m, "db.json", `{"tools": [`+strings.Join(rows, ",")+`]}`)
	services.GitHub.Fail("", 5, fake.Body(`{"stargazers_count": 1, "open_issues_count": 0, "pushed_at": "2026-12-01T00:00:00Z"}`))
	services.GitHub.Fail("", fake.Always, fake.RateLimit(m.Now().Add(time.Hour)))
	count := func() (updated, limited int) {
		document, _ := refresh(t, services, m)
		for _, o := range document.Entries {
			if o.Status == "updated" {
				updated++
			} else if o.Status == "failed" && document.RateLimited {
				limited++
			}
		}
		return updated, limited
	}
	if updated, limited := count(); updated != 5 || limited != 7 {
		t.Errorf("first run: %d updated, %d limited", updated, limited)
	}
	services.GitHub.Heal()
	if updated, limited := count(); updated != 7 || limited != 0 {
		t.Errorf("second run: %d updated, %d limited", updated, limited)
	}
}
