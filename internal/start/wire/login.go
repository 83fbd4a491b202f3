package wire

import (
	"errors"
	"net/http"
)

// Login adds its token to a request, and renews it where it is refused. An oauth.Handle is one.
type Login interface {
	Send(request *http.Request, base http.RoundTripper) (*http.Response, error)
}

// LoginTool is all that "mcpvet run --url" lists while it waits for a login, so that the model can tell the user.
const LoginTool = "mcpvet_login_needed"

// LoginError is a request that the server has not carried out, for want of a login that works.
type LoginError struct{ error }

func (e LoginError) Unwrap() error { return e.error }

type sender func(*http.Request) (*http.Response, error)

func (send sender) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := send(request)
	if err != nil {
		return nil, NetworkError{err}
	}
	return response, nil
}

// sendAs sends a request with the endpoint's login. Its error is a NetworkError or a LoginError.
func (e Endpoint) sendAs(request *http.Request, send sender) (*http.Response, error) {
	if e.Login == nil {
		return send.RoundTrip(request)
	}
	response, err := e.Login.Send(request, send)
	if err != nil && !errors.As(err, new(NetworkError)) {
		return nil, LoginError{err}
	}
	return response, err
}
