package upstream

import (
	"cmp"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"

	"github.com/mcpvet/mcpvet/internal/base/host"
)

func newHTTPClient(m host.Machine) *http.Client {
	return &http.Client{
		Transport: &http.Transport{
			Proxy:               Proxy(m),
			ForceAttemptHTTP2:   true,
			MaxIdleConnsPerHost: 32,
			IdleConnTimeout:     30 * time.Second,
		},
		CheckRedirect: checkRedirect,
	}
}

func checkRedirect(next *http.Request, via []*http.Request) error {
	switch {
	case len(via) > 5:
		return refusal("more than 5 redirects")
	case downgrades(via[len(via)-1].URL, next.URL):
		return refusal("it redirects from HTTPS to plain HTTP")
	case next.URL.Host != via[0].URL.Host:
		for _, private := range []string{"Authorization", "X-API-Key", "X-Tenant-ID", "Referer"} {
			next.Header.Del(private)
		}
	}
	return nil
}

func downgrades(from, to *url.URL) bool { return from.Scheme == "https" && to.Scheme != "https" }

func isLoopback(name string) bool {
	address, err := netip.ParseAddr(name)
	return name == "localhost" || err == nil && address.IsLoopback()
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
		if !strings.Contains(address, "://") {
			address = "http://" + address
		}
		proxy, err := url.Parse(address)
		if err != nil {
			return nil, refusal(strings.ToUpper(name) + " is not a URL")
		}
		return proxy, nil
	}
}
