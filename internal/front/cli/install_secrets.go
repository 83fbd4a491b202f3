package cli

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/feature/edit"
)

// wayToSecrets says how install learns a server's secrets. It is nil where install only refers to variables.
func (a *app) wayToSecrets(ctx context.Context, store string) func(edit.Wanted) (edit.Answer, error) {
	switch {
	case a.asksForSecrets():
		return func(wanted edit.Wanted) (edit.Answer, error) { return a.askForSecret(ctx, wanted) }
	case store != "":
		return a.secretAtHand
	}
	return nil
}

func (a *app) asksForSecrets() bool { return a.Interactive && !a.yes && !a.dryRun }

func (a *app) askForSecret(ctx context.Context, wanted edit.Wanted) (answer edit.Answer, err error) {
	if wanted.Server != "" {
		fmt.Fprint(a.Stderr, a.Stderr.Wrap("", "  ", secret.Printable(wanted.Server)+" needs "+wanted.Variable+"."))
	}
	if wanted.Offered != "" {
		question := fmt.Sprintf("Give this server %s from %s", wanted.Offered, wanted.Store)
		if len(wanted.Receivers) > 0 {
			question += ", as " + strings.Join(wanted.Receivers, ", ") + " gets it"
		}
		answer.TakesOffered, err = a.ask(secret.Printable(question) + "?")
	}
	if answer.TakesOffered || err != nil {
		return answer, err
	}
	fmt.Fprint(a.Stderr, a.Stderr.Wrap("", "  ", "Type "+wanted.Variable+" to keep it in "+wanted.Store+", or nothing to use your variable."))
	if _, isTerminal := a.Stdin.(*os.File); isTerminal {
		answer.Value, err = a.readSecret(ctx, wanted.Variable)
	} else {
		answer.Value = secret.NewValue(a.readLine())
	}
	answer.Value = secret.NewValue(strings.TrimSpace(answer.Value.Reveal()))
	return answer, err
}

// secretAtHand is for a script that names a store.
func (a *app) secretAtHand(wanted edit.Wanted) (edit.Answer, error) {
	value := a.Machine.Getenv(wanted.Variable)
	if value == "" && wanted.Offered == "" {
		return edit.Answer{}, usagef("%s is neither exported nor in %s; mcpvet secret set %[1]s stores it", wanted.Variable, wanted.Store)
	}
	return edit.Answer{TakesOffered: value == "", Value: secret.NewValue(value)}, nil
}
