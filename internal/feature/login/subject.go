// Package login says which server a name stands for, with its entry's own OAuth settings, and lists the logins.
package login

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/start/configured"
	"github.com/mcpvet/mcpvet/internal/start/keychain"
	"github.com/mcpvet/mcpvet/internal/start/oauth"
	"github.com/mcpvet/mcpvet/internal/start/resolve"
)

// Subject is a server to log in to. It holds secrets.
type Subject struct {
	// Entry is nil where the user gave an address.
	Entry *inventory.Server
	// Machine has the state folder in which the entry's bridge looks.
	Machine host.Machine
	oauth.Request
}

// Find reads a name or an address. The user's own entries of a name come before a checkout's.
func Find(ctx context.Context, inv *inventory.Inventory, word string) (Subject, error) {
	m := inv.Machine
	if strings.Contains(word, "://") {
		return Subject{Machine: m, Request: oauth.Request{URL: word}}, nil
	}
	entries, err := entriesOf(inv, word)
	if err != nil {
		return Subject{}, err
	}
	var chosen Subject
	for _, entry := range entries {
		address, failed := addressOf(ctx, m, entry)
		if failed != nil {
			err = cmp.Or(err, failed)
			continue
		}
		if chosen.Entry != nil && address != chosen.URL && !oauth.SameServer(address, chosen.URL) {
			return Subject{}, host.Mistakef("%s has different addresses in %s and %s; pick one with --client, or give the URL",
				entry.Label(), chosen.Entry.Client.Name, entry.Client.Name)
		}
		if chosen.Entry == nil || entry.Guard() != nil {
			chosen.Entry, chosen.Machine, chosen.URL = entry, m, address
		}
		if chosen.ClientID == "" {
			chosen.takeSettings(m, withLoginSettings(ctx, m, entry))
		}
	}
	if chosen.Entry == nil {
		return Subject{}, err
	}
	if !chosen.Entry.Checkout {
		chosen.Machine = configured.StateOf(m, chosen.Entry)
	}
	return chosen, nil
}

func entriesOf(inv *inventory.Inventory, name string) ([]*inventory.Server, error) {
	var own, foreign []*inventory.Server
	named := inv.Named(name)
	for _, entry := range named {
		entry = untouched(entry)
		switch {
		case !isHosted(entry):
		case entry.Checkout:
			foreign = append(foreign, entry)
		default:
			own = append(own, entry)
		}
	}
	here := slices.DeleteFunc(slices.Clone(own), func(s *inventory.Server) bool { return s.Elsewhere })
	for _, entries := range [][]*inventory.Server{here, foreign, own} {
		if len(entries) > 0 {
			return entries, nil
		}
	}
	if len(named) > 0 {
		return nil, host.Mistakef("%s is a local server, and only hosted ones have a login", named[0].Label())
	}
	// The word may be a client secret in the wrong place.
	return nil, host.Mistakef("no server has that name; mcpvet scan lists them")
}

// untouched is the entry as its client merges it, with nothing of a checkout's in one of the user's.
func untouched(entry *inventory.Server) *inventory.Server {
	if !entry.Checkout {
		entry = entry.WithoutCheckout()
	}
	return entry.Merged()
}

func isHosted(entry *inventory.Server) bool { return entry.Endpoint() != "" }

// addressOf fills in nothing for a checkout, whose address could carry off the user's variables.
func addressOf(ctx context.Context, m host.Machine, entry *inventory.Server) (string, error) {
	written := entry.Endpoint()
	isFilledByRun := len(secret.StoredIn(written)) > 0 || entry.IsBridged() && len(secret.PassedIn(entry.Guard().URL)) > 0
	switch {
	case !isFilledByRun && len(entry.References(written)) == 0:
		return strings.TrimSpace(written), nil
	case entry.Checkout:
		return "", host.Mistakef("%s comes with the project, and its address has variables; give the URL", entry.Label())
	}
	role := client.URL
	if entry.Transport == client.Stdio {
		role = client.Argument
	}
	address, unknown := entry.Expand(m, role, written)
	if len(unknown) > 0 && !isFilledByRun {
		return "", host.Mistakef("the address of %s needs %s, which is not known here; set it, or give the URL", entry.Label(), unknown[0].Name)
	}
	if !isFilledByRun {
		return strings.TrimSpace(address), nil
	}
	l := resolve.Entry(m, entry, m.Home)
	_, flags, found := launch.Parse(l.Command, l.Args).Guard()
	if l.Guard != nil {
		flags, found = l.Guard.GuardFlags, l.Guard.URL != ""
	}
	if !found {
		return "", errors.New("nothing fills in the address of " + entry.Label())
	}
	hosted, err := keychain.ResolveHosted(ctx, configured.StateOf(m, entry), flags, l.Env, l.Dir)
	return hosted.URL, err
}

// takeSettings reads the entry's OAuth settings, in any client's spelling.
func (s *Subject) takeSettings(m host.Machine, entry *inventory.Server) {
	texts := func(routes string) (found []string) {
		for _, route := range strings.Fields(routes) {
			node := entry.Node.Get(strings.Split(route, ".")...)
			for _, text := range append(node.Strings(), node.Scalar()) {
				if !entry.Checkout {
					text, _ = entry.Expand(m, client.Header, text) // a reference that stays is left out below
				}
				if text != "" && len(client.References(text)) == 0 {
					found = append(found, text)
				}
			}
		}
		return found
	}
	first := func(routes string) string { return cmp.Or(texts(routes)...) }
	s.ClientID = first("oauth.clientId oauth.client_id oauthClientId auth.CLIENT_ID")
	s.ClientSecret = secret.NewValue(first("oauth.clientSecret oauth.client_secret auth.CLIENT_SECRET"))
	s.RedirectURL = first("oauth.redirectUri oauth.redirect_uri")
	s.CallbackPort, _ = strconv.Atoi(first("oauth.callbackPort oauth.callback_port")) // anything else asks for no port
	if s.ClientID == "" {
		// A client that we register comes back to any port, and the entry's may be taken by its own client.
		s.RedirectURL, s.CallbackPort = "", 0
	}
	if scopes := texts("oauth.scopes oauth.scope oauthScopes auth.scopes scopes"); len(scopes) > 0 {
		s.Scopes = strings.Fields(strings.Join(scopes, " "))
	}
}
