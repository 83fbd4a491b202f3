package client

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
)

// These open the names of the variables that exist only to keep a value of a hosted entry out of the arguments.
const (
	HeaderVariable = "MCP_HEADER_"
	URLVariable    = "MCP_URL_"
	LoginVariable  = "MCP_LOGIN_"
)

// IsCarrier reports whether a variable is one of those.
func IsCarrier(name string) bool {
	return strings.HasPrefix(name, HeaderVariable) || strings.HasPrefix(name, URLVariable) || strings.HasPrefix(name, LoginVariable)
}

// Reaching is a local entry as the hosted one that its "mcpvet run --url" stands for. Its Node stays the written one.
func (e *Entry) Reaching(flags launch.GuardFlags) *Entry {
	hosted := *e
	hosted.Command, hosted.Args, hosted.Cwd, hosted.EnvFile, hosted.URL = "", nil, "", "", e.WithPassed(flags.URL)
	hosted.Transport, hosted.Explicit = HTTP, flags.Transport != ""
	if flags.Transport == string(SSE) {
		hosted.Transport = SSE
	}
	holder := func(text string) Value {
		return e.Word(slices.IndexFunc(e.Args, func(arg string) bool { return strings.HasSuffix(arg, text) }))
	}
	hosted.Values = []Value{{Role: URL, Name: "url", Text: hosted.URL, Node: holder(flags.URL).Node}}
	for _, header := range flags.Headers {
		name, text := launch.SplitHeader(header)
		value := Value{Role: Header, Name: name, Text: e.WithPassed(text), Node: holder(header).Node}
		if named := secret.PassedIn(text); len(named) == 1 && !e.Dialect().Variables.OwnOnly {
			lead, isLast := strings.CutSuffix(text, secret.Passed(named[0]))
			if own := e.variable(named[0]); isLast && (own == nil || own.From != "") {
				value.Text, value.From = lead, named[0]
			}
		}
		hosted.Values = append(hosted.Values, value)
	}
	for _, value := range e.Values {
		if value.Role == Other || value.Role == Env && e.Dialect().Variables.OwnOnly && !IsCarrier(value.Name) {
			hosted.Values = append(hosted.Values, value)
		}
	}
	return &hosted
}

// WithPassed puts into a URL or a header of "mcpvet run" what the entry writes for the variables that it names.
func (e *Entry) WithPassed(text string) string {
	return secret.FillPassed(text, func(name string) string {
		own := e.variable(name)
		if own == nil || own.From != "" || e.Dialect().Variables.OwnOnly && !IsCarrier(name) {
			return Refer(name)
		}
		return own.Text
	})
}

// LoginKeys lists the entry's keys that set up its client's own OAuth.
func (e *Entry) LoginKeys() (keys []string) {
	for _, field := range e.Node.Members() {
		if strings.HasPrefix(field.Key, "oauth") || slices.Contains([]string{"auth", "scopes", "client_id", "authProviderType"}, field.Key) {
			keys = append(keys, field.Key)
		}
	}
	return keys
}

// HasOwnLogin reports whether the entry tells its client to log in.
func (e *Entry) HasOwnLogin() bool {
	return slices.ContainsFunc(e.LoginKeys(), func(key string) bool {
		node := e.Node.Get(key)
		return !node.IsFalse() && !node.Get("enabled").IsFalse() && (node.Text != "" || node.Len() > 0)
	})
}

// WhyNoBridge says what the client does for a hosted entry that "mcpvet run" cannot, or gives "".
func (e *Entry) WhyNoBridge() string {
	name := e.Source.Client.Name
	if e.Opens() == WebSocket {
		return "it speaks WebSocket, and mcpvet run only Streamable HTTP and SSE"
	}
	for _, value := range e.Values {
		if value.Role == Helper {
			return name + " runs a program to make its headers (" + value.Name + "), which mcpvet run does not"
		}
	}
	for _, provider := range [][2]string{
		{"auth", "oauth"}, {"oidc", "false"}, {"authProviderType", "dynamic_discovery"}, {"oauthGrantType", "authorization_code"},
	} {
		if node := e.Node.Get(provider[0]); node != nil && !node.IsFalse() && node.Text != provider[1] && node.Get("CLIENT_ID") == nil {
			return name + " signs in to it in a way of its own (" + provider[0] + "), which mcpvet run lacks"
		}
	}
	for _, field := range e.Node.Get(e.Dialect().HeadersIn).Members() {
		if field.Key != e.Dialect().headersKey() {
			return "mcpvet run has no counterpart to " + field.Key + " in " + e.Dialect().HeadersIn
		}
	}
	if e.Node.Get("toolPermissions") != nil {
		return name + " obeys toolPermissions only in an entry with a URL"
	}
	return ""
}

// HostedKeys lists those of a hosted entry's keys that a local one must not have.
func (e *Entry) HostedKeys() []string {
	d := e.Dialect()
	keys := slices.Concat(e.LoginKeys(), headerKeys, typeKeys, []string{d.HeadersIn, d.Forward.Headers, d.Forward.Bearer})
	for _, value := range e.Values {
		if route := e.RouteTo(value.Node); (value.Role == URL || value.Role == Header) && len(route) > len(e.Route) {
			keys = append(keys, route[len(e.Route)])
		}
	}
	return slices.DeleteFunc(keys, func(key string) bool { return key == "" || e.Node.Get(key) == nil })
}

// BridgeRemedy says how the client can reach a server whose transport it lacks. A shared file gets no path of ours.
func (e *Entry) BridgeRemedy() string {
	if e.Source.InProject() || !e.Source.Owned() || e.Source.Named || e.Dialect().BundledRuntime {
		return `run it through "mcp-remote"`
	}
	return "have mcpvet bridge it: " + launch.Join([]string{"mcpvet", "guard", e.Name})
}

// NoSSERemedy says how a client that lacks SSE can reach a server that is named with it.
func (e *Entry) NoSSERemedy() string {
	return "use the server's Streamable HTTP address, or " + e.BridgeRemedy()
}
