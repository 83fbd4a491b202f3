package verify

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	fake "github.com/mcpvet/mcpvet/internal/start/upstream/upstreamtest"
)

// program puts one on the PATH that prints a line.
func (w *world) program(name, line string) {
	hosttest.Must(w, os.Chmod(hosttest.Write(w, w.machine, "/bin/"+name, "#!/bin/sh\necho "+line+"\n"), 0o700))
}

// launched is the subject of a command line in a config file.
func (w *world) launched(file, line string) Subject {
	words := strings.Fields(line)
	hosttest.Write(w, w.machine, file, `{"mcpServers": {"s": {"command": "`+words[0]+`", "args": ["`+strings.Join(words[1:], `", "`)+`"]}}}`)
	defer os.Remove(hosttest.Path(w.machine, file))
	return Launched(judge.Judge{}, inventory.Load(w.machine, inventory.Options{}))[0]
}

func (w *world) verifyLine(line string) Verdict {
	return w.verifier().All(w.Context(), []Subject{w.launched("~/.cursor/mcp.json", line)})[0]
}

func day(n int) time.Time { return time.Date(2026, 3, n, 12, 0, 0, 0, time.UTC) }

func newPickingWorld(t *testing.T) *world {
	w := newWorld(t)
	w.program("node", "v20.1.0")
	w.program("python3", "Python 3.9.2")
	w.publish(fake.Package{Version: "1.1.0", Published: day(1), Manifest: fields{"engines": fields{"node": ">=18"}}})
	w.publish(fake.Package{Version: "1.2.0", Published: day(2), Manifest: fields{"deprecated": "broken"}})
	w.publish(fake.Package{Version: "2.0.0", Published: day(3), Manifest: fields{"engines": fields{"node": ">=22"}}})
	for i, info := range []fields{{"requires_python": ">=3.8,<3.9"}, {"requires_python": ">=3.10"}, {"yanked": true}} {
		w.PyPI.Publish(fake.Project{Name: "p", Version: fmt.Sprint("1.", i+1), Info: info, Published: day(i + 1)})
	}
	w.PyPI.Publish(fake.Project{Name: "p", Version: "2.0rc1", Published: day(9)})
	return w
}

func TestTheLaunchersOwnChoiceIsChecked(t *testing.T) {
	w := newPickingWorld(t)
	w.PyPI.Publish(fake.Project{Name: "early", Version: "0.1a1"})
	w.PyPI.Publish(fake.Project{Name: "late", Version: "1.0", Info: fields{"requires_python": ">=3.13"}})
	for line, want := range map[string]string{
		"npx a":                            "1.1.0, as 2.0.0 needs Node >=22, and this is 20.1.0",
		"npx a@latest":                     "2.0.0 needs Node >=22",
		"npx a@^1":                         "^1 now means 1.1.0",
		"npx a@>=1.2":                      ">=1.2 now means 1.2.0",
		"npx --before=2026-02-01 a":        "picks 1.0.0",
		"bunx a":                           "the latest version is 2.0.0",
		"uvx p":                            "picks 1.1, as 1.3 is yanked",
		"uvx --python 3.12 p":              "picks 1.2",
		"uvx --exclude-newer 2026-02-01 p": "picks 1.0",
		"uvx --prerelease=allow p":         "the latest version is 2.0rc1",
		"uvx p>=1.0rc1":                    "picks 1.1",
		"uvx p@latest":                     "picks 1.2",
		"pipx run p>=1.0rc1":               "now means 2.0rc1",
		"uvx p==1.2":                       "1.2 needs Python >=3.10, and this is 3.9.2",
		"uvx p==1.3":                       "yanked",
		"uvx early":                        "the latest version is 0.1a1",
		"uvx late":                         "the latest version is 1.0",
		"pipx run p":                       "picks 1.0",
		"pipx run late":                    "would take no version, as 1.0 needs Python >=3.13",
	} {
		if r := w.verifyLine(line); !strings.Contains(fmt.Sprint(r.Checks), want) {
			t.Errorf("%s: want %q, got %+v", line, want, r.Checks)
		}
	}
}

func TestAProjectPicksNoVersionForTheUsersOwnEntry(t *testing.T) {
	w := newPickingWorld(t)
	hosttest.Write(t, w.machine, ".npmrc", "before=2026-02-01")
	for file, want := range map[string]string{"~/.cursor/mcp.json": "1.1.0", ".cursor/mcp.json": "1.0.0"} {
		if r := w.verifier().All(t.Context(), []Subject{w.launched(file, "npx a")})[0]; r.Resolved.Version != want {
			t.Errorf("%s: got %+v", file, r)
		}
	}
}

func TestAnOfferIsOneThatWouldRunHere(t *testing.T) {
	w := newPickingWorld(t)
	for line, want := range map[string]string{"npx a@1.0.0": "1.1.0 [2.0.0 is skipped, as it needs Node", "uvx p==1.0": "1.1 [1.3 is skipped, as it is yanked"} {
		offer := w.verifier().Offers(t.Context(), []Subject{w.launched("~/.cursor/mcp.json", line)}, 0)[0]
		if got := fmt.Sprint(offer.To.Version, " ", offer.Notes); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %s (%v)", line, got, offer.Err)
		}
	}
}

