// Package probe asks an MCP server what it offers, over any transport and protocol revision.
// It never calls a tool, keeps definitions as the bytes that came, gives every failure a class
// and a masked reason, and leaves no process behind.
package probe

import (
	"cmp"
	"context"
	"crypto/x509"
	"net/http"
	"net/url"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/tokens"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
	"github.com/mcpvet/mcpvet/internal/start/process"
)

// The transports, spelled as in reports.
const (
	Stdio     = "stdio"
	HTTP      = "http"
	SSE       = "sse"
	WebSocket = "ws"
)

const (
	// defaultTimeout is the time that one server gets.
	defaultTimeout = 30 * time.Second
	// parallelism is how many servers start at once. Most of them wait on a download or a service,
	// but each takes about 90 MB.
	parallelism = 25
)

// Spec says how to reach a server, with nothing left to resolve. It holds secrets and is never shown.
type Spec struct {
	// Program is the server to start when URL is empty.
	Program process.Command
	URL     string
	Headers map[string]string
	// Transport is the one to try first on a URL: HTTP, unless it names another.
	Transport string
	// Login is mcpvet's own for URL, or nil. Bridged is set where the client would use it too, through "mcpvet run".
	Login   Login
	Bridged bool
	// Given is masked wherever the server repeats it.
	secret.Given
}

// Options apply to each server.
type Options struct {
	Timeout time.Duration
	// Version is mcpvet's, which servers are told.
	Version string
	// Proxy chooses a request's proxy. Without it, servers are contacted directly.
	Proxy func(*http.Request) (*url.URL, error)
	// Roots gives the authorities to trust. Without it, they are the system's.
	Roots func() *x509.CertPool
	// Capable also asks as a client that declares capabilities, which takes a second start.
	Capable bool
}

// Result is what one probe found. Listing is the server's own text: pass it through Mask before showing or storing it.
type Result struct {
	tooldef.Listing
	// Failure is nil if the server listed at least one tool.
	Failure *Failure
	// Protocol is the newest revision that the server accepted.
	Protocol  string
	Transport string
	Tokens    int
	// Latency runs from the start to the last page of tools.
	Latency time.Duration
	// Warnings are masked already.
	Warnings []string
	Seen     Seen
	// Capable is what the server offers a client that declares capabilities. It is nil where that is not known.
	Capable *tooldef.Listing
	// LoggedIn is set where mcpvet's own login was sent.
	LoggedIn bool

	masker secret.Masker
}

// Mask hides the values that the server was given, and anything else that looks like a secret.
func (r Result) Mask(text string) string { return r.masker.Mask(text) }

// Run probes one server.
func Run(ctx context.Context, spec Spec, options Options) Result {
	result := runAs(ctx, spec, options, plainClient)
	if options.Capable && (result.Failure == nil || result.Failure.Class == NoTools) {
		result.addCapable(ctx, spec, options)
	}
	return result
}

func runAs(ctx context.Context, spec Spec, options Options, declared capabilities) Result {
	go tokens.Load()
	options.Timeout = cmp.Or(options.Timeout, defaultTimeout)
	start := time.Now()
	ctx, cancel := context.WithTimeout(ctx, options.Timeout)
	defer cancel()

	a := newAttempt(spec, options)
	a.declared = declared
	err := a.converse(ctx)
	a.noteLogin()
	a.result.Latency = time.Since(start)
	if ctx.Err() != nil && a.stage != methodList {
		a.result.Seen.Handshake = a.result.Latency
	}
	if err != nil {
		a.result.Failure = a.classify(ctx, err)
		if !a.result.Seen.Partial {
			a.result.Tools = nil
		}
	} else if waiting := a.waitingBridge(); waiting != nil {
		a.result.Failure, a.result.Tools = waiting, nil
	} else if noise := a.noise(); noise != "" {
		a.warn("writes other text to stdout, which some clients do not survive: " + noise)
	}
	var leaving sync.WaitGroup
	leaving.Go(a.hangUp)
	a.result.Tokens = tokens.Tools(a.result.Tools...)
	leaving.Wait()
	return a.result
}

// RunAll probes the servers in parallel and returns results in the same order. done hears of each result, one at a time.
func RunAll(ctx context.Context, specs []Spec, options Options, done func(i int)) []Result {
	results := make([]Result, len(specs))
	var running errgroup.Group
	running.SetLimit(parallelism)
	var reporting sync.Mutex
	room := 0
	for i, spec := range specs {
		if spec.URL == "" {
			if room == 0 {
				room = waitForProcessors(ctx, i > 0)
			}
			room--
		}
		running.Go(func() error {
			results[i] = Run(ctx, spec, options)
			reporting.Lock()
			defer reporting.Unlock()
			done(i)
			return nil
		})
	}
	_ = running.Wait() // a failure is part of its result
	return results
}

// waitForProcessors returns how many more servers may start. Servers that wait can share a machine, but
// those that compute slow each other down, and their time limit runs from their start.
func waitForProcessors(ctx context.Context, settle bool) int {
	for limit := 2 * runtime.NumCPU(); ; settle = true {
		if settle {
			time.Sleep(25 * time.Millisecond)
		}
		if room := limit - process.Busy(); room > 0 || ctx.Err() != nil {
			return max(room, 1)
		}
	}
}
