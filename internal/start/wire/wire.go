// Package wire carries JSON-RPC messages to and from an MCP server, over stdio, Streamable HTTP, the older SSE or WebSocket.
// Messages pass as the bytes they are, and none is kept. The SDK's transports are not used, as they encode each anew.
package wire

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpvet/mcpvet/internal/model/client"
)

const maxMessage = 16 << 20

// ErrTooLarge is a message that was not read to its end.
var ErrTooLarge = errors.New("sent a message over the limit of 16 MiB")

// Conn is a connection. It ends with the context that it was made with, and must be closed all the same.
type Conn interface {
	// Send may wait until the answer has been received, so Receive has to run beside it. It is safe for concurrent use.
	Send(ctx context.Context, message []byte) error
	// Receive gives the next message or batch. An error is final, and is io.EOF after a plain end.
	Receive() ([]byte, error)
	// Close stops the program, or tells the server that the session is over, for as long as ctx allows.
	Close(ctx context.Context)
	// Quirks tells what was odd about the messages that have been received.
	Quirks() client.Quirk
}

// Decode gives the one message in data, or those of a batch. It leaves out all else, and errors that have no id.
func Decode(data []byte) (messages []jsonrpc.Message) {
	// Checking first also bounds the nesting.
	if !json.Valid(data) {
		return nil
	}
	var items []json.RawMessage
	if !bytes.HasPrefix(data, []byte("[")) || json.Unmarshal(data, &items) != nil {
		items = []json.RawMessage{data}
	}
	for _, item := range items {
		if message, err := jsonrpc.DecodeMessage(item); err == nil {
			messages = append(messages, message)
		}
	}
	return messages
}

// An inbox hands each message straight to Receive, so a reader that is slow holds the server back.
type inbox struct {
	*quirks
	messages chan []byte
	life     context.Context
	end      context.CancelCauseFunc
}

func newInbox(ctx context.Context) inbox {
	life, end := context.WithCancelCause(ctx)
	return inbox{new(quirks), make(chan []byte), life, end}
}

func (in inbox) put(message []byte) {
	select {
	case in.messages <- message:
	case <-in.life.Done():
	}
}

func (in inbox) Receive() ([]byte, error) {
	select {
	case message := <-in.messages:
		return message, nil
	case <-in.life.Done():
		return nil, context.Cause(in.life)
	}
}
