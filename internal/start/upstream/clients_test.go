package upstream_test

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
	fake "github.com/mcpvet/mcpvet/internal/start/upstream/upstreamtest"
)

func TestWhichNPMRegistry(t *testing.T) {
	for name, c := range map[string]struct{ environment, project, user, want string }{
		"environment first":       {"NPM_CONFIG_REGISTRY=URL/env/", "registry=URL/project", "registry=URL/user", "/env/@s%2fa"},
		"then the project":        {"", "; registry=URL/no\r\nregistry = \"URL/project\" # why\r\n", "registry=URL/user", "/project/@s%2fa"},
		"then the user":           {"", "@other:registry=URL/no", "registry=URL/${PART}", "/filled/@s%2fa"},
		"a scope beats all":       {"npm_config_registry=URL/env", "", "@s:registry=URL/scope", "/scope/@s%2fa"},
		"then npm is asked":       {"", "", "", "/asked/@s%2fa"},
		"no variable for a guest": {"", "registry=URL/${PART}", "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			server, m := fake.NewFake(t), hosttest.New(t)
			fill := strings.NewReplacer("URL", server.URL).Replace
			m.Environ = append(m.Environ, "PART=filled", fill(c.environment))
			hosttest.Write(t, m, ".npmrc", fill(c.project))
			hosttest.Write(t, m, "~/.npmrc", fill(c.user))
			if err := os.Chmod(hosttest.Write(t, m, "/bin/npm", fill("#!/bin/sh\necho URL/asked/\n")), 0o700); err != nil {
				t.Fatal(err)
			}
			_, err := upstream.New(m, upstream.Options{}).NPM.Package(t.Context(), "@s/a")
			got := ""
			for _, r := range server.Requests("%2f") {
				got += r.RequestURI
			}
			if got != c.want {
				t.Errorf("asked for %q (%v), want %q", got, err, c.want)
			}
		})
	}
}

func TestWithoutNPMNoRegistryIsGuessed(t *testing.T) {
	_, err := upstream.New(hosttest.New(t), upstream.Options{}).NPM.Package(t.Context(), "a")
	wantError(t, err, "set npm_config_registry")
}

func TestNPMReadsWhatPublishersWrite(t *testing.T) {
	services := fake.New(t)
	services.NPM.Publish(fake.Package{Name: "@s/a", Version: "2026.8.31"})
	services.NPM.Publish(fake.Package{Name: "@s/a", Version: "2.3.0", Manifest: map[string]any{
		"license": map[string]any{"type": "MIT"}, "repository": map[string]any{"url": "git+https://github.com/a/b.git"},
		"deprecated": false, "scripts": "none", "description": 7, "dependencies": map[string]any{"zod": "4"}, "bin": "x.js",
	}})
	clients := services.Clients(hosttest.New(t))
	r, err := clients.NPM.Latest(t.Context(), "@s/a")
	got := fmt.Sprintln(r.Version, r.License, r.Repository, r.Deprecated == "", r.Dependencies, r.Runnable, err)
	if want := "2.3.0 MIT git+https://github.com/a/b.git true [zod] true <nil>\n"; got != want {
		t.Errorf("got %s", got)
	}
	if hits, err := clients.NPM.Search(t.Context(), "s/a", 5); err != nil || len(hits) != 1 || hits[0].Version != "2.3.0" {
		t.Errorf("search: %v, %v", hits, err)
	}
	services.NPM.Fail("search", 1, fake.Status(404))
	_, err = clients.NPM.Search(t.Context(), "other", 5)
	wantError(t, err, "has no search")
	services.NPM.Unpublish("@s/a", "")
	if _, err := clients.NPM.Latest(t.Context(), "@s/a"); !errors.Is(err, upstream.ErrNotFound) {
		t.Errorf("unpublished: %v", err)
	}
}

