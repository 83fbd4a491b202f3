package oauth

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"sync"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

const (
	longestRequest = 30 * time.Second
	mostRedirects  = 5
	largestAnswer  = 1 << 20
)

// A network is the way out. Tests put their own in its place.
type network struct {
	lookup    func(ctx context.Context, network, name string) ([]netip.Addr, error)
	dial      func(ctx context.Context, network, address string) (net.Conn, error)
	proxy     func(*http.Request) (*url.URL, error)
	roots     func() *x509.CertPool
	userAgent string
}

func networkOf(m host.Machine, version string) network {
	return network{lookup: net.DefaultResolver.LookupNetIP, dial: new(net.Dialer).DialContext, proxy: upstream.Proxy(m), roots: upstream.Roots(m), userAgent: "mcpvet/" + version}
}

func (n network) resolve(ctx context.Context, name string) ([]netip.Addr, error) {
	address, err := netip.ParseAddr(name)
	if err == nil {
		return []netip.Addr{address}, nil
	}
	return n.lookup(ctx, "ip", name)
}

// A standing is where a server lay at its login. Renewal and revocation keep to it.
type standing struct {
	Reach reach `json:"reach"`
	// Unresolved is set where only the proxy knew the server's name, as on a network without outside DNS.
	Unresolved bool `json:"unresolved,omitempty"`
}

// A fence is a transport for the addresses that a server names.
type fence struct {
	network
	standing
	// met, if set, hears where each address lies that has answered.
	met func(standing)
}

// A fenceError is a request that was not made.
type fenceError struct{ error }

func (f fence) client() *http.Client {
	return &http.Client{Transport: f, Timeout: longestRequest, CheckRedirect: checkRedirect}
}

func checkRedirect(next *http.Request, via []*http.Request) error {
	next.Header.Del("Referer")
	switch {
	case len(via) > mostRedirects:
		return fenceError{errors.New("it redirects too often")}
	case via[0].Method != http.MethodGet && !sameOrigin(next.URL, via[0].URL):
		return fenceError{fmt.Errorf("it redirects to %s, which is not sent what was meant for %s", next.URL.Host, via[0].URL.Host)}
	}
	return nil
}

func (f fence) RoundTrip(request *http.Request) (*http.Response, error) {
	if !isSecure(request.URL) {
		return nil, fenceError{fmt.Errorf("%s is refused: %w", shown(request.URL), errInsecure)}
	}
	proxy, err := f.proxy(request)
	if err != nil {
		return nil, err
	}
	// No connection is kept, so that each one is checked.
	transport := &http.Transport{DialContext: f.dialChecked, TLSClientConfig: &tls.Config{RootCAs: f.roots()}, DisableKeepAlives: true}
	if proxy != nil {
		// The proxy is the user's choice, and may lie anywhere.
		transport.Proxy, transport.DialContext = http.ProxyURL(proxy), f.dial
		err = f.checkName(request.Context(), request.URL.Hostname())
	}
	if err != nil {
		return nil, err
	}
	request = request.Clone(request.Context())
	request.Header.Set("User-Agent", f.userAgent)
	return transport.RoundTrip(request)
}

func (f fence) check(name string, addresses []netip.Addr) error {
	for _, address := range addresses {
		if reachOf(address) > f.Reach {
			return fenceError{fmt.Errorf("%s is refused: it is a private address (%s), to which this server may not send us", name, address.Unmap())}
		}
	}
	return nil
}

// checkName is for a name that another will dial: a proxy, or the browser.
func (f fence) checkName(ctx context.Context, name string) error {
	addresses, err := f.resolve(ctx, name)
	if err != nil || len(addresses) == 0 {
		if f.Reach == public && (!f.Unresolved || !looksPublic(name)) {
			return fenceError{fmt.Errorf("%s is refused: it has no public address that is known here", name)}
		}
		here := standing{Unresolved: true}
		if !looksPublic(name) {
			here.Reach = private
		}
		f.meet(here)
		return nil
	}
	outermost := forbidden
	for _, address := range addresses {
		outermost = min(outermost, reachOf(address))
	}
	f.meet(standing{Reach: outermost})
	return f.check(name, addresses)
}

// dialChecked dials the very addresses that it has checked, so a second answer for the name changes nothing.
func (f fence) dialChecked(ctx context.Context, kind, target string) (net.Conn, error) {
	name, port, err := net.SplitHostPort(target)
	if err != nil {
		return nil, err
	}
	addresses, err := f.resolve(ctx, name)
	if err == nil {
		err = f.check(name, addresses)
	}
	if err != nil {
		return nil, err
	}
	for _, address := range addresses {
		// An address that is silent must leave time for the next.
		attempt, cancel := context.WithTimeout(ctx, longestRequest/time.Duration(min(len(addresses), 6)))
		conn, failed := f.dial(attempt, kind, net.JoinHostPort(address.Unmap().String(), port))
		cancel()
		if failed == nil {
			f.meet(standing{Reach: reachOf(address)})
			return conn, nil
		}
		err = cmp.Or(err, failed)
	}
	return nil, cmp.Or(err, errors.New(name+" has no address"))
}

func (f fence) meet(here standing) {
	if f.met != nil {
		f.met(here)
	}
}

// scout gives a fence for the address that the user chose. found then tells the outermost place that it led to.
func (n network) scout() (f fence, found func() standing) {
	var guard sync.Mutex
	outermost := standing{Reach: loopback}
	met := func(here standing) {
		guard.Lock()
		defer guard.Unlock()
		if here.Reach < outermost.Reach {
			outermost = here
		}
	}
	return fence{n, standing{Reach: loopback}, met}, func() standing {
		guard.Lock()
		defer guard.Unlock()
		return outermost
	}
}

// cause drops the address that net/http puts before an error, whose query may hold a key.
func cause(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}
