package client

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
)

// Transport is how a client talks to a server.
type Transport string

// The transports. An entry that names neither a command nor a URL has none.
const (
	Stdio     Transport = "stdio"
	HTTP      Transport = "http"
	SSE       Transport = "sse"
	WebSocket Transport = "ws"
)

// Dialect is how a client spells an entry. The zero value is the commonest form, with nothing confirmed:
// command, args, env, url and headers, and no type.
type Dialect struct {
	// Shape is how sure we are of the keys and types below, and so that an entry which breaks them fails.
	Shape Evidence
	// Observed is set where we ran the client: it ignores an unknown key, and its Check knows each value's type.
	Observed bool
	// Fatal is set where one bad entry stops the client from loading its whole config, unless Loses says less.
	Fatal bool
	// Coerces is set where the client uses a value of the wrong type as the text that JavaScript makes of it.
	Coerces bool
	// BuiltIn lists the types of entries that are parts of the client, and no servers.
	BuiltIn []string
	// Listed is set where entries are items of a list, each with a "name".
	Listed bool

	CommandKey, EnvKey, HeadersKey, TypeKey, CwdKey string
	// EnvAlias is a second name for EnvKey in a stdio entry.
	EnvAlias string
	// HeadersIn names the map that holds the headers, where they are not in the entry itself.
	HeadersIn string
	// CommandList is set where the program and its arguments form one list.
	CommandList bool
	// SplitsCommand is set where a whole command line may stand in the command.
	SplitsCommand bool
	// URLKeys lists the keys that hold a URL, and we write the first. The default is "url".
	URLKeys []string
	// SSEKey holds the URL of an SSE server, where the key and no type says which transport it is.
	SSEKey string
	// BundledRuntime is set where commands run with programs that this machine need not have.
	BundledRuntime bool
	// InheritsAll sets the client's Inherits aside.
	InheritsAll bool
	// StdioOnly is set where the client takes no URL at all.
	StdioOnly bool

	// Write holds the types that we write, and Accepts every type that the client takes. Nil accepts any.
	Write   Types
	Accepts []string
	// NeedsType says which entries fail without a type.
	NeedsType Need
	// Untyped is the transport of a URL with no type, where the client does not try several.
	Untyped Transport

	// Off lists the switches that work, and we write the first.
	Off []Switch
	// OtherOff is how sure we are that any other switch is ignored. While unknown, we take the entry's word.
	OtherOff Evidence
	// OffHint says how to switch a server off where no key does it.
	OffHint string
	// WarnsOfUnknown is set where the client complains at each start of a key that it does not know.
	WarnsOfUnknown bool
	// RequiredKey makes the client give up altogether when the entry's server fails.
	RequiredKey string

	AllowKey, DenyKey string
	// ApproveKeys lists keys that approve every tool when they are true or hold "*".
	ApproveKeys []string
	Variables   Variables
	Forward     Forward

	// NoSSE is set where the client lacks that transport, and NoCwd where it ignores a working directory.
	NoSSE, NoCwd bool
	// Extras gives the further keys that a new entry needs, and Preamble those that a new file does.
	Extras, Preamble func(name string) []document.Field

	// Extend reads the keys that only this client has, and adds the problems that only it sees.
	Extend func(*Entry)
	// Check adds the refusals that the shared checks, which run first, do not know.
	Check func(*Entry)
	// Loses tells how much the client gives up when it refuses one of an entry's keys, where that may be more than the entry.
	Loses func(e *Entry, key string) Loss
}

// Forward names the keys that pass on the user's variables by name, in clients that expand nothing.
type Forward struct {
	// Env is a list of variables, Headers a map from headers to variables, and Bearer one variable that holds a token.
	Env, Headers, Bearer string
	// FromKeyring is set where the values may come from the client's own store instead.
	FromKeyring bool
}

// Types holds the word for each transport.
type Types struct {
	Stdio, HTTP, SSE string
}

// Word is the type to write for a transport, or "".
func (t Types) Word(transport Transport) string {
	switch transport {
	case Stdio:
		return t.Stdio
	case SSE:
		return t.SSE
	case WebSocket:
		return string(WebSocket)
	}
	return t.HTTP
}

// Need says which entries need a type.
type Need uint8

// The needs. The zero value is none.
const (
	RemoteEntries Need = iota + 1
	AllEntries
)

// Switch is a key that turns an entry off.
type Switch string

// The two switches in use: "disabled": true and "enabled": false.
const (
	Disabled Switch = "disabled"
	Enabled  Switch = "enabled"
)

// OffValue is the value that turns an entry off.
func (s Switch) OffValue() bool { return s == Disabled }

// SeenRunning is how sure we are of what all clients seem to do, and none documents.
func (d *Dialect) SeenRunning() Evidence {
	if d.Observed {
		return Confirmed
	}
	return Reported
}

func (d *Dialect) commandKey() string { return cmp.Or(d.CommandKey, "command") }
func (d *Dialect) envKey() string     { return cmp.Or(d.EnvKey, "env") }
func (d *Dialect) headersKey() string { return cmp.Or(d.HeadersKey, "headers") }
func (d *Dialect) typeKey() string    { return cmp.Or(d.TypeKey, "type") }

func (d *Dialect) urlKeys() []string {
	if d.URLKeys == nil {
		return []string{"url"}
	}
	return d.URLKeys
}

// transports knows every client's words, so that an entry in the wrong dialect is still understood.
var transports = map[string]Transport{
	"stdio": Stdio, "local": Stdio,
	"http": HTTP, "streamable-http": HTTP, "streamable_http": HTTP, "streamablehttp": HTTP,
	"sse": SSE, "ws": WebSocket, "websocket": WebSocket,
}

// transportCalled also understands a word in the wrong case or with a stray space.
func transportCalled(word string) Transport {
	return transports[strings.ToLower(strings.TrimSpace(word))]
}

// The keys under which one client or another keeps an entry's type, its variables, its headers, and all that it starts or reaches.
var (
	typeKeys   = []string{"type", "transport", "transportType"}
	envKeys    = []string{"env", "environment", "envs"}
	headerKeys = []string{"headers", "http_headers"}
	launchKeys = []string{"command", "cmd", "args", "env", "environment", "envs", "url", "serverUrl", "httpUrl", "uri", "headers", "http_headers"}
)

// RoleUnder is Env for a key that holds an entry's variables, Header for one that holds its headers, and else Other.
func RoleUnder(key string) Role {
	switch {
	case slices.Contains(envKeys, key):
		return Env
	case slices.Contains(headerKeys, key):
		return Header
	}
	return Other
}
