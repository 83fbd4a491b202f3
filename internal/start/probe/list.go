package probe

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
	"github.com/mcpvet/mcpvet/internal/start/wire"
)

const (
	maxListing = 128 << 20
	maxPages   = 1000
	maxTools   = 10000
)

var errNoTools = errors.New("offers no tools")

func (a *attempt) listTools(ctx context.Context) error {
	a.stage = methodList
	var cursor *string
	followed, earlier, size := map[string]bool{}, map[string]bool{}, 0
	for range maxPages {
		tools, next, err := a.page(ctx, cursor)
		// Before 2026-07-28, some servers meant "no more" by an empty cursor.
		doubtful := !a.modern && cursor != nil && *cursor == ""
		refused := errors.As(err, new(*jsonrpc.Error)) || wire.RefusalIn(err).Status != 0
		if err != nil && (!doubtful || !refused) {
			a.result.Seen.Partial = len(a.result.Tools) > 0
			return err
		}
		if err != nil || next != nil && followed[*next] {
			a.result.Seen.Quirks |= client.EndlessCursor
		}
		for _, tool := range tools {
			if !earlier[string(tool.Raw)] {
				if cursor != nil {
					a.result.Seen.LaterTools++
				}
				a.result.Tools = append(a.result.Tools, tool)
				size += len(tool.Raw)
			}
		}
		// A repeat within one page is kept: it is a duplicate name, not a fault of paging.
		for _, tool := range tools {
			earlier[string(tool.Raw)] = true
		}
		switch {
		case len(a.result.Tools) > maxTools:
			return protocolError("lists more than the limit of 10,000 tools")
		case size > maxListing:
			return protocolError("lists more than the limit of 128 MiB of tools")
		case next != nil && !followed[*next]:
			cursor, followed[*next] = next, true
			continue
		case next != nil && !doubtful:
			a.warn("repeats a page cursor, so its list may be incomplete")
		}
		if len(a.result.Tools) == 0 {
			return errNoTools
		}
		return nil
	}
	return protocolError("lists more than the limit of 1,000 pages")
}

func (a *attempt) page(ctx context.Context, cursor *string) (tools []tooldef.Tool, next *string, err error) {
	params := map[string]any{}
	if a.modern {
		params = a.modernParams()
	}
	if cursor != nil {
		params["cursor"] = *cursor
	}
	r := <-a.session.send(ctx, methodList, params)
	if answer, ok := errors.AsType[*jsonrpc.Error](r.err); ok && cursor == nil && answer.Code == jsonrpc.CodeMethodNotFound {
		return nil, nil, errNoTools
	}
	if r.err != nil {
		return nil, nil, r.err
	}
	// A map, because a struct would also take "Tools", and so let a server show us a list that clients do not see.
	members := tooldef.Tool{Raw: r.result}.Members()
	tools, next, err = readPage(members)
	if cursor == nil {
		delete(members, "tools")
		a.result.Seen.FirstPage, _ = json.Marshal(members) // its parts were parsed once already
	}
	return tools, next, err
}

func readPage(members map[string]json.RawMessage) (tools []tooldef.Tool, next *string, err error) {
	var definitions []json.RawMessage
	if json.Unmarshal(members["tools"], &definitions) != nil {
		return nil, nil, protocolError("its answer to tools/list holds no list of tools")
	}
	if cursor, ok := members["nextCursor"]; ok && json.Unmarshal(cursor, &next) != nil {
		return nil, nil, protocolError("its page cursor is not a string")
	}
	for i, definition := range definitions {
		tool, err := tooldef.Parse(definition)
		if err != nil {
			return nil, nil, protocolError(fmt.Sprintf("%v (number %d of its page)", err, i+1))
		}
		tools = append(tools, tool)
	}
	return tools, next, nil
}
