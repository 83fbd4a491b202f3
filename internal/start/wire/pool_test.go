package wire

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/net/http2"
)

func TestNoConnectionOutlastsASleep(t *testing.T) {
	from := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { from <- r.RemoteAddr }))
	defer server.Close()
	s, _ := NewSession(t.Context(), Endpoint{URL: server.URL})
	post := func() string {
		if err := s.Post(t.Context(), Post{Message: []byte(notice)}); err != nil {
			t.Fatal(err)
		}
		return <-from
	}
	before := post()
	if post() != before {
		t.Error("the connection was not used again")
	}
	s.pool.used = s.pool.used.Add(-time.Hour)
	if post() == before {
		t.Error("a connection from before the sleep was used")
	}
}

func TestAResetRequestIsSentOnce(t *testing.T) {
	for code, unread := range map[http2.ErrCode]bool{http2.ErrCodeProtocol: false, http2.ErrCodeRefusedStream: true} {
		var requests atomic.Int32
		server := httptest.NewUnstartedServer(nil)
		server.EnableHTTP2 = true
		server.Config.TLSNextProto = map[string]func(*http.Server, *tls.Conn, http.Handler){"h2": func(_ *http.Server, conn *tls.Conn, _ http.Handler) {
			_, _ = io.CopyN(io.Discard, conn, int64(len(http2.ClientPreface)))
			frames := http2.NewFramer(conn, conn)
			for err := frames.WriteSettings(); err == nil; {
				var frame http2.Frame
				frame, err = frames.ReadFrame()
				if data, isData := frame.(*http2.DataFrame); isData && data.StreamEnded() {
					// A second try ends otherwise, or it would not be the last.
					if requests.Add(1) > 1 {
						return
					}
					err = frames.WriteRSTStream(data.StreamID, code)
				}
			}
		}}
		server.StartTLS()
		roots := x509.NewCertPool()
		roots.AddCert(server.Certificate())
		s, _ := NewSession(t.Context(), Endpoint{URL: server.URL, Roots: func() *x509.CertPool { return roots }})
		failed, isNetwork := errors.AsType[NetworkError](s.Post(t.Context(), Post{Message: []byte(call)}))
		if !isNetwork || failed.Unsent() != unread || requests.Load() != 1 {
			t.Errorf("%v: %d requests, and %v", code, requests.Load(), failed.error)
		}
		server.CloseClientConnections()
		server.Close()
	}
}
