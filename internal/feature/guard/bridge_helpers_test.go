package guard

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/launch"
)

// A visit is one HTTP request, which stays open until the test has answered it.
type visit struct {
	*http.Request
	body string
	w    http.ResponseWriter
	// acts run in the handler, which ends with the channel.
	acts chan func()
}

// A site lets a test play a hosted server. It refuses every GET without a Last-Event-ID, unless streams is set.
type site struct {
	t            *testing.T
	posts, opens chan *visit
	streams      atomic.Bool
	deleted      atomic.Value
}

func newSite(t *testing.T) *site {
	return &site{t: t, posts: make(chan *visit, 100), opens: make(chan *visit, 100)}
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	v := &visit{r, string(body), w, make(chan func(), 10)}
	switch {
	case r.Method == http.MethodDelete:
		s.deleted.Store(r.Header.Get("Mcp-Session-Id"))
		return
	case r.Method == http.MethodPost:
		s.posts <- v
	case s.streams.Load() || r.Header.Get("Last-Event-Id") != "":
		s.opens <- v
	default:
		w.WriteHeader(http.StatusMethodNotAllowed)
		return
	}
	for {
		select {
		case act, open := <-v.acts:
			if !open {
				return
			}
			act()
		case <-r.Context().Done():
			return
		}
	}
}

func serveSite(t *testing.T, server *httptest.Server) string {
	t.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	return server.URL + "/mcp"
}

// next gives a request whose body and headers, as "Name: value", hold each text.
func (s *site) next(from chan *visit, texts ...string) *visit {
	s.t.Helper()
	select {
	case v := <-from:
		for _, text := range texts {
			if !strings.Contains(v.all(), text) {
				s.t.Fatalf("no %s in %s", text, v.all())
			}
		}
		return v
	case <-time.After(30 * time.Second):
		s.t.Fatalf("nothing was asked; want %q", texts)
		return nil
	}
}

func (s *site) post(texts ...string) *visit { s.t.Helper(); return s.next(s.posts, texts...) }

func (s *site) get(texts ...string) *visit { s.t.Helper(); return s.next(s.opens, texts...) }

func (v *visit) all() string {
	var text strings.Builder
	_ = v.Header.Write(&text) // a Builder takes all
	return text.String() + v.body
}

func (v *visit) id() string { return string(objectOf([]byte(v.body)).get("id")) }

func (v *visit) answer(result string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":%s}`, v.id(), result)
}

func (v *visit) header(name, value string) *visit {
	v.acts <- func() { v.w.Header().Set(name, value) }
	return v
}

func (v *visit) reply(status int, body string) {
	v.header("Content-Type", "application/json")
	v.acts <- func() { v.w.WriteHeader(status); fmt.Fprint(v.w, body) }
	close(v.acts)
}

func (v *visit) result(result string) { v.reply(http.StatusOK, v.answer(result)) }

func (v *visit) accept() { v.reply(http.StatusAccepted, "") }

func (v *visit) stream(events string) *visit {
	v.header("Content-Type", "text/event-stream")
	v.acts <- func() { fmt.Fprint(v.w, events); _ = http.NewResponseController(v.w).Flush() }
	return v
}

// drop breaks the connection.
func (v *visit) drop() { v.acts <- func() { panic(http.ErrAbortHandler) } }

// A crossing is a client before a bridge to a site.
type crossing struct {
	*site
	scene
	bridge *bridge
	// close is the client's going.
	close func()
}

func cross(t *testing.T, flags launch.GuardFlags) crossing {
	s := newSite(t)
	flags.URL = serveSite(t, httptest.NewServer(s))
	return crossTo(t, s, hosttest.New(t), flags)
}

func crossTo(t *testing.T, s *site, m host.Machine, flags launch.GuardFlags) crossing {
	c := crossing{site: s, scene: scene{t: t, machine: m}}
	approve(t, m, "", read, write)
	flags.Name = "heron"
	w := newWitness(m, "heron", io.Discard)
	ctx, cancel := context.WithCancel(context.Background())
	t.Cleanup(func() { cancel(); w.close() })
	var err error
	c.bridge, err = startBridge(ctx, ctx, Options{Machine: m, GuardFlags: flags}, w)
	hosttest.Must(t, err)
	var client peer
	c.client, client = connect(t)
	c.relay = c.bridge.serve(ctx, client)
	c.close = sync.OnceFunc(func() {
		ctx, cancel := context.WithTimeout(ctx, 0)
		defer cancel()
		c.bridge.close(ctx)
		<-c.relay.serverDone
	})
	t.Cleanup(c.close)
	return c
}

const (
	hello       = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{"elicitation":{}},"clientInfo":{"name":"wren"}}}`
	welcome     = `{"protocolVersion":"2025-06-18","capabilities":{"tools":{"listChanged":true}}}`
	initialized = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
	modernMeta  = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28"}`
	mayHave     = "It may have run, so it was not repeated"
)

func (c crossing) greet() {
	c.site.t.Helper()
	c.client.say(hello)
	c.client.say(initialized)
	c.welcome("s1", hello)
	c.client.hear(`"id":0,"result":` + welcome)
}

func (c crossing) welcome(session string, texts ...string) {
	c.site.t.Helper()
	c.post(append(texts, `"initialize"`)...).header("Mcp-Session-Id", session).result(welcome)
	c.post(initialized, "Mcp-Session-Id: "+session, "Mcp-Protocol-Version: 2025-06-18").accept()
}

// isIdle holds that nothing is sent or answered before what the client asks now.
func (c crossing) isIdle() {
	c.site.t.Helper()
	c.client.say(`{"id":"marker","method":"marker"}`)
	c.post("marker").result(`{}`)
	c.client.hear("marker")
}
