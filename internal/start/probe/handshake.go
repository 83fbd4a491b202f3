package probe

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
	"github.com/mcpvet/mcpvet/internal/start/wire"
)

const (
	modernRevision = "2026-07-28"
	legacyRevision = "2025-11-25"

	methodDiscover         = "server/discover"
	methodList             = "tools/list"
	codeUnsupportedVersion = -32022

	// patience is how long discovery may go unanswered before initialize is sent after it.
	patience = 750 * time.Millisecond
)

// errChoked means that discovery broke the server, which may still work if it is never asked.
var errChoked = errors.New("the server did not survive " + methodDiscover)

// An attempt is the state of one probe.
type attempt struct {
	spec    Spec
	options Options
	result  Result
	// declared is what we tell the server that we can do.
	declared capabilities

	session *session
	// child is the latest program that was started. It is kept after a hang-up, for what it wrote.
	child *wire.Stdio
	// exit is its status, if it has ended by itself.
	exit int
	// modern is set when requests carry the protocol's fields themselves, without a handshake.
	modern bool
	// toolless is set when the server declares other capabilities only. It is asked for tools all the same.
	toolless bool
	// stage is the request whose answer is awaited.
	stage string
	// since is when the handshake began, without any time that only our discovery cost.
	since time.Time
}

func (a *attempt) warn(text string) {
	a.noteLogin()
	a.result.Warnings = append(a.result.Warnings, a.line(text))
}

func (a *attempt) converse(ctx context.Context) error {
	first, second, fellBack := HTTP, SSE, client.OnlySSE
	switch {
	case a.spec.URL == "":
		first = Stdio
	case a.spec.Transport == WebSocket:
		first = WebSocket
	case a.spec.Transport == SSE:
		first, second, fellBack = SSE, HTTP, client.OnlyStreamable
	}
	err := a.open(ctx, first)
	if (first == HTTP || first == SSE) && suggestsOtherTransport(err) && ctx.Err() == nil {
		if other := a.open(ctx, second); other == nil || wantsLogin(other) {
			err = other
			a.result.Seen.Quirks |= fellBack
		}
	}
	if err != nil {
		return err
	}
	asked := time.Now()
	err = a.listTools(ctx)
	a.result.Seen.List = time.Since(asked)
	if a.declared != plainClient {
		err = a.followChanges(ctx, err)
	}
	a.result.Seen.Quirks |= a.session.conn.Quirks()
	return err
}

// suggestsOtherTransport reports whether something answered, and neither asked for a login nor broke down.
func suggestsOtherTransport(err error) bool {
	status := wire.RefusalIn(err).Status
	unanswered := errors.Is(err, wire.ErrAddress) || errors.As(err, new(wire.NetworkError))
	brokeDown := errors.Is(err, wire.ErrTooLarge) || status == http.StatusTooManyRequests || status >= http.StatusInternalServerError && status != http.StatusNotImplemented
	return err != nil && !unanswered && !brokeDown && !wantsLogin(err)
}

func (a *attempt) open(ctx context.Context, transport string) error {
	if err := a.dial(ctx, transport); err != nil {
		return err
	}
	// The old SSE transport was dropped before discovery came.
	if transport != SSE {
		if err := a.negotiate(ctx); !errors.Is(err, errChoked) {
			return err
		}
		if err := a.dial(ctx, transport); err != nil {
			return err
		}
	}
	return a.initialized(ctx, <-a.initialize(ctx))
}

func (a *attempt) dial(ctx context.Context, transport string) (err error) {
	a.hangUp()
	a.result.Transport, a.stage, a.since = transport, "the handshake", time.Now()
	endpoint := wire.Endpoint{URL: a.spec.URL, Headers: a.spec.Headers, UserAgent: "mcpvet/" + a.options.Version, Proxy: a.options.Proxy, Roots: a.options.Roots, Login: a.spec.Login}
	var conn wire.Conn
	switch {
	case ctx.Err() != nil:
		err = ctx.Err()
	case transport == Stdio:
		a.child, err = wire.Start(ctx, a.spec.Program)
		conn = a.child
	case transport == WebSocket:
		conn, err = wire.DialWebSocket(ctx, endpoint)
	case transport == SSE:
		conn, err = wire.DialSSE(ctx, endpoint)
	default:
		conn, err = wire.DialStreamable(ctx, endpoint)
	}
	if err == nil {
		a.session = newSession(ctx, conn, a.declared)
	}
	return err
}

// hangUp has a time limit of its own, as the probe's may have run out.
func (a *attempt) hangUp() {
	if a.session == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	a.session.conn.Close(ctx)
	a.session = nil
}

