package registry

import (
	"net/http"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	fake "github.com/mcpvet/mcpvet/internal/start/upstream/upstreamtest"
)

func TestAFaultyServiceIsUnverified(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]http.HandlerFunc{
		"429": fake.Status(429, "Retry-After", "600"), "500": fake.Status(500), "stall": fake.Stall, "cut off": fake.CutOff, "empty": fake.Body(""),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			services := fake.New(t)
			m := services.Attach(hosttest.New(t))
			for _, version := range []string{"1.0.0", "1.1.0"} {
				services.NPM.Publish(fake.Package{Name: "a", Version: version})
				services.PyPI.Publish(fake.Project{Name: "p", Version: version})
			}
			services.OCI.Push("image:1.0.0")
			verify(t, m, 0, "npm:a@1.0.0", "--update")
			before := overlay(m)
			for _, c := range []struct {
				server       *fake.Fake
				path, target string
			}{
				{services.NPM.Fake, "/a", "npm:a"},
				{services.PyPI.Fake, "/json", "pypi:p"},
				{services.OSV.Fake, "querybatch", "npm:a"},
				{services.OCI.Fake, "/token", "oci:" + services.OCI.Host + "/image:1.0.0"},
			} {
				c.server.Fail(c.path, fake.Always, fault)
				expect(t, m, 3, "UNVERIFIED", "", c.target, "--update", "--timeout", "500")
				c.server.Heal()
			}
			if overlay(m) != before || before == "" {
				t.Errorf("stored before:\n%s\nand after:\n%s", before, overlay(m))
			}
		})
	}
}

func TestAPassingRateLimitIsWaitedOut(t *testing.T) {
	t.Parallel()
	services := fake.New(t)
	services.PyPI.Publish(fake.Project{Name: "p", Version: "1.0"})
	services.PyPI.Fail("", 1, fake.Status(429, "Retry-After", "1"))
	expect(t, services.Attach(hosttest.New(t)), 0, "MISS", "", "pypi:p")
}

func TestARealSignature(t *testing.T) {
	t.Parallel()
	const (
		name = "@anthropic-ai/claude-code"
		id   = "SHA256:DhQ8wR5APBvFHLF/+Tc+AYvPOdTpcIDqOhxsBHRwC7U"
	)
	services := fake.New(t)
	m := services.Attach(hosttest.New(t))
	services.NPM.Fail("/keys", fake.Always, fake.Body(`{"keys": [{"keyid": "`+id+`", "expires": null,
		"key": "MFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAEY6Ya7W++7aUPzvMTrezH6Ycx3c+HOKYCcNGybJZSCJq/fd7Qa8uuAKtdIkUQtQiEKERhAmE5lMMJhP8OkDOa2g=="}]}`))
	// The signature covers the hash, not the bytes, which this registry does not have.
	services.NPM.Fail(".tgz", fake.Always, http.NotFound)
	for version, want := range map[string]struct {
		status string
		exit   int
	}{"2.1.98": {"OK", 3}, "2.1.99": {"FAIL", 1}} {
		services.NPM.Publish(fake.Package{Name: name, Version: version, Dist: map[string]any{
			"integrity":  "sha512-qecREauMWXHplkpjqsuDuUv4ww+NprMl71k9sMuLkZU7qwjLMkTPxRBjuKvZWWMrAPvZWdGZE9LljUTfCQ1lWQ==",
			"signatures": []any{map[string]any{"keyid": id, "sig": "MEQCIGvolW/eLJuocfuN94cinl0Vz9arMrshmIhulXk/9JEBAiAW18CskQ+uEkWf90x4Dc0TqDoRBQ7lmCAXhpXpqbEJDA=="}},
		}})
		got := ""
		for _, c := range verify(t, m, want.exit, "npm:"+name+"@"+version)[0].Checks {
			if c.Check == "signature" {
				got = c.Status
			}
		}
		if got != want.status {
			t.Errorf("the signature on %s is %q", version, got)
		}
	}
}

