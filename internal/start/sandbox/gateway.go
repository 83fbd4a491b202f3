package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/start/oauth"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

const (
	// The cell's name server and proxy, at addresses that a server's own listeners are unlikely to want.
	nameServer = "127.77.1.1"
	proxyDoor  = nameServer + ":47128"

	dialTimeout = 30 * time.Second
	// mostRefusals is how many hosts of one run are told of.
	mostRefusals = 50
)

// Refusal is a host that a server has asked for in vain.
type Refusal struct {
	// Host is what --allow-host would have to name.
	Host launch.Host
	// Behind is the listed name that has led there, if Host is a private address.
	Behind string
}

func (r Refusal) Error() string {
	if r.Behind != "" {
		return fmt.Sprintf("the jail refused %s, which leads to the private address %s", r.Behind, r.Host)
	}
	return fmt.Sprintf("the jail refused %s", r.Host)
}

// A gateway is a cell's only way to the network. It stands outside, and names are resolved there.
type gateway struct {
	jail launch.Jail
	// hosts holds the listed host behind each door, and addresses each listed name's inside.
	hosts     map[netip.AddrPort]launch.Host
	addresses map[string]netip.Addr

	lookUp func(ctx context.Context, network, name string) ([]netip.Addr, error)
	dial   func(ctx context.Context, network, address string) (net.Conn, error)
	// proxy chooses the user's own.
	proxy func(*http.Request) (*url.URL, error)

	mu      sync.Mutex
	refused []Refusal
	tell    func(Refusal)
}

func newGateway(m host.Machine, s Server) *gateway {
	m.Environ = s.Environ
	g := &gateway{
		jail: s.Jail, hosts: map[netip.AddrPort]launch.Host{}, addresses: map[string]netip.Addr{}, tell: s.Refused,
		lookUp: net.DefaultResolver.LookupNetIP, dial: new(net.Dialer).DialContext, proxy: upstream.Proxy(m),
	}
	for _, text := range s.Hosts {
		h, _ := launch.ParseHost(text) // the flags have been checked
		inside := literalAddresses(h.Name)
		if inside == nil {
			if !g.addresses[h.Name].IsValid() {
				g.addresses[h.Name] = netip.AddrFrom4([4]byte{127, 77, 0, byte(1 + len(g.addresses))})
			}
			inside = []netip.Addr{g.addresses[h.Name]}
		}
		for _, port := range h.Ports() {
			for _, address := range inside {
				g.hosts[netip.AddrPortFrom(address, port)] = launch.Host{Name: h.Name, Port: port}
			}
		}
	}
	return g
}

// literalAddresses gives nil for a name that must be looked up.
func literalAddresses(name string) []netip.Addr {
	if name == launch.Localhost {
		return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}
	}
	if address, err := netip.ParseAddr(name); err == nil {
		return []netip.Addr{address}
	}
	return nil
}

func (g *gateway) doors() []netip.AddrPort {
	doors := []netip.AddrPort{netip.MustParseAddrPort(proxyDoor)}
	for door := range g.hosts {
		doors = append(doors, door)
	}
	return doors
}

func (g *gateway) hostsFile() string {
	text := localNames
	for name, address := range g.addresses {
		text += address.String() + " " + name + "\n"
	}
	return text
}

func (g *gateway) refuse(r Refusal) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	isTold := slices.ContainsFunc(g.refused, func(old Refusal) bool { return old.Host.String() == r.Host.String() })
	if !isTold && len(g.refused) < mostRefusals {
		g.refused = append(g.refused, r)
		if g.tell != nil {
			g.tell(r)
		}
	}
	return r
}

func (g *gateway) refusals() []Refusal {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(g.refused)
}

// A route is the way to an allowed host: to its checked addresses, or through the user's proxy.
type route struct {
	to        launch.Host
	addresses []netip.Addr
	proxy     *url.URL
}

// admit looks a name up once, so that a second answer cannot lead elsewhere.
func (g *gateway) admit(ctx context.Context, to launch.Host, scheme string) (r route, err error) {
	if !g.jail.Allows(to) {
		return r, g.refuse(Refusal{Host: to})
	}
	r = route{to: to, addresses: literalAddresses(to.Name)}
	r.proxy, err = g.proxy(&http.Request{URL: &url.URL{Scheme: scheme, Host: to.Address()}})
	if err != nil || r.addresses != nil {
		return r, err
	}
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	found, err := g.lookUp(ctx, "ip", to.Name)
	if err != nil && r.proxy != nil {
		// Behind a proxy, often only that knows outside names.
		return r, nil
	}
	var private []launch.Host
	for _, address := range found {
		behind, invalid := launch.ParseHost(netip.AddrPortFrom(address, to.Port).String())
		switch {
		case invalid != nil:
		case oauth.IsPublic(address) || g.jail.Allows(behind):
			r.addresses = append(r.addresses, address.Unmap())
		default:
			private = append(private, behind)
		}
	}
	switch {
	case private != nil && (r.addresses == nil || r.proxy != nil):
		return r, g.refuse(Refusal{Host: private[0], Behind: to.Name})
	case err == nil && r.addresses == nil:
		return r, fmt.Errorf("%s has no address", to.Name)
	}
	return r, err
}

// reach connects to a host, if it is allowed.
func (g *gateway) reach(ctx context.Context, to launch.Host) (net.Conn, error) {
	scheme := "https"
	if to.Port == 80 {
		scheme = "http"
	}
	r, err := g.admit(ctx, to, scheme)
	if err != nil {
		return nil, err
	}
	if r.proxy == nil {
		return g.direct(ctx, r)
	}
	conn, err := g.tunnel(ctx, r)
	// Proxies pass only the web's ports, and a database's driver would not have asked one.
	if err != nil && to.Port != 443 && to.Port != 80 && r.addresses != nil {
		return g.direct(ctx, r)
	}
	return conn, err
}

func (g *gateway) direct(ctx context.Context, r route) (net.Conn, error) {
	var failures error
	for _, address := range r.addresses {
		attempt, cancel := context.WithTimeout(ctx, max(dialTimeout/time.Duration(len(r.addresses)), 2*time.Second))
		conn, err := g.dial(attempt, "tcp", netip.AddrPortFrom(address, r.to.Port).String())
		cancel()
		if err == nil {
			return conn, nil
		}
		failures = errors.Join(failures, err)
	}
	return nil, failures
}
