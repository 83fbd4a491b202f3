package upstream

import (
	"net/http"
	"net/url"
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
