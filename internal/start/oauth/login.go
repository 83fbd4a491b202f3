package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/store"
	"github.com/mcpvet/mcpvet/internal/start/keychain"
)

// Request is a login to make.
type Request struct {
	URL, Store, Version string
	// ClientID is a preregistered client. Without one, that of the last login serves again, or else one is registered.
	ClientID     string
	ClientSecret secret.Value
	// ClientMetadataURL is a client ID metadata document, for a server that takes one.
	ClientMetadataURL string
	// Scopes replace those that the server proposes and those of the last login.
	Scopes []string
	// CallbackPort is 0 for any. RedirectURL, if set, is the whole address.
	CallbackPort int
	RedirectURL  string
	Person
}

// Person is who logs in.
type Person struct {
	// Visit sends them to an address that has been checked. It does not wait.
	Visit func(address string)
	// Pasted brings the lines that they type, and Tell answers a wrong one.
	Pasted <-chan string
	Tell   func(text string)
}

// Login makes a login and stores it in place of the last. If it fails, that one stays.
func Login(ctx context.Context, m host.Machine, request Request) (Record, error) {
	return login(ctx, m, networkOf(m, request.Version), request)
}

// A flow is one login on its way.
type flow struct {
	Request
	discovery
	machine host.Machine
	fence   fence
	memo    *memo
	last    Record
	grant   grant
	record  Record
}

func login(ctx context.Context, m host.Machine, n network, request Request) (Record, error) {
	resource, err := resourceOf(request.URL)
	if err != nil {
		return Record{}, host.Mistakef("%v", err)
	}
	path := pathOf(m, resource)
	f := &flow{Request: request, machine: m, record: newRecord(path, resource)}
	// A damaged login is of no use, so the new one takes its place.
	f.last, err = load(path)
	if errors.Is(err, store.ErrNewer) {
		return Record{}, err
	}
	// A store that fails should do so before anybody has typed a password.
	holder, err := keychain.Open(m, request.Store)
	if err != nil {
		return Record{}, err
	}
	key, err := holder.MakeLoginKey(ctx)
	if err != nil {
		return Record{}, err
	}
	f.grant.Server, f.grant.Roots, f.grant.clientSecret = resource.String(), rootsOf(m), request.ClientSecret
	err = f.explore(ctx, n)
	if err == nil {
		f.recall(ctx)
		err = f.authorize(ctx)
	}
	if err != nil {
		return Record{}, fmt.Errorf("cannot log in to %s: %.600s", f.record.URL, strings.Join(strings.Fields(f.grant.mask(err.Error())), " "))
	}
	return f.record, locked(context.WithoutCancel(ctx), path, func() error { return f.record.saveWith(&f.grant, key) })
}

// explore finds where the server lies, and from there on keeps every request behind the fence.
func (f *flow) explore(ctx context.Context, n network) error {
	server, err := url.Parse(f.URL)
	if err != nil {
		return errInsecure
	}
	server.User = nil
	scout, found := n.scout()
	client := scout.client()
	client.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		if !sameOrigin(next.URL, server) {
			return fmt.Errorf("it redirects to %s; log in to that address if you trust it", shown(next.URL))
		}
		return checkRedirect(next, via)
	}
	client.Transport = narrowing{scout, found}
	f.challenge, f.refused, err = knock(ctx, client, server.String())
	if err != nil {
		return err
	}
	f.fence = fence{network: n, standing: found()}
	f.memo = &memo{base: f.fence, answers: map[string]keptAnswer{}}
	return f.discover(ctx, f.client(), server)
}

// narrowing keeps a name that has once led outside from leading inside at its next request.
type narrowing struct {
	fence
	found func() standing
}

func (n narrowing) RoundTrip(request *http.Request) (*http.Response, error) {
	n.standing = n.found()
	return n.fence.RoundTrip(request)
}

func (f *flow) client() *http.Client {
	client := f.fence.client()
	client.Transport = f.memo
	return client
}

// recall takes up the last login's client and scopes, if the same issuer is asked. No other one gets its secret.
func (f *flow) recall(ctx context.Context) {
	if f.last.Issuer != secret.Mask(f.issuer) {
		f.last.Scopes = nil
	}
	if f.last.Sealed == nil || f.ClientID != "" || f.ClientMetadataURL != "" {
		return
	}
	key, _ := keyOf(ctx, f.machine, f.last.Store) // without it the grant does not open, and a client is registered
	old, err := f.last.open(key)
	if err == nil && old.Preregistered && old.Issuer == f.issuer {
		f.ClientID, f.grant.clientSecret = old.ClientID, old.clientSecret
		f.CallbackPort = cmp.Or(f.CallbackPort, old.CallbackPort)
	}
}

