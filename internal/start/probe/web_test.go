package probe

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpvet/mcpvet/internal/start/probe/mock"
)

func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// recorder keeps the method and headers of every request.
type recorder struct {
	mu   sync.Mutex
	text string
}

func (r *recorder) before(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.mu.Lock()
		r.text += fmt.Sprintln(request.Method, request.Header)
		r.mu.Unlock()
		next.ServeHTTP(w, request)
	})
}

func (r *recorder) heard(text string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return strings.Contains(r.text, text)
}

func TestTransports(t *testing.T) {
	paged := mock.Behaviour{Generated: 3, PageSize: 2}
	era := func(discovery string) mock.Behaviour { return mock.Behaviour{Generated: 3, Discovery: discovery} }
	for _, c := range []struct {
		name                string
		handler             http.Handler
		declared, transport string
		protocol            string
		endsSession         bool
	}{
		{"json", paged.Streamable(false), HTTP, HTTP, legacyRevision, true},
		{"events", paged.Streamable(true), HTTP, HTTP, legacyRevision, true},
		{"stateless", era("modern").Streamable(false), HTTP, HTTP, modernRevision, false},
		{"ignores discovery", era("ignore").Streamable(false), HTTP, HTTP, legacyRevision, true},
		{"null id", era("null-id").Streamable(false), HTTP, HTTP, legacyRevision, true},
		{"sse", paged.SSE("/messages"), SSE, SSE, legacyRevision, false},
		{"falls back to sse", paged.SSE("/messages"), HTTP, SSE, legacyRevision, false},
		{"falls forward from sse", paged.Streamable(false), SSE, HTTP, legacyRevision, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			var requests recorder
			spec := Spec{URL: serve(t, requests.before(c.handler)), Transport: c.declared, Headers: map[string]string{"X-Key": "canary"}}
			r := Run(t.Context(), spec, Options{})
			if r.Failure != nil || len(r.Tools) != 3 || r.Transport != c.transport || r.Protocol != c.protocol {
				t.Errorf("got %d tools over %s in %s, failure %v", len(r.Tools), r.Transport, r.Protocol, r.Failure)
			}
			if !requests.heard("X-Key:[canary]") || requests.heard("DELETE") != c.endsSession {
				t.Errorf("the server heard:\n%s", requests.text)
			}
		})
	}
}

// The mock shares its authors' reading of the protocol with wire, and the SDK's server does not.
func TestServersOfTheSDK(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "heron"}, nil)
	server.AddTool(&mcp.Tool{Name: "a", InputSchema: map[string]any{"type": "object"}}, nil)
	get := func(*http.Request) *mcp.Server { return server }
	for name, c := range map[string]struct {
		handler  http.Handler
		protocol string
	}{
		"events":    {mcp.NewStreamableHTTPHandler(get, nil), legacyRevision},
		"json":      {mcp.NewStreamableHTTPHandler(get, &mcp.StreamableHTTPOptions{JSONResponse: true}), legacyRevision},
		"resumable": {mcp.NewStreamableHTTPHandler(get, &mcp.StreamableHTTPOptions{EventStore: mcp.NewMemoryEventStore(nil)}), legacyRevision},
		"stateless": {mcp.NewStreamableHTTPHandler(get, &mcp.StreamableHTTPOptions{Stateless: true}), modernRevision},
		"sse":       {mcp.NewSSEHandler(get, nil), legacyRevision},
	} {
		if r := Run(t.Context(), Spec{URL: serve(t, c.handler)}, Options{}); len(r.Tools) != 1 || r.Protocol != c.protocol {
			t.Errorf("%s: got %d tools in %s, failure %v", name, len(r.Tools), r.Protocol, r.Failure)
		}
	}
}

func TestSlowDiscoveryOutlastsARefusedHandshake(t *testing.T) {
	modern := mock.Behaviour{Discovery: "modern"}.Streamable(false)
	address := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Mcp-Method") == methodDiscover {
			time.Sleep(3 * patience)
		}
		modern.ServeHTTP(w, r)
	}))
	if r := Run(t.Context(), Spec{URL: address}, Options{}); r.Failure != nil || r.Protocol != modernRevision {
		t.Errorf("got %q, failure %v", r.Protocol, r.Failure)
	}
}

