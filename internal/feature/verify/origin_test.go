package verify

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	fake "github.com/mcpvet/mcpvet/internal/start/upstream/upstreamtest"
)

func TestWhatNeedsALoginIsNotGone(t *testing.T) {
	for name, c := range map[string]struct {
		whoami, document   int
		target, want, text string
	}{
		"not signed in":           {401, 404, "npm:@corp/a", "UNVERIFIED release", "npm login"},
		"signed in":               {200, 404, "npm:@corp/a", "FAIL release", "no such package"},
		"a registry of no logins": {404, 404, "npm:@corp/a", "FAIL release", "no such package"},
		"no telling":              {500, 404, "npm:@corp/a", "UNVERIFIED release", "500"},
		"an open refusal":         {200, 403, "npm:b", "UNVERIFIED release", "npm login"},
		"no scope":                {401, 404, "npm:b", "FAIL release", "no such package"},
		"known to be public":      {401, 404, "npm:@modelcontextprotocol/server-memory", "FAIL release", "no such package"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.NPM.Fail("whoami", fake.Always, fake.Status(c.whoami))
			w.NPM.Fail("", fake.Always, fake.Status(c.document))
			w.expect(w.verify(c.target), c.want, c.text)
		})
	}
}

func TestEveryRequestToTheRegistryHasTheLogin(t *testing.T) {
	w := newWorld(t)
	npmrc := strings.TrimPrefix(w.NPM.URL, "http:") + "/:_authToken=sesame"
	hosttest.Write(t, w.machine, ".npmrc", npmrc)
	w.expect(w.verify("npm:@corp/a"), "UNVERIFIED release", "npm login")

	hosttest.Write(t, w.machine, "~/.npmrc", npmrc)
	w.expect(w.verify("a"), "MISS stored", "")
	logins := func(requests []*http.Request) (all []string) {
		for _, r := range requests {
			all = append(all, r.Header.Get("Authorization"))
		}
		return all
	}
	// First without it, then the document, the keys and the tarball.
	if got := fmt.Sprintf("%q %q", logins(w.NPM.Requests("")), logins(w.OSV.Requests(""))); got != `["" "Bearer sesame" "Bearer sesame" "Bearer sesame"] [""]` {
		t.Errorf("got %s", got)
	}
}

func TestWhatAnEntryDecidesItself(t *testing.T) {
	const other = "https://me:hunter2@corp.example/x"
	for entry, want := range map[string]string{
		`"npx", "args": ["--registry", "OTHER", "b"]`:                      "SKIP registry",
		`"npx", "args": ["--@s:registry=OTHER", "@s/b"]`:                   "SKIP registry",
		`"npx", "args": ["a"], "env": {"NPM_CONFIG_REGISTRY": "OTHER"}`:    "SKIP registry",
		`"env", "args": ["npm_config_registry=OTHER", "npx", "a"]`:         "SKIP registry",
		`"uvx", "args": ["--index-url", "OTHER", "q"]`:                     "SKIP registry",
		`"uvx", "args": ["-i", "OTHER", "q"]`:                              "SKIP registry",
		`"uvx", "args": ["q"], "env": {"UV_INDEX": "OTHER"}`:               "SKIP registry",
		`"pipx", "args": ["run", "--pip-args=--index-url OTHER", "q"]`:     "SKIP registry",
		`"npx", "args": ["--registry", "OTHER", "mcp-server-git"]`:         "FAIL advisories",
		`"npx", "args": ["--registry", "NPM/", "a"]`:                       "MISS stored",
		`"npx", "args": ["a", "--registry", "OTHER"]`:                      "MISS stored",
		`"npx", "args": ["a"], "env": {"npm_config_@s:registry": "OTHER"}`: "MISS stored",
		`"uvx", "args": ["--index-url", "PYPI/simple", "p"]`:               "MISS stored",
		`"npx", "args": ["a@${env:VERSION}"]`:                              "SKIP release",
		`"uvx", "args": ["p==${env:VERSION}"]`:                             "SKIP release",
	} {
		w := newWorld(t)
		filled := strings.NewReplacer("OTHER", other, "NPM/", w.NPM.URL+"/", "PYPI/", w.PyPI.URL+"/").Replace(entry)
		hosttest.Write(t, w.machine, "~/.cursor/mcp.json", `{"mcpServers": {"s": {"command": `+filled+`}}}`)
		r := w.verifier().All(t.Context(), Launched(judge.Judge{}, inventory.Load(w.machine, inventory.Options{})))[0]
		if w.expect(r, want, ""); strings.Contains(fmt.Sprint(r), "hunter2") {
			t.Errorf("%s: got %v", entry, r)
		}
	}
}

func TestOnePackageFromTwoRegistriesIsTwoSubjects(t *testing.T) {
	w := newWorld(t)
	hosttest.Write(t, w.machine, "~/.cursor/mcp.json", `{"mcpServers": {
		"one": {"command": "npx", "args": ["a"]}, "two": {"command": "npx", "args": ["--registry=https://corp.example", "a"]}}}`)
	results := w.verifier().All(t.Context(), Launched(judge.Judge{}, inventory.Load(w.machine, inventory.Options{})))
	if len(results) != 2 || results[0].Status() != Miss || results[1].Status() != Skip {
		t.Errorf("got %+v", results)
	}
}

func TestAStoredHashCountsHoweverItsEntryIsWritten(t *testing.T) {
	zeros := strings.Repeat("0", 64)
	for row, want := range map[string]string{
		`"npx a@v1.0.0", "version": "v1.0.0", "pkg_integrity": "sha256-` + zeros + `"`: "FAIL stored, NOTE update",
		`"uvx p==1.0.0", "pkg_integrity": "sha256-` + zeros + `"`:                      "FAIL stored, NOTE update",
		`"docker run HOST/i:1.0.0", "pkg_integrity": "sha256:` + zeros + `"`:           "FAIL stored, NOTE update",
	} {
		w := newWorld(t)
		w.OCI.Push("i:1.0.0")
		w.PyPI.Fail("/1.0.0/", fake.Always, fake.Status(301, "Location", "/pypi/p/1.0/json"))
		text := `{"tools": [{"name": "e", "install_cmd": ` + strings.Replace(row, "HOST", w.OCI.Host, 1) + `}]}`
		hosttest.Write(t, w.machine, "db.json", text)
		if r := w.verify("e"); r.Checks[0].Name != "stored" || r.Status() != Fail {
			t.Errorf("%s: got %+v", row, r)
		}
		if w.expect(w.update("e"), want, ""); w.stored() != text {
			t.Errorf("%s: stored\n%s", row, w.stored())
		}
	}
}

func TestAnEntryThatRunsAnotherVersion(t *testing.T) {
	w := newWorld(t)
	hosttest.Write(t, w.machine, "db.json", `{"tools": [{"name": "a", "install_cmd": "npx a@2.0.0", "version": "1.0.0"}]}`)
	w.expect(w.verify("a"), "WARN pin, MISS stored", "runs 2.0.0")
	w.expect(w.verify("npm:a@v1.0.0"), "MISS stored", "1.0.0 is published")
}
