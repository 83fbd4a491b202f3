package wire

import (
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
)

var errDowngrade = errors.New("it leads from HTTPS to plain HTTP")

// checkRedirect keeps a Session's messages off plain HTTP, and from turning into a GET that has none.
func (w *web) checkRedirect(next *http.Request, via []*http.Request) error {
	const mostRedirects = 10
	switch {
	case len(via) >= mostRedirects:
		return errors.New("stopped after 10 redirects")
	case !w.lasting:
		return nil
	case host.Downgrades(via[len(via)-1].URL, next.URL):
		return errDowngrade
	case next.Method != via[0].Method:
		return http.ErrUseLastResponse
	}
	return nil
}

// joinSession notes who has named the session, as that is a key to it too.
func (w *web) joinSession(response *http.Response) {
	if id := response.Header.Get(sessionHeader); id != "" {
		w.sessionOrigin.Store(originOf(response.Request.URL))
		w.agree(sessionHeader, id)
	}
}

// keepAtHome takes off a request what its origin is not meant to have.
func (w *web) keepAtHome(request *http.Request) {
	origin := originOf(request.URL)
	if origin != w.sessionOrigin.Load() && origin != originOf(w.address) {
		request.Header.Del(sessionHeader)
		request.Header.Del("Last-Event-Id")
	}
}

// Cause words an error without the address, which may hold a key.
func Cause(err error) string {
	if refused, ok := errors.AsType[*StatusError](err); ok {
		return refused.Describe()
	}
	if located, ok := errors.AsType[*url.Error](err); ok {
		err = located.Err
	}
	return strings.ReplaceAll(err.Error(), "\n", "; ")
}
