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
	// starPortIsOptional is set where host:* also covers a URL without a port.
	starPortIsOptional bool
}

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
		for i, item := range file.Root.Get("deniedMcpServers").Elements() {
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
		if list := file.Root.Get("allowedMcpServers"); list.Is(document.List) {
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
	filled := func(role client.Role, text string) string {
		text, _ = e.Expand(l.machine, role, text)
		return text
	}
	switch listItemKey(item) {
	case byName:
		return item.Get(byName).Text == e.Name
	case byCommand:
		alike := func(a, b string) bool { return filled(client.Argument, a) == filled(client.Argument, b) }
		return e.Transport == client.Stdio && slices.EqualFunc(item.Get(byCommand).Strings(), append([]string{e.Command}, e.Args...), alike)
	case byURL:
		return e.Transport != client.Stdio && l.matchesURL(filled(client.URL, item.Get(byURL).Text), filled(client.URL, e.URL))
	}
	return false
}

// matchesURL compares part by part, so that a * in the host cannot reach into the path.
func (l serverLists) matchesURL(pattern, address string) bool {
	scheme, rest, hasScheme := strings.Cut(pattern, "://")
	u, err := url.Parse(address)
	if !hasScheme || err != nil {
		return client.Match(pattern, address)
	}
	hostPattern, path, hasPath := strings.Cut(rest, "/")
	usualPort := ":80"
	if u.Scheme == "https" || u.Scheme == "wss" {
		usualPort = ":443"
	}
	plain := func(name string) string {
		return strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(name), usualPort), ".")
	}
	hostPattern, name := plain(hostPattern), plain(u.Host)
	fitsHost := client.Match(hostPattern, name) || l.starPortIsOptional && client.Match(strings.TrimSuffix(hostPattern, ":*"), name)
	return client.Match(strings.ToLower(scheme), u.Scheme) && fitsHost && (!hasPath || client.Match("/"+path, u.RequestURI()))
}
