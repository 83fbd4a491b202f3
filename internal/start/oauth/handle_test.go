package oauth

import (
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/start/oauth/mock"
)

func TestAHandleFollowsItsLoginFromStartToEnd(t *testing.T) {
	w := newWorld(t, mock.Options{Scope: "read"})
	h := w.handle()
	wantNeed(t, w.call(h), NoLogin)
	w.mustLogin(Request{})
	hosttest.Must(t, w.call(h))

	w.Need("write")
	wantNeed(t, w.call(h), MoreScope)
	record := w.mustLogin(Request{})
	if slices.Sort(record.Scopes); !slices.Equal(record.Scopes, []string{"read", "write"}) || record.Wanted != nil {
		t.Errorf("it has %q, and wants %q", record.Scopes, record.Wanted)
	}
	hosttest.Must(t, w.call(h))

	w.End()
	wantNeed(t, w.call(h), Expired)
	if record, _, _ = Find(w.machine, w.URL); !record.Expired(w.machine.Now()) {
		t.Error("the list would not show it as expired")
	}
	record = w.mustLogin(Request{})
	hosttest.Must(t, w.call(h))

	unrevoked, err := logout(t.Context(), w.machine, w.network, record.path)
	if unrevoked != nil || err != nil || w.Live() != 0 {
		t.Errorf("%v, %v, and %d tokens are left", unrevoked, err, w.Live())
	}
	wantNeed(t, w.call(h), NoLogin)
}

func TestManyHandlesMakeOneRefreshForEachExpiry(t *testing.T) {
	w := newWorld(t, mock.Options{})
	w.mustLogin(Request{})
	var handles []*Handle
	for range 10 {
		h := w.handle()
		handles = append(handles, h, h)
	}
	byClock := func() { w.pass(time.Hour) }
	for round, expire := range []func(){w.Expire, byClock, w.Expire} {
		expire()
		var calling sync.WaitGroup
		for _, h := range handles {
			calling.Go(func() {
				if err := w.call(h); err != nil {
					t.Error(err)
				}
			})
		}
		calling.Wait()
		if counts := w.Counts(); counts.Refreshes != round+1 || counts.Reuses > 0 {
			t.Fatalf("round %d: %+v", round, counts)
		}
	}
}

func TestAServerInTroubleEndsNoLogin(t *testing.T) {
	var isDown atomic.Bool
	w := newWorld(t, mock.Options{Intercept: func(w http.ResponseWriter, r *http.Request) bool {
		fails := isDown.Load() && r.URL.Path == "/token"
		if fails {
			http.Error(w, `{"error": "`+r.PostFormValue("refresh_token")+`"}`, http.StatusServiceUnavailable)
		}
		return fails
	}})
	w.mustLogin(Request{})
	h := w.handle()
	isDown.Store(true)
	w.pass(time.Hour - time.Second)
	hosttest.Must(t, w.call(h))
	w.Expire()
	err := w.call(h)
	wantError(t, err, "cannot be renewed just now: HTTP 503 "+secret.Hidden)
	if errors.As(err, new(*NeedError)) {
		t.Error("it asks for a login")
	}
	isDown.Store(false)
	hosttest.Must(t, w.call(h))
}

func TestALoginThatCannotBeRenewedExpires(t *testing.T) {
	w := newWorld(t, mock.Options{NoRefresh: true, NoRevocation: true})
	record := w.mustLogin(Request{})
	w.Expire()
	wantNeed(t, w.call(w.handle()), Expired)
	unrevoked, err := logout(t.Context(), w.machine, w.network, record.path)
	if _, found, _ := Find(w.machine, w.URL); found || err != nil || !errors.Is(unrevoked, ErrNoRevocation) {
		t.Errorf("%v, %v, %v", found, unrevoked, err)
	}
}

func TestAServerThatRefusesEveryTokenIsAskedTwice(t *testing.T) {
	var asked atomic.Int32
	w := newWorld(t, mock.Options{Intercept: func(w http.ResponseWriter, r *http.Request) bool {
		hasToken := r.Header.Get("Authorization") != ""
		if hasToken {
			asked.Add(1)
			w.WriteHeader(http.StatusUnauthorized)
		}
		return hasToken
	}})
	w.mustLogin(Request{})
	wantNeed(t, w.call(w.handle()), Unusable)
	if asked.Load() != 2 {
		t.Errorf("it was asked %d times", asked.Load())
	}
}

type recorder struct{ sent string }

func (r *recorder) RoundTrip(request *http.Request) (*http.Response, error) {
	r.sent = request.Header.Get("Authorization")
	return httptest.NewRecorder().Result(), nil
}

