package oauth

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
)

const wellKnown = "/.well-known/oauth-protected-resource"

// A discovery is what a server says of its login.
type discovery struct {
	challenge
	// resource is its name for itself, and issuer that of its authorization server.
	resource, issuer, revocationURL string
	// authMethod is how a client that registers offers to name itself.
	authMethod string
	// refused is set where it has turned a request down for want of a login.
	refused bool
}

// knock asks as a client without a login would, up to the list of tools, and gives the first challenge.
func knock(ctx context.Context, client *http.Client, address string) (said challenge, refused bool, err error) {
	const revision, modern, self = "2025-11-25", "2026-07-28", `{"name":"mcpvet","version":"login"}`
	initialize := `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"` + revision +
		`","capabilities":{},"clientInfo":` + self + `}}`
	header := http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	ask := func(method, body string) (int, error) {
		request, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(body))
		if err != nil {
			return 0, cause(err)
		}
		request.Header = header.Clone()
		response, err := client.Do(request)
		if err != nil {
			return 0, cause(err)
		}
		defer response.Body.Close()
		if session := response.Header.Get("Mcp-Session-Id"); session != "" {
			header.Set("Mcp-Session-Id", session)
		}
		if !refused && (response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden) {
			said, refused = challengeIn(response.Header), true
		}
		return response.StatusCode, nil
	}
	status, err := ask(http.MethodPost, initialize)
	if err != nil || refused {
		return said, refused, err
	}
	// What follows only looks for a challenge. Without one, the metadata still lies in its usual place.
	if status/100 == 2 {
		header.Set("Mcp-Protocol-Version", revision)
		_, _ = ask(http.MethodPost, `{"jsonrpc":"2.0","id":2,"method":"tools/list"}`)
	} else {
		_, _ = ask(http.MethodGet, "")
	}
	if header.Get("Mcp-Session-Id") != "" {
		_, _ = ask(http.MethodDelete, "")
	} else if !refused {
		header.Set("Mcp-Protocol-Version", modern)
		header.Set("Mcp-Method", "tools/list")
		_, _ = ask(http.MethodPost, `{"jsonrpc":"2.0","id":3,"method":"tools/list","params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"`+modern+
			`","io.modelcontextprotocol/clientCapabilities":{},"io.modelcontextprotocol/clientInfo":`+self+`}}}`)
	}
	return said, refused, nil
}

// discover reads the metadata before the SDK does. That passes over metadata for another resource in silence, takes
// neither a query nor a final slash, and tells nobody where to revoke.
func (d *discovery) discover(ctx context.Context, client *http.Client, server *url.URL) error {
	origin := server.Scheme + "://" + server.Host
	places := []string{d.metadataURL, origin + wellKnown + strings.TrimSuffix(server.EscapedPath(), "/"), origin + wellKnown}
	d.metadataURL, d.resource, d.issuer = "", shown(server), origin
	for _, place := range places {
		metadata, err := fetchMetadata(ctx, client, place)
		if err != nil {
			return err
		}
		if metadata == nil {
			continue
		}
		if !describes(metadata.Resource, place, server) {
			return fmt.Errorf("its metadata is for another resource, %.200q, so no token is asked for", metadata.Resource)
		}
		if len(metadata.AuthorizationServers) == 0 {
			return errors.New("its metadata names no authorization server")
		}
		d.metadataURL, d.resource, d.issuer = place, metadata.Resource, metadata.AuthorizationServers[0]
		break
	}
	metadata, err := auth.GetAuthServerMetadata(ctx, d.issuer, client)
	switch {
	case err != nil:
		return fmt.Errorf("its authorization server cannot be used: %w", err)
	case metadata != nil:
		d.revocationURL, d.authMethod = metadata.RevocationEndpoint, authMethodAmong(metadata.TokenEndpointAuthMethodsSupported)
	case d.metadataURL == "" && !d.refused:
		return errors.New("it asks for no login, and offers none")
	}
	return nil
}

// authMethodAmong prefers a client without a secret. For "" the server chooses.
func authMethodAmong(supported []string) string {
	for _, method := range []string{"none", "client_secret_basic", "client_secret_post"} {
		if slices.Contains(supported, method) {
			return method
		}
	}
	return ""
}

// fetchMetadata gives nil where there is none.
func fetchMetadata(ctx context.Context, client *http.Client, address string) (*oauthex.ProtectedResourceMetadata, error) {
	if address == "" {
		return nil, nil
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, errors.New("the address of its metadata is no URL")
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, fmt.Errorf("its metadata cannot be read: %w", cause(err))
	}
	defer response.Body.Close()
	var metadata oauthex.ProtectedResourceMetadata
	if response.StatusCode != http.StatusOK || json.NewDecoder(response.Body).Decode(&metadata) != nil || metadata.Resource == "" {
		return nil, nil
	}
	return &metadata, nil
}

// describes reports whether a resource is the server. One that lies above it counts only in metadata from that
// resource's own well-known address, which a tenant below cannot write.
func describes(resource, place string, server *url.URL) bool {
	named, err := url.Parse(resource)
	if err != nil || !sameOrigin(named, server) || named.RawQuery != "" && named.RawQuery != server.RawQuery {
		return false
	}
	from, err := url.Parse(place)
	path := strings.TrimSuffix(named.EscapedPath(), "/")
	isOwnPlace := err == nil && sameOrigin(from, server) && strings.TrimSuffix(from.EscapedPath(), "/") == wellKnown+path
	return samePlace(named, server) || isOwnPlace && strings.HasPrefix(server.EscapedPath(), path+"/")
}

// A memo is the transport of one login. It repeats the first answer to each GET, so the SDK reads what we have checked.
type memo struct {
	base    http.RoundTripper
	answers map[string]keptAnswer
	// basicAuth tells how the last POST, which is for the token, named the client.
	basicAuth bool
}

type keptAnswer struct {
	status int
	header http.Header
	body   []byte
}

func (m *memo) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method != http.MethodGet {
		_, password, _ := request.BasicAuth()
		m.basicAuth = password != ""
		return m.base.RoundTrip(request)
	}
	kept, found := m.answers[request.URL.String()]
	if !found {
		response, err := m.base.RoundTrip(request)
		if err != nil {
			return nil, err
		}
		defer response.Body.Close()
		body, err := io.ReadAll(io.LimitReader(response.Body, largestAnswer+1))
		if err != nil || len(body) > largestAnswer {
			return nil, cmp.Or(err, errors.New("the answer is larger than 1 MiB"))
		}
		kept = keptAnswer{response.StatusCode, response.Header, body}
		m.answers[request.URL.String()] = kept
	}
	return &http.Response{StatusCode: kept.status, Header: kept.header, Body: io.NopCloser(bytes.NewReader(kept.body)), Request: request}, nil
}
