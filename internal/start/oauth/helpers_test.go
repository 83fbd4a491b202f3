package oauth

import (
	"context"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/start/oauth/mock"
)

const (
	origin = "https://mcp.example.com"
	// These are never dialled: a world's dialer only notes them.
	outside, inside = "203.0.113.7", "10.1.2.3"
)

// A world is a machine and a server that seems public. Every connection, whatever its address, ends at that server on loopback.
type world struct {
	*mock.Server
	t       *testing.T
	machine host.Machine
	network network
	secure  *httptest.Server

	guard   sync.Mutex
	names   map[string][]string
	dialled []string
	visited []string
	elapsed time.Duration
}

func newWorld(t *testing.T, options mock.Options) *world {
	options.Origin = origin
	echo := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.Copy(w, r.Body) })
	w := &world{Server: mock.New(t, echo, options), t: t, machine: hosttest.New(t)}
	w.names = map[string][]string{"mcp.example.com": {outside}, "other.example.com": {"203.0.113.8"}, "inner.example.com": {inside}}
	w.secure = httptest.NewTLSServer(w.Server)
	t.Cleanup(w.secure.Close)
	start := w.machine.Now()
	w.machine.Now = func() (now time.Time) {
		w.with(func() { now = start.Add(w.elapsed) })
		return now
	}
	direct := func(*http.Request) (*url.URL, error) { return nil, nil }
	roots := w.secure.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs
	w.network = network{lookup: w.lookup, dial: w.dial, proxy: direct, roots: func() *x509.CertPool { return roots }}
	return w
}

func (w *world) with(work func()) {
	w.guard.Lock()
	defer w.guard.Unlock()
	work()
}

func (w *world) pass(d time.Duration) { w.with(func() { w.elapsed += d }) }

func (w *world) point(name string, addresses ...string) { w.with(func() { w.names[name] = addresses }) }

func (w *world) lookup(_ context.Context, _, name string) (found []netip.Addr, err error) {
	w.with(func() {
		for _, address := range w.names[name] {
			found = append(found, netip.MustParseAddr(address))
		}
	})
	if found == nil {
		return nil, errors.New("no such host")
	}
	return found, nil
}

func (w *world) dial(_ context.Context, _, address string) (net.Conn, error) {
	w.with(func() { w.dialled = append(w.dialled, address) })
	return net.Dial("tcp", w.secure.Listener.Addr().String())
}

// behindProxy puts a proxy in between, which notes each name that it is asked for.
func (w *world) behindProxy() {
	proxy := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		server, err := w.dial(r.Context(), "tcp", r.Host)
		if err != nil {
			return
		}
		defer server.Close()
		client, _, err := http.NewResponseController(out).Hijack()
		if err != nil {
			return
		}
		defer client.Close()
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(server, client) }()
		_, _ = io.Copy(client, server)
	}))
	w.t.Cleanup(proxy.Close)
	w.network.proxy = func(*http.Request) (*url.URL, error) { return url.Parse(proxy.URL) }
	w.network.dial = func(context.Context, string, string) (net.Conn, error) {
		return net.Dial("tcp", proxy.Listener.Addr().String())
	}
}

// wantOnly fails if any other address was asked for.
func (w *world) wantOnly(hosts ...string) {
	w.t.Helper()
	w.with(func() {
		for _, address := range w.dialled {
			if name, _, _ := net.SplitHostPort(address); !slices.Contains(hosts, name) {
				w.t.Errorf("%s was asked for", address)
			}
		}
	})
}

// login has a person paste the redirect, after edit has had it.
func (w *world) login(request Request, edits ...func(string) string) (Record, error) {
	pasted := make(chan string, len(edits)+1)
	if request.URL == "" {
		request.URL = w.URL
	}
	request.Store = secret.InFile
	request.Person = Person{Pasted: pasted, Tell: func(string) {}, Visit: func(address string) {
		w.visited = append(w.visited, address)
		page := httptest.NewRecorder()
		w.ServeHTTP(page, httptest.NewRequest(http.MethodGet, address, nil))
		for _, edit := range edits {
			pasted <- edit(page.Header().Get("Location"))
		}
		pasted <- page.Header().Get("Location")
	}}
	ctx, cancel := context.WithTimeout(w.t.Context(), time.Minute)
	defer cancel()
	return login(ctx, w.machine, w.network, request)
}

func (w *world) mustLogin(request Request) Record {
	w.t.Helper()
	record, err := w.login(request)
	hosttest.Must(w.t, err)
	return record
}

func (w *world) handle() *Handle {
	h := Open(w.machine, w.URL, "wren", "1")
	h.network = w.network
	return h
}

// RoundTrip is the hosted server as wire would reach it.
func (w *world) RoundTrip(request *http.Request) (*http.Response, error) {
	answer := httptest.NewRecorder()
	w.ServeHTTP(answer, request)
	return answer.Result(), nil
}

// call gives nil if the hosted server has had the whole request.
func (w *world) call(h *Handle) error {
	request, err := http.NewRequestWithContext(w.t.Context(), http.MethodPost, w.URL, strings.NewReader("sing"))
	if err != nil {
		return err
	}
	response, err := h.Send(request, w)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); string(body) != "sing" {
		return errors.New(response.Status)
	}
	return nil
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want %q", err, text)
	}
}

func wantNeed(t *testing.T, err error, want Need) {
	t.Helper()
	if need, ok := errors.AsType[*NeedError](err); !ok || need.Need != want || !strings.HasSuffix(err.Error(), "log in: mcpvet login wren") {
		t.Errorf("got %v, want need %d", err, want)
	}
}

// setting changes one key of a metadata document.
func setting(kind, key string, value any) mock.Options {
	return mock.Options{Edit: func(which string, document map[string]any) {
		if which == kind {
			document[key] = value
		}
	}}
}

// redirecting answers one path with a redirect that keeps the method.
func redirecting(path, to string) mock.Options {
	return mock.Options{Intercept: func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == path {
			http.Redirect(w, r, to, http.StatusTemporaryRedirect)
		}
		return r.URL.Path == path
	}}
}
