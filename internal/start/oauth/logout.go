package oauth

import (
	"context"
	"errors"
	"fmt"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/store"
)

// ErrNoRevocation is a server that offers none.
var ErrNoRevocation = errors.New("the server offers no way to revoke it")

// Logout revokes a login and forgets it. unrevoked says why its tokens may still be good. With err, nothing has changed.
func Logout(ctx context.Context, m host.Machine, record Record, version string) (unrevoked, err error) {
	return logout(ctx, m, networkOf(m, version), record.path)
}

func logout(ctx context.Context, m host.Machine, n network, path string) (unrevoked, err error) {
	err = locked(ctx, path, func() error {
		unrevoked = revokeAt(ctx, m, n, path)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		return store.Remove(path)
	})
	return unrevoked, err
}

func revokeAt(ctx context.Context, m host.Machine, n network, path string) error {
	record, err := load(path)
	if err != nil || record.Sealed == nil {
		return err
	}
	key, err := keyOf(ctx, m, record.Store)
	if err != nil {
		return err
	}
	g, err := record.open(key)
	if err == nil {
		err = g.checkRoots(m)
	}
	switch {
	case err != nil:
		return err
	case g.RevocationURL == "":
		return ErrNoRevocation
	}
	err = g.revoke(ctx, n)
	if err != nil {
		return fmt.Errorf("the server did not revoke it: %w", err)
	}
	return nil
}
