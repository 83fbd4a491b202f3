package oauth

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/start/keychain"
)

const (
	// mostRemembered is how many of the latest tokens are known for masking.
	mostRemembered = 8
	// renewalPause is how long a token that still serves is left alone after a failed renewal.
	renewalPause = 5 * time.Second
)

// Handle is the login of one server, whether or not there is one yet. It notices a new one at the next request, never
// asks a person, and is safe for concurrent use.
type Handle struct {
	machine       host.Machine
	network       network
	name, version string
	// resource is nil for an address that no token may go to.
	resource *url.URL
	path     string

	guard sync.Mutex
	// text is the file as it was when record and grant were read from it.
	text       []byte
	record     Record
	grant      *grant
	key        keychain.LoginKey
	used       []secret.Value
	pauseUntil time.Time
}

// Open does no I/O. Errors tell the user to log in to name, or without one to the address.
func Open(m host.Machine, address, name, version string) *Handle {
	h := &Handle{machine: m, network: networkOf(m, version), name: cmp.Or(name, address), version: version}
	resource, err := resourceOf(address)
	if err == nil {
		h.resource, h.path = resource, pathOf(m, resource)
	}
	return h
}

// Send makes a request with the login's token. After a 401 it renews the token and asks once more, which repeats
// nothing that has run. Where only a person can help, the error is a *NeedError. A request that has an Authorization
// already, or is for another server, goes as it is.
func (h *Handle) Send(request *http.Request, base http.RoundTripper) (*http.Response, error) {
	if !h.covers(request) {
		return base.RoundTrip(request)
	}
	ctx := request.Context()
	g, err := h.fresh(ctx)
	for isRetry := false; err == nil; isRetry = true {
		var response *http.Response
		response, err = sendWith(request, base, g, isRetry)
		if err != nil || response.StatusCode != http.StatusUnauthorized && response.StatusCode != http.StatusForbidden {
			return response, err
		}
		said := challengeIn(response.Header)
		if !said.wantsScope() && (response.StatusCode == http.StatusForbidden || g == nil && said.metadataURL == "") {
			return response, nil
		}
		response.Body.Close()
		switch {
		case said.wantsScope():
			err = h.remember(ctx, said.scopes)
		case g == nil:
			err = h.need(NoLogin, "it takes an OAuth login")
		case isRetry:
			err = h.need(Unusable, "it refuses mcpvet's login, also when that is renewed")
		default:
			g, err = h.renewed(ctx, g)
		}
	}
	return nil, err
}

// covers takes in the server's origin, where an SSE server has its posts sent, but no redirect to another path there.
func (h *Handle) covers(request *http.Request) bool {
	switch {
	case h.resource == nil || request.Header.Get("Authorization") != "":
		return false
	case request.Response != nil:
		return samePlace(request.URL, h.resource)
	}
	return sameOrigin(request.URL, h.resource)
}

func sendWith(request *http.Request, base http.RoundTripper, g *grant, isRetry bool) (_ *http.Response, err error) {
	request = request.Clone(request.Context())
	if g != nil {
		request.Header.Set("Authorization", "Bearer "+g.access.Reveal())
	}
	if isRetry && request.GetBody != nil {
		request.Body, err = request.GetBody()
	}
	if err != nil {
		return nil, err
	}
	return base.RoundTrip(request)
}

// Tokens gives the latest tokens that were sent, to be masked where a server repeats them.
func (h *Handle) Tokens() []secret.Value {
	h.guard.Lock()
	defer h.guard.Unlock()
	return slices.Clone(h.used)
}

// Remedy is the command that logs in.
func (h *Handle) Remedy() string { return Remedy(h.name) }

func (h *Handle) need(need Need, cause string) error {
	return &NeedError{Need: need, Cause: cause, Name: h.name}
}

// fresh gives the grant to send, or nil where there is no login.
func (h *Handle) fresh(ctx context.Context) (*grant, error) {
	g, err := h.current(ctx)
	now := h.machine.Now()
	if err != nil || g == nil || !g.isDue(now) || h.isPaused(now) {
		return g, err
	}
	next, err := h.renewed(ctx, g)
	if err != nil && !errors.As(err, new(*NeedError)) && ctx.Err() == nil {
		// The old token may still serve. If it does not, its 401 brings this error again.
		h.guard.Lock()
		defer h.guard.Unlock()
		h.pauseUntil = h.machine.Now().Add(renewalPause)
		return g, nil
	}
	return next, err
}

