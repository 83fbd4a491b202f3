package verify

import (
	"bytes"
	"crypto/sha1"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/target"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
	fake "github.com/mcpvet/mcpvet/internal/start/upstream/upstreamtest"
)

type fields = map[string]any

// world starts with a sound npm package "a" and PyPI project "p", each with a catalog entry of that name.
type world struct {
	*testing.T
	*fake.Services
	machine          host.Machine
	offline, noAudit bool
}

const source = "https://github.com/acme/a"

func newWorld(t *testing.T) *world {
	w := &world{T: t, Services: fake.New(t), machine: hosttest.New(t)}
	w.publish(fake.Package{})
	w.PyPI.Publish(fake.Project{Name: "p", Version: "1.0", Info: fields{"home_page": source}})
	hosttest.Write(t, w.machine, "db.json", `{"tools": [
		{"name": "a", "install_cmd": "npx -y a@1.0.0", "source_url": "`+source+`"},
		{"name": "p", "install_cmd": "uvx p==1.0", "source_url": "`+source+`"}]}`)
	return w
}

// publish fills in the name, version and repository of "a".
func (w *world) publish(p fake.Package) string {
	if p.Name == "" {
		p.Name = "a"
	}
	if p.Version == "" {
		p.Version = "1.0.0"
	}
	if p.Manifest == nil {
		p.Manifest = fields{}
	}
	if _, set := p.Manifest["repository"]; !set {
		p.Manifest["repository"] = "acme/a"
	}
	return w.NPM.Publish(p)
}

func (w *world) verifier() Verifier {
	c, err := catalog.Open(w.machine, "db.json")
	if err != nil {
		w.Fatal(err)
	}
	return Verifier{Services: w.Clients(w.machine), Catalog: c, Now: w.machine.Now, Offline: w.offline, NoAudit: w.noAudit}
}

// subject takes a target, or a command line.
func (w *world) subject(text string) Subject {
	if words := strings.Fields(text); len(words) > 1 {
		return OfPackage(*launch.Parse(words[0], words[1:]).Package)
	}
	t, err := target.Parse(text)
	if err != nil {
		w.Fatal(err)
	}
	s, err := Named(w.verifier().Catalog, t)
	if err != nil {
		w.Fatal(err)
	}
	return s
}

func (w *world) verify(text string) Verdict {
	return w.verifier().All(w.Context(), []Subject{w.subject(text)})[0]
}

func (w *world) update(text string) Verdict {
	results, err := w.verifier().Update(w.Context(), []Subject{w.subject(text)})
	if err != nil {
		w.Fatal(err)
	}
	return results[0]
}

func (w *world) stored() string {
	text, _ := os.ReadFile(hosttest.Path(w.machine, "db.json"))
	return string(text)
}

// expect compares the checks that are not OK, each as "STATUS name", and looks for text in any detail.
func (w *world) expect(r Verdict, want, text string) {
	w.Helper()
	var got []string
	for _, c := range r.Checks {
		if c.Status != OK {
			got = append(got, c.Status.String()+" "+c.Name)
		}
	}
	if strings.Join(got, ", ") != want || !slices.ContainsFunc(r.Checks, func(c Check) bool { return strings.Contains(c.Detail, text) }) {
		w.Errorf("%s: want %q with %q, got %+v", r.Label, want, text, r.Checks)
	}
}

func record(id, more string) string { return `{"id": "` + id + `", ` + more + `}` }

func affected(more string) string {
	return `"affected": [{"package": {"ecosystem": "npm", "name": "a"}, ` + more + `}]`
}

func below(fixed string) string {
	return affected(`"ranges": [{"type": "SEMVER", "events": [{"introduced": "0"}, {"fixed": "` + fixed + `"}]}]`)
}

const openRange = `"ranges": [{"type": "SEMVER", "events": [{"introduced": "0"}]}]`

