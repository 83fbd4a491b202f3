// Package secrets lists the stored secrets with the servers that use them, and takes in new values.
package secrets

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/grants"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// List joins the index to the user's own entries. It opens no store. With a damaged grant it gives the list and an error.
func List(m host.Machine) ([]report.StoredSecret, error) {
	index, err := grants.LoadIndex(m)
	if err != nil {
		return nil, err
	}
	rows := map[secret.Stored]*report.StoredSecret{}
	row := func(stored secret.Stored) *report.StoredSecret {
		if rows[stored] == nil {
			rows[stored] = &report.StoredSecret{Key: secret.Mask(stored.Key), Store: secret.Printable(stored.Store), Missing: stored.IsOurs()}
		}
		return rows[stored]
	}
	for _, record := range index.Secrets {
		r := row(record.Stored())
		r.ChangedAt, r.Missing = &record.ChangedAt, false
	}
	all, damage := grants.Load(m)
	for _, s := range inventory.Load(m, inventory.Options{}).Servers {
		if s.Checkout {
			continue
		}
		for _, wish := range grants.Wishes(s) {
			r := row(wish.Stored)
			r.Servers = append(r.Servers, s.Label())
			if grants.For(all, s) == nil {
				r.Ungranted = append(r.Ungranted, s.Label())
			}
		}
	}
	list := []report.StoredSecret{}
	for r := range maps.Values(rows) {
		r.Servers, r.Ungranted = sortedSet(r.Servers), sortedSet(r.Ungranted)
		list = append(list, *r)
	}
	slices.SortFunc(list, func(a, b report.StoredSecret) int {
		return cmp.Or(strings.Compare(a.Key, b.Key), strings.Compare(a.Store, b.Store))
	})
	return list, damage
}

func sortedSet(names []string) []string {
	return report.List(lists.SortedSet(names))
}

// Places finds where a key is stored or expected, so that one rotation reaches every client. A store that is given
// decides. A key that is new goes to the keychain.
func Places(m host.Machine, key, store string) ([]report.StoredSecret, error) {
	list, err := List(m)
	if list == nil {
		return nil, err
	}
	places := slices.DeleteFunc(list, func(s report.StoredSecret) bool {
		return s.Key != key || !(secret.Stored{Store: s.Store}).IsOurs() || store != "" && s.Store != store
	})
	if len(places) == 0 {
		places = append(places, report.StoredSecret{Key: key, Store: cmp.Or(store, secret.InKeychain), Missing: true})
	}
	return places, nil
}
