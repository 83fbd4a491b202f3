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
	"github.com/mcpvet/mcpvet/internal/start/wire"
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
	// Remedy is set where the cure is known.
	Remedy string `json:"remedy,omitempty"`
	// Unreached is set where the server itself refused nothing: no program, no connection, or no answer in time.
	Unreached bool `json:"-"`
	// ClientOnly is set where all that is missing is a login or an input that only the client holds.
	ClientOnly bool       `json:"-"`
	Login      LoginFault `json:"-"`
	// Exit is the status of a program that ended by itself, or 0.
	Exit int `json:"-"`
}

func (f *Failure) Error() string { return string(f.Class) + ": " + f.Detail }

// A protocolError is an answer that the protocol or our limits do not allow.
type protocolError string

func (e protocolError) Error() string { return string(e) }

const longestLine = 240

// Line makes outside text fit to show: masked first, so that no cut leaves half a secret, then one short printable line.
func (r Result) Line(text string) string {
	return tty.CutRunes(secret.Printable(strings.Join(strings.Fields(r.Mask(text)), " ")), longestLine)
}

// Diagnose explains why a program other than a server, such as an installer, failed.
func Diagnose(output, fallback string, environ []string) *Failure {
	var given secret.Given
	given.AddInherited(environ...)
	r := Result{masker: given.Masker()}
	output = r.plain(output)
	if class, evidence := readSymptoms(output); class != "" {
		return &Failure{Class: class, Detail: r.Line(evidence)}
	}
	return &Failure{Class: Crash, Detail: r.Line(withEvidence(fallback, tellingLine(output)))}
}

// line is Line for what a server logs, where the plain words among its settings are hidden too.
func (a *attempt) line(text string) string {
	return a.result.Line(secret.NewMasker(a.spec.Settings...).Mask(a.result.masker.MaskLog(text)))
}

func (a *attempt) plain(output string) string { return a.result.plain(output) }

// plain masks a program's whole output, before a line is picked from it, and takes its colours out.
func (r Result) plain(output string) string {
	return r.masker.MaskLog(tty.StripEscapes(r.masker.MaskLog(output)))
}

func (a *attempt) noise() string {
	if a.child == nil {
		return ""
	}
	first, _, _ := strings.Cut(strings.TrimSpace(a.plain(a.child.Noise.String())), "\n")
	return first
}

// classify runs only after a failure: servers that mention a missing key often work all the same.
func (a *attempt) classify(ctx context.Context, err error) *Failure {
	if failure := a.loginFailure(err); failure != nil {
		return failure
	}
	class, detail := a.explain(ctx, err)
	unconnected := class == NeedsNet && (ctx.Err() != nil || errors.As(err, new(wire.NetworkError)))
	unreached := errors.As(err, new(wire.StartError)) || class == Timeout || unconnected
	failure := &Failure{Class: class, Detail: a.line(detail), Unreached: unreached, ClientOnly: a.wantsOAuth(err)}
	failure.Exit = a.exit
	if wire.RefusalIn(err).Status == http.StatusUnauthorized && a.spec.Login != nil && !a.hasKey() {
		failure.Login, failure.Remedy = LoginPossible, "give it a key that is still valid, or if it takes OAuth, "+a.spec.Login.Remedy()
	}
	if wire.RefusalIn(err).Status == http.StatusTooManyRequests {
		failure.Remedy = "wait, and ask again; a key or a login may raise the limit"
	}
	return failure
}

func wantsLogin(err error) bool {
	status := wire.RefusalIn(err).Status
	return status == http.StatusUnauthorized || status == http.StatusForbidden || errors.As(err, new(wire.LoginError))
}

// wantsOAuth tells a login that the client would make from a key of the entry's own that was refused.
func (a *attempt) wantsOAuth(err error) bool {
	return !a.hasKey() && !a.spec.Bridged && wantsLogin(err) && strings.Contains(wire.RefusalIn(err).Challenge, "resource_metadata")
}

func (a *attempt) hasKey() bool {
	for name := range a.spec.Headers {
		if secret.SensitiveName(name) {
			return true
		}
	}
	return false
}

