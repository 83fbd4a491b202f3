// Package oauth logs in to hosted servers, keeps each login encrypted and bound to its server, and renews it under a
// file lock. Only Login asks a person for anything.
package oauth

import (
	"cmp"
	"errors"
	"net/url"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/secret"
)

const longestURL = 8 << 10

var errInsecure = errors.New("a login takes an https address, or http on this machine")

// resourceOf spells a server's address in one way, so that all its entries share a login. A query counts, as it may pick a tenant.
func resourceOf(address string) (*url.URL, error) {
	if len(address) > longestURL {
		return nil, errors.New("the address is longer than 8 KiB")
	}
	u, err := url.Parse(address)
	if err != nil || !isSecure(u) {
		return nil, errInsecure
	}
	u.User, u.Fragment, u.RawFragment, u.Host = nil, "", "", hostOf(u)
	u.Path, u.RawPath = strings.TrimSuffix(u.Path, "/"), strings.TrimSuffix(u.RawPath, "/")
	return u, nil
}

// hostOf leaves out a port that goes without saying.
func hostOf(u *url.URL) string {
	usual := ":443"
	if u.Scheme == "http" {
		usual = ":80"
	}
	return strings.TrimSuffix(strings.ToLower(u.Host), usual)
}

func sameOrigin(a, b *url.URL) bool { return a.Scheme == b.Scheme && hostOf(a) == hostOf(b) }

// samePlace overlooks the query and a final slash.
func samePlace(a, b *url.URL) bool {
	return sameOrigin(a, b) && strings.TrimSuffix(a.EscapedPath(), "/") == strings.TrimSuffix(b.EscapedPath(), "/")
}

func isSecure(u *url.URL) bool {
	return u.Scheme == "https" && u.Hostname() != "" || u.Scheme == "http" && host.IsLoopback(u.Hostname())
}

// shown leaves out the query, where keys often stand.
func shown(u *url.URL) string {
	return cmp.Or(u.Scheme, "?") + "://" + u.Host + u.EscapedPath()
}

// SameServer reports whether two addresses share a login.
func SameServer(a, b string) bool {
	first, firstErr := resourceOf(a)
	second, secondErr := resourceOf(b)
	return firstErr == nil && secondErr == nil && first.String() == second.String()
}

// Shown is an address as a person should judge it: masked, and without a user's name that could pass for its host.
func Shown(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return "an address that is no URL"
	}
	return secret.Printable(secret.Mask(shown(u)))
}
