// Package mock is an OAuth authorization server for tests, with the gate that it puts before a hosted server.
// It holds clients to PKCE, their redirect address and the resource, and rotates refresh tokens.
package mock

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/oauth2"
)

// Options say how it behaves.
type Options struct {
	// Life is that of an access token, an hour unless it is set.
	Life                    time.Duration
	NoRefresh, NoRevocation bool
	// ClientID, if set, is the only client, and none can register.
	ClientID, ClientSecret string
	// Scope is the one that a login needs at first.
	Scope string
	// Origin replaces the address that it listens on in all that it says.
	Origin string
	// Edit may change a metadata document. Its kind is "resource" or "issuer".
	Edit func(kind string, document map[string]any)
	// Intercept may answer any request itself.
	Intercept func(http.ResponseWriter, *http.Request) (answered bool)
	// AfterRotation runs when a refresh token is spent and its answer is not yet sent.
	AfterRotation func()
}

// Counts say what it has been asked. Reuses are of a spent refresh token, and end every login.
type Counts struct{ Registrations, Logins, Refreshes, Reuses, Revocations int }

// Server is both servers on one origin. URL is that of the hosted one.
type Server struct {
	URL, Origin string
	options     Options
	hosted      http.Handler

	guard                  sync.Mutex
	counts                 Counts
	needed                 string
	issued                 []string
	redirects              map[string][]string
	codes                  map[string]url.Values
	access, refresh, spent map[string]token
}

type token struct {
	scope string
	until time.Time
}

// New serves hosted, on every path that is not OAuth's, to requests with a good token.
func New(t testing.TB, hosted http.Handler, options Options) *Server {
	s := &Server{
		options: options, hosted: hosted, needed: options.Scope, redirects: map[string][]string{}, codes: map[string]url.Values{},
		access: map[string]token{}, refresh: map[string]token{}, spent: map[string]token{},
	}
	listening := httptest.NewUnstartedServer(s)
	s.Origin = cmp.Or(options.Origin, "http://"+listening.Listener.Addr().String())
	s.URL = s.Origin + "/mcp"
	listening.Start()
	t.Cleanup(func() {
		listening.CloseClientConnections()
		listening.Close()
	})
	return s
}

// Browse is a person who agrees at once: it follows the redirects from a login page.
func Browse(address string) {
	response, err := http.Get(address)
	if err == nil {
		response.Body.Close()
	}
}

func (s *Server) with(work func()) {
	s.guard.Lock()
	defer s.guard.Unlock()
	work()
}

// Counts gives them as they stand.
func (s *Server) Counts() (counts Counts) {
	s.with(func() { counts = s.counts })
	return counts
}

// Issued gives every token so far.
func (s *Server) Issued() (tokens []string) {
	s.with(func() { tokens = slices.Clone(s.issued) })
	return tokens
}

// Live is how many tokens are still good.
func (s *Server) Live() (n int) {
	s.with(func() { n = len(s.access) + len(s.refresh) })
	return n
}

// Expire ends the access tokens.
func (s *Server) Expire() { s.with(func() { clear(s.access) }) }

// End ends all tokens.
func (s *Server) End() { s.with(func() { clear(s.access); clear(s.refresh) }) }

// Need refuses tokens without that scope from here on.
func (s *Server) Need(scope string) { s.with(func() { s.needed = scope }) }

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if s.options.Intercept != nil && s.options.Intercept(w, r) {
		return
	}
	switch r.URL.Path {
	case "/.well-known/oauth-protected-resource/mcp":
		s.describe(w, "resource", map[string]any{"resource": s.URL, "authorization_servers": []string{s.Origin}})
	case "/.well-known/oauth-authorization-server":
		s.describe(w, "issuer", s.issuerMetadata())
	case "/register":
		s.with(func() { s.register(w, r) })
	case "/authorize":
		s.with(func() { s.authorize(w, r) })
	case "/token":
		s.token(w, r)
	case "/revoke":
		s.with(func() { s.revoke(w, r) })
	default:
		s.gate(w, r)
	}
}

func (s *Server) issuerMetadata() map[string]any {
	metadata := map[string]any{
		"issuer": s.Origin, "authorization_endpoint": s.Origin + "/authorize", "token_endpoint": s.Origin + "/token",
		"response_types_supported": []string{"code"}, "code_challenge_methods_supported": []string{"S256"},
		"token_endpoint_auth_methods_supported": []string{"none", "client_secret_basic"}, "authorization_response_iss_parameter_supported": true,
	}
	if s.options.ClientID == "" {
		metadata["registration_endpoint"] = s.Origin + "/register"
	}
	if !s.options.NoRevocation {
		metadata["revocation_endpoint"] = s.Origin + "/revoke"
	}
	return metadata
}

func (s *Server) describe(w http.ResponseWriter, kind string, document map[string]any) {
	if s.options.Edit != nil {
		s.options.Edit(kind, document)
	}
	answer(w, http.StatusOK, document)
}

func answer(w http.ResponseWriter, status int, value map[string]any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // the client may have gone
}