func (a *attempt) explain(ctx context.Context, err error) (Class, string) {
	var broken protocolError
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
	case errors.Is(err, wire.ErrAddress):
		return Protocol, wire.ErrAddress.Error()
	case errors.Is(err, wire.ErrTooLarge):
		return Protocol, wire.ErrTooLarge.Error()
	case errors.As(err, new(wire.StartError)):
		detail := "cannot start: " + strings.TrimPrefix(err.Error(), "fork/exec ")
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
			return NotFound, detail
		}
		return Crash, detail
	}
	if a.spec.URL != "" {
		if class, detail := a.explainWeb(ctx, err); class != "" {
			return class, detail
		}
	}
	switch {
	case errors.As(err, &answer):
		class, _ := readSymptoms(a.plain(answer.Message))
		return cmp.Or(class, Protocol), fmt.Sprintf("%s failed with error %d: %s", a.stage, answer.Code, answer.Message)
	case a.child != nil:
		return a.explainChild(ctx)
	case ctx.Err() != nil:
		return Timeout, a.silence()
	}
	return Protocol, "does not answer as an MCP server: " + strings.ReplaceAll(err.Error(), a.spec.URL, "its address")
}

func (a *attempt) silence() string {
	return fmt.Sprintf("no answer to %s within %s", a.stage, a.options.Timeout)
}

func (a *attempt) explainWeb(ctx context.Context, err error) (Class, string) {
	refused := wire.RefusalIn(err)
	cause, unconnected := errors.AsType[wire.NetworkError](err)
	status := refused.Describe()
	switch {
	case a.wantsOAuth(err):
		return NeedsAuth, status + "; it takes an OAuth login, which only your client holds"
	case wantsLogin(err):
		return NeedsAuth, status + "; it wants a login or a valid key"
	case ctx.Err() != nil:
		return Timeout, a.silence()
	case unconnected && strings.Contains(cause.Error(), "invalid header"):
		return Protocol, "a header of the entry holds characters that HTTP does not allow"
	case unconnected:
		return NeedsNet, "cannot connect: " + cause.Error()
	case refused.Status == http.StatusNotFound || refused.Status == http.StatusGone:
		return NotFound, status
	case refused.Status == http.StatusTooManyRequests:
		return NeedsNet, status + "; it limits how often it may be asked, so try again later"
	case refused.Status >= http.StatusInternalServerError:
		return Crash, status
	case refused.Status > http.StatusBadRequest:
		return Protocol, status
	}
	return "", ""
}

func (a *attempt) explainChild(ctx context.Context) (Class, string) {
	outcome := a.child.Process.Outcome()
	stderr := a.plain(a.child.Process.Stderr.String())
	class, evidence := readSymptoms(stderr + "\n" + a.plain(a.child.Noise.String()))
	noise := a.noise()
	if outcome != nil {
		a.exit = outcome.ExitCode()
	}
	// A server that still runs has not given up over a variable that it mentioned.
	gaveUp := outcome != nil || class == NeedsNet || class == NeedsAuth
	switch misframed := misframing(a.child.Noise.String()); {
	case misframed != "":
		return Protocol, misframed
	case class != "" && gaveUp:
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

// misframing finds an answer among what a program wrote to stdout, and says why it was not taken for one.
func misframing(noise string) string {
	isAnswer := strings.Contains(noise, `"id"`) && (strings.Contains(noise, `"protocolVersion"`) || strings.Contains(noise, `"tools"`)) && strings.Contains(noise, `"result"`)
	switch {
	case strings.HasPrefix(noise, "Content-Length:"):
		return "it puts a Content-Length header before each answer, and MCP takes one message a line"
	case !isAnswer:
		return ""
	case !strings.Contains(noise, `"jsonrpc"`) || !strings.Contains(noise, `"2.0"`):
		return `its answers lack "jsonrpc": "2.0"`
	}
	return "its answers are not each alone on one line of stdout"
}

func withEvidence(summary, evidence string) string {
	if evidence == "" {
		return summary
	}
	return summary + ": " + evidence
}