// negotiate finds the server's era. Silence proves nothing, as the server may still be starting,
// so discovery stays pending while initialize is tried. That is tried on every server, as some clients know nothing else.
// A server that accepts both then speaks the old way.
func (a *attempt) negotiate(ctx context.Context) error {
	discovery := a.session.send(ctx, methodDiscover, a.modernParams())
	var handshake <-chan reply
	var discovered reply
	var refusal error
	var tried, complained bool
	began := a.since
	tick := time.NewTicker(min(patience, a.options.Timeout/4+1))
	defer tick.Stop()
	for {
		select {
		case discovered = <-discovery:
			discovery = nil
			a.modern = a.acceptDiscovery(discovered)
			if a.modern {
				a.result.Seen.Handshake = time.Since(a.since)
			}
			tick.Reset(patience)
		case answer := <-handshake:
			handshake = nil
			// A program that has also answered discovery was not passing over it: it was still starting.
			if a.child != nil && (discovery == nil || len(discovery) > 0) {
				a.since = began
			}
			refusal = a.initialized(ctx, answer)
			if refusal == nil {
				return nil
			}
			tick.Reset(patience)
		case <-tick.C:
			switch {
			case a.modern:
				return nil
			case refusal != nil && (a.child != nil || time.Since(a.since) > a.options.Timeout/3):
				// A program answers in order, so it has passed over discovery. Over HTTP that may just be slow.
				discovery = nil
			case complained:
				return errChoked
			}
			// Some servers log that they cannot parse the request, and then stay up but deaf.
			complained = tried && discovery != nil && a.child != nil &&
				strings.Contains(a.child.Process.Stderr.String(), methodDiscover)
		}
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case !tried:
			// A program that has been silent may have been ready all along.
			if a.child == nil || discovery != nil {
				a.since = time.Now()
			}
			tried, handshake = true, a.initialize(ctx)
		case handshake != nil || discovery != nil:
		case a.modern:
			a.result.Seen.Quirks |= client.OnlyModern
			if errors.As(refusal, new(lostError)) {
				return a.dial(ctx, a.result.Transport)
			}
			return nil
		default:
			return a.refused(discovered, refusal)
		}
	}
}

// refused explains why neither opening worked.
func (a *attempt) refused(discovered reply, refusal error) error {
	var offered struct{ Supported, SupportedVersions []string }
	if answer, ok := errors.AsType[*jsonrpc.Error](discovered.err); ok && answer.Code == codeUnsupportedVersion {
		discovered.result = answer.Data
	}
	_ = json.Unmarshal(discovered.result, &offered) // most servers offer nothing
	if versions := slices.Concat(offered.Supported, offered.SupportedVersions); len(versions) > 0 {
		return protocolError("speaks only protocol " + strings.Join(versions, ", "))
	}
	answered := errors.As(refusal, new(*jsonrpc.Error)) || errors.As(refusal, new(protocolError))
	stoppedReading := a.child != nil && !answered
	if errors.As(refusal, new(lostError)) || stoppedReading {
		return errChoked
	}
	return refusal
}

func (a *attempt) acceptDiscovery(r reply) bool {
	result := members(r.result)
	if versions, _ := result["supportedVersions"].([]any); r.err != nil || !slices.Contains(versions, any(modernRevision)) {
		return false
	}
	a.result.Protocol = modernRevision
	a.noteOffer(result)
	return true
}

// members decodes into a map, because a struct would also take "Instructions", and so let a server
// show us other text than clients see.
func members(result json.RawMessage) map[string]any { return tooldef.Tool{Raw: result}.Tree() }

func (a *attempt) noteOffer(result map[string]any) {
	if instructions, ok := result["instructions"].(string); ok {
		a.result.Instructions = instructions
	}
	capabilities, _ := result["capabilities"].(map[string]any)
	a.toolless = len(capabilities) > 0 && capabilities["tools"] == nil
}

func (a *attempt) initialize(ctx context.Context) <-chan reply {
	return a.session.send(ctx, "initialize", map[string]any{
		"protocolVersion": legacyRevision, "capabilities": json.RawMessage(a.declared), "clientInfo": a.identity(),
	})
}

// initialized completes the old handshake.
func (a *attempt) initialized(ctx context.Context, r reply) error {
	if r.err != nil {
		return r.err
	}
	result := members(r.result)
	revision, named := result["protocolVersion"].(string)
	if !named {
		return protocolError("its answer to initialize names no protocol version")
	}
	a.result.Seen.Initialize, a.result.Seen.Handshake = r.result, time.Since(a.since)
	revision = a.result.Line(revision)
	if !slices.Contains([]string{"2024-11-05", "2025-03-26", "2025-06-18", legacyRevision, modernRevision}, revision) {
		a.warn("speaks an unknown protocol version: " + revision)
	}
	if !a.modern {
		a.result.Protocol = revision
	}
	a.noteOffer(result)
	a.modern = false
	// The next request shows whether any other error mattered.
	err := a.session.write(ctx, &jsonrpc.Request{Method: "notifications/initialized"})
	if wire.RefusalIn(err).Status != 0 {
		a.result.Seen.Quirks |= client.NotificationRefused
	}
	return nil
}

func (a *attempt) identity() map[string]string {
	return map[string]string{"name": "mcpvet", "version": a.options.Version}
}

func (a *attempt) modernParams() map[string]any {
	return map[string]any{"_meta": map[string]any{
		"io.modelcontextprotocol/protocolVersion":    modernRevision,
		"io.modelcontextprotocol/clientCapabilities": json.RawMessage(a.declared),
		"io.modelcontextprotocol/clientInfo":         a.identity(),
	}}
}
