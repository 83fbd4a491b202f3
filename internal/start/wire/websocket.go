package wire

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/coder/websocket"

	"github.com/mcpvet/mcpvet/internal/model/client"
)

// A socket is a WebSocket connection, with one message in each frame.
type socket struct {
	*web
	conn *websocket.Conn
}

// DialWebSocket upgrades a ws or wss address.
func DialWebSocket(ctx context.Context, endpoint Endpoint) (Conn, error) {
	if rest, isSocket := strings.CutPrefix(endpoint.URL, "ws"); isSocket {
		endpoint.URL = "http" + rest
	}
	w, err := newWeb(ctx, endpoint)
	if err != nil {
		return nil, err
	}
	options := &websocket.DialOptions{HTTPClient: &http.Client{Transport: w}, Subprotocols: []string{"mcp"}}
	conn, response, err := websocket.Dial(w.life, w.URL, options) //nolint:bodyclose // the library owns the body
	if err != nil {
		w.Close(ctx)
		if response != nil && response.StatusCode/100 > 2 {
			err = &StatusError{Status: response.StatusCode, Challenge: response.Header.Get("WWW-Authenticate")}
		}
		return nil, err
	}
	conn.SetReadLimit(maxMessage)
	s := socket{w, conn}
	go func() { w.end(s.read()) }()
	return s, nil
}

func (s socket) read() error {
	for {
		_, data, err := s.conn.Read(s.life)
		switch {
		case errors.Is(err, websocket.ErrMessageTooBig):
			return ErrTooLarge
		case websocket.CloseStatus(err) == websocket.StatusNormalClosure:
			return io.EOF
		case err != nil:
			return err
		}
		_, _ = s.deliver(data, client.Batch) // a frame that is no message is passed over
	}
}

func (s socket) Send(ctx context.Context, message []byte) error {
	return s.conn.Write(ctx, websocket.MessageText, message)
}

func (s socket) Close(ctx context.Context) {
	s.web.Close(ctx)
	_ = s.conn.CloseNow() // it may have ended already
}
