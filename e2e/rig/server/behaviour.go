// Package server is an MCP server that is exactly as sloppy as it is told to be. It uses no SDK, which would refuse that.
package server

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"
)

// Failing starts the name of a tool whose result is an error.
const Failing = "failing"

// Behaviour says how one server answers. Times are in seconds.
type Behaviour struct {
	// Initialize and Tools are the raw results. NextPage is the result of tools/list when a cursor is given.
	Initialize, Tools, NextPage json.RawMessage
	// Envelope is the text of a reply, with $ID and $RESULT in it.
	Envelope string
	// Refuses is a method that gets an error.
	Refuses               string
	StartDelay, ListDelay float64

	// Framing is "" for one line a message, "crlf", "pretty" or "content-length".
	Framing string
	// Banner goes to stdout at the start, Noise to stdout before each reply, and Stderr to stderr at the start.
	Banner, Noise, Stderr string
	// Patience ends a server that is left waiting before tools/list, so that an ignored reply does not cost a whole time limit.
	Patience float64
	// Crashes makes the server exit at once.
	Crashes bool

	// Transport is "http" for Streamable HTTP or "sse". The server speaks only that one.
	Transport string
	// Status answers every request, NotifyStatus every notification, and GetStatus a request for a stream.
	Status, NotifyStatus, GetStatus int
	// ContentType labels a reply. With Events the reply is an event stream.
	ContentType string
	Events      bool
	// Session makes the server issue a session id and insist on it.
	Session bool

	// The server works only if it gets these.
	NeedsArgs    []string
	NeedsEnv     map[string]string
	NeedsHeaders map[string]string
	NeedsFolder  string
}

// Request is a client's message. One without an id wants no reply.
type Request struct {
	ID     json.RawMessage
	Method string
	Params struct{ Name, Cursor string }
}

// Reply gives the answer to a request, after any delay.
func (b Behaviour) Reply(r Request) string {
	result := b.result(r)
	if result == "" {
		return `{"jsonrpc":"2.0","id":` + string(r.ID) + `,"error":{"code":-32601,"message":"no such method"}}`
	}
	envelope := cmp.Or(b.Envelope, `{"jsonrpc":"2.0","id":$ID,"result":$RESULT}`)
	return strings.NewReplacer(`"$ID"`, `"`+strings.Trim(string(r.ID), `"`)+`"`, "$ID", string(r.ID), "$RESULT", result).Replace(envelope)
}

func (b Behaviour) result(r Request) string {
	switch r.Method {
	case b.Refuses:
		return ""
	case "initialize":
		return string(b.Initialize)
	case "tools/list":
		time.Sleep(Seconds(b.ListDelay))
		if r.Params.Cursor != "" {
			return cmp.Or(string(b.NextPage), `{"tools":[]}`)
		}
		return string(b.Tools)
	case "tools/call":
		text, _ := json.Marshal("ran " + r.Params.Name)
		if strings.HasPrefix(r.Params.Name, Failing) {
			return `{"isError":true,"content":[{"type":"text","text":` + string(text) + `}]}`
		}
		return `{"content":[{"type":"text","text":` + string(text) + `}]}`
	case "ping":
		return "{}"
	}
	return ""
}

// Seconds converts one of a Behaviour's times.
func Seconds(n float64) time.Duration { return time.Duration(n * float64(time.Second)) }
