package host

import (
	"net/netip"
	"net/url"
	"strings"
)

// IsLoopback reports whether a URL's host name stands for this machine.
func IsLoopback(name string) bool {
	address, _ := netip.ParseAddr(name) // a name is no loopback address
	return address.IsLoopback() || strings.EqualFold(name, "localhost")
}

// Downgrades reports whether a step from one address to the next leaves HTTPS.
func Downgrades(from, to *url.URL) bool { return from.Scheme == "https" && to.Scheme != "https" }

// Authority gives the user, host and port of a URL that may not parse, from what follows its "://".
func Authority(afterScheme string) string {
	return afterScheme[:strings.IndexAny(afterScheme+"/", "/?#")]
}
