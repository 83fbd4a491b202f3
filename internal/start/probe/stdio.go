package probe

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpvet/mcpvet/internal/start/process"
)

// A child is a stdio server.
type child struct {
	*process.Process
	// noise is what it wrote to stdout besides messages.
	noise    process.Tail
	tooLarge atomic.Bool
}

// A startError means that the program could not be run at all.
type startError struct{ error }

func (e startError) Unwrap() error { return e.error }

func startChild(ctx context.Context, program process.Command) (*child, *session, error) {
	running, err := process.Start(program)
	if err != nil {
		return nil, nil, startError{err}
	}
	c := &child{Process: running}
	messages, filtered := io.Pipe()
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		err := filterMessages(running.Stdout, filtered, &c.noise)
		c.tooLarge.Store(errors.Is(err, errTooLarge))
		filtered.CloseWithError(err)
	}()
	go func() {
		// A grandchild may hold stdout open after the server has died. A launcher that succeeded may have meant that.
		<-running.Exited
		if running.Outcome().Success() {
			return
		}
		select {
		case <-finished:
		case <-time.After(patience):
			filtered.Close()
		}
	}()
	conn, err := (&mcp.IOTransport{Reader: messages, Writer: running.Stdin, MaxLineLength: -1}).Connect(ctx)
	if err != nil {
		return c, nil, err
	}
	return c, newSession(ctx, conn, false), nil
}

// filterMessages copies JSON-RPC messages, one a line, and sets all else aside: the SDK's reader gives up at the first banner.
func filterMessages(stdout io.Reader, messages, noise io.Writer) error {
	lines := bufio.NewScanner(stdout)
	lines.Buffer(make([]byte, 64<<10), maxMessage+len("\r\n"))
	for lines.Scan() {
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
		found, rest := splitMessages(line)
		if len(rest) > 0 {
			_, _ = io.WriteString(noise, string(rest)+"\n")
		}
		for _, message := range found {
			if _, err := messages.Write(append(bytes.Clone(message), '\n')); err != nil {
				return err
			}
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return errTooLarge
	}
	return lines.Err()
}

// splitMessages takes a line apart: a message, a batch, or a message after a banner that lacks its line break.
func splitMessages(line []byte) (messages []json.RawMessage, noise []byte) {
	var batch []json.RawMessage
	if bytes.HasPrefix(line, []byte("[")) && json.Unmarshal(line, &batch) == nil {
		for _, item := range batch {
			if isMessage(item) {
				messages = append(messages, item)
			}
		}
		if len(messages) > 0 {
			return messages, nil
		}
	}
	start := bytes.IndexByte(line, '{')
	if start >= 0 && isMessage(line[start:]) {
		return []json.RawMessage{line[start:]}, line[:start]
	}
	// An error with a null id answers no request, but it is no stray text either.
	var orphan struct{ JSONRPC, Error any }
	if json.Unmarshal(line, &orphan) == nil && orphan.JSONRPC != nil && orphan.Error != nil {
		return nil, nil
	}
	return nil, line
}

func isMessage(data []byte) bool {
	if !json.Valid(data) {
		return false
	}
	_, err := jsonrpc.DecodeMessage(data)
	return err == nil
}
