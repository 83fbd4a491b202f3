package upstreamtest

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

// MCPRegistry is a fake of the official MCP registry, or of PulseMCP. It holds latest versions only.
type MCPRegistry struct {
	*Fake
	listings []upstream.Listing
}

func newRegistry(t testing.TB, key string) *MCPRegistry {
	g := &MCPRegistry{Fake: NewFake(t)}
	g.handle("GET /v0.1/servers", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-API-Key") != key {
			problem(w, http.StatusUnauthorized, "Invalid API key")
			return
		}
		g.search(w, r)
	})
	g.handle("GET /v0.1/servers/{name}/versions/latest", func(w http.ResponseWriter, r *http.Request) {
		for _, listing := range g.listings {
			if listing.Server.Name == r.PathValue("name") {
				reply(w, http.StatusOK, listing)
				return
			}
		}
		problem(w, http.StatusNotFound, "Server not found")
	})
	g.handle("/", func(w http.ResponseWriter, _ *http.Request) { problem(w, http.StatusNotFound, "Endpoint not found") })
	return g
}

// Add lists a server with the status active or deprecated.
func (g *MCPRegistry) Add(server upstream.ServerJSON, status string) {
	defer g.lock()()
	listing := upstream.Listing{Server: server}
	listing.Meta.Official.Status = status
	g.listings = append(g.listings, listing)
	slices.SortFunc(g.listings, func(a, b upstream.Listing) int { return strings.Compare(a.Server.Name, b.Server.Name) })
}

// search gives a cursor with every full page, as the real one does, so the last page can be empty.
func (g *MCPRegistry) search(w http.ResponseWriter, r *http.Request) {
	text, from, limit := r.FormValue("search"), number(r.FormValue("cursor")), number(r.FormValue("limit"))
	if r.Form.Has("search") && len(text) < 3 || limit < 1 || limit > 100 {
		problem(w, http.StatusUnprocessableEntity, "validation failed")
		return
	}
	matches := slices.DeleteFunc(append([]upstream.Listing{}, g.listings...), func(l upstream.Listing) bool { return !containsFold(l.Server.Name, text) })
	page := matches[min(from, len(matches)):min(from+limit, len(matches))]
	metadata := object{"count": len(page)}
	if len(page) == limit {
		metadata["nextCursor"] = strconv.Itoa(from + limit)
	}
	reply(w, http.StatusOK, object{"servers": page, "metadata": metadata})
}

func problem(w http.ResponseWriter, status int, detail string) {
	reply(w, status, object{"title": http.StatusText(status), "status": status, "detail": detail})
}

// Smithery is a fake of that directory's search.
type Smithery struct {
	*Fake
	hits []upstream.SmitheryHit
}

func newSmithery(t testing.TB) *Smithery {
	s := &Smithery{Fake: NewFake(t)}
	s.handle("GET /servers", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+APIKey {
			problem(w, http.StatusUnauthorized, "Invalid API key")
			return
		}
		unmatched := func(hit upstream.SmitheryHit) bool {
			return !containsFold(hit.QualifiedName+" "+hit.Description, r.FormValue("q"))
		}
		reply(w, http.StatusOK, object{"servers": slices.DeleteFunc(append([]upstream.SmitheryHit{}, s.hits...), unmatched)})
	})
	return s
}

// Add lists a server.
func (s *Smithery) Add(hit upstream.SmitheryHit) {
	defer s.lock()()
	s.hits = append(s.hits, hit)
}
