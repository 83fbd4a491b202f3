package upstream

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// ErrMayBePrivate is a registry's "not found" where a login could change the answer. It is no ErrNotFound.
var ErrMayBePrivate = errors.New("the package is private or gone; sign in with npm login to tell")

// login gives the Authorization header for an address that belongs to a registry, or "". As in npm, a login is bound
// to a host and a path. The project's own are never used, since they could spend any of the user's variables.
func (n *NPM) login(registry NPMRegistry, address string) string {
	base, errBase := url.Parse(registry.base + "/")
	to, errTo := url.Parse(address)
	if errBase != nil || errTo != nil || registry.way.isExposed {
		return ""
	}
	to = base.ResolveReference(to)
	sameHost := to.Scheme == base.Scheme && to.Host == base.Host
	// Only the user may choose to have a token travel in the clear.
	if to.Scheme != "https" && (!sameHost || registry.ProjectFile != "") {
		return ""
	}
	prefixes := loginPrefixes(to)
	if sameHost {
		prefixes = append(prefixes, loginPrefixes(base)...)
	}
	for _, prefix := range prefixes {
		token, pair, user := n.ownSetting(prefix+"_authtoken"), n.ownSetting(prefix+"_auth"), n.ownSetting(prefix+"username")
		password, _ := base64.StdEncoding.DecodeString(n.ownSetting(prefix + "_password"))
		switch {
		case token != "":
			return bearer(token)
		case pair != "":
			return "Basic " + pair
		case user != "" && len(password) > 0:
			return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+string(password)))
		}
	}
	return ""
}

// loginPrefixes are the starts of the keys that could hold a login for an address, the most exact first.
func loginPrefixes(address *url.URL) []string {
	var prefixes []string
	for path := strings.TrimSuffix(address.Path, "/"); ; path = path[:max(0, strings.LastIndexByte(path, '/'))] {
		place := strings.ToLower("//" + address.Host + path)
		prefixes = append(prefixes, place+"/:", place+":")
		if path == "" {
			return prefixes
		}
	}
}

func (n *NPM) ownSetting(key string) string {
	for _, source := range n.sources() {
		if value := source.settings[key]; value != "" && source.projectFile == "" {
			return expand(n.machine, value)
		}
	}
	return ""
}

func (n *NPM) request(registry NPMRegistry, route string) request {
	address := registry.base + route
	return request{url: address, client: registry.way.client, header: map[string]string{"Authorization": n.login(registry, address)}}
}

// explain words a refusal of a package's document. Registries hide a private package behind a 404, so for a scoped
// name that stands only if the registry has no logins or accepts ours.
func (n *NPM) explain(ctx context.Context, registry NPMRegistry, name string, err error) error {
	switch {
	case wantsLogin(err):
		return fmt.Errorf("%w; sign in with npm login", err)
	case !errors.Is(err, ErrNotFound) || !strings.HasPrefix(name, "@"):
		return err
	}
	whoami := n.request(registry, "/-/whoami")
	if whoami.header["Authorization"] == "" && n.projectSignsIn(registry) {
		return ErrMayBePrivate
	}
	switch refused := n.fetch(ctx, whoami, func([]byte) error { return nil }); {
	case wantsLogin(refused):
		return ErrMayBePrivate
	case refused != nil && !noSuchRoute(refused):
		return refused
	}
	return err
}

// projectSignsIn reports whether npx would have a login for the registry that we do not use.
func (n *NPM) projectSignsIn(registry NPMRegistry) bool {
	base, err := url.Parse(registry.base)
	return err == nil && slices.ContainsFunc(n.sources(), func(source npmSource) bool {
		for key := range source.settings {
			if source.projectFile != "" && strings.HasPrefix(key, "//"+strings.ToLower(base.Host)+"/") {
				return true
			}
		}
		return false
	})
}

func wantsLogin(err error) bool { return hasStatus(err, http.StatusUnauthorized, http.StatusForbidden) }

func noSuchRoute(err error) bool {
	return hasStatus(err, http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented)
}
