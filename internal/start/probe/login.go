package probe

import (
	"errors"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/start/wire"
)

// Login is an oauth.Handle, whose package lies above this one.
type Login interface {
	wire.Login
	Tokens() []secret.Value
	Remedy() string
}

// A loginNeed is an error that only a new login cures.
type loginNeed interface {
	error
	Why() (cause string, isFirst bool)
}

// LoginFault says what mcpvet's own login has to do with a failure.
type LoginFault string

// The faults. With LoginStuck, logging in again is not the cure.
const (
	LoginMissing LoginFault = "missing"
	// LoginPossible is a refusal that names no metadata: the server wants a key, or has the OAuth of 2025-03-26.
	LoginPossible LoginFault = "possible"
	LoginSpent    LoginFault = "spent"
	LoginStuck    LoginFault = "stuck"
)

// noteLogin hides the tokens that were sent from all that is shown or stored.
func (a *attempt) noteLogin() {
	if a.spec.Login == nil {
		return
	}
	given := a.spec.Given
	given.Secrets = append([]string{}, given.Secrets...)
	for _, token := range a.spec.Login.Tokens() {
		given.Secrets, a.result.LoggedIn = append(given.Secrets, token.Reveal()), true
	}
	if a.result.LoggedIn {
		a.result.masker = given.Masker()
	}
}

// loginFailure gives nil unless the login stands in the way.
func (a *attempt) loginFailure(err error) *Failure {
	refused, isRefused := errors.AsType[wire.LoginError](err)
	if !isRefused {
		return nil
	}
	failure := &Failure{Class: NeedsAuth, ClientOnly: !a.spec.Bridged, Login: LoginStuck, Detail: a.line(refused.Error())}
	need, isNeeded := errors.AsType[loginNeed](err)
	if !isNeeded {
		return failure
	}
	switch cause, isFirst := need.Why(); {
	case isFirst && a.hasKey():
		return &Failure{Class: NeedsAuth, Detail: "HTTP 401 Unauthorized; it wants a login or a valid key"}
	case isFirst:
		failure.Login, failure.Detail = LoginMissing, "HTTP 401 Unauthorized; "+cause
	default:
		failure.Login, failure.Detail = LoginSpent, a.line(cause)
	}
	failure.Remedy = a.spec.Login.Remedy()
	return failure
}

// waitingBridge gives nil unless the program is a bridge of ours, as inside a script, that has only its notice to list.
func (a *attempt) waitingBridge() *Failure {
	if tools := a.result.Tools; a.child == nil || len(tools) != 1 || tools[0].Name != wire.LoginTool {
		return nil
	}
	notice, _ := a.result.Tools[0].Tree()["description"].(string)
	cause, _, _ := strings.Cut(notice, "\n")
	return &Failure{Class: NeedsAuth, Detail: a.result.Line(cause), Remedy: "log in to the address that its bridge is given"}
}

// Told is the detail, with the command to run where that is a login.
func (f *Failure) Told() string {
	if f.Login == "" || f.Remedy == "" {
		return f.Detail
	}
	return f.Detail + "; " + f.Remedy
}
