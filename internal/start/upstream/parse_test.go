package upstream

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host"
)

func TestParseRepo(t *testing.T) {
	for want, spellings := range map[string][]string{
		"github.com/a/b": {
			"a/b", "github:a/b", "github.com/a/b", "git+https://github.com/a/b.git", "https://www.GitHub.com/a/b/tree/main/src",
			"git@github.com:a/b.git", "git+ssh://git@github.com/a/b.git#v1", "git+ssh://git@github.com:a/b.git", "git://github.com/a/b/",
			"https://github.com/good/repo/../../a/b",
		},
		"gitlab.com/a/b":  {"gitlab:a/b"},
		"example.com/a/b": {"https://github.com@example.com/a/b"},
		"":                {"", "a", "https://github.com/a", "https://example.com", "file:///a/b", "https://github.com/a/.git"},
	} {
		for _, text := range spellings {
			if repo, ok := ParseRepo(text); ok != (want != "") || ok && repo.String() != want {
				t.Errorf("ParseRepo(%q) = %v, %t", text, repo, ok)
			}
		}
	}
}

func TestRecordAffects(t *testing.T) {
	for _, c := range []struct{ id, affected, yes, no string }{
		{"GHSA-1", `"ranges":[{"events":[{"fixed":"2.0"},{"introduced":"0"},{"introduced":"3.0"}]}]`, "0.0.1a1 1.10 3.0.0 9", "2.0.0 2.9"},
		{"GHSA-2", `"ranges":[{"events":[{"introduced":"1.0"},{"last_affected":"1.2"}]}]`, "1.0 1.2.0", "0.9 1.2.post1"},
		{"GHSA-3", `"ranges":[{"events":[{"introduced":"1.0"},{"limit":"2.0"}]}]`, "1.5", "2.0"},
		{"GHSA-4", `"versions":["5.0"],"ranges":[{"type":"GIT","events":[{"introduced":"0"}]}]`, "5.0.0", "1.0"},
		{"MAL-1", `"versions":["2.1.1"],"ranges":[{"events":[{"introduced":"0"}]}]`, "2.1.1", "2.1.0 2.1.2"},
		{"MAL-2", `"ranges":[{"events":[{"introduced":"0"}]}]`, "1.0", ""},
	} {
		var record Record
		text := `{"id":"` + c.id + `","affected":[{"package":{"ecosystem":"PyPI","name":"A_b"},` + c.affected + `},
			{"package":{"ecosystem":"npm","name":"a-b"},"ranges":[{"events":[{"introduced":"0"}]}]}]}`
		if err := json.Unmarshal([]byte(text), &record); err != nil {
			t.Fatal(err)
		}
		for want, versions := range map[bool]string{true: c.yes, false: c.no} {
			for _, version := range strings.Fields(versions) {
				if record.Affects(Query{"pypi", "a-b", version}) != want {
					t.Errorf("%s affects %s: want %t", c.id, version, want)
				}
			}
		}
	}
}

func TestCVSS3(t *testing.T) {
	for vector, want := range map[string]string{
		"CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H": "critical",
		"CVSS:3.1/AV:N/AC:L/PR:N/UI:R/S:C/C:H/I:H/A:H": "critical",
		"CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:C/C:H/I:H/A:H": "critical",
		"CVSS:3.0/AV:N/AC:L/PR:N/UI:R/S:C/C:L/I:L/A:N": "medium",
		"CVSS:3.1/AV:L/AC:L/PR:L/UI:N/S:U/C:H/I:H/A:H": "high",
		"CVSS:3.1/AV:N/AC:H/PR:N/UI:N/S:U/C:L/I:N/A:N": "low",
		"CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:N/I:N/A:N": "low",
		"CVSS:3.1/AV:N": "",
		"CVSS:4.0/AV:N/AC:L/AT:N/PR:N/UI:N/VC:H/VI:H/VA:H/SC:N/SI:N/SA:N": "",
	} {
		if got := (Record{Scores: []Score{{vector}}}).Severity(); got != want {
			t.Errorf("%s: %q", vector, got)
		}
	}
}

func TestProxy(t *testing.T) {
	m := host.Machine{Environ: []string{"https_proxy=proxy.test:3128", "NO_PROXY=.inner.test, 10.0.0.0/8,one.test:8443 two.test"}}
	for address, proxied := range map[string]bool{
		"https://outer.test": true, "https://winner.test": true, "https://one.test": true,
		"http://outer.test": false, "https://a.inner.test": false, "https://10.1.2.3": false, "https://one.test:8443": false, "https://127.0.0.1": false,
		"https://inner.test": false, "https://two.test": false,
	} {
		parsed, _ := url.Parse(address)
		if proxy, err := Proxy(m)(&http.Request{URL: parsed}); err != nil || (proxy != nil) != proxied || proxied && proxy.String() != "http://proxy.test:3128" {
			t.Errorf("%s: %v, %v", address, proxy, err)
		}
	}
}

func TestBrokenProxyIsNotBypassed(t *testing.T) {
	for _, address := range []string{"proxy.test:port", "http://user:50%@proxy.test", "http://proxy.test:port"} {
		choose := Proxy(host.Machine{Environ: []string{"HTTPS_PROXY=" + address}})
		if proxy, err := choose(&http.Request{URL: &url.URL{Scheme: "https", Host: "outer.test"}}); err == nil || err.Error() != "HTTPS_PROXY is not a URL" {
			t.Errorf("%s: %v, %v", address, proxy, err)
		}
		if proxy, err := choose(&http.Request{URL: &url.URL{Scheme: "https", Host: "127.0.0.1"}}); proxy != nil || err != nil {
			t.Errorf("%s, for this machine: %v, %v", address, proxy, err)
		}
	}
}

func TestNoRedirectToPlainHTTP(t *testing.T) {
	from, to := &http.Request{URL: &url.URL{Scheme: "https"}}, &http.Request{URL: &url.URL{Scheme: "http"}}
	if checkRedirect(to, []*http.Request{from}) == nil || checkRedirect(from, []*http.Request{to}) != nil {
		t.Error("only the way down should be refused")
	}
}