func TestATokenGoesOnlyToItsResource(t *testing.T) {
	w := newWorld(t, mock.Options{})
	w.mustLogin(Request{})
	for _, c := range []struct {
		entry, to          string
		redirected, isSent bool
	}{
		{w.URL, w.URL, false, true},
		{"https://MCP.example.com:443/mcp/#top", w.URL, false, true},
		{w.URL, origin + "/messages?session=1", false, true},
		{w.URL, w.URL + "/", true, true},
		{w.URL, origin + "/tenant", true, false},
		{w.URL, "https://other.example.com/mcp", false, false},
		{w.URL, "https://mcp.example.com:8443/mcp", true, false},
		{w.URL, "http://mcp.example.com/mcp", true, false},
		{origin + "/tenant", origin + "/tenant", false, false},
		{w.URL + "/../tenant", w.URL + "/../tenant", false, false},
		{w.URL + "?tenant=2", w.URL + "?tenant=2", false, false},
		{"https://mcp.example.com@other.example.com/mcp", "https://other.example.com/mcp", false, false},
	} {
		request, seen := httptest.NewRequest(http.MethodPost, c.to, nil), &recorder{}
		if c.redirected {
			request.Response = &http.Response{}
		}
		response, err := Open(w.machine, c.entry, "", "1").Send(request, seen)
		hosttest.Must(t, err)
		response.Body.Close()
		if c.isSent != (seen.sent != "") {
			t.Errorf("%+v: sent %q", c, seen.sent)
		}
	}
}

func TestALoginServesNoOtherFileOrCertificates(t *testing.T) {
	w := newWorld(t, mock.Options{})
	record := w.mustLogin(Request{})
	text, err := os.ReadFile(record.path)
	hosttest.Must(t, err)
	h := Open(w.machine, origin+"/tenant", "wren", "1")
	hosttest.Must(t, os.WriteFile(h.path, text, 0o600))
	wantNeed(t, w.call(h), Unusable)

	for name := range rootsOf(w.machine) {
		h = w.handle()
		h.machine.Environ = []string{name + "=project.pem"}
		wantError(t, w.call(h), name+" is not what it was")
	}
	for _, damaged := range []string{"", "{", string(text[:len(text)-20]) + `AAAA"}`, strings.Repeat(" ", largestRecord+1)} {
		hosttest.Must(t, os.WriteFile(record.path, []byte(damaged), 0o600))
		wantNeed(t, w.call(w.handle()), Unusable)
	}
}

func TestNoTokenLiesInTheClearOrIsPrinted(t *testing.T) {
	clientSecret := rand.Text()
	w := newWorld(t, mock.Options{ClientID: "wren", ClientSecret: clientSecret})
	record := w.mustLogin(Request{ClientID: "wren", ClientSecret: secret.NewValue(clientSecret)})
	h := w.handle()
	w.Expire()
	hosttest.Must(t, w.call(h))
	text, err := os.ReadFile(record.path)
	hosttest.Must(t, err)
	seen := fmt.Sprintf("%s %s %+v %#v", text, h.record.Sealed, h.grant, h.Tokens())
	for _, token := range append(w.Issued(), clientSecret) {
		if strings.Contains(seen, token) || strings.Contains(seen, base64.StdEncoding.EncodeToString([]byte(token))) {
			t.Errorf("%s is in %s", token, seen)
		}
	}
}

func TestAPreregisteredClientServesAgainOnlyItsIssuer(t *testing.T) {
	var hasMoved atomic.Bool
	clientSecret := rand.Text() + " &+"
	w := newWorld(t, mock.Options{ClientID: "wren", ClientSecret: clientSecret, Edit: func(_ string, document map[string]any) {
		if hasMoved.Load() {
			document["authorization_servers"], document["issuer"] = []string{"https://other.example.com"}, "https://other.example.com"
		}
	}})
	_, err := w.login(Request{})
	wantError(t, err, "--client-id")
	w.mustLogin(Request{ClientID: "wren", ClientSecret: secret.NewValue(clientSecret)})
	w.mustLogin(Request{})
	hasMoved.Store(true)
	_, err = w.login(Request{})
	wantError(t, err, "--client-id")
	hosttest.Must(t, w.call(w.handle()))
}

func TestOnlyTheRightRedirectCounts(t *testing.T) {
	w := newWorld(t, mock.Options{})
	with := func(key, value string) func(string) string {
		return func(redirect string) string {
			address, _ := url.Parse(redirect)
			query := address.Query()
			query.Set(key, value)
			address.RawQuery = query.Encode()
			return address.String()
		}
	}
	fromAnotherPage := func(redirect string) string {
		mock.Browse(with("state", "guessed")(with("code", "planted")(redirect)))
		return "%zz"
	}
	_, err := w.login(Request{}, fromAnotherPage, with("state", ""))
	hosttest.Must(t, err)
	for want, edit := range map[string]func(string) string{
		"does not match expected issuer": with("iss", "https://other.example.com"),
		"none was received":              with("iss", ""),
		`refused: "access_denied"`:       with("error", "access_denied"),
	} {
		_, err = w.login(Request{}, edit)
		wantError(t, err, want)
	}
	if logins := w.Counts().Logins; logins != 1 {
		t.Errorf("%d codes were redeemed", logins)
	}
}
