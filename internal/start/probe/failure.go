package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
)

// Class says what kind of thing went wrong.
type Class string

// The classes, spelled as in reports.
const (
	NeedsEnv  Class = "NEEDS_ENV"
	NeedsArgs Class = "NEEDS_ARGS"
	NeedsNet  Class = "NEEDS_NET"
	NeedsAuth Class = "NEEDS_AUTH"
	NotFound  Class = "NOT_FOUND"
	Timeout   Class = "TIMEOUT"
	NoTools   Class = "NO_TOOLS"
	Crash     Class = "CRASH"
	Protocol  Class = "PROTOCOL"
)

// Failure is why a server gave no tools. Detail is one masked, printable line.
type Failure struct {
	Class  Class  `json:"class"`
	Detail string `json:"detail"`
	// Unreached is set where the server itself refused nothing: no program, no connection, or no answer in time.
	Unreached bool `json:"-"`
	// ClientOnly is set where all that is missing is a login or an input that only the client holds.
	ClientOnly bool `json:"-"`
}

func (f *Failure) Error() string { return string(f.Class) + ": " + f.Detail }

// A protocolError is an answer that the protocol or our limits do not allow.
type protocolError string

func (e protocolError) Error() string { return string(e) }

const longestLine = 240

// Line makes outside text fit to show: masked first, so that no cut leaves half a secret, then one short printable line.
func (r Result) Line(text string) string {
	line := []rune(secret.Printable(strings.Join(strings.Fields(r.Mask(text)), " ")))
	if len(line) > longestLine {
		return string(line[:longestLine]) + "…"
	}
	return string(line)
}

// Diagnose explains why a program other than a server, such as an installer, failed.
func Diagnose(output, fallback string, secrets []string) *Failure {
	r := Result{masker: secret.NewMasker(secrets...)}
	output = r.Mask(tty.StripEscapes(output))
	if class, evidence := readSymptoms(output); class != "" {
		return &Failure{Class: class, Detail: r.Line(evidence)}
	}
	return &Failure{Class: Crash, Detail: r.Line(withEvidence(fallback, tellingLine(output)))}
}

// line is Line for what a server logs, where a value may also come cut short or in another case.
func (a *attempt) line(text string) string {
	text = secret.NewMasker(a.spec.Settings...).Mask(a.result.Mask(text))
	return a.result.Line(hideFragments(text, a.spec.secrets()))
}

func (a *attempt) plain(output string) string {
	return a.result.Mask(tty.StripEscapes(a.result.Mask(output)))
}

func (a *attempt) noise() string {
	if a.child == nil {
		return ""
	}
	first, _, _ := strings.Cut(strings.TrimSpace(a.plain(a.child.noise.String())), "\n")
	return first
}

// classify runs only after a failure: servers that mention a missing key often work all the same.
func (a *attempt) classify(ctx context.Context, err error) *Failure {
	class, detail := a.explain(ctx, err)
	_, unstarted := errors.AsType[startError](err)
	failure := &Failure{Class: class, Detail: a.line(detail), Unreached: unstarted || class == Timeout || class == NeedsNet && ctx.Err() != nil}
	if a.web != nil {
		last, _ := a.web.state()
		failure.Unreached, failure.ClientOnly = failure.Unreached || class == NeedsNet && last.err != nil, a.wantsOAuth()
	}
	return failure
}

// wantsOAuth tells a login that the client would make from a key of the entry's own that was refused.
func (a *attempt) wantsOAuth() bool {
	for name := range a.spec.Headers {
		if secret.SensitiveName(name) {
			return false
		}
	}
	last, _ := a.web.state()
	return a.web.wantsLogin() && strings.Contains(last.challenge, "resource_metadata")
}

