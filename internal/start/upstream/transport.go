package upstream

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"

	"github.com/mcpvet/mcpvet/internal/base/host"
)

// A way is how one of the user's programs reaches its registries.
type way struct {
	// client is nil where that is as for every other service.
	client *http.Client
	// projectFile is set if the project had a part in it, and isExposed if the project could then read what is sent.
	projectFile            string
	isExposed, isUnchecked bool
}

// clientSettings take the place of the machine's variables, where they are set.
type clientSettings struct {
	proxy, exempt string
	// certificates are the only authorities to trust, in PEM.
	certificates []byte
	isUnchecked  bool
}

func newHTTPClient(m host.Machine, settings clientSettings) *http.Client {
	trust := &tls.Config{RootCAs: Roots(m)(), InsecureSkipVerify: settings.isUnchecked}
	if pool := x509.NewCertPool(); pool.AppendCertsFromPEM(settings.certificates) {
		trust.RootCAs = pool
	}
	return &http.Client{
		Transport: &http.Transport{
			Proxy:               settings.proxyOn(m),
			TLSClientConfig:     trust,
			ForceAttemptHTTP2:   true,
			MaxIdleConnsPerHost: 32,
			IdleConnTimeout:     30 * time.Second,
		},
		CheckRedirect: checkRedirect,
	}
}

// proxyOn sends even loopback through a proxy that a settings file names, as npm and pip do.
func (s clientSettings) proxyOn(m host.Machine) func(*http.Request) (*url.URL, error) {
	usual, exempt := Proxy(m), s.exempt
	if s.proxy != "" {
		exempt = cmp.Or(exempt, m.Getenv("NO_PROXY"), m.Getenv("no_proxy"))
	}
	domains := strings.Fields(strings.ReplaceAll(exempt, ",", " "))
	return func(r *http.Request) (*url.URL, error) {
		switch name := "." + r.URL.Hostname(); {
		case slices.ContainsFunc(domains, func(domain string) bool { return strings.HasSuffix(name, "."+strings.Trim(domain, ".")) }):
			return nil, nil
		case s.proxy == "":
			return usual(r)
		}
		return parseProxy(s.proxy, "the proxy in its settings")
	}
}

func parseProxy(address, source string) (*url.URL, error) {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	proxy, err := url.Parse(address)
	if err != nil {
		return nil, refusal(source + " is not a URL")
	}
	return proxy, nil
}

func checkRedirect(next *http.Request, via []*http.Request) error {
	switch {
	case len(via) > 5:
		return refusal("more than 5 redirects")
	case host.Downgrades(via[len(via)-1].URL, next.URL):
		return refusal("it redirects from HTTPS to plain HTTP")
	case next.URL.Host != via[0].URL.Host:
		for _, private := range []string{"Authorization", "X-API-Key", "X-Tenant-ID", "Referer"} {
			next.Header.Del(private)
		}
	}
	return nil
}

// Proxy chooses each request's proxy by the machine's variables. net/http would read those of the process.
func Proxy(m host.Machine) func(*http.Request) (*url.URL, error) {
	variable := func(name string) string { return cmp.Or(m.Getenv(strings.ToUpper(name)), m.Getenv(name)) }
	// As for curl, spaces separate too, and .example.com includes example.com.
	exempt := strings.NewReplacer(",*.", ",", ",.", ",").Replace("," + strings.Join(strings.Fields(variable("no_proxy")), ","))
	// The library is asked only whether a proxy applies: given a broken address, it would connect directly.
	applies := (&httpproxy.Config{HTTPProxy: "any", HTTPSProxy: "any", NoProxy: exempt}).ProxyFunc()
	return func(r *http.Request) (*url.URL, error) {
		name := r.URL.Scheme + "_proxy"
		address := variable(name)
		if due, _ := applies(r.URL); due == nil || address == "" {
			return nil, nil
		}
		return parseProxy(address, strings.ToUpper(name))
	}
}
