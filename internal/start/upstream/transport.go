package upstream

import (
	"cmp"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
)

func newHTTPClient(m host.Machine) *http.Client {
	return &http.Client{
		Transport: &http.Transport{
			Proxy:               Proxy(m),
			ForceAttemptHTTP2:   true,
			MaxIdleConnsPerHost: 16,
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

// Proxy chooses each request's proxy by the machine's variables.
func Proxy(m host.Machine) func(*http.Request) (*url.URL, error) {
	return func(r *http.Request) (*url.URL, error) { return proxyFor(m, r.URL) }
}

// proxyFor follows the usual variables. net/http would read them from the process, not from the machine.
func proxyFor(m host.Machine, address *url.URL) (*url.URL, error) {
	variable := func(name string) string { return cmp.Or(m.Getenv(strings.ToUpper(name)), m.Getenv(name)) }
	proxy := variable(address.Scheme + "_proxy")
	if proxy == "" || isLoopback(address.Hostname()) || exempt(variable("no_proxy"), address) {
		return nil, nil
	}
	if !strings.Contains(proxy, "://") {
		proxy = "http://" + proxy
	}
	parsed, err := url.Parse(proxy)
	if err != nil {
		return nil, refusal(strings.ToUpper(address.Scheme) + "_PROXY is not a URL")
	}
	return parsed, nil
}

// exempt reads NO_PROXY: a list of *, domains, addresses and address ranges, with optional ports.
func exempt(list string, address *url.URL) bool {
	name, port := strings.ToLower(address.Hostname()), address.Port()
	if port == "" {
		port = "80"
		if address.Scheme == "https" {
			port = "443"
		}
	}
	ip, _ := netip.ParseAddr(name)
	for _, item := range strings.Fields(strings.ReplaceAll(strings.ToLower(list), ",", " ")) {
		if addresses, err := netip.ParsePrefix(item); item == "*" || err == nil && addresses.Contains(ip) {
			return true
		}
		if itemName, itemPort, err := net.SplitHostPort(item); err == nil && itemPort == port {
			item = itemName
		}
		if domain := strings.TrimLeft(item, "*."); name == domain || strings.HasSuffix(name, "."+domain) {
			return true
		}
	}
	return false
}
