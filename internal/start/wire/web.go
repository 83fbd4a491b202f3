package wire

import (
	"bytes"
	"cmp"
	"context"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"golang.org/x/net/http/httpguts"

	"github.com/mcpvet/mcpvet/internal/model/client"
)

const (
	versionHeader = "Mcp-Protocol-Version"
	sessionHeader = "Mcp-Session-Id"
	eventStream   = "text/event-stream"
)

// ErrAddress is an Endpoint that cannot be asked.
var ErrAddress = errors.New("its address is not an http or https URL")

// Endpoint is a hosted server. Headers go only to the origin of URL. Without Proxy, it is contacted directly.
type Endpoint struct {
	URL, UserAgent string
	Headers        map[string]string
	Proxy          func(*http.Request) (*url.URL, error)
	// Login may be nil. An Authorization among the Headers goes in its place.
	Login Login
	// Roots gives the authorities to trust. Without it, or if it gives nil, they are the system's.
	Roots func() *x509.CertPool
}

// NetworkError is a request that got no HTTP answer.
type NetworkError struct{ error }

// StatusError is an HTTP answer other than success.
type StatusError struct {
	Status int
	// Challenge is the WWW-Authenticate header, and Elsewhere the other origin that answered, if one did.
	Challenge, Elsewhere string
	Body                 []byte
}

func (e *StatusError) Error() string { return http.StatusText(e.Status) }

// Describe gives the status with its number.
func (e *StatusError) Describe() string {
	status := fmt.Sprintf("HTTP %d %s", e.Status, http.StatusText(e.Status))
	if e.Elsewhere != "" {
		status += " from " + e.Elsewhere + ", which is not sent the entry's headers"
	}
	return status
}

// RefusalIn gives the HTTP refusal behind an error. Its Status is 0 if there is none.
func RefusalIn(err error) *StatusError {
	refused, _ := errors.AsType[*StatusError](err)
	return cmp.Or(refused, &StatusError{})
}

// A web is what the two HTTP transports share.
type web struct {
	inbox
	Endpoint
	pool    *pool
	address *url.URL
	// lasting is set for a Session.
	lasting bool

	// agreed holds the headers that the server has asked for: its session and its revision.
	agreed        sync.Map
	sessionOrigin atomic.Value
	// handshake is the jsonrpc.ID of the initialize request, whose answer names the revision.
	handshake atomic.Value
}

func newWeb(ctx context.Context, endpoint Endpoint) (*web, error) {
	address, err := url.Parse(endpoint.URL)
	if err != nil || address.Host == "" || defaultPorts[address.Scheme] == "" {
		return nil, ErrAddress
	}
	return &web{inbox: newInbox(ctx), Endpoint: endpoint, pool: &pool{Endpoint: endpoint}, address: address}, nil
}

var defaultPorts = map[string]string{"http": "80", "https": "443"}

func originOf(address *url.URL) string {
	return address.Scheme + "://" + strings.ToLower(address.Hostname()) + ":" + cmp.Or(address.Port(), defaultPorts[address.Scheme])
}

// RoundTrip sees every hop of a redirect, and every address that an SSE server names, so headers are added here.
func (w *web) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("User-Agent", w.UserAgent)
	// The address that redirected may have a key in its query.
	request.Header.Del("Referer")
	if originOf(request.URL) == originOf(w.address) {
		for name, value := range w.Headers {
			if !strings.EqualFold(name, "Accept") && !strings.EqualFold(name, "Content-Type") {
				request.Header.Set(name, value)
			}
		}
	} else {
		request.Header.Del("Authorization")
	}
	for name, value := range w.agreed.Range {
		request.Header.Set(name.(string), value.(string))
	}
	w.keepAtHome(request)
	if w.lasting {
		return w.sendAs(request, w.pool.sendOnce)
	}
	return w.sendAs(request, w.pool.transport().RoundTrip)
}

// do gives only a successful response.
func (w *web) do(ctx context.Context, method, address string, header http.Header, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	maps.Copy(request.Header, header)
	response, err := (&http.Client{Transport: w, CheckRedirect: w.checkRedirect}).Do(request)
	if err != nil || response.StatusCode/100 == 2 {
		return response, err
	}
	defer response.Body.Close()
	refused := &StatusError{Status: response.StatusCode, Challenge: response.Header.Get("WWW-Authenticate")}
	if origin := originOf(response.Request.URL); origin != originOf(w.address) {
		refused.Elsewhere = origin
	}
	// Only a POST is refused with a message, and the body of a GET may never end.
	if method == http.MethodPost {
		refused.Body, _ = io.ReadAll(io.LimitReader(response.Body, maxMessage)) // the status says enough
	}
	return nil, refused
}

// callIn gives the request in a message that awaits an answer, or nil, and notes it if it is the handshake.
func (w *web) callIn(data []byte) *jsonrpc.Request {
	for _, message := range Decode(data) {
		if call, ok := message.(*jsonrpc.Request); ok && call.IsCall() {
			if call.Method == "initialize" {
				w.handshake.Store(call.ID)
			}
			return call
		}
	}
	return nil
}

// deliver hands on data if it is a message, and gives the ids that it answers.
func (w *web) deliver(data []byte, batch client.Quirk) (answered []jsonrpc.ID, err error) {
	messages := Decode(data)
	if messages == nil {
		return nil, ErrMalformed
	}
	for _, message := range messages {
		if answer, ok := message.(*jsonrpc.Response); ok {
			answered = append(answered, answer.ID, Numeric(answer.ID))
			if asked := w.handshake.Load(); asked == answer.ID || asked == Numeric(answer.ID) {
				w.agree(versionHeader, textAt(answer.Result, "protocolVersion"))
				if answer.Error != nil {
					// A handshake that is refused opens no session.
					w.agreed.Delete(sessionHeader)
				}
			}
		}
	}
	w.noteEnvelope(data, batch)
	w.put(data)
	return answered, nil
}

// agree sets a header on every later request.
func (w *web) agree(name, value string) {
	if value != "" && httpguts.ValidHeaderFieldValue(value) {
		w.agreed.Store(name, value)
	}
}

// textAt gives the string under those keys, or "". It decodes into maps, as a struct would take a key in any case.
func textAt(data json.RawMessage, keys ...string) (text string) {
	for _, key := range keys {
		var members map[string]json.RawMessage
		_ = json.Unmarshal(data, &members) // anything else has no members
		data = members[key]
	}
	_ = json.Unmarshal(data, &text)
	return text
}

func (w *web) Close(ctx context.Context) {
	w.end(io.EOF)
	defer w.pool.transport().CloseIdleConnections()
	if _, inSession := w.agreed.Load(sessionHeader); !inSession {
		return
	}
	if response, err := w.do(ctx, http.MethodDelete, w.URL, nil, nil); err == nil {
		response.Body.Close()
	}
}