func TestARealNPMSignature(t *testing.T) {
	const id = "SHA256:DhQ8wR5APBvFHLF/+Tc+AYvPOdTpcIDqOhxsBHRwC7U"
	published := time.Date(2026, 4, 1, 0, 0, 0, 0, time.UTC)
	for name, c := range map[string]struct {
		change func(*upstream.NPMRelease, *upstream.Key)
		want   string
	}{
		"as published":    {func(*upstream.NPMRelease, *upstream.Key) {}, ""},
		"expired since":   {func(_ *upstream.NPMRelease, k *upstream.Key) { k.Expires = published.Add(time.Hour) }, ""},
		"expired before":  {func(_ *upstream.NPMRelease, k *upstream.Key) { k.Expires = published.Add(-time.Hour) }, "expired"},
		"another version": {func(r *upstream.NPMRelease, _ *upstream.Key) { r.Version = "2.1.99" }, "does not fit"},
		"another hash":    {func(r *upstream.NPMRelease, _ *upstream.Key) { r.Integrity = fake.Integrity(nil) }, "does not fit"},
		"unknown key":     {func(_ *upstream.NPMRelease, k *upstream.Key) { k.ID = "other" }, "does not publish"},
		"unsigned":        {func(r *upstream.NPMRelease, _ *upstream.Key) { r.Signatures = nil }, "not this one"},
		"a bad second": {func(r *upstream.NPMRelease, _ *upstream.Key) {
			r.Signatures = append(r.Signatures, upstream.Signature{KeyID: id, Sig: "AAAA"})
		}, "does not fit"},
	} {
		t.Run(name, func(t *testing.T) {
			key := upstream.Key{ID: id, Key: "MFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAEY6Ya7W++7aUPzvMTrezH6Ycx3c+HOKYCcNGybJZSCJq/fd7Qa8uuAKtdIkUQtQiEKERhAmE5lMMJhP8OkDOa2g=="}
			release := upstream.NPMRelease{
				Name: "@anthropic-ai/claude-code", Version: "2.1.98", Published: published,
				Integrity:  "sha512-qecREauMWXHplkpjqsuDuUv4ww+NprMl71k9sMuLkZU7qwjLMkTPxRBjuKvZWWMrAPvZWdGZE9LljUTfCQ1lWQ==",
				Signatures: []upstream.Signature{{KeyID: id, Sig: "MEQCIGvolW/eLJuocfuN94cinl0Vz9arMrshmIhulXk/9JEBAiAW18CskQ+uEkWf90x4Dc0TqDoRBQ7lmCAXhpXpqbEJDA=="}},
			}
			c.change(&release, &key)
			wantError(t, release.CheckSignatures([]upstream.Key{key}), c.want)
		})
	}
}

func TestPyPIIsGoneOnlyIfItsIndexAgrees(t *testing.T) {
	services := fake.New(t)
	services.PyPI.Publish(fake.Project{Name: "A.b", Version: "1.0", Info: map[string]any{
		"project_urls": map[string]any{"Homepage": "https://example.com/a/b", "SOURCE code": "https://github.com/a/b"},
	}})
	pypi := services.Clients(hosttest.New(t)).PyPI
	if r, err := pypi.Release(t.Context(), "a_B", ""); err != nil || r.Version != "1.0" || r.Repository != "https://github.com/a/b" {
		t.Errorf("got %+v, %v", r, err)
	}
	services.PyPI.Fail("/json", fake.Always, fake.Status(404))
	for _, c := range []struct {
		name, version string
		gone          bool
	}{{"a-b", "1.0", false}, {"a-b", "", false}, {"a-b", "2.0", true}, {"c", "", true}} {
		if _, err := pypi.Release(t.Context(), c.name, c.version); err == nil || errors.Is(err, upstream.ErrNotFound) != c.gone {
			t.Errorf("%v: %v", c, err)
		}
	}
}

func TestGitHub(t *testing.T) {
	services := fake.New(t)
	services.GitHub.Add(fake.Repo{Name: "acme/gadget", FormerName: "acme/widget", License: "MIT", Files: map[string]string{
		"README.md": "top", "src/a/README.md": "nested", "server.json": "{}",
	}})
	github := services.Clients(hosttest.New(t)).GitHub
	if r, err := github.Repository(t.Context(), widget); err != nil || r.FullName != "acme/gadget" || r.License.SPDX != "MIT" {
		t.Errorf("got %+v, %v", r, err)
	}
	for folder, want := range map[string]string{"": "top", "src/a": "nested", "../../src/a": "nested", "none": ""} {
		if got, err := github.Readme(t.Context(), widget, folder); got != want || errors.Is(err, upstream.ErrNotFound) != (want == "") {
			t.Errorf("README in %q: %q, %v", folder, got, err)
		}
	}
	services.GitHub.Fail("readme", 1, fake.Body(`{"encoding":"base64","content":"dG\n9w\n"}`))
	if got, err := github.Readme(t.Context(), widget, ""); got != "top" {
		t.Errorf("wrapped README: %q, %v", got, err)
	}
	if got, err := github.File(t.Context(), widget, "server.json"); got != "{}" {
		t.Errorf("file: %q, %v", got, err)
	}
	if found, err := github.Search(t.Context(), "gadget topic:mcp-server", 5); len(found) != 1 {
		t.Errorf("search: %v, %v", found, err)
	}
}

func TestRegistryPages(t *testing.T) {
	services, m := fake.New(t), hosttest.New(t)
	for i := range 200 {
		services.MCPRegistry.Add(upstream.ServerJSON{Name: fmt.Sprintf("com.example/db-%03d", i)}, "active")
	}
	registry := services.Clients(m).MCPRegistry
	for _, c := range []struct {
		text        string
		pages, want int
		complete    bool
	}{{"db-", 5, 200, true}, {"db-", 2, 200, false}, {"db-00", 1, 10, true}, {"nothing", 1, 0, true}} {
		if found, complete, err := registry.Search(t.Context(), c.text, c.pages); len(found) != c.want || complete != c.complete || err != nil {
			t.Errorf("%v: %d, %t, %v", c, len(found), complete, err)
		}
	}
	if listing, err := registry.Latest(t.Context(), "com.example/db-007"); err != nil || !listing.Active() {
		t.Errorf("got %+v, %v", listing, err)
	}
	if _, err := registry.Latest(t.Context(), "com.example/none"); !errors.Is(err, upstream.ErrNotFound) {
		t.Errorf("an unknown server: %v", err)
	}
	services.MCPRegistry.Fail("", 1, http.NotFound)
	if _, err := registry.Latest(t.Context(), "com.example/db-007"); err == nil || errors.Is(err, upstream.ErrNotFound) {
		t.Errorf("a wrong route: %v", err)
	}
}