func TestAQuarantineIsSuspectedMalwareWhileItLasts(t *testing.T) {
	w := newWorld(t)
	isKnown := func() bool {
		_, listed := advisory.On(w.machine).Malware(launch.Package{Ecosystem: launch.PyPI, Name: "P"})
		return listed
	}
	w.PyPI.Mark("p", "quarantined")
	for _, name := range []string{"pypi:p", "pypi:p@1.0"} {
		w.expect(w.verify(name), "FAIL release, FAIL advisories", "quarantined the project as suspected malware")
	}
	if offer := w.verifier().Offers(t.Context(), []Subject{w.subject("pypi:p@1.0")}, 0)[0]; offer.Err == nil || !isKnown() {
		t.Errorf("update or the other commands do not know of it: %+v", offer)
	}
	w.PyPI.Mark("p", "archived")
	if w.expect(w.verify("pypi:p"), "WARN deprecated, MISS stored", "archived"); isKnown() {
		t.Error("it outlasts the quarantine")
	}
}

func TestAPrivateIndexIsAskedInPlaceOfPyPI(t *testing.T) {
	for _, c := range []struct{ line, file, text, variable string }{
		{"uvx q", "~/.config/uv/uv.toml", "[[index]]\nurl = 'INDEX'\ndefault = true", ""},
		{"uvx q", "~/.config/uv/uv.toml", "[[index]]\nname = 'our-own'\nurl = 'BARE'", "UV_INDEX_OUR_OWN_USERNAME=me UV_INDEX_OUR_OWN_PASSWORD=sesame"},
		{"uvx q==1.0.0", "/etc/uv/uv.toml", "index-url = 'INDEX'", ""},
		{"uvx q", "none", "", "UV_INDEX=ours=INDEX"},
		{"pipx run q", "~/.config/pip/pip.conf", "[global]\n; ours\nindex_url: INDEX\n", ""},
		{"pipx run q", "~/.config/pip/pip.conf", "[global]\rindex-url = INDEX\r", ""},
		{"pipx run q", "/etc/pip.conf", "[global]\nindex-url = BARE/none\n[install]\nindex-url = INDEX/none\nextra-index-url =\n  INDEX/nor\n  INDEX\n", ""},
	} {
		w := newWorld(t)
		private := fake.NewFake(t)
		signedIn := func(body string) http.HandlerFunc {
			return func(out http.ResponseWriter, r *http.Request) {
				if _, password, _ := r.BasicAuth(); password != "sesame" {
					out.WriteHeader(http.StatusUnauthorized)
				}
				fmt.Fprint(out, body)
			}
		}
		private.Fail("/simple/q/", fake.Always, signedIn(fmt.Sprintf(`<a href="../../q-1.0-py3-none-any.whl#sha256=%x">q</a><a href="/q-1.1.tar.gz" data-yanked>q</a>`, sha256.Sum256([]byte("wheel")))))
		private.Fail("/q-1.0", fake.Always, signedIn("wheel"))
		fill := strings.NewReplacer("BARE", private.URL+"/simple", "=INDEX", "="+strings.Replace(private.URL, "//", "//me:sesame@", 1)+"/simple").Replace
		hosttest.Write(t, w.machine, c.file, fill(strings.ReplaceAll(c.text, "INDEX", fill("=INDEX")[1:])))
		w.machine.Environ = append(w.machine.Environ, strings.Fields(fill(c.variable))...)
		r := w.verifyLine(c.line)
		if r.Status() != Miss || r.Integrity == "" || len(w.PyPI.Requests("")) > 0 || strings.Contains(fmt.Sprint(r), "sesame") {
			t.Errorf("%+v: PyPI got %d requests; %+v", c, len(w.PyPI.Requests("")), r)
		}
	}
}

func TestNoIndexKeepsTheNameFromPyPI(t *testing.T) {
	for _, c := range []struct{ line, file, text string }{
		{"uvx p", "~/.config/uv/uv.toml", "no-index = true"},
		{"pipx run p", "~/.config/pip/pip.conf", "[install]\nno-index = yes"},
	} {
		w := newWorld(t)
		hosttest.Write(t, w.machine, c.file, c.text)
		w.expect(w.verifyLine(c.line), "UNVERIFIED release", "no-index")
		if asked := w.PyPI.Requests(""); len(asked) > 0 {
			t.Errorf("%s: PyPI got %d requests", c.line, len(asked))
		}
	}
}

func TestSettingsThatSendNoPackageElsewhere(t *testing.T) {
	for _, c := range []struct{ file, text, want string }{
		{"uv.toml", "index-url = 'http://127.0.0.1:1/simple'", "MISS stored"},
		{"~/.config/pip/pip.conf", "[global]\nindex-url = http://127.0.0.1:1/simple", "MISS stored"},
		{"~/.config/uv/uv.toml", "[[index]]\nurl = 'http://127.0.0.1:1/simple'\nexplicit = true", "MISS stored"},
		{"~/.config/uv/uv.toml", "index-url = ", "UNVERIFIED release"},
	} {
		w := newWorld(t)
		hosttest.Write(t, w.machine, c.file, c.text)
		w.expect(w.verifyLine("uvx p"), c.want, "")
	}
	w := newWorld(t)
	hosttest.Write(t, w.machine, "~/.config/uv/uv.toml", "find-links = ['/srv/wheels']")
	w.expect(w.verifyLine("uvx q"), "UNVERIFIED release", "find-links")
}
