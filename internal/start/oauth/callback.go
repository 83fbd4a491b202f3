package oauth

import (
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
)

// A callback is where the browser comes back to.
type callback struct {
	url       *url.URL
	listeners []net.Listener
}

// listen takes any free port for 0. A fixed one is spelled with localhost, as clients have users register it.
func listen(port int, redirect string) (*callback, error) {
	address := &url.URL{Scheme: "http", Host: "127.0.0.1:0", Path: "/callback"}
	if port != 0 {
		address.Host = "localhost:" + strconv.Itoa(port)
	}
	if redirect != "" {
		given, err := url.Parse(redirect)
		if err != nil || given.Scheme != "http" || !isSecure(given) || given.Port() == "" {
			return nil, errors.New("the redirect address must be http, on this machine and with a port")
		}
		address = given
	}
	name, c := address.Hostname(), &callback{url: address}
	if strings.EqualFold(name, "localhost") {
		name = "127.0.0.1"
		// A browser may try this one first, and a machine may lack it.
		second, err := net.Listen("tcp", net.JoinHostPort("::1", address.Port()))
		if err == nil {
			c.listeners = append(c.listeners, second)
		}
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(name, address.Port()))
	if err != nil {
		c.close()
		return nil, fmt.Errorf("the browser has nowhere to come back to: %w", err)
	}
	if address.Port() == "0" {
		address.Host = listener.Addr().String()
	}
	c.listeners = append(c.listeners, listener)
	return c, nil
}

func (c *callback) close() {
	for _, listener := range c.listeners {
		listener.Close()
	}
}

// await sends the person to the page, and gives the first redirect that has the state, from the browser or pasted.
// Any page can call a port, so others change nothing.
func (c *callback) await(ctx context.Context, page, state string, person Person) (*auth.AuthorizationResult, error) {
	isOurs := func(query url.Values) bool {
		return subtle.ConstantTimeCompare([]byte(query.Get("state")), []byte(state)) == 1
	}
	arrived := make(chan url.Values, 1)
	server := &http.Server{ReadHeaderTimeout: longestRequest, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !isOurs(r.URL.Query()) {
			http.Error(w, "This is not the login that mcpvet is waiting for.", http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		fmt.Fprintln(w, "mcpvet has the answer. Close this tab, and see the terminal.")
		select {
		case arrived <- r.URL.Query():
		default:
		}
	})}
	for _, listener := range c.listeners {
		go func() { _ = server.Serve(listener) }()
	}
	defer func() {
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 200*time.Millisecond)
		defer cancel()
		_ = server.Shutdown(grace) // a browser may hold a spare connection open
		server.Close()
	}()
	person.Visit(page)
	for pasted := person.Pasted; ; {
		select {
		case query := <-arrived:
			return resultOf(query)
		case <-ctx.Done():
			return nil, fmt.Errorf("no answer came from the browser: %w", context.Cause(ctx))
		case line, isOpen := <-pasted:
			address, err := url.Parse(strings.TrimSpace(line))
			switch {
			case !isOpen:
				pasted = nil
			case err == nil && isOurs(address.Query()):
				return resultOf(address.Query())
			case strings.TrimSpace(line) != "":
				person.Tell("that is not this login's address; paste the whole one that starts with " + c.url.String())
			}
		}
	}
}

func resultOf(query url.Values) (*auth.AuthorizationResult, error) {
	switch {
	case query.Has("error"):
		// Its description is left out: with a wrong issuer, that is a stranger's text.
		return nil, fmt.Errorf("the login was refused: %.80q", query.Get("error"))
	case query.Get("code") == "":
		return nil, errors.New("the browser came back without a code")
	}
	return &auth.AuthorizationResult{Code: query.Get("code"), State: query.Get("state"), Iss: query.Get("iss")}, nil
}
