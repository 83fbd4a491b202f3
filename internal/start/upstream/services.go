// Package upstream talks to outside services: one small client a service, over one sender with time-outs, bounded
// retries, rate limits, body caps and a disk cache. An error means "unknown" unless it is ErrNotFound, and no error
// quotes a URL. Text that comes back is a stranger's: callers make it printable before they show it.
package upstream

import (
	"cmp"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
)

// The default addresses. npm has none: it is whichever registry the user's npx would use.
const (
	defaultMCPRegistry = "https://registry.modelcontextprotocol.io"
	defaultPyPI        = "https://pypi.org"
	defaultOSV         = "https://api.osv.dev"
	defaultGitHub      = "https://api.github.com"
	defaultPulseMCP    = "https://api.pulsemcp.com"
	defaultSmithery    = "https://api.smithery.ai"
)

// Options adjust how requests are sent. The zero value is sound.
type Options struct {
	// Version is mcpvet's own, for the User-Agent.
	Version string
	// Timeout is how long a service may stay silent, and the time after which no retry starts. The default is 30 s.
	Timeout time.Duration
	// FirstRetry is the pause before the first of three retries; it doubles each time. The default is 1 s.
	FirstRetry time.Duration
	// Fresh asks the service even where the cache holds a recent reply.
	Fresh bool
}

// Services are the clients. They are safe for concurrent use, and meant to last for one command.
type Services struct {
	NPM         *NPM
	PyPI        *PyPI
	OSV         *OSV
	OCI         *OCI
	GitHub      *GitHub
	MCPRegistry *MCPRegistry
	// PulseMCP and Smithery are nil unless PULSEMCP_API_KEY or SMITHERY_API_KEY is set.
	PulseMCP *MCPRegistry
	Smithery *Smithery

	sender *sender
}

// New prepares the clients. It opens no socket and starts no program.
func New(m host.Machine, options Options) *Services {
	options.Version = cmp.Or(options.Version, "dev")
	options.Timeout = cmp.Or(options.Timeout, 30*time.Second)
	options.FirstRetry = cmp.Or(options.FirstRetry, time.Second)
	shared := &sender{options, sync.OnceValue(func() *http.Client { return newHTTPClient(m, clientSettings{}) }), &cache{dir: filepath.Join(m.CacheDir(), "http"), now: m.Now}, m.Now}
	at := func(variable, standard string, s *service) *service {
		s.base = strings.TrimRight(cmp.Or(m.Getenv(variable), standard), "/")
		return s
	}
	s := &Services{
		NPM:         newNPM(m, shared.service("the npm registry", 16, 200)),
		PyPI:        newPyPI(m, at("MCPVET_PYPI_URL", defaultPyPI, shared.service("PyPI", 16, 100)), shared.service("your Python index", 16, 100)),
		OSV:         &OSV{at("MCPVET_OSV_URL", defaultOSV, shared.service("OSV", 8, 100)), advisory.On(m)},
		OCI:         &OCI{sender: shared},
		GitHub:      &GitHub{at("MCPVET_GITHUB_URL", defaultGitHub, shared.service("GitHub", 4, 15)), m.Getenv("GITHUB_TOKEN")},
		MCPRegistry: &MCPRegistry{at("MCPVET_REGISTRY_URL", defaultMCPRegistry, shared.service("the MCP registry", 4, 30)), nil},
		sender:      shared,
	}
	s.GitHub.hasHiddenLimit = true
	if key := m.Getenv("PULSEMCP_API_KEY"); key != "" {
		header := map[string]string{"X-API-Key": key, "X-Tenant-ID": m.Getenv("PULSEMCP_TENANT_ID")}
		s.PulseMCP = &MCPRegistry{at("MCPVET_PULSEMCP_URL", defaultPulseMCP, shared.service("PulseMCP", 2, 5)), header}
	}
	if key := m.Getenv("SMITHERY_API_KEY"); key != "" {
		s.Smithery = &Smithery{at("MCPVET_SMITHERY_URL", defaultSmithery, shared.service("Smithery", 2, 5)), key}
	}
	return s
}