func (a *attempt) explain(ctx context.Context, err error) (Class, string) {
	var broken protocolError
	var unstarted startError
	var answer *jsonrpc.Error
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return Timeout, "interrupted"
	case errors.Is(err, errNoTools):
		return NoTools, err.Error()
	case a.toolless:
		return NoTools, "declares no tools, and gives no list when asked"
	case errors.As(err, &broken):
		return Protocol, broken.Error()
	case errors.As(err, &unstarted):
		detail := "cannot start: " + strings.TrimPrefix(err.Error(), "fork/exec ")
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
			return NotFound, detail
		}
		return Crash, detail
	}
	if a.web != nil {
		if class, detail := a.explainWeb(ctx); class != "" {
			return class, detail
		}
	}
	switch {
	case errors.As(err, &answer) && !isTransportCode(answer.Code):
		class, _ := readSymptoms(a.plain(answer.Message))
		return cmp.Or(class, Protocol), fmt.Sprintf("%s failed with error %d: %s", a.stage, answer.Code, answer.Message)
	case a.child != nil:
		return a.explainChild(ctx)
	case ctx.Err() != nil:
		return Timeout, a.silence()
	}
	return Protocol, "does not answer as an MCP server: " + strings.ReplaceAll(err.Error(), a.spec.URL, "its address")
}

// isTransportCode recognises the error with which the SDK marks a request that it could not deliver.
func isTransportCode(code int64) bool { return code == -32005 }

func (a *attempt) silence() string {
	return fmt.Sprintf("no answer to %s within %s", a.stage, a.options.Timeout)
}

func (a *attempt) explainWeb(ctx context.Context) (Class, string) {
	last, tooLarge := a.web.state()
	status := fmt.Sprintf("HTTP %d %s", last.status, http.StatusText(last.status))
	if last.elsewhere != "" {
		status += " from " + last.elsewhere + ", which is not sent the entry's headers"
	}
	switch {
	case tooLarge:
		return Protocol, errTooLarge.Error()
	case a.wantsOAuth():
		return NeedsAuth, status + "; it takes an OAuth login, which only your client holds"
	case a.web.wantsLogin():
		return NeedsAuth, status + "; it wants a login or a valid key"
	case ctx.Err() != nil:
		return Timeout, a.silence()
	case last.err != nil && strings.Contains(last.err.Error(), "invalid header"):
		return Protocol, "a header of the entry holds characters that HTTP does not allow"
	case last.err != nil:
		return NeedsNet, "cannot connect: " + last.err.Error()
	case last.status == http.StatusNotFound || last.status == http.StatusGone:
		return NotFound, status
	case last.status >= http.StatusInternalServerError:
		return Crash, status
	case last.status > http.StatusBadRequest:
		return Protocol, status
	}
	return "", ""
}

func (a *attempt) explainChild(ctx context.Context) (Class, string) {
	if a.child.tooLarge.Load() {
		return Protocol, errTooLarge.Error()
	}
	outcome := a.child.Outcome()
	stderr := a.plain(a.child.Stderr.String())
	class, evidence := readSymptoms(stderr + "\n" + a.plain(a.child.noise.String()))
	noise := a.noise()
	switch {
	// A server that still runs has not given up over a variable that it mentioned.
	case class != "" && (outcome != nil || class == NeedsNet || class == NeedsAuth):
		return class, evidence
	case outcome != nil && outcome.Success() && noise != "":
		return Protocol, "wrote text that is not MCP and left: " + noise
	case outcome != nil && outcome.Success():
		return Crash, withEvidence("left without an error before it answered "+a.stage, tellingLine(stderr))
	case outcome != nil:
		return Crash, withEvidence("ended with "+outcome.String(), cmp.Or(tellingLine(stderr), noise))
	case ctx.Err() == nil:
		return Protocol, withEvidence("closed its output before it answered "+a.stage, tellingLine(stderr))
	case noise != "":
		return Timeout, a.silence() + "; is it set to use stdio? it wrote: " + noise
	}
	return Timeout, withEvidence(a.silence(), tellingLine(stderr))
}

func withEvidence(summary, evidence string) string {
	if evidence == "" {
		return summary
	}
	return summary + ": " + evidence
}
