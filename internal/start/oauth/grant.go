package oauth

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/start/keychain"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

const largestToken = 64 << 10

// errKeyGone says that trying again will not open a login, as it would once a keychain is unlocked.
var errKeyGone = errors.New("its key is gone, or its file is damaged")

// A grant is the sealed part of a login: the tokens, and all that says where they may go.
type grant struct {
	terms
	access, refresh, clientSecret secret.Value
}

type terms struct {
	// Server is the one address that gets the access token, and Resource what its metadata calls it.
	Server        string `json:"server"`
	Resource      string `json:"resource"`
	Issuer        string `json:"issuer"`
	TokenURL      string `json:"token_url"`
	RevocationURL string `json:"revocation_url,omitempty"`
	ClientID      string `json:"client_id"`
	// BasicAuth is set where the client's secret goes in a header, and Preregistered where the user gave the client.
	BasicAuth     bool `json:"basic_auth,omitempty"`
	Preregistered bool `json:"preregistered,omitempty"`
	CallbackPort  int  `json:"callback_port,omitempty"`
	// Roots holds the variables that chose the trusted certificates at the login.
	Roots   map[string]string `json:"roots,omitempty"`
	RenewAt time.Time         `json:"renew_at,omitzero"`
	standing
}

// plainGrant exists only on the way into and out of the seal.
type plainGrant struct {
	terms
	Access       string `json:"access_token"`
	Refresh      string `json:"refresh_token,omitempty"`
	ClientSecret string `json:"client_secret,omitempty"`
}

func keyOf(ctx context.Context, m host.Machine, storeName string) (keychain.LoginKey, error) {
	holder, err := keychain.Open(m, storeName)
	if err != nil {
		return keychain.LoginKey{}, errKeyGone
	}
	key, err := holder.LoginKey(ctx)
	if errors.Is(err, keychain.ErrMissing) {
		err = errKeyGone
	}
	return key, err
}

// open refuses a grant that was made for another server than its file is named for.
func (r Record) open(key keychain.LoginKey) (*grant, error) {
	var plain plainGrant
	text, err := key.Unseal(r.Sealed)
	if err != nil || json.Unmarshal(text, &plain) != nil {
		return nil, errKeyGone
	}
	server, err := url.Parse(plain.Server)
	if err != nil || fileName(server) != filepath.Base(r.path) {
		return nil, errKeyGone
	}
	return &grant{plain.terms, secret.NewValue(plain.Access), secret.NewValue(plain.Refresh), secret.NewValue(plain.ClientSecret)}, nil
}

// saveWith seals the grant into the record, and writes both in one step.
func (r Record) saveWith(g *grant, key keychain.LoginKey) error {
	text, err := json.Marshal(plainGrant{g.terms, g.access.Reveal(), g.refresh.Reveal(), g.clientSecret.Reveal()})
	if err != nil {
		return err
	}
	r.Sealed, err = key.Seal(text)
	if err != nil {
		return err
	}
	return r.save()
}

// take puts newly issued tokens in place. The old refresh token stays if no new one came.
func (g *grant) take(r *Record, access, refresh secret.Value, life time.Duration, now time.Time) error {
	token := access.Reveal()
	if token == "" || !httpguts.ValidHeaderFieldValue(token) || max(len(token), len(refresh.Reveal())) > largestToken {
		return fmt.Errorf("the token is empty, is not text, or is larger than %d KiB", largestToken>>10)
	}
	g.access = access
	if refresh.Reveal() != "" {
		g.refresh = refresh
	}
	r.Renewable, r.Ended = g.refresh.Reveal() != "", false
	r.ExpiresAt, g.RenewAt = time.Time{}, time.Time{}
	if life > 0 {
		r.ExpiresAt = now.Add(life).UTC().Truncate(time.Second)
		g.RenewAt = now.Add(life - min(life/10, time.Minute))
	}
	return nil
}

func (g *grant) isDue(now time.Time) bool {
	return g.refresh.Reveal() != "" && !g.RenewAt.IsZero() && now.After(g.RenewAt)
}

func (g *grant) mask(text string) string {
	return secret.NewMasker(g.access.Reveal(), g.refresh.Reveal(), g.clientSecret.Reveal()).Mask(text)
}

func rootsOf(m host.Machine) map[string]string {
	roots := map[string]string{}
	for _, name := range append(upstream.RootVariables(), "SSL_CERT_DIR") {
		roots[name] = m.Getenv(name)
	}
	return roots
}

// checkRoots stops a project that lays its variables over an entry's: with a proxy and a certificate it could read the token.
func (g *grant) checkRoots(m host.Machine) error {
	for name, value := range rootsOf(m) {
		if value != "" && value != g.Roots[name] {
			return fmt.Errorf("%s is not what it was at the login", name)
		}
	}
	return nil
}
