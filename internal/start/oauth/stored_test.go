package oauth

import (
	"fmt"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/start/oauth/mock"
)

// firstGrant is the sealed part of mcpvet.login/1, which no stored sample can hold.
const firstGrant = `{"server": "https://mcp.example.com/mcp", "resource": "https://mcp.example.com/mcp", "issuer": "https://mcp.example.com",
"token_url": "https://mcp.example.com/token", "revocation_url": "https://mcp.example.com/revoke", "client_id": "wren", "basic_auth": true,
"renew_at": "2026-01-01T00:00:00Z", "reach": 0, "access_token": %q, "refresh_token": %q, "client_secret": %q}`

func TestTheFirstSealedFormatOpens(t *testing.T) {
	w := newWorld(t, mock.Options{ClientID: "wren", ClientSecret: t.Name()})
	record := w.mustLogin(Request{ClientID: "wren", ClientSecret: secret.NewValue(t.Name())})
	key, err := keyOf(t.Context(), w.machine, record.Store)
	hosttest.Must(t, err)
	record.Sealed, err = key.Seal(fmt.Appendf(nil, firstGrant, w.Issued()[0], w.Issued()[1], t.Name()))
	hosttest.Must(t, err)
	hosttest.Must(t, record.save())
	hosttest.Must(t, w.call(w.handle()))
	unrevoked, err := logout(t.Context(), w.machine, w.network, record.path)
	if counts := w.Counts(); counts.Refreshes != 1 || counts.Revocations != 2 || unrevoked != nil || err != nil {
		t.Errorf("%+v, %v, %v", counts, unrevoked, err)
	}
}