func (s *Server) gate(w http.ResponseWriter, r *http.Request) {
	var held token
	var needed string
	s.with(func() {
		held, needed = s.access[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")], s.needed
	})
	challenge := fmt.Sprintf("Bearer resource_metadata=%q", s.Origin+"/.well-known/oauth-protected-resource/mcp")
	switch {
	case strings.HasPrefix(r.URL.Path, "/.well-known/"):
		http.NotFound(w, r)
	case time.Now().After(held.until):
		if s.options.Scope != "" {
			challenge += fmt.Sprintf(", scope=%q", s.options.Scope)
		}
		w.Header().Set("WWW-Authenticate", challenge)
		w.WriteHeader(http.StatusUnauthorized)
	case needed != "" && !slices.Contains(strings.Fields(held.scope), needed):
		w.Header().Set("WWW-Authenticate", challenge+fmt.Sprintf(`, error="insufficient_scope", scope=%q`, needed))
		w.WriteHeader(http.StatusForbidden)
	default:
		s.hosted.ServeHTTP(w, r)
	}
}

func (s *Server) register(w http.ResponseWriter, r *http.Request) {
	var asked struct {
		Redirects []string `json:"redirect_uris"`
	}
	if json.NewDecoder(r.Body).Decode(&asked) != nil || s.options.ClientID != "" {
		answer(w, http.StatusBadRequest, map[string]any{"error": "invalid_client_metadata"})
		return
	}
	id := rand.Text()
	s.redirects[id] = asked.Redirects
	s.counts.Registrations++
	answer(w, http.StatusCreated, map[string]any{"client_id": id, "redirect_uris": asked.Redirects, "token_endpoint_auth_method": "none"})
}

func (s *Server) authorize(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	id, redirect := query.Get("client_id"), query.Get("redirect_uri")
	isKnown := id != "" && id == s.options.ClientID || slices.Contains(s.redirects[id], redirect)
	if !isKnown || query.Get("code_challenge_method") != "S256" {
		http.Error(w, "unknown client, or no PKCE", http.StatusBadRequest)
		return
	}
	code := rand.Text()
	s.codes[code] = query
	http.Redirect(w, r, redirect+"?"+url.Values{"code": {code}, "state": {query.Get("state")}, "iss": {s.Origin}}.Encode(), http.StatusFound)
}

func (s *Server) knowsClient(r *http.Request) bool {
	id, password, isBasic := r.BasicAuth()
	if !isBasic {
		id = r.PostFormValue("client_id")
	}
	return s.redirects[id] != nil || id != "" && id == s.options.ClientID && password == url.QueryEscape(s.options.ClientSecret)
}

func (s *Server) token(w http.ResponseWriter, r *http.Request) {
	var document map[string]any
	s.with(func() { document = s.redeem(r) })
	if document["error"] != nil {
		answer(w, http.StatusBadRequest, document)
		return
	}
	if s.options.AfterRotation != nil && r.PostFormValue("grant_type") == "refresh_token" {
		s.options.AfterRotation()
	}
	answer(w, http.StatusOK, document)
}

func (s *Server) redeem(r *http.Request) map[string]any {
	asked, old := s.codes[r.PostFormValue("code")], r.PostFormValue("refresh_token")
	held, isHeld := s.refresh[old]
	_, isSpent := s.spent[old]
	switch {
	case !s.knowsClient(r):
		return map[string]any{"error": "invalid_client"}
	case !strings.HasPrefix(s.URL, cmp.Or(r.PostFormValue("resource"), "none")):
		return map[string]any{"error": "invalid_target"}
	case asked != nil && asked.Get("code_challenge") == oauth2.S256ChallengeFromVerifier(r.PostFormValue("code_verifier")):
		delete(s.codes, r.PostFormValue("code"))
		s.counts.Logins++
		return s.issue(asked.Get("scope"))
	case isHeld:
		delete(s.refresh, old)
		s.spent[old] = held
		s.counts.Refreshes++
		return s.issue(held.scope)
	case isSpent:
		s.counts.Reuses++
		clear(s.access)
		clear(s.refresh)
	}
	return map[string]any{"error": "invalid_grant"}
}

func (s *Server) issue(scope string) map[string]any {
	life := cmp.Or(s.options.Life, time.Hour)
	access, refresh := strings.ToLower(rand.Text()), strings.ToLower(rand.Text())
	s.access[access] = token{scope, time.Now().Add(life)}
	s.issued = append(s.issued, access)
	document := map[string]any{"access_token": access, "token_type": "Bearer", "expires_in": int(life.Seconds()), "scope": scope}
	if !s.options.NoRefresh {
		s.refresh[refresh], document["refresh_token"] = token{scope: scope}, refresh
		s.issued = append(s.issued, refresh)
	}
	return document
}

func (s *Server) revoke(w http.ResponseWriter, r *http.Request) {
	if !s.knowsClient(r) {
		answer(w, http.StatusUnauthorized, map[string]any{"error": "invalid_client"})
		return
	}
	s.counts.Revocations++
	delete(s.access, r.PostFormValue("token"))
	delete(s.refresh, r.PostFormValue("token"))
}
