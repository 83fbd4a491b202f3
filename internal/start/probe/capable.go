package probe

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// capabilities are what a client declares, as JSON. Servers show other tools to clients that declare more.
type capabilities string

const (
	plainClient capabilities = `{}`
	// basicClient is for servers that refuse a key they do not know.
	basicClient capabilities = `{"roots":{"listChanged":true},"sampling":{},"elicitation":{}}`
	fullClient  capabilities = `{"roots":{"listChanged":true},"sampling":{"context":{},"tools":{}},"elicitation":{"form":{},"url":{}},` +
		`"tasks":{"list":{},"cancel":{},"requests":{"sampling":{"createMessage":{}},"elicitation":{"create":{}}}},` +
		`"extensions":{"io.modelcontextprotocol/ui":{"mimeTypes":["text/html;profile=mcp-app"]}}}`

	methodRoots = "roots/list"
)

// addCapable asks again, with capabilities declared.
func (r *Result) addCapable(ctx context.Context, spec Spec, options Options) {
	capable := runAs(ctx, spec, options, fullClient)
	if f := capable.Failure; f != nil && f.Class != Timeout && f.Class != NoTools {
		capable = runAs(ctx, spec, options, basicClient)
	}
	switch {
	case capable.Failure == nil, capable.Failure.Class == NoTools && r.Failure == nil:
		r.Capable, r.Failure = &capable.Listing, nil
	case r.Failure == nil:
		r.Warnings = append(r.Warnings, "what it offers a client that declares capabilities is unknown: "+capable.Failure.Detail)
	}
}

// followChanges lists again while the server stirs, since some add tools only once they know the roots.
// err is that of the list before.
func (a *attempt) followChanges(ctx context.Context, err error) error {
	const rounds, quiet = 3, 100 * time.Millisecond
	for i := 0; i < rounds && (err == nil || errors.Is(err, errNoTools)); i++ {
		time.Sleep(quiet)
		select {
		case <-a.session.stirred:
			a.result.Tools = nil
			err = a.listTools(ctx)
		default:
			return err
		}
	}
	return err
}

// answer gives a server nothing: no folder, no model and no input.
func (c capabilities) answer(request *jsonrpc.Request) *jsonrpc.Response {
	response := &jsonrpc.Response{ID: request.ID}
	switch isCapable := c != plainClient; {
	case request.Method == "ping":
		response.Result = json.RawMessage(`{}`)
	case isCapable && request.Method == methodRoots:
		response.Result = json.RawMessage(`{"roots":[]}`)
	case isCapable && request.Method == "elicitation/create":
		response.Result = json.RawMessage(`{"action":"decline"}`)
	case isCapable && request.Method == "sampling/createMessage":
		response.Error = &jsonrpc.Error{Code: -1, Message: "the user declined"}
	default:
		response.Error = &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "method not found"}
	}
	return response
}