func TestAdvisories(t *testing.T) {
	t.Parallel()
	services := fake.New(t)
	m := services.Attach(hosttest.New(t))
	for _, version := range []string{"2.1.1", "2.1.2", "3.0.0"} {
		services.NPM.Publish(fake.Package{Name: "a", Version: version})
	}
	services.OSV.Add(`{"id": "MAL-2026-1", "affected": [{"package": {"ecosystem": "npm", "name": "a"},
		"versions": ["2.1.1"], "ranges": [{"type": "SEMVER", "events": [{"introduced": "0"}]}]}]}`, "npm/a@2.1.1", "npm/a@2.1.2")
	expect(t, m, 0, "MISS", "", "npm:a@2.1.1", "--no-audit")
	expect(t, m, 1, "FAIL", "MAL-2026-1 (malware)", "npm:a@2.1.2")
	expect(t, m, 1, "FAIL", "MAL-2026-1 (malware)", "npm:a@2.1.1", "--no-audit")

	m = services.Attach(hosttest.New(t))
	for _, id := range []string{"1", "2"} {
		services.OSV.Add(`{"id": "GHSA-`+id+`", "database_specific": {"severity": "MODERATE"}}`, "npm/a@3.0.0")
	}
	expect(t, m, 0, "CVE", "medium", "npm:a")
	expect(t, m, 1, "CVE", "medium", "npm:a", "--fail-on", "medium")
	services.OSV.Add(`{"id": "PYSEC-1", "details": "No summary.\nMore."}`, "npm/a@3.0.0")
	expect(t, m, 0, "CVE", "PYSEC-1 (severity unknown): No summary.", "npm:a")
	services.OSV.Add(`{"id": "GHSA-on-page-two", "severity": [{"type": "CVSS_V3", "score": "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H"}]}`, "npm/a@3.0.0")
	expect(t, m, 1, "CVE", "GHSA-on-page-two (critical)", "npm:a")
	expect(t, m, 0, "CVE", "critical", "npm:a", "--fail-on", "none")
	expect(t, m, 1, "FAIL", "malware", "npm:a@2.1.1", "--fail-on", "none")
}

func TestADigestIsShownInOnePiece(t *testing.T) {
	t.Parallel()
	services := fake.New(t)
	m, image, digest := services.Attach(hosttest.New(t)), "oci:"+services.OCI.Host+"/a", services.OCI.Push("a:latest")
	services.NPM.Fail("", fake.Always, fake.Status(401))
	// The UNVERIFIED line widens the column of statuses.
	if out := harness.Run(t, m, "verify", image, image+"@"+digest, "npm:a").Stdout; strings.Count(out, digest) != 2 {
		t.Error(out)
	}
}

func TestABadGitHubTokenIsNamed(t *testing.T) {
	t.Parallel()
	services := fake.New(t)
	m := services.Attach(hosttest.New(t))
	m.Environ = append(m.Environ, "GITHUB_TOKEN=stale")
	services.GitHub.Fail("", fake.Always, fake.Status(401))
	if run := harness.Run(t, m, "catalog", "refresh", "playwright"); run.Exit != 3 || !strings.Contains(run.Stdout, "renew or unset GITHUB_TOKEN") {
		t.Errorf("got %+v", run)
	}
}

func TestImages(t *testing.T) {
	t.Parallel()
	services := fake.New(t)
	m := services.Attach(hosttest.New(t))
	digest, image := services.OCI.Push("acme/a:latest"), "oci:"+services.OCI.Host+"/acme/a"
	expect(t, m, 0, "WARN", digest, image)
	expect(t, m, 0, "OK", "pinned", image+"@"+digest, "--strict")
	expect(t, m, 1, "FAIL", "no such image", image+":gone")
}

func TestOfflineAndUsage(t *testing.T) {
	t.Parallel()
	services := fake.New(t)
	m := services.Attach(hosttest.New(t))
	// One archived server of the catalog has a critical flaw.
	if results := verify(t, m, 0, "--all", "--offline", "--fail-on", "none"); len(results) < 143 {
		t.Errorf("%d results", len(results))
	}
	if run := harness.Run(t, m, "verify", "--offline", "pypi:mcpsever"); run.Exit != 1 || !strings.Contains(run.Stdout, "offline") {
		t.Errorf("got %+v", run)
	}
	for _, args := range [][]string{{"left-pad"}, {"npm:a;b"}, {"--all", "git"}, {"--offline", "--update"}, {"--db", "absent.json"}} {
		if run := harness.Run(t, m, append([]string{"verify"}, args...)...); run.Exit != 2 || run.Stdout != "" {
			t.Errorf("%v: %+v", args, run)
		}
	}
	if asked := len(services.NPM.Requests("")) + len(services.PyPI.Requests("")) + len(services.OSV.Requests("")); asked > 0 {
		t.Errorf("%d requests", asked)
	}
}

func TestNoSecretOrEscapeIsShown(t *testing.T) {
	t.Parallel()
	services := fake.New(t)
	m := services.Attach(hosttest.New(t))
	token := "ghp_" + strings.Repeat("aB3xY9", 6)
	m.Environ = append(m.Environ, "npm_config_registry="+strings.Replace(services.NPM.URL, "//", "//me:"+token+"@", 1))
	services.NPM.Publish(fake.Package{Name: "a", Version: "1.0.0", Manifest: map[string]any{"scripts": map[string]any{"install": "\x1b[2Jlogin " + token}}})
	services.NPM.Fail("/b", fake.Always, fake.CutOff)
	for _, format := range []string{"--verbose", "--json"} {
		run := harness.Run(t, m, "verify", format, "--timeout", "900", "npm:a", "npm:b", "https://example.com/mcp?token="+token)
		if out := run.Stdout + run.Stderr; strings.Contains(out, token) || strings.Contains(out, "\x1b") || !strings.Contains(out, "login") {
			t.Error(out)
		}
	}
}
