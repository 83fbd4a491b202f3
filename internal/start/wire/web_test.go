package wire

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

type dialer func(context.Context, Endpoint) (Conn, error)

func dial(t *testing.T, transport dialer, handler http.HandlerFunc) Conn {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	conn, err := transport(t.Context(), Endpoint{URL: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close(context.Background()) })
	return conn
}

// exchange sends a message and receives that many. Its error is that of Send.
func exchange(t *testing.T, conn Conn, message string, count int) (received []string, err error) {
	sent := make(chan error, 1)
	go func() { sent <- conn.Send(t.Context(), []byte(message)) }()
	for range count {
		data, err := conn.Receive()
		if err != nil {
			t.Fatal(err)
		}
		received = append(received, string(data))
	}
	return received, <-sent
}

func write(w http.ResponseWriter, kind, body string) {
	w.Header().Set("Content-Type", kind)
	fmt.Fprint(w, body)
	_ = http.NewResponseController(w).Flush()
}

func TestStreamableAnswers(t *testing.T) {
	half := strings.Repeat("a", maxMessage/2+1)
	for name, c := range map[string]struct {
		kind, body string
		want       []string
		err        error
	}{
		"json":          {"application/json; charset=utf-8", answer + "\n", []string{answer}, nil},
		"events":        {eventStream, ": hello\n\nevent: other\ndata: 1\n\ndata:" + notice + "\r\n\r\ndata: " + answer, []string{notice, answer}, nil},
		"several lines": {eventStream, "data: {\ndata: " + answer[1:] + "\n\n", []string{"{\n" + answer[1:]}, nil},
		"no answer":     {eventStream, "data: " + notice + "\n\n", []string{notice}, ErrUnanswered},
		"junk":          {"application/json", "{}", nil, ErrMalformed},
		"junk event":    {eventStream, "data: {}\n\n", nil, ErrMalformed},
		"huge body":     {"application/json", half + half, nil, ErrTooLarge},
		"huge event":    {eventStream, "data: " + half + "\ndata: " + half + "\n\n", nil, ErrTooLarge},
	} {
		t.Run(name, func(t *testing.T) {
			conn := dial(t, DialStreamable, func(w http.ResponseWriter, r *http.Request) {
				if got, _ := io.ReadAll(r.Body); string(got) != call {
					t.Errorf("the server got %s", got)
				}
				write(w, c.kind, c.body)
			})
			if got, err := exchange(t, conn, call, len(c.want)); !slices.Equal(got, c.want) || !errors.Is(err, c.err) {
				t.Errorf("got %q, %v", got, err)
			}
		})
	}
}

func TestStreamIsResumed(t *testing.T) {
	for _, c := range []struct {
		resumed        string
		answers, asked int
		err            error
	}{{"data: " + answer + "\n\n", 1, 1, nil}, {"", 0, idleResumes + 1, ErrUnanswered}} {
		var asked atomic.Int32
		conn := dial(t, DialStreamable, func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Last-Event-Id") != "e1" {
				write(w, eventStream, "id: e1\nretry: 1\ndata:\n\n")
				return
			}
			asked.Add(1)
			write(w, eventStream, c.resumed)
		})
		if _, err := exchange(t, conn, call, c.answers); !errors.Is(err, c.err) || int(asked.Load()) != c.asked {
			t.Errorf("got %v after %d resumes", err, asked.Load())
		}
	}
}

func TestHeadersFollowTheConversation(t *testing.T) {
	heard := make(chan string, 10)
	conn := dial(t, DialStreamable, func(w http.ResponseWriter, r *http.Request) {
		heard <- strings.Join([]string{r.Method, r.Header.Get(sessionHeader), r.Header.Get(versionHeader), r.Header.Get("Mcp-Method")}, "|")
		w.Header().Set(sessionHeader, "s1")
		write(w, "application/json", `{"jsonrpc":"2.0","id":1,"result":{"protocolVersion":"2025-06-18"}}`)
	})
	for _, c := range [][2]string{
		{`"server/discover","params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28"}}`, "POST||2026-07-28|server/discover"},
		{`"initialize"`, "POST|s1||"},
		{`"tools/list"`, "POST|s1|2025-06-18|"},
	} {
		_, err := exchange(t, conn, `{"jsonrpc":"2.0","id":1,"method":`+c[0]+"}", 1)
		if got := <-heard; got != c[1] || err != nil {
			t.Errorf("%s: heard %s, %v", c[0], got, err)
		}
	}
	conn.Close(t.Context())
	if len(heard) != 1 || <-heard != "DELETE|s1|2025-06-18|" {
		t.Error("the session was not ended")
	}
}

func TestRefusalLeavesTheConnectionUsable(t *testing.T) {
	var requests atomic.Int32
	conn := dial(t, DialStreamable, func(w http.ResponseWriter, _ *http.Request) {
		if requests.Add(1) == 1 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			w.WriteHeader(http.StatusUnauthorized)
		}
		write(w, "application/json", answer)
	})
	_, err := exchange(t, conn, call, 0)
	if refused, ok := errors.AsType[*StatusError](err); !ok || refused.Status != 401 || refused.Challenge != "Bearer" || string(refused.Body) != answer {
		t.Errorf("got %#v", err)
	}
	if got, err := exchange(t, conn, call, 1); got[0] != answer || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestSSEKeepsBytesAndEndsWithTheStream(t *testing.T) {
	posted := make(chan []byte, 1)
	conn := dial(t, DialSSE, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/messages" {
			body, _ := io.ReadAll(r.Body)
			posted <- body
			return
		}
		write(w, eventStream, ": hello\n\nevent: endpoint\ndata: /messages\n\n")
		write(w, eventStream, fmt.Sprintf("data: junk\n\ndata: %s\n\n", <-posted))
	})
	if got, err := exchange(t, conn, call, 1); got[0] != call || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := conn.Receive(); !errors.Is(err, io.EOF) {
		t.Errorf("ended with %v", err)
	}
}

func TestDialErrors(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	if _, err := DialSSE(t.Context(), Endpoint{URL: server.URL}); !errors.As(err, new(*StatusError)) {
		t.Errorf("an absent page gave %v", err)
	}
	server.Close()
	if _, err := DialSSE(t.Context(), Endpoint{URL: server.URL}); !errors.As(err, new(NetworkError)) {
		t.Errorf("a closed port gave %v", err)
	}
	if _, err := DialStreamable(t.Context(), Endpoint{URL: "ftp://127.0.0.1/"}); !errors.Is(err, ErrAddress) {
		t.Errorf("another scheme gave %v", err)
	}
}
