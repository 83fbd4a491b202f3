package configured

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/http/httpguts"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/start/probe"
)

// asSent makes a spec's address and headers those that the client would send, or says why it would send nothing.
func asSent(entry *inventory.Server, spec *probe.Spec) *probe.Failure {
	c, p := entry.Client, &entry.Client.Protocol
	refusal := func(what, remedy string) *probe.Failure {
		return &probe.Failure{Class: probe.Protocol, Detail: spec.LogLine(c.Name + " refuses " + what), Remedy: remedy, Unreached: true}
	}
	written := spec.URL
	address, isWeb := p.Address(written)
	if entry.Opens() == client.WebSocket {
		address, isWeb = written, true
	}
	spec.URL = address
	_, rest, _ := strings.Cut(spec.URL, "//")
	authority := host.Authority(rest)
	switch {
	case !isWeb:
		return refusal("an address that is not an http or https URL", "start the address with https://, or with http:// for a server on this machine")
	case p.Refuses&client.LooseURL != 0 && spec.URL != written:
		return refusal("an address with a space, a line break or a slash out of place", "start it with its scheme and //, remove spaces around it, and write any inside it as %20")
	case p.Refuses&client.URLCredentials != 0 && strings.Contains(authority, "@"):
		return refusal("an address with a user and password in it", "send them in an Authorization header instead")
	}
	given, pasted := spec.Headers, pastedKeys(entry)
	spec.Headers = map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		value, fault := headerAsSent(p, name, given[name])
		if pasted[name] {
			fault = "name holds a colon"
		}
		if fault == "" {
			spec.Headers[name] = value
		} else if !p.SkipsBadHeaders {
			return refusal(`the header "`+name+`", whose `+fault, "write the header's bare name as the key, and plain text on one line as the value")
		}
	}
	return nil
}

func headerAsSent(p *client.Protocol, name, value string) (sent, fault string) {
	if p.Refuses&client.HeaderBreak == 0 && !p.SkipsBadHeaders {
		value = strings.Trim(value, " \t\r\n")
	}
	switch {
	case !httpguts.ValidHeaderFieldName(name):
		return "", "name holds a character that HTTP does not allow, such as a space or a colon"
	case !httpguts.ValidHeaderFieldValue(value):
		return "", "value holds a line break or another control character"
	case p.Refuses&client.WideHeader != 0 && strings.ContainsFunc(value, func(r rune) bool { return r > unicode.MaxLatin1 }):
		return "", "value holds a character outside Latin-1, such as … or a curly quote"
	}
	return value, ""
}

// pastedKeys tells which headers have a whole "Name: value" for a key. The reader has mended those, and no client does.
func pastedKeys(entry *inventory.Server) map[string]bool {
	pasted := map[string]bool{}
	for header := range entry.With(client.Header) {
		route := entry.RouteTo(header.Node)
		pasted[header.Name] = len(route) > 0 && strings.HasPrefix(route[len(route)-1], header.Name+":")
	}
	return pasted
}
