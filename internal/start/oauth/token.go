package oauth

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/start/keychain"
)

const longestLife = 10 * 365 * 24 * time.Hour

// A tokenAnswer is what the token and revocation endpoints say.
type tokenAnswer struct {
	Access  string `json:"access_token"`
	Refresh string `json:"refresh_token"`
	// Some servers put the number in quotes.
	ExpiresIn json.Number `json:"expires_in"`
	Scope     string      `json:"scope"`
	Error     string      `json:"error"`

	status int
}

// post sends a form as the login's client. x/oauth2 can neither revoke, nor name the resource in a refresh.
func (g *grant) post(ctx context.Context, n network, address string, form url.Values) (answer tokenAnswer, err error) {
	clientSecret := g.clientSecret.Reveal()
	if !g.BasicAuth {
		form.Set("client_id", g.ClientID)
	}
	if !g.BasicAuth && clientSecret != "" {
		form.Set("client_secret", clientSecret)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(form.Encode()))
	if err != nil {
		return answer, cause(err)
	}
	request.Header = http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, "Accept": {"application/json"}}
	if g.BasicAuth {
		request.SetBasicAuth(url.QueryEscape(g.ClientID), url.QueryEscape(clientSecret))
	}
	response, err := fence{network: n, standing: g.standing}.client().Do(request)
	if err != nil {
		return answer, errors.New(g.mask(cause(err).Error()))
	}
	defer response.Body.Close()
	_ = json.NewDecoder(io.LimitReader(response.Body, largestAnswer)).Decode(&answer) // the caller misses what it needs
	answer.status = response.StatusCode
	return answer, nil
}

func (a tokenAnswer) refusal(g *grant) error {
	return errors.New(strings.TrimSpace(fmt.Sprintf("HTTP %d %.80s", a.status, secret.Printable(g.mask(a.Error)))))
}

// isFinal tells a refusal of the login from a server that is in trouble.
func (a tokenAnswer) isFinal() bool {
	refused := a.status == http.StatusOK || a.status == http.StatusBadRequest || a.status == http.StatusUnauthorized || a.status == http.StatusForbidden
	return refused && a.Error != "" && a.Error != "temporarily_unavailable" && a.Error != "server_error" && a.Error != "slow_down"
}

// renew replaces the stale token, unless another process has. A login that cannot be renewed is marked as ended.
func renew(ctx context.Context, n network, path string, key keychain.LoginKey, stale secret.Value, now func() time.Time) error {
	return locked(ctx, path, func() error {
		record, err := load(path)
		if err != nil || record.Sealed == nil || record.Ended {
			return err
		}
		g, err := record.open(key)
		// A new login may have gone into another store, and the caller reads the file again.
		if err != nil || g.version() != stale.Reveal() {
			return nil
		}
		if g.refresh.Reveal() == "" {
			record.Ended = true
			return record.save()
		}
		// Once it is asked, the answer must be kept: the old refresh token may be spent.
		form := url.Values{"grant_type": {"refresh_token"}, "refresh_token": {g.refresh.Reveal()}, "resource": {g.Resource}}
		answer, err := g.post(context.WithoutCancel(ctx), n, g.TokenURL, form)
		switch {
		case err != nil:
			return err
		case answer.isFinal():
			record.Ended = true
			return record.save()
		case answer.status != http.StatusOK:
			return answer.refusal(g)
		}
		seconds, _ := answer.ExpiresIn.Float64() // without one, the token serves until it is refused
		life := time.Duration(min(seconds, longestLife.Seconds()) * float64(time.Second))
		err = g.take(&record, secret.NewValue(answer.Access), secret.NewValue(answer.Refresh), life, now())
		if err != nil {
			return err
		}
		if answer.Scope != "" {
			record.Scopes = joinScopes(strings.Fields(answer.Scope))
		}
		return record.saveWith(g, key)
	})
}

// version differs after each renewal, also where the server gives the same token again.
func (g *grant) version() string { return g.RenewAt.UTC().String() + g.access.Reveal() }

// revoke ends both tokens, as RFC 7009 leaves it to the server whether one ends with the other.
func (g *grant) revoke(ctx context.Context, n network) error {
	for _, token := range [][2]string{{"refresh_token", g.refresh.Reveal()}, {"access_token", g.access.Reveal()}} {
		if token[1] == "" {
			continue
		}
		answer, err := g.post(ctx, n, g.RevocationURL, url.Values{"token_type_hint": {token[0]}, "token": {token[1]}})
		if err != nil {
			return err
		}
		isBeside := token[0] == "access_token" && g.refresh.Reveal() != "" && answer.Error == "unsupported_token_type"
		if answer.status/100 != 2 && !isBeside {
			return answer.refusal(g)
		}
	}
	return nil
}
