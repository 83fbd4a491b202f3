package wire

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	connectLimit = 10 * time.Second
	// idleLimit ends before the 5 s of Node and uvicorn, as a call that crosses their goodbye may have run for all we know.
	idleLimit = 4 * time.Second
	// restLimit is the pause after which no connection is trusted: the machine may have slept, or changed its network.
	restLimit = 30 * time.Second
)

// A pool holds the connections to one server.
type pool struct {
	Endpoint
	mu      sync.Mutex
	current *http.Transport
	// used is by the wall clock, which unlike timers goes on during sleep.
	used time.Time
}

func (p *pool) transport() *http.Transport {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now().Round(0)
	if p.current == nil || now.Sub(p.used) > restLimit {
		p.current = p.newTransport()
	}
	p.used = now
	return p.current
}

func (p *pool) newTransport() *http.Transport {
	t := &http.Transport{
		Proxy: p.Proxy, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 16, IdleConnTimeout: idleLimit, TLSHandshakeTimeout: connectLimit,
		DialContext: (&net.Dialer{Timeout: connectLimit, KeepAliveConfig: net.KeepAliveConfig{Enable: true, Count: 3}}).DialContext,
		HTTP2:       &http.HTTP2Config{SendPingTimeout: restLimit},
	}
	if p.Roots != nil {
		t.TLSClientConfig = &tls.Config{RootCAs: p.Roots()}
	}
	return t
}

// unsent is a failure that came before the server could have read the request.
type unsent struct{ error }

func (u unsent) Unwrap() error { return u.error }

// Unsent reports whether the server cannot have acted on the request.
func (e NetworkError) Unsent() bool { return errors.As(e.error, new(unsent)) }

// Final reports whether trying again is of no use.
func (e NetworkError) Final() bool {
	return errors.As(e.error, new(*tls.CertificateVerificationError)) || errors.As(e.error, new(tls.RecordHeaderError))
}

// sendOnce keeps net/http from repeating a request, which it does over HTTP/1 for one with an idempotency key, and over
// HTTP/2 after a PROTOCOL_ERROR. It can repeat none whose body it cannot get again.
func (p *pool) sendOnce(request *http.Request) (*http.Response, error) {
	var begun atomic.Bool
	request = request.WithContext(httptrace.WithClientTrace(request.Context(), &httptrace.ClientTrace{WroteHeaders: func() { begun.Store(true) }}))
	request.GetBody = nil
	response, err := p.transport().RoundTrip(request)
	if err != nil && !errors.Is(err, context.Canceled) && (!begun.Load() || wasTurnedAway(err)) {
		err = unsent{err}
	}
	return response, err
}

// wasTurnedAway knows by their words the errors that net/http keeps to itself, and that mean a request was not read.
func wasTurnedAway(err error) bool {
	text := err.Error()
	return strings.Contains(text, "server closed idle connection") || strings.Contains(text, "REFUSED_STREAM") || strings.Contains(text, "graceful shutdown GOAWAY")
}