func TestChecks(t *testing.T) {
	next := func(p fake.Package) func(*world) {
		return func(w *world) {
			p.Version = "1.1.0"
			w.publish(p)
		}
	}
	manifest := func(members fields) func(*world) { return next(fake.Package{Manifest: members}) }
	project := func(p fake.Project) func(*world) {
		return func(w *world) {
			p.Name, p.Version = "p", "1.0"
			if p.Info == nil {
				p.Info = fields{"home_page": source}
			}
			w.PyPI.Publish(p)
		}
	}
	const wheel = "p-1.0-py3-none-any.whl"
	for name, c := range map[string]struct {
		change             func(*world)
		target, want, text string
	}{
		"sound":        {func(*world) {}, "a", "", "matches the stored hash"},
		"latest":       {func(*world) {}, "npm:a", "", "the latest version is 1.0.0"},
		"a range":      {func(w *world) { w.publish(fake.Package{Version: "2.0.0"}) }, "npx a@^1", "", "^1 now means 1.0.0"},
		"new version":  {next(fake.Package{}), "npm:a", "MISS stored", ""},
		"young":        {next(fake.Package{Published: time.Date(2026, 12, 19, 0, 0, 0, 0, time.UTC)}), "npm:a", "MISS stored, NOTE age", "2026-12-19"},
		"deprecated":   {manifest(fields{"deprecated": "use b\x1b[2J"}), "npm:a@1.1.0", "WARN deprecated, MISS stored", `use b\`},
		"tampered":     {func(w *world) { w.NPM.Fail(".tgz", fake.Always, fake.Body("x")) }, "a", "FAIL stored, FAIL integrity, WARN hooks", ""},
		"re-published": {func(w *world) { w.publish(fake.Package{Files: map[string]string{"x": "y"}}) }, "a", "FAIL stored", ""},
		"re-published, no tarball": {func(w *world) {
			w.publish(fake.Package{Files: map[string]string{"x": "y"}})
			w.NPM.Fail(".tgz", fake.Always, fake.Status(500))
		}, "a", "FAIL stored, UNVERIFIED integrity", ""},
		"tarball cut off":      {func(w *world) { w.NPM.Fail(".tgz", fake.Always, fake.CutOff) }, "a", "UNVERIFIED integrity", "cut off"},
		"tarball cut off once": {func(w *world) { w.NPM.Fail(".tgz", 1, fake.CutOff) }, "a", "", ""},
		"no hash":              {func(w *world) { w.publish(fake.Package{Dist: fields{"integrity": ""}}) }, "a", "UNVERIFIED integrity", "no hash"},
		"only SHA-1": {func(w *world) {
			sum := sha1.Sum(fake.Tarball(w, map[string]string{"package.json": `{"name":"a","repository":"acme/a","version":"1.0.0"}`}))
			w.publish(fake.Package{Dist: fields{"integrity": "", "shasum": fmt.Sprintf("%x", sum)}})
		}, "a", "NOTE integrity", "SHA-1"},

		"postinstall":       {manifest(fields{"scripts": fields{"postinstall": "node x.js", "test": "t"}}), "npm:a", "HOOK hooks, MISS stored", "postinstall runs: node x.js"},
		"hidden hook":       {next(fake.Package{Files: map[string]string{"./package.json": `{"scripts": {"preinstall": "x"}, "Scripts": {}}`}}), "npm:a", "HOOK hooks, MISS stored", "does not show"},
		"native":            {next(fake.Package{Files: map[string]string{"binding.gyp": "{}"}}), "npm:a", "HOOK hooks, MISS stored", "native build"},
		"a nested manifest": {next(fake.Package{Files: map[string]string{"test/package.json": `{"scripts": {"install": "x"}}`}}), "npm:a", "MISS stored", ""},

		"signed":    {func(w *world) { w.NPM.Sign(); w.publish(fake.Package{}) }, "a", "", "signed by the registry"},
		"unsigned":  {func(w *world) { w.NPM.Sign() }, "a", "FAIL signature", ""},
		"keys down": {func(w *world) { w.NPM.Fail("keys", fake.Always, fake.Status(500)) }, "a", "UNVERIFIED signature", ""},

		"no repository":    {manifest(fields{"repository": nil}), "npm:a", "MISS stored, NOTE source", ""},
		"wrong repository": {manifest(fields{"repository": "acme/a-fork"}), "npm:a", "FAIL source, MISS stored", "acme/a-fork"},
		"wrong host":       {manifest(fields{"repository": "gitlab:acme/a"}), "npm:a", "FAIL source, MISS stored", ""},
		"two repositories": {func(w *world) {
			manifest(fields{"repository": "acme/b"})(w)
			w.GitHub.Add(fake.Repo{Name: "acme/a"})
			w.GitHub.Add(fake.Repo{Name: "acme/b"})
		}, "npm:a", "FAIL source, MISS stored", ""},
		"renamed": {func(w *world) {
			manifest(fields{"repository": "acme/b"})(w)
			w.GitHub.Add(fake.Repo{Name: "acme/b", FormerName: "acme/a"})
		}, "npm:a", "MISS stored, NOTE source", "GitHub confirms"},
		"GitHub down": {func(w *world) {
			manifest(fields{"repository": "acme/b"})(w)
			w.GitHub.Fail("", fake.Always, fake.RateLimit(w.machine.Now().Add(time.Hour)))
		}, "npm:a", "UNVERIFIED source, MISS stored", ""},

		"never existed":     {func(*world) {}, "npm:b", "FAIL release", "no such"},
		"no version":        {func(*world) {}, "npm:a@9.0.0", "FAIL release", "no version 9.0.0"},
		"unpublished":       {func(w *world) { w.NPM.Unpublish("a", "") }, "a", "FAIL release", "package was unpublished"},
		"version withdrawn": {func(w *world) { next(fake.Package{})(w); w.NPM.Unpublish("a", "1.0.0") }, "a", "FAIL release", "1.0.0 was unpublished"},
		"held": {func(w *world) {
			w.publish(fake.Package{Version: "0.0.1-security", Manifest: fields{"description": "security holding package"}})
		}, "npm:a", "FAIL release", "holds this name"},
		"a version that is a flag": {func(w *world) { w.publish(fake.Package{Version: "--call=x"}) }, "npm:a", "UNVERIFIED release", "no version"},
		"registry down":            {func(w *world) { w.NPM.Fail("", fake.Always, fake.Status(500)) }, "a", "UNVERIFIED release", "HTTP 500"},
		"project's registry": {func(w *world) {
			hosttest.Write(w, w.machine, ".npmrc", "@s:registry="+w.NPM.URL)
			w.publish(fake.Package{Name: "@s/a"})
		},
			"npm:@s/a", "WARN registry, MISS stored", ""},

		"OSV down":    {func(w *world) { w.OSV.Fail("", fake.Always, fake.Status(429)) }, "a", "UNVERIFIED advisories", "limits requests"},
		"OSV unasked": {func(w *world) { w.OSV.Fail("", fake.Always, fake.Status(500)); w.noAudit = true }, "a", "", "OSV was not asked"},
		"three flaws, two of them one": {func(w *world) {
			w.OSV.Add(record("GHSA-1", `"aliases": ["CVE-1"], `+below("1.0.1")), "npm/a@1.0.0")
			w.OSV.Add(record("CVE-1", `"database_specific": {"severity": "HIGH"}, `+below("1.0.1")), "npm/a@1.0.0")
			w.OSV.Add(record("GHSA-2", below("1.2.0")), "npm/a@1.0.0")
		}, "a", "CVE advisories, CVE advisories, NOTE remedy", "1.2.0 is the lowest"},
		"a fix that was never published": {func(w *world) {
			w.OSV.Add(record("GHSA-1", below("1.0.1")), "npm/a@1.0.0")
			next(fake.Package{})(w)
		}, "a", "CVE advisories, NOTE remedy", "1.1.0 is the lowest"},
		"listed malware": {func(w *world) {
			w.OSV.Add(record("MAL-1", affected(`"versions": ["1.0.0"], `+openRange)), "npm/a@1.0.0")
		}, "a", "FAIL advisories", "MAL-1 (malware)"},
		"malware with a list and an open range": {func(w *world) {
			w.OSV.Add(record("MAL-1", affected(`"versions": ["0.9.0"], `+openRange)), "npm/a@1.0.0")
		}, "a", "FAIL advisories", "MAL-1 (malware)"},
		"a genuine package under an open range": {func(w *world) {
			w.publish(fake.Package{Name: "@browserbasehq/mcp", Version: "2.2.0"})
			w.OSV.Add(record("MAL-2025-191195", strings.Replace(affected(`"versions": ["2.1.1"], `+openRange), `"a"`, `"@browserbasehq/mcp"`, 1)), "npm/@browserbasehq/mcp@2.2.0")
		}, "npm:@browserbasehq/mcp@2.2.0", "WARN advisories, MISS stored", "only by an open range"},
		"critical in CVSS 4": {func(w *world) {
			w.OSV.Add(record("GHSA-1", `"severity": [{"type": "CVSS_V4", "score": "CVSS:4.0/AV:N/AC:L/AT:N/PR:N/UI:N/VC:H/VI:H/VA:H/SC:N/SI:N/SA:N"}], `+affected(openRange)), "npm/a@1.0.0")
		}, "a", "CVE advisories", "GHSA-1 (critical)"},
		"malware by range": {func(w *world) { w.OSV.Add(record("MAL-1", affected(openRange)), "npm/a@1.0.0") }, "a", "FAIL advisories", ""},
		"malware whose record is down": {func(w *world) {
			w.OSV.Add(record("MAL-1", affected(openRange)), "npm/a@1.0.0")
			w.OSV.Fail("vulns", fake.Always, http.NotFound)
		}, "a", "FAIL advisories, UNVERIFIED advisories", ""},
		"embedded malware":       {func(*world) {}, "npm:mcp-server-git", "FAIL advisories", "MAL-2026-5478"},
		"embedded flaw, offline": {func(w *world) { w.offline = true }, "npm:mcp-remote@0.1.15", "CVE advisories, MISS stored, NOTE remedy", "0.1.16"},
		"offline":                {func(w *world) { w.offline = true }, "a", "NOTE stored", "offline"},

		"PyPI sound":    {func(*world) {}, "p", "", "1 of 1"},
		"PyPI range":    {func(w *world) { w.PyPI.Publish(fake.Project{Name: "p", Version: "2.0"}) }, "uvx P<2", "", "now means 1.0"},
		"PyPI gone":     {func(*world) {}, "pypi:p@3.0", "FAIL release", ""},
		"PyPI tampered": {func(w *world) { w.PyPI.Fail("/files/", fake.Always, fake.Body("x")) }, "p", "FAIL integrity", ""},
		"PyPI replaced": {project(fake.Project{Files: map[string]string{wheel: "x"}}), "p", "FAIL stored", ""},
		"PyPI added":    {project(fake.Project{Files: map[string]string{wheel: "the bytes of " + wheel, "late.whl": "x"}}), "p", "MISS stored", "late.whl"},
		"PyPI yanked":   {project(fake.Project{Info: fields{"yanked": true, "yanked_reason": "broken", "home_page": source}}), "p", "WARN deprecated", "broken"},
		"PyPI source":   {project(fake.Project{Info: fields{"project_urls": fields{"Repository": source + "x"}}}), "p", "FAIL source", ""},
		"PyPI no wheel": {func(w *world) {
			w.PyPI.Publish(fake.Project{Name: "q", Version: "1", Files: map[string]string{"q-1.tar.gz": "x"}})
		}, "pypi:q", "HOOK hooks, MISS stored, NOTE source", ""},

		"a URL": {func(*world) {}, "https://example.com/mcp", "SKIP release", ""},
		"git":   {func(*world) {}, "npx github:acme/a", "SKIP release", "git"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.update("a")
			w.update("p")
			stored := w.stored()
			c.change(w)
			r := w.verify(c.target)
			w.expect(r, c.want, c.text)
			if r.Failed(false) || r.Incomplete() {
				if w.update(c.target); w.stored() != stored && !strings.Contains(name, "withdrawn") {
					t.Errorf("an update stored:\n%s", w.stored())
				}
			}
		})
	}
}

func TestMalwareIsNotDownloaded(t *testing.T) {
	w := newWorld(t)
	w.OSV.Add(record("MAL-1", affected(openRange)), "npm/a@1.0.0")
	w.publish(fake.Package{Name: "mcp-echarts", Version: "0.8.1"})
	for _, name := range []string{"a", "npm:mcp-echarts"} {
		w.expect(w.verify(name), "FAIL advisories", "malware")
	}
	if got := w.NPM.Requests(".tgz"); len(got) > 0 {
		t.Errorf("downloaded %s", got[0].URL)
	}
}

func TestOfflineAsksNobody(t *testing.T) {
	w := newWorld(t)
	w.offline = true
	for _, name := range []string{"a", "p", "npm:a", "oci:" + w.OCI.Host + "/a"} {
		w.verify(name)
	}
	if got := slices.Concat(w.NPM.Requests(""), w.PyPI.Requests(""), w.OSV.Requests(""), w.OCI.Requests("")); len(got) > 0 {
		t.Errorf("asked for %s", got[0].URL)
	}
}

func TestUpdate(t *testing.T) {
	w := newWorld(t)
	w.expect(w.verify("a"), "MISS stored", "")
	w.expect(w.update("a"), "NOTE update", "stored the hash of 1.0.0")
	w.expect(w.update("a"), "", "")

	hash := w.publish(fake.Package{Version: "1.1.0"})
	w.expect(w.update("a"), "NOTE update", "from 1.0.0 to 1.1.0")
	e, _ := w.verifier().Catalog.Get("a")
	if want := (catalog.Release{InstallCmd: "npx -y a@1.1.0", Version: "1.1.0", Integrity: hash, Trust: catalog.Verified}); e.Release != want {
		t.Errorf("got %+v", e.Release)
	}

	w.publish(fake.Package{Version: "1.0.0", Files: map[string]string{"x": "y"}, Published: time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)})
	w.expect(w.update("npm:a@1.0.0"), "FAIL stored, NOTE update", "nothing was stored")
	w.expect(w.update("a"), "", "1.1.0 is published")

	w.publish(fake.Package{Version: "1.1.0", Files: map[string]string{"x": "y"}})
	w.publish(fake.Package{Version: "1.2.0"})
	w.expect(w.update("a"), "FAIL stored, MISS stored, NOTE update", "1.1.0 is not what it was")

	w.PyPI.Publish(fake.Project{Name: "p", Version: "1.1", Info: fields{"home_page": source}})
	w.expect(w.update("p"), "NOTE update", "from 1.0 to 1.1")
	w.publish(fake.Package{Name: "b"})
	w.expect(w.update("npm:b"), "NOTE update", "")
	w.expect(w.verify("npm:b@1.0.0"), "", "matches the stored hash")
}

func TestUpdatingAnEntrysOwnVersionDoesNotMoveIt(t *testing.T) {
	w := newWorld(t)
	w.publish(fake.Package{Version: "1.1.0"})
	w.update("npm:a@1.0.0")
	if e, _ := w.verifier().Catalog.Get("a"); e.Version != "1.0.0" || e.Trust != catalog.Verified {
		t.Errorf("got %+v", e.Release)
	}
}

func TestLaunched(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	m := hosttest.New(t)
	hosttest.Write(t, m, "~/.cursor/mcp.json", "{")
	hosttest.Write(t, m, "~/.codex/config.toml", `[mcp_servers]
off = {command = "npx", args = ["off"], enabled = false}
one = {command = "uvx", args = ["--with", "extra==2.0", "p==1.0"]}
two = {command = "uvx", args = ["p@1.0"]}
web = {url = "https://example.com/mcp"}`)
	c, err := catalog.Open(m, "")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, r := range (Verifier{Services: upstream.New(m, upstream.Options{}), Catalog: c, Offline: true}).All(t.Context(), Launched(judge.Judge{}, inventory.Load(m, inventory.Options{}))) {
		got = append(got, fmt.Sprint(r.Status(), " ", r.Label, " ", r.UsedBy))
	}
	want := []string{
		"UNVERIFIED ~/.cursor/mcp.json [cursor]", "MISS pypi:p@1.0 [one (codex) two (codex)]",
		"MISS pypi:extra@2.0 [one (codex)]", "SKIP https://example.com/mcp [web (codex)]",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestImages(t *testing.T) {
	w := newWorld(t)
	image := "oci:" + w.OCI.Host + "/acme/a"
	first := w.OCI.Push("acme/a:1.0.0")
	w.OCI.Push("acme/a:latest")
	r := w.verify(image + ":1.0.0")
	if w.expect(r, "WARN pin", first); r.Resolved.String() != image+":1.0.0@"+first {
		t.Errorf("resolved %s", r.Resolved)
	}
	w.expect(w.verify(image+"@"+first), "", "pinned")
	w.expect(w.verify(image+":1.0.0@"+first), "", "still has")
	w.expect(w.verify(image+"@sha256:"+strings.Repeat("0", 64)), "FAIL release", "")
	w.update(image)
	w.update(image + ":1.0.0")

	second, latest := w.OCI.Push("acme/a:1.0.0"), w.OCI.Push("acme/a:latest")
	w.expect(w.verify(image+":1.0.0@"+first), "NOTE tag", second)
	w.expect(w.update(image+":1.0.0"), "FAIL stored, WARN pin, NOTE update", "")
	w.expect(w.verify(image), "WARN pin, NOTE stored", "has moved")

	hosttest.Write(t, w.machine, "db.json", `{"tools": [{"name": "i", "install_cmd": "docker run -i `+image[4:]+` stdio"}]}`)
	w.expect(w.update("i"), "NOTE update", "")
	if w.expect(w.verify("i"), "", "pinned"); !strings.Contains(w.stored(), "@"+latest+" stdio") {
		t.Errorf("stored:\n%s", w.stored())
	}
	w.OCI.Fail("", fake.Always, fake.Status(503))
	w.expect(w.verify("i"), "UNVERIFIED release", "503")
}

func TestManySubjectsShareOneBatch(t *testing.T) {
	w := newWorld(t)
	var subjects []Subject
	for i := range 50 {
		w.publish(fake.Package{Name: fmt.Sprint("n", i)})
		subjects = append(subjects, w.subject(fmt.Sprint("npm:n", i)))
	}
	w.OSV.Add(record("GHSA-1", below("2.0.0")), "npm/n37@1.0.0")
	for i, r := range w.verifier().All(t.Context(), subjects) {
		if r.Resolved.Name != fmt.Sprint("n", i) || (r.Status() == CVE) != (i == 37) {
			t.Errorf("result %d is %+v", i, r)
		}
	}
	if batches, keys := len(w.OSV.Requests("querybatch")), len(w.NPM.Requests("keys")); batches != 1 || keys != 1 {
		t.Errorf("%d batches, %d requests for keys", batches, keys)
	}
}

func TestFailed(t *testing.T) {
	for check, want := range map[Check][2]bool{
		{Status: Miss}: {}, {Status: Unverified}: {}, {Status: CVE, Severity: "low"}: {},
		{Status: Hook}: {false, true}, {Status: Warn}: {false, true}, {Status: Skip}: {false, true},
		{Status: CVE, Severity: "medium"}: {false, true}, {Status: CVE}: {false, true},
		{Status: CVE, Severity: "high"}: {true, true}, {Status: Fail}: {true, true},
	} {
		if r := (Verdict{Checks: []Check{check}}); [2]bool{r.Failed(false), r.Failed(true)} != want {
			t.Errorf("%+v: want %v", check, want)
		}
	}
}

func TestAWeakHashCannotVouch(t *testing.T) {
	sums := newHasher(parseDigests("sha1-00 sha512-00"))
	claimed := claimedDigests(upstream.NPMRelease{Integrity: fmt.Sprintf("sha1-%x %s", sha1.Sum(nil), fake.Integrity([]byte("other")))})
	if agree(claimed, sums.digests()) || !agree(parseDigests(fake.Integrity(nil)), sums.digests()) {
		t.Error("only the SHA-512 should count")
	}
}

func FuzzReadTarball(f *testing.F) {
	f.Add(fake.Tarball(f, map[string]string{"package.json": `{"scripts": {"install": "x"}}`}))
	f.Fuzz(func(t *testing.T, data []byte) {
		if got := readTarball(bytes.NewReader(data)); got.problem == "" && len(data) < 20 {
			t.Errorf("%d bytes passed for a package", len(data))
		}
	})
}

func TestNothingHidesBehindTheEndOfAnArchive(t *testing.T) {
	first := fake.Tarball(t, map[string]string{"package.json": "{}"})
	second := fake.Tarball(t, map[string]string{"package.json": `{"scripts": {"install": "x"}}`})
	if alone, joined := readTarball(bytes.NewReader(first)), readTarball(bytes.NewReader(slices.Concat(first, second))); alone.problem != "" || joined.problem == "" {
		t.Errorf("alone: %v; joined: %v", alone.problem, joined.problem)
	}
}
