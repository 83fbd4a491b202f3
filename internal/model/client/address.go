package client

import (
	"regexp"
	"strings"
	"sync"
)

var (
	webScheme   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^(https?):[/\\]*`) })
	hostAndPort = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^[a-z][a-z0-9.-]*:\d+(/|$)`) })
	mendSpaces  = strings.NewReplacer("\t", "", "\r", "", "\n", "", " ", "%20").Replace
)

// Address is the URL that the client would ask, and whether that is one of the web.
// It is mended as the URL standard says, which the parsers of JavaScript and most of Rust follow.
func (p *Protocol) Address(written string) (address string, isWeb bool) {
	address = strings.TrimFunc(written, func(r rune) bool { return r <= ' ' })
	address = mendSpaces(address)
	if p.AssumesHTTP && hostAndPort().MatchString(address) {
		address = "http://" + address
	}
	address = webScheme().ReplaceAllString(address, "$1://")
	pathEnd := strings.IndexAny(address+"?", "?#")
	return strings.ReplaceAll(address[:pathEnd], `\`, "/") + address[pathEnd:], webScheme().MatchString(address)
}

// checkSchemeless judges a URL without "://". The clients that we ran parse it only when they connect, so it costs no other entry.
func (e *Entry) checkSchemeless(key string) {
	const cause, remedy = "the URL has no scheme", "start it with https://"
	c := e.Source.Client
	_, isWeb := c.Protocol.Address(e.URL)
	switch {
	case !e.Dialect().Observed:
		e.refuse(Confirmed, key, cause, remedy)
	case !isWeb || c.Protocol.Refuses&LooseURL != 0:
		e.Report(key, Problem{Fault: Invalid, Evidence: Confirmed, Message: cause + ", so " + c.Name + " will not load it", Remedy: remedy})
	}
}
