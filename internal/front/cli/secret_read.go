package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/term"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/feature/secrets"
)

// readSecret asks on the terminal without showing what is typed, or else reads all of stdin.
func (a *app) readSecret(ctx context.Context, key string) (secret.Value, error) {
	terminal, isFile := a.Stdin.(*os.File)
	if !a.Interactive || !isFile {
		return secrets.Read(a.Stdin)
	}
	fd := int(terminal.Fd())
	before, err := term.GetState(fd)
	if err != nil {
		return secret.Value{}, err
	}
	// Ctrl-C would otherwise leave the terminal without its echo.
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	fmt.Fprintf(a.Stderr, "%s (not shown): ", secret.Printable(key))
	defer fmt.Fprintln(a.Stderr)
	var typed []byte
	done := make(chan error, 1)
	go func() {
		var failed error
		typed, failed = term.ReadPassword(fd)
		done <- failed
	}()
	select {
	case <-ctx.Done():
		return secret.Value{}, errors.Join(errors.New("interrupted; nothing was stored"), term.Restore(fd, before))
	case err = <-done:
	}
	const longestLine = 4095
	if len(typed) >= longestLine {
		return secret.Value{}, usagef("a terminal cuts so long a line, so nothing was stored; pipe the secret in")
	}
	return secret.NewValue(string(typed)), err
}
