// Package upstreamtest has fakes of the outside services, on loopback, written from their public documentation.
// Each can be made slow or faulty. Fill them before the code under test runs, or between runs.
package upstreamtest

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

// Services is one fake of each service, all empty at first.
type Services struct {
	NPM    *NPM
	PyPI   *PyPI
	OSV    *OSV
	OCI    *OCI
	GitHub *GitHub
	// PulseMCP and Smithery take only APIKey, and are asked only where the machine sets their key variables.
	MCPRegistry, PulseMCP *MCPRegistry
	Smithery              *Smithery
}

// APIKey is what the fakes of PulseMCP and Smithery accept.
const APIKey = "open-sesame"

// New starts the fakes, until the test ends.
func New(t testing.TB) *Services {
	return &Services{newNPM(t), newPyPI(t), newOSV(t), newOCI(t), newGitHub(t), newRegistry(t, ""), newRegistry(t, APIKey), newSmithery(t)}
}

// Attach returns the machine with every service's address set to its fake.
func (s *Services) Attach(m host.Machine) host.Machine {
	m.Environ = append(slices.Clone(m.Environ),
		"npm_config_registry="+s.NPM.URL,
		"MCPVET_PYPI_URL="+s.PyPI.URL,
		"MCPVET_OSV_URL="+s.OSV.URL,
		"MCPVET_GITHUB_URL="+s.GitHub.URL,
		"MCPVET_REGISTRY_URL="+s.MCPRegistry.URL,
		"MCPVET_PULSEMCP_URL="+s.PulseMCP.URL,
		"MCPVET_SMITHERY_URL="+s.Smithery.URL,
	)
	return m
}

// Clients returns real clients of the fakes, which retry without a noticeable pause.
func (s *Services) Clients(m host.Machine) *upstream.Services {
	return upstream.New(s.Attach(m), upstream.Options{FirstRetry: time.Millisecond})
}

// Fake is what every fake has: an address, a log and faults.
type Fake struct {
	URL string

	t       testing.TB
	routes  *http.ServeMux
	mu      sync.Mutex
	log     []*http.Request
	faults  []*fault
	latency time.Duration
}

type fault struct {
	path    string
	left    int
	handler http.HandlerFunc
}

// Always is a number of times without end.
const Always = -1

// NewFake starts a server that answers 404 to everything, until Fail says otherwise.
func NewFake(t testing.TB) *Fake {
	s := &Fake{t: t, routes: http.NewServeMux()}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL
	return s
}

func (s *Fake) serve(w http.ResponseWriter, r *http.Request) {
	var handler http.Handler = s.routes
	s.mu.Lock()
	s.log = append(s.log, r.Clone(r.Context()))
	for _, f := range s.faults {
		if f.left != 0 && strings.Contains(r.URL.RequestURI(), f.path) {
			f.left--
			handler = f.handler
			break
		}
	}
	latency := s.latency
	s.mu.Unlock()
	time.Sleep(latency)
	handler.ServeHTTP(w, r)
}

// handle adds a route whose handler runs under the lock.
func (s *Fake) handle(pattern string, handler http.HandlerFunc) {
	s.routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		defer s.lock()()
		handler(w, r)
	})
}

func (s *Fake) lock() (unlock func()) {
	s.mu.Lock()
	return s.mu.Unlock
}

// Fail hands the next requests whose path and query contain that text to handler, so many times or Always.
func (s *Fake) Fail(path string, times int, handler http.HandlerFunc) {
	defer s.lock()()
	s.faults = append(s.faults, &fault{path, times, handler})
}

// Heal ends all faults.
func (s *Fake) Heal() {
	defer s.lock()()
	s.faults = nil
}

// Delay holds back every reply.
func (s *Fake) Delay(latency time.Duration) {
	defer s.lock()()
	s.latency = latency
}

// Requests gives the requests so far whose path and query contain that text.
func (s *Fake) Requests(path string) []*http.Request {
	defer s.lock()()
	return slices.DeleteFunc(slices.Clone(s.log), func(r *http.Request) bool { return !strings.Contains(r.URL.RequestURI(), path) })
}

// Status answers with that status and headers, given as name, value, name, value.
func Status(status int, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for pair := range slices.Chunk(headers, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(status)
	}
}

// Body answers 200 with that text.
func Body(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(text)) }
}

// Stall starts a reply and never goes on.
func Stall(w http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	_, _ = w.Write([]byte("{"))
	_ = http.NewResponseController(w).Flush()
	<-r.Context().Done()
}

// CutOff closes the connection in the middle of a reply.
func CutOff(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Length", "1000")
	_, _ = w.Write([]byte("{}"))
}

type object = map[string]any

func reply(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value)
}

func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

func containsFold(text, part string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(part))
}
