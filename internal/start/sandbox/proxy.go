package sandbox

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"

	"golang.org/x/net/netutil"
	"golang.org/x/net/proxy"

	"github.com/mcpvet/mcpvet/internal/base/launch"
)

// serveProxy is for the programs that obey HTTPS_PROXY.
func (g *gateway) serveProxy(ctx context.Context, door net.Listener) {
	server := &http.Server{Handler: g, BaseContext: func(net.Listener) context.Context { return ctx }, ErrorLog: quiet(), ReadHeaderTimeout: dialTimeout}
	context.AfterFunc(ctx, func() { server.Close() })
	_ = server.Serve(netutil.LimitListener(door, mostConnections)) // it ends with the cell
}

func quiet() *log.Logger { return log.New(io.Discard, "", 0) }

func (g *gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	to, err := launch.ParseHost(withPort(r.URL))
	switch {
	case err != nil:
		http.Error(w, err.Error(), http.StatusBadRequest)
	case r.Method == http.MethodConnect:
		g.connect(w, r, to)
	default:
		g.relay(w, r, to)
	}
}

func withPort(u *url.URL) string {
	usual := map[string]string{"http": "80", "socks5": "1080", "socks5h": "1080"}
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), usual[u.Scheme], "443"))
}

func fail(w http.ResponseWriter, _ *http.Request, err error) {
	if refusal, refused := errors.AsType[Refusal](err); refused {
		http.Error(w, "mcpvet: "+refusal.Error(), http.StatusForbidden)
		return
	}
	http.Error(w, "mcpvet: the host cannot be reached", http.StatusBadGateway)
}

func (g *gateway) connect(w http.ResponseWriter, r *http.Request, to launch.Host) {
	outside, err := g.reach(r.Context(), to)
	if err != nil {
		fail(w, r, err)
		return
	}
	defer outside.Close()
	inside, buffer, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	_, _ = io.WriteString(inside, "HTTP/1.1 200 OK\r\n\r\n") // a failure shows in the splice
	early, _ := buffer.Peek(buffer.Reader.Buffered())
	_, _ = outside.Write(early)
	splice(r.Context(), inside, outside)
}

// relay passes on one plain request. Each is judged by itself, whatever the one before it on its connection asked for.
func (g *gateway) relay(w http.ResponseWriter, r *http.Request, to launch.Host) {
	way, err := g.admit(r.Context(), to, r.URL.Scheme)
	if err != nil {
		fail(w, r, err)
		return
	}
	transport := &http.Transport{DisableKeepAlives: true, DisableCompression: true, Proxy: http.ProxyURL(way.proxy), DialContext: g.dial}
	if way.proxy == nil {
		transport.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) { return g.direct(ctx, way) }
	}
	asItCame := func(p *httputil.ProxyRequest) { p.Out.URL.RawQuery = p.In.URL.RawQuery }
	(&httputil.ReverseProxy{Rewrite: asItCame, Transport: transport, FlushInterval: -1, ErrorHandler: fail, ErrorLog: quiet()}).ServeHTTP(w, r)
}

// A dialer hands the SOCKS library its connection.
type dialer func(network, address string) (net.Conn, error)

func (d dialer) Dial(network, address string) (net.Conn, error) { return d(network, address) }

// tunnel connects through the user's proxy, whose login so stays outside the jail.
func (g *gateway) tunnel(ctx context.Context, r route) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	conn, err := g.dial(ctx, "tcp", withPort(r.proxy))
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	through, err := askProxy(conn, r)
	if err != nil {
		conn.Close()
	}
	return through, err
}

func askProxy(conn net.Conn, r route) (net.Conn, error) {
	if strings.HasPrefix(r.proxy.Scheme, "socks") {
		socks, err := proxy.FromURL(r.proxy, dialer(func(_, _ string) (net.Conn, error) { return conn, nil }))
		if err != nil {
			return nil, err
		}
		return socks.Dial("tcp", r.to.Address())
	}
	if r.proxy.Scheme == "https" {
		conn = tls.Client(conn, &tls.Config{ServerName: r.proxy.Hostname()})
	}
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: r.to.Address()}, Host: r.to.Address(), Header: http.Header{}}
	if user := r.proxy.User; user != nil {
		password, _ := user.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	if err := request.Write(conn); err != nil {
		return nil, err
	}
	reader := bufio.NewReader(conn)
	reply, err := http.ReadResponse(reader, request) //nolint:bodyclose // the body is the tunnel
	if err != nil {
		return nil, err
	}
	if reply.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the proxy answers %d", reply.StatusCode)
	}
	return buffered{conn, reader}, nil
}

// buffered is a connection of which some has been read ahead.
type buffered struct {
	net.Conn
	ahead io.Reader
}

func (b buffered) Read(into []byte) (int, error) { return b.ahead.Read(into) }

// CloseWrite lets a program that has said all still hear the answer.
func (b buffered) CloseWrite() error {
	if half, canHalve := b.Conn.(interface{ CloseWrite() error }); canHalve {
		return half.CloseWrite()
	}
	return errors.ErrUnsupported
}