func TestServerThatInitializeBreaksIsAskedAgain(t *testing.T) {
	modern := mock.Behaviour{Discovery: "modern"}.Streamable(false)
	address := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Mcp-Method") == "" {
			w.Header().Set("Content-Type", "application/json")
			return
		}
		modern.ServeHTTP(w, r)
	}))
	if r := Run(t.Context(), Spec{URL: address}, Options{}); r.Failure != nil || r.Protocol != modernRevision {
		t.Errorf("got %q, failure %v", r.Protocol, r.Failure)
	}
}

func TestWebFailures(t *testing.T) {
	answer := func(status int, header, value, body string) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set(header, value)
			w.WriteHeader(status)
			fmt.Fprint(w, body)
		})
	}
	huge := mock.Behaviour{Padding: 17 << 20}
	for _, c := range []struct {
		name    string
		handler http.Handler
		class   Class
		detail  string
	}{
		{"login", answer(401, "WWW-Authenticate", `Bearer resource_metadata="x"`, ""), NeedsAuth, "OAuth"},
		{"forbidden", answer(403, "A", "b", ""), NeedsAuth, "403"},
		{"absent", http.NotFoundHandler(), NotFound, "404"},
		{"asked too often", answer(429, "A", "b", ""), NeedsNet, "try again later"},
		{"broken", answer(502, "A", "b", ""), Crash, "502"},
		{"web page", answer(200, "Content-Type", "text/html", "<html>"), Protocol, "not answer as an MCP server"},
		{"deep", answer(200, "Content-Type", "application/json", `{"result":`+strings.Repeat("[", 15<<20)), Protocol, "not answer as an MCP server"},
		{"huge body", huge.Streamable(false), Protocol, "16 MiB"},
		{"huge event", huge.Streamable(true), Protocol, "16 MiB"},
		{"huge old event", huge.SSE("/messages"), Protocol, "16 MiB"},
		{"hangs", mock.Behaviour{Hang: "tools/list"}.Streamable(false), Timeout, "tools/list"},
		{"refuses", nil, NeedsNet, "refused"},
	} {
		t.Run(c.name, func(t *testing.T) {
			server := httptest.NewServer(c.handler)
			defer server.Close()
			if c.handler == nil {
				server.Close()
			}
			var options Options
			if c.class == Timeout {
				options.Timeout = time.Second
			}
			r := Run(t.Context(), Spec{URL: server.URL + "/?k=canary"}, options)
			if r.Failure == nil || r.Failure.Class != c.class || !strings.Contains(r.Failure.Detail, c.detail) || strings.Contains(r.Failure.Detail, "canary") {
				t.Errorf("got %v, want %s: %s", r.Failure, c.class, c.detail)
			}
		})
	}
}

func TestHeadersStayWithTheirOrigin(t *testing.T) {
	probe := func(t *testing.T, address string) {
		headers := map[string]string{"Authorization": "Bearer canary", "X-Key": "canary"}
		if r := Run(t.Context(), Spec{URL: address + "/old?key=canary", Headers: headers}, Options{}); r.Failure != nil {
			t.Fatal(r.Failure)
		}
	}
	t.Run("redirect to another port", func(t *testing.T) {
		var other recorder
		elsewhere := serve(t, other.before(mock.Behaviour{}.Streamable(false)))
		probe(t, serve(t, http.RedirectHandler(elsewhere, http.StatusTemporaryRedirect)))
		if other.heard("canary") {
			t.Errorf("the other origin heard:\n%s", other.text)
		}
	})
	t.Run("endpoint on another port", func(t *testing.T) {
		var other recorder
		elsewhere := httptest.NewUnstartedServer(nil)
		handler := mock.Behaviour{}.SSE("http://" + elsewhere.Listener.Addr().String() + "/messages")
		elsewhere.Config.Handler = other.before(handler)
		elsewhere.Start()
		defer elsewhere.Close()
		probe(t, serve(t, handler))
		if other.heard("canary") {
			t.Errorf("the other origin heard:\n%s", other.text)
		}
	})
	t.Run("redirect within the origin", func(t *testing.T) {
		var moved recorder
		mux := http.NewServeMux()
		mux.Handle("/old", http.RedirectHandler("/new", http.StatusPermanentRedirect))
		mux.Handle("/new", moved.before(mock.Behaviour{}.Streamable(false)))
		probe(t, serve(t, mux))
		if !moved.heard("Bearer canary") {
			t.Errorf("the new path heard:\n%s", moved.text)
		}
	})
}
