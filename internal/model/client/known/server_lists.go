package known

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// serverLists is allowedMcpServers and deniedMcpServers, which Claude Code and Copilot CLI share.
type serverLists struct {
	machine host.Machine
	// The allow lists of several files are united, and any deny list wins.
	allowing, denying []client.Settings
	fitsHost          hostMatcher
}

// A hostMatcher compares the scheme, host and port of a pattern with those of a URL. A port that is not written is "".
type hostMatcher func(pattern, address origin) bool

// origin is in lower case, and its name has no dot at the end.
type origin struct{ scheme, name, port string }

func originOf(scheme, authority string) origin {
	o := origin{scheme: strings.ToLower(scheme), name: strings.ToLower(authority)}
	if colon := strings.LastIndexByte(o.name, ':'); colon > strings.LastIndexByte(o.name, ']') {
		o.name, o.port = o.name[:colon], o.name[colon+1:]
	}
	o.name = strings.TrimSuffix(o.name, ".")
	return o
}

func (o origin) authority() string { return strings.TrimSuffix(o.name+":"+o.port, ":") }

// parsed is the origin as a browser's parser leaves it: without the scheme's usual port.
func (o origin) parsed() origin {
	o.port = strings.TrimLeft(o.port, "0")
	if o.port == "80" && (o.scheme == "http" || o.scheme == "ws") || o.port == "443" && (o.scheme == "https" || o.scheme == "wss") {
		o.port = ""
	}
	return o
}

const allowedKey, deniedKey = "allowedMcpServers", "deniedMcpServers"

// The keys of an item. It has exactly one.
const (
	byName    = "serverName"
	byCommand = "serverCommand"
	byURL     = "serverUrl"
)

// listItemKey gives "" for an item that is not valid.
func listItemKey(item *document.Node) string {
	keys := slices.DeleteFunc([]string{byName, byCommand, byURL}, func(key string) bool { return item.Get(key) == nil })
	if len(keys) != 1 {
		return ""
	}
	value := item.Get(keys[0])
	if keys[0] == byCommand && len(value.Elements()) == 0 || keys[0] != byCommand && !value.Is(document.String) {
		return ""
	}
	return keys[0]
}

func (l serverLists) applyDenied(e *client.Entry) {
	for _, file := range l.denying {
		for i, item := range file.Root.Get(deniedKey).Elements() {
			if l.matches(item, e) {
				e.Off = "listed in deniedMcpServers"
				e.Step = stepIn(file, fmt.Sprintf("remove item %d, a %s, from deniedMcpServers", i+1, listItemKey(item)))
			}
		}
	}
}

func (l serverLists) applyAllowed(e *client.Entry) {
	var items []*document.Node
	var first *client.Settings
	for _, file := range slices.Backward(l.allowing) {
		if list := file.Root.Get(allowedKey); list.Is(document.List) {
			items, first = append(items, list.Items...), &file
		}
	}
	// One item of the stricter kind voids all names.
	key, example := byURL, `{"serverUrl": URL}, with the entry's address,`
	if e.Transport == client.Stdio {
		key, example = byCommand, `{"serverCommand": [COMMAND, ARGS…]}, with the entry's exact words,`
	}
	if !slices.ContainsFunc(items, func(item *document.Node) bool { return listItemKey(item) == key }) {
		key, example = byName, fmt.Sprintf(`{"serverName": %q}`, e.Name)
	}
	admits := func(item *document.Node) bool { return listItemKey(item) == key && l.matches(item, e) }
	if first != nil && !slices.ContainsFunc(items, admits) {
		e.Off, e.Step = "not listed in allowedMcpServers", stepIn(*first, "add "+example+" to allowedMcpServers")
	}
}

func (l serverLists) matches(item *document.Node, e *client.Entry) bool {
	// The entry's own variables have no part in the comparison.
	bare := *e
	bare.Values = nil
	filled := func(role client.Role, text string) string {
		text, _ = bare.Expand(l.machine, role, text)
		return text
	}
	switch listItemKey(item) {
	case byName:
		return item.Get(byName).Text == e.Name
	case byCommand:
		alike := func(a, b string) bool { return filled(client.Argument, a) == filled(client.Argument, b) }
		return e.Transport == client.Stdio && slices.EqualFunc(item.Get(byCommand).Strings(), e.Words(), alike)
	case byURL:
		return e.Transport != client.Stdio && matchesURL(l.fitsHost, filled(client.URL, item.Get(byURL).Text), filled(client.URL, e.URL))
	}
	return false
}

// matchesURL compares part by part, so that a * in the host cannot reach into the path.
func matchesURL(fitsHost hostMatcher, pattern, address string) bool {
	scheme, rest, hasScheme := strings.Cut(pattern, "://")
	u, err := url.Parse(address)
	if !hasScheme || err != nil {
		return client.Match(pattern, address)
	}
	authority, path, hasPath := strings.Cut(rest, "/")
	wanted, got := originOf(scheme, authority), originOf(u.Scheme, u.Host)
	return client.Match(wanted.scheme, got.scheme) && fitsHost(wanted, got) && (!hasPath || client.Match("/"+path, u.RequestURI()))
}
