package probe

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const versionHeader = "Mcp-Protocol-Version"

// A web is the HTTP side of a probe. It keeps the entry's headers to the entry's origin, caps what is read,
// and remembers what the SDK's errors leave out.
type web struct {
	base    *http.Transport
	origin  string
	headers map[string]string
	agent   string

	mu       sync.Mutex
	revision string
	last     exchange
	tooLarge bool
}

// An exchange is how the latest request went.
type exchange struct {
	status    int
	challenge string
	// elsewhere is the other origin that answered, if one did.
	elsewhere string
	err       error
}

func dialWeb(ctx context.Context, spec Spec, transport string, options Options) (*web, *session, error) {
	address, err := url.Parse(spec.URL)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, nil, protocolError("its address is not an http or https URL")
	}
	w := &web{
		base:   &http.Transport{Proxy: options.Proxy, ForceAttemptHTTP2: true},
		origin: originOf(address), headers: spec.Headers, agent: "mcpvet/" + options.Version,
	}
	client := &http.Client{Transport: w}
	var dialer mcp.Transport = &mcp.StreamableClientTransport{
		Endpoint: spec.URL, HTTPClient: client, DisableStandaloneSSE: true, MaxRetries: 2, MaxEventSize: 2 * maxMessage,
	}
	if transport == SSE {
		dialer = &mcp.SSEClientTransport{Endpoint: spec.URL, HTTPClient: client, MaxEventSize: 2 * maxMessage}
	}
	conn, err := dialer.Connect(ctx)
	if err != nil {
		return w, nil, err
	}
	return w, newSession(ctx, conn, transport == SSE), nil
}

func originOf(address *url.URL) string {
	port := "80"
	if address.Scheme == "https" {
		port = "443"
	}
	return address.Scheme + "://" + strings.ToLower(address.Hostname()) + ":" + cmp.Or(address.Port(), port)
}

func (w *web) agreeOn(revision string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.revision = revision
}

func (w *web) state() (last exchange, tooLarge bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.last, w.tooLarge
}

func (w *web) wantsLogin() bool {
	last, _ := w.state()
	return last.status == http.StatusUnauthorized || last.status == http.StatusForbidden
}

// suggestsOtherTransport reports whether something answered, and neither asked for a login nor broke down.
func (w *web) suggestsOtherTransport() bool {
	last, tooLarge := w.state()
	return last.status != 0 && !w.wantsLogin() && !tooLarge &&
		(last.status < http.StatusInternalServerError || last.status == http.StatusNotImplemented)
}

// RoundTrip sees every hop of a redirect, and every address that an SSE server names, so headers are added here.
func (w *web) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, goodbye := request.Context(), request.Method == http.MethodDelete
	if goodbye {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Second)
		defer cancel()
	}
	request = request.Clone(ctx)
	request.Header.Set("User-Agent", w.agent)
	// The address that redirected may have a key in its query.
	request.Header.Del("Referer")
	var outcome exchange
	if origin := originOf(request.URL); origin == w.origin {
		for name, value := range w.headers {
			if !strings.EqualFold(name, "Accept") && !strings.EqualFold(name, "Content-Type") {
				request.Header.Set(name, value)
			}
		}
	} else {
		request.Header.Del("Authorization")
		outcome.elsewhere = origin
	}
	w.mu.Lock()
	if w.revision != "" {
		request.Header.Set(versionHeader, w.revision)
	}
	w.mu.Unlock()

	response, err := w.base.RoundTrip(request)
	if outcome.err = err; err == nil {
		outcome.status, outcome.challenge = response.StatusCode, response.Header.Get("WWW-Authenticate")
		stream := response.StatusCode == http.StatusOK && strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream")
		response.Body = &cappedBody{ReadCloser: response.Body, web: w, perLine: stream}
	}
	if !goodbye && !errors.Is(err, context.Canceled) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.last = outcome
	}
	return response, err
}

// A cappedBody fails past the size of one message: in all, or in one line of an event stream.
type cappedBody struct {
	io.ReadCloser
	web     *web
	perLine bool
	size    int
}

func (b *cappedBody) Read(buffer []byte) (int, error) {
	n, err := b.ReadCloser.Read(buffer)
	b.size += n
	if end := bytes.LastIndexByte(buffer[:n], '\n'); b.perLine && end >= 0 && b.size-n+end <= maxMessage {
		b.size = n - end
	}
	if b.size <= maxMessage {
		return n, err
	}
	b.web.mu.Lock()
	defer b.web.mu.Unlock()
	b.web.tooLarge = true
	return 0, errTooLarge
}