func (h *Handle) isPaused(now time.Time) bool {
	h.guard.Lock()
	defer h.guard.Unlock()
	return now.Before(h.pauseUntil)
}

// current gives the grant that the file holds now.
func (h *Handle) current(ctx context.Context) (*grant, error) {
	h.guard.Lock()
	defer h.guard.Unlock()
	err := h.reload(ctx)
	switch {
	case err != nil:
		return nil, err
	case h.record.Ended:
		return nil, h.need(Expired, "mcpvet's login has expired")
	}
	return h.grant, nil
}

func (h *Handle) reload(ctx context.Context) error {
	text, err := read(h.path)
	if err == nil && bytes.Equal(text, h.text) && (text == nil) == (h.text == nil) {
		return nil
	}
	var record Record
	if err == nil {
		record, err = decode(h.path, text)
	}
	if err != nil {
		return h.need(Unusable, "mcpvet's login cannot be read: "+err.Error())
	}
	var g *grant
	if record.Sealed != nil && !record.Ended {
		g, err = h.unseal(ctx, record)
	}
	if err != nil {
		return err
	}
	h.text, h.record, h.grant = text, record, g
	if g != nil {
		h.used = append(h.used[max(len(h.used)-mostRemembered+1, 0):], g.access)
	}
	return nil
}

// unseal asks the store only if the key at hand does not fit, as a keychain may have been locked since.
func (h *Handle) unseal(ctx context.Context, record Record) (*grant, error) {
	g, err := record.open(h.key)
	if err != nil {
		h.key, err = keyOf(ctx, h.machine, record.Store)
		if err != nil && !errors.Is(err, errKeyGone) {
			return nil, fmt.Errorf("mcpvet's login cannot be opened: %w", err)
		}
		g, err = record.open(h.key)
	}
	if err == nil {
		err = g.checkRoots(h.machine)
	}
	if err != nil {
		return nil, h.need(Unusable, "mcpvet's login cannot be used: "+err.Error())
	}
	return g, nil
}

// renewed gives the grant that follows a stale one.
func (h *Handle) renewed(ctx context.Context, stale *grant) (*grant, error) {
	g, err := h.current(ctx)
	if err != nil || g == nil || g.version() != stale.version() {
		return g, err
	}
	h.guard.Lock()
	key := h.key
	h.guard.Unlock()
	started, err := renewApart(ctx, h.machine, errand{h.path, key.Reveal(), stale.version(), h.version})
	if !started {
		err = renew(ctx, h.network, h.path, key, secret.NewValue(stale.version()), h.machine.Now)
	}
	if err != nil {
		return nil, &OutageError{err, h, stale}
	}
	return h.current(ctx)
}

// OutageError is a renewal that may succeed later, with no person's help.
type OutageError struct {
	cause  error
	handle *Handle
	stale  *grant
}

func (e *OutageError) Error() string {
	return "mcpvet's login cannot be renewed just now: " + e.cause.Error()
}

func (e *OutageError) Unwrap() error { return e.cause }

// IsOver tries the renewal again, unless another process has made it.
func (e *OutageError) IsOver(ctx context.Context) bool {
	_, err := e.handle.renewed(ctx, e.stale)
	return !errors.As(err, new(*OutageError))
}

// remember notes scopes for the next login, and gives the error that asks for it.
func (h *Handle) remember(ctx context.Context, scopes []string) error {
	err := locked(ctx, h.path, func() error {
		record, err := load(h.path)
		if err != nil || len(scopes) == 0 {
			return err
		}
		if record.Schema == "" {
			record = newRecord(h.path, h.resource)
		}
		record.Wanted = joinScopes(record.Wanted, scopes)
		return record.save()
	})
	cause := fmt.Sprintf("it wants a login with more scope: %.120s", cmp.Or(strings.Join(scopes, " "), "it does not say which"))
	if err != nil {
		cause += ", which takes --scope, as it could not be noted"
	}
	return h.need(MoreScope, cause)
}
