package serve

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// drainTime is how long the calls that are open when the input ends may still take.
const drainTime = 30 * time.Second

// draining answers the open calls before it passes on the end of the input. The SDK would drop them,
// and requests piped in from a script would get no reply.
type draining struct{ mcp.Transport }

func (t draining) Connect(ctx context.Context) (mcp.Connection, error) {
	inner, err := t.Transport.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return &drainingConnection{Connection: inner}, nil
}

type drainingConnection struct {
	mcp.Connection
	// open holds, by the id of each open call, a channel that its answer closes.
	open sync.Map
}

func (c *drainingConnection) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	// A subscription is answered only when it ends.
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() && request.Method != "subscriptions/listen" {
		c.open.LoadOrStore(request.ID, make(chan struct{}))
	}
	if errors.Is(err, io.EOF) {
		c.drain(ctx)
	}
	return message, err
}

func (c *drainingConnection) drain(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, drainTime)
	defer cancel()
	for _, answered := range c.open.Range {
		select {
		case <-answered.(chan struct{}):
		case <-ctx.Done():
		}
	}
}

func (c *drainingConnection) Write(ctx context.Context, message jsonrpc.Message) error {
	err := c.Connection.Write(ctx, message)
	if response, ok := message.(*jsonrpc.Response); ok {
		answered, wasOpen := c.open.LoadAndDelete(response.ID)
		if wasOpen {
			close(answered.(chan struct{}))
		}
	}
	return err
}