func (f *flow) authorize(ctx context.Context) error {
	back, err := listen(f.CallbackPort, f.RedirectURL)
	if err != nil {
		return err
	}
	defer back.close()
	handler, err := auth.NewAuthorizationCodeHandler(f.config(back))
	if err != nil {
		return err
	}
	// The SDK starts from a refusal, and holds the metadata to that request's address.
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, f.resource, nil)
	if err != nil {
		return cause(err)
	}
	refusal := &http.Response{StatusCode: http.StatusUnauthorized, Header: http.Header{}, Body: http.NoBody}
	if f.metadataURL != "" {
		refusal.Header.Set("WWW-Authenticate", fmt.Sprintf("Bearer resource_metadata=%q", f.metadataURL))
	}
	err = handler.Authorize(ctx, request, refusal)
	if err != nil && f.ClientID == "" && strings.Contains(err.Error(), "regist") {
		return fmt.Errorf("%.400w; register a client with the server's makers, and pass --client-id", err)
	}
	return err
}

func (f *flow) config(back *callback) *auth.AuthorizationCodeHandlerConfig {
	config := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL: back.url.String(), Client: f.client(), RequestRefreshToken: true, AcceptUnadvertisedIss: true,
		ScopeFilter: f.chooseScopes, NewTokenSource: f.keep,
		AuthorizationCodeFetcher: func(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
			return f.fetchCode(ctx, args.URL, back)
		},
		DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: "mcpvet", RedirectURIs: []string{back.url.String()}, TokenEndpointAuthMethod: f.authMethod,
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		}},
	}
	if f.ClientMetadataURL != "" {
		config.ClientIDMetadataDocumentConfig = &auth.ClientIDMetadataDocumentConfig{URL: f.ClientMetadataURL}
	}
	if f.ClientID != "" {
		config.PreregisteredClient = &oauthex.ClientCredentials{ClientID: f.ClientID}
	}
	if f.ClientID != "" && f.grant.clientSecret.Reveal() != "" {
		config.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: f.grant.clientSecret.Reveal()}
	}
	return config
}

func (f *flow) chooseScopes(supported []string) []string {
	switch {
	case len(f.Scopes) > 0:
		return joinScopes(f.Scopes, f.last.Wanted)
	case len(f.scopes) > 0:
		return joinScopes(f.scopes, f.last.Scopes, f.last.Wanted)
	}
	return joinScopes(supported, f.last.Scopes, f.last.Wanted)
}

func (f *flow) fetchCode(ctx context.Context, address string, back *callback) (*auth.AuthorizationResult, error) {
	page, err := url.Parse(address)
	if err != nil || !isSecure(page) || page.User != nil {
		return nil, errors.New("its login page is not at an https address, so no browser is sent there")
	}
	err = f.fence.checkName(ctx, page.Hostname())
	if err != nil {
		return nil, err
	}
	// The SDK's state comes after any that the endpoint's own address has.
	states := page.Query()["state"]
	if len(states) == 0 {
		return nil, errors.New("the address of its login page is malformed")
	}
	return back.await(ctx, page.String(), states[len(states)-1], f.Person)
}

// keep takes what the SDK has got.
func (f *flow) keep(_ context.Context, config *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
	if !strings.EqualFold(token.Type(), "Bearer") {
		return nil, fmt.Errorf("it gives a token of the type %.40q, and mcpvet sends only Bearer tokens", token.Type())
	}
	g, now := &f.grant, f.machine.Now()
	g.Resource, g.Issuer, g.TokenURL, g.RevocationURL = f.resource, f.issuer, config.Endpoint.TokenURL, f.revocationURL
	g.ClientID, g.clientSecret, g.BasicAuth = config.ClientID, secret.NewValue(config.ClientSecret), f.memo.basicAuth
	g.Preregistered, g.CallbackPort, g.standing = config.ClientID == f.ClientID, f.CallbackPort, f.fence.standing
	f.record.Store, f.record.Issuer, f.record.LoggedInAt = f.Store, secret.Mask(f.issuer), now.UTC().Truncate(time.Second)
	f.record.Scopes = joinScopes(config.Scopes)
	if granted, _ := token.Extra("scope").(string); granted != "" {
		f.record.Scopes = joinScopes(strings.Fields(granted))
	}
	var life time.Duration
	if !token.Expiry.IsZero() {
		life = time.Until(token.Expiry)
	}
	return oauth2.StaticTokenSource(token), g.take(&f.record, secret.NewValue(token.AccessToken), secret.NewValue(token.RefreshToken), life, now)
}