func TestDirectoriesNeedAKey(t *testing.T) {
	services, m := fake.New(t), hosttest.New(t)
	services.PulseMCP.Add(upstream.ServerJSON{Name: "com.example/redis"}, "")
	services.Smithery.Add(upstream.SmitheryHit{QualifiedName: "redis"})
	if clients := services.Clients(m); clients.PulseMCP != nil || clients.Smithery != nil {
		t.Error("on without a key")
	}
	m.Environ = append(m.Environ, "PULSEMCP_API_KEY="+fake.APIKey, "SMITHERY_API_KEY="+fake.APIKey)
	listings, _, errPulse := services.Clients(m).PulseMCP.Search(t.Context(), "redis", 1)
	hits, errSmithery := services.Clients(m).Smithery.Search(t.Context(), "redis", 5)
	if len(listings) != 1 || len(hits) != 1 {
		t.Error(listings, errPulse, hits, errSmithery)
	}
}

func TestOSVBatchesAndPages(t *testing.T) {
	services := fake.New(t)
	for i := range 5 {
		services.OSV.Add(fmt.Sprintf(`{"id":"GHSA-%d"}`, i), "PyPI/a@1.0", "npm/last@1.0.0")
	}
	services.OSV.Add(`{"id":"GHSA-withdrawn","withdrawn":"2026-01-01T00:00:00Z"}`, "npm/b@1.0.0")
	queries := slices.Repeat([]upstream.Query{{Ecosystem: "npm", Name: "b", Version: "1.0.0"}}, 1001)
	queries[7], queries[1000].Name = upstream.Query{Ecosystem: "pypi", Name: "a", Version: "1.0"}, "last"
	osv := services.Clients(hosttest.New(t)).OSV
	for range 2 {
		for i, answer := range osv.Query(t.Context(), queries) {
			if want := map[int]int{7: 5, 1000: 5}[i]; len(answer.Records) != want || answer.Err != nil {
				t.Fatalf("query %d: %+v", i, answer)
			}
		}
	}
	if got := len(services.OSV.Requests("/vulns/")); got != 6 {
		t.Errorf("6 records were read %d times", got)
	}
	for _, body := range []string{`{}`, `{"results":[{}]}`, `{"results":[{},{},{}]}`} {
		services.OSV.Fail("querybatch", 1, fake.Body(body))
		wantError(t, osv.Query(t.Context(), queries[:2])[0].Err, "not in its format")
	}
	services.OSV.Fail("querybatch", fake.Always, fake.Body(`{"results":[{"next_page_token":"again"}]}`))
	wantError(t, osv.Query(t.Context(), queries[:1])[0].Err, "do not end")
}

func TestImageDigests(t *testing.T) {
	services := fake.New(t)
	digest, image := services.OCI.Push("acme/widget:1.0.0"), services.OCI.Host+"/acme/widget"
	oci := services.Clients(hosttest.New(t)).OCI
	for _, reference := range []string{image + ":1.0.0", image + "@" + digest} {
		if got, err := oci.Digest(t.Context(), reference); got != digest {
			t.Errorf("%s: %s, %v", reference, got, err)
		}
	}
	if slices.ContainsFunc(services.OCI.Requests("/manifests/"), func(r *http.Request) bool { return r.Method == http.MethodGet }) {
		t.Error("a look-up counted as a pull")
	}
	services.OCI.Fail("/manifests/", 1, fake.Status(200))
	if got, err := oci.Digest(t.Context(), image+":1.0.0"); got != digest {
		t.Errorf("without the header: %s, %v", got, err)
	}
	if _, err := oci.Digest(t.Context(), image+":2.0.0"); !errors.Is(err, upstream.ErrNotFound) {
		t.Errorf("an unknown tag: %v", err)
	}
	for _, c := range []struct {
		path  string
		fault http.HandlerFunc
		want  string
	}{
		{"/manifests/", fake.Status(401), "private or does not exist"},
		{"/manifests/", fake.Status(429, "Retry-After", "600"), "limits requests"},
		{"/token", fake.Status(404), "HTTP 404"},
		{"/v2/", fake.Status(500), "HTTP 500"},
	} {
		services.OCI.Heal()
		services.OCI.Fail(c.path, fake.Always, c.fault)
		_, err := services.Clients(hosttest.New(t)).OCI.Digest(t.Context(), image+":1.0.0")
		if wantError(t, err, c.want); errors.Is(err, upstream.ErrNotFound) {
			t.Errorf("%s reads as not found", c.want)
		}
	}
}
