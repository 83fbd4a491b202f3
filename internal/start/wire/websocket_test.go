package wire

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"
)

func TestWebSocketPassesMessagesUnchanged(t *testing.T) {
	const answer = `{"jsonrpc":"2.0", "id":1, "result":{}}`
	conn := dial(t, DialWebSocket, func(w http.ResponseWriter, r *http.Request) {
		peer, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{"mcp"}})
		if err == nil {
			_, _, err = peer.Read(r.Context())
		}
		if err == nil {
			err = errors.Join(peer.Write(r.Context(), websocket.MessageText, []byte("hello")), peer.Write(r.Context(), websocket.MessageText, []byte(answer)))
		}
		if err != nil {
			t.Error(err)
		}
	})
	received, err := exchange(t, conn, `{"jsonrpc":"2.0","id":1,"method":"ping"}`, 1)
	if err != nil || !slices.Equal(received, []string{answer}) {
		t.Errorf("got %q, %v", received, err)
	}
}

func TestWebSocketSendsItsHeadersAndTellsARefusal(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Word") == "plum" {
			w.WriteHeader(http.StatusForbidden)
		}
	}))
	defer server.Close()
	_, err := DialWebSocket(t.Context(), Endpoint{URL: "ws" + strings.TrimPrefix(server.URL, "http"), Headers: map[string]string{"X-Word": "plum"}})
	if refused, ok := errors.AsType[*StatusError](err); !ok || refused.Status != http.StatusForbidden {
		t.Errorf("got %v", err)
	}
}
