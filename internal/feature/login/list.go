package login

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/store"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/oauth"
)

// List gives the logins with their servers, and an error for any that cannot be read. It asks no server.
func List(ctx context.Context, inv *inventory.Inventory) ([]report.Login, error) {
	m := inv.Machine
	records, damage := oauth.List(m)
	logins := []report.Login{}
	for _, record := range records {
		logins = append(logins, row(m, record))
	}
	for _, entry := range inv.Servers {
		entry = untouched(entry)
		// A list should not unlock a keychain.
		if len(records) == 0 || !isHosted(entry) || len(secret.StoredIn(entry.Endpoint())) > 0 {
			continue
		}
		address, _ := addressOf(ctx, m, entry) // no login is for ""
		at := slices.IndexFunc(records, func(r oauth.Record) bool { return r.IsFor(address) })
		if at >= 0 && !slices.Contains(logins[at].Servers, entry.Label()) {
			logins[at].Servers = append(logins[at].Servers, entry.Label())
		}
	}
	if damage != nil && !errors.Is(damage, store.ErrNewer) {
		damage = fmt.Errorf("%w\nlog in to that server again, or delete the file", damage)
	}
	return logins, damage
}

func row(m host.Machine, r oauth.Record) report.Login {
	l := report.Login{
		URL: r.URL, Status: report.LoginActive, Servers: []string{}, Store: report.Optional(r.Store), Issuer: report.Optional(r.Issuer),
		Scopes: report.List(r.Scopes), Wanted: report.List(r.Wanted),
	}
	switch {
	case r.Expired(m.Now()):
		l.Status = report.LoginExpired
	case len(r.Wanted) > 0:
		l.Status = report.LoginNeedsScope
	}
	if !r.LoggedInAt.IsZero() {
		l.LoggedInAt = &r.LoggedInAt
	}
	if !r.Renewable && !r.ExpiresAt.IsZero() {
		l.ExpiresAt = &r.ExpiresAt
	}
	return l
}

// Records gives the subject's login. An address as the list shows it also finds those whose query or key is left out there.
func (s Subject) Records() []oauth.Record {
	record, found, _ := oauth.Find(s.Machine, s.URL) // a damaged one can be forgotten too
	if found {
		return []oauth.Record{record}
	}
	records, _ := oauth.List(s.Machine)
	return slices.DeleteFunc(records, func(r oauth.Record) bool { return s.Entry != nil || r.URL != s.URL })
}
