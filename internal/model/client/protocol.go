package client

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"time"
)

// Protocol is what a client demands of a running server. The zero value demands nothing, as we know nothing.
type Protocol struct {
	// Reported is set where we have all this only from third parties.
	Reported bool
	Limit    Limit
	Fallback Fallback
	// Refuses lists the quirks that cost a server all its tools.
	Refuses Quirk
	// SkipsBadHeaders is set where a header that HTTP does not allow is left out, and the request goes ahead.
	SkipsBadHeaders bool
	// AssumesHTTP is set where an address such as localhost:3000/mcp needs no scheme.
	AssumesHTTP bool
	// FirstPageOnly is set where the client follows no cursor.
	FirstPageOnly bool
	// Messages gives what its parser takes. It is a function, so that nothing is built at start-up.
	Messages func() Messages
	// MaxFullName is the longest name of a tool that is offered, after NameOverhead characters and the server's name are added.
	MaxFullName, NameOverhead int
	// RewritesUnions is set where a union at the top of a schema never reaches the model's provider.
	RewritesUnions bool
}

// Fallback says what a client does when the transport that an entry names is refused.
type Fallback uint8

// The fallbacks. The zero value tries both transports, and also stands for a client that we do not know.
const (
	EitherWay Fallback = iota
	// ToSSE goes from Streamable HTTP to SSE, and not back.
	ToSSE
	// IfUntyped does so only for an entry that names no transport.
	IfUntyped
)

// Opens is the transport that the client tries first on the entry.
func (e *Entry) Opens() Transport {
	d := e.Dialect()
	lacksWebSocket := d.Observed && !slices.Contains(d.Accepts, string(WebSocket))
	if e.Transport == SSE && d.NoSSE || e.Transport == WebSocket && lacksWebSocket {
		return HTTP
	}
	return e.Transport
}

// SwitchTo says how to make the entry use the other HTTP transport.
func (e *Entry) SwitchTo(transport Transport) string {
	d := e.Dialect()
	write := "write " + e.Pair(d.typeKey(), d.Write.Word(transport))
	switch key := d.urlKeys()[0]; {
	case transport == SSE && d.NoSSE:
		return e.NoSSERemedy()
	case d.Write.Word(transport) == "" && transport == SSE && d.SSEKey != "":
		return "put the address under " + strconv.Quote(d.SSEKey)
	case d.Write.Word(transport) == "":
		return "put the address under " + strconv.Quote(key)
	case e.Node.Get(key) == nil:
		return "put the address under " + strconv.Quote(key) + ", and " + write
	}
	return write
}

// FallsBack reports whether the client goes on to the other HTTP transport.
func (p *Protocol) FallsBack(e *Entry) bool {
	switch {
	case e.Dialect().NoSSE:
		return false
	case p.Fallback == ToSSE:
		return e.Opens() == HTTP
	case p.Fallback == IfUntyped:
		return !e.Explicit
	}
	return true
}

// Limit is how long a client waits for a server to start.
type Limit struct {
	// Default is zero where the client waits for ever, or we do not know.
	Default time.Duration
	// Keys are those of an entry that change it. The first that is set counts, and we write the first of all.
	Keys []LimitKey
	// Variable changes it for all servers, in milliseconds.
	Variable string
	// FileKey changes it for all servers, in seconds. It stands at the top of the entry's file.
	FileKey string
	// AwaitsHandshake is set where only the list has a limit.
	AwaitsHandshake bool
	// KeysLimitListOnly is set where the keys have no say over the handshake.
	KeysLimitListOnly bool
	// Shared is set where the handshake and the list must fit in it together. Otherwise each has all of it.
	Shared bool
	// ZeroIsUnset is set where 0 stands for the default, and not for no time at all.
	ZeroIsUnset bool
	// Overflows is set where a limit goes to a JavaScript timer, which takes more than 2^31-1 ms for 1 ms.
	Overflows bool
}

// LimitKey is a key of an entry that holds a time limit.
type LimitKey struct {
	Name string
	Unit time.Duration
}

// A Wait is the time that a client gives one step of a start.
type Wait struct {
	Time time.Duration
	// Limited is false where there is no limit that we know.
	Limited bool
	// Overflowed is set where the entry asks for more than the client can count.
	Overflowed bool
	// Key is the one that would change it, or has no name.
	Key LimitKey
}

// For gives the waits for an entry's handshake and its list. getenv reads the client's environment.
func (l Limit) For(e *Entry, getenv func(string) string) (handshake, list Wait) {
	usual := Wait{Time: l.Default, Limited: l.Default > 0}
	if set, isNumber := duration(getenv(l.Variable), time.Millisecond); isNumber && set > 0 {
		usual.Time = set
	}
	if set, isNumber := duration(e.Root.Get(l.FileKey).Scalar(), time.Second); isNumber && l.FileKey != "" {
		usual.Time = set
	}
	own := usual
	for _, key := range l.Keys {
		own.Key = cmp.Or(own.Key, key)
		if set, isNumber := duration(e.Node.Get(key.Name).Scalar(), key.Unit); isNumber && (set > 0 || !l.ZeroIsUnset) {
			own = Wait{Time: set, Limited: true, Key: key}
			if l.Overflows && set > math.MaxInt32*time.Millisecond {
				own.Time, own.Overflowed = time.Millisecond, true
			}
			break
		}
	}
	switch {
	case l.AwaitsHandshake:
		return Wait{}, own
	case l.KeysLimitListOnly:
		return usual, own
	}
	return own, own
}

func duration(number string, unit time.Duration) (d time.Duration, isNumber bool) {
	const longest = 1000 * time.Hour
	n, err := strconv.ParseFloat(number, 64)
	return time.Duration(min(max(n, 0)*float64(unit), float64(longest))), err == nil && !math.IsNaN(n)
}
