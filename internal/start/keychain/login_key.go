package keychain

import (
	"context"
	"errors"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/grants"
)

// loginItem is no valid key, so no reference can name it.
const loginItem = "logins.key"

// LoginKey is the age key that seals logins, whose tokens may be too large for a keychain.
type LoginKey struct{ secret.Value }

// LoginKey reads the key. Its error is ErrMissing where there is none.
func (s *Store) LoginKey(ctx context.Context) (LoginKey, error) {
	index, err := grants.LoadIndex(s.machine)
	if err != nil {
		return LoginKey{}, err
	}
	text, err := s.backend.get(ctx, index, loginItem)
	return LoginKey{secret.NewValue(text)}, err
}

// MakeLoginKey makes the key unless it is there, and gives it as the store gives it back.
func (s *Store) MakeLoginKey(ctx context.Context) (LoginKey, error) {
	err := grants.UpdateIndex(ctx, s.machine, func(index *grants.Index) error {
		_, err := s.backend.get(ctx, index, loginItem)
		if !errors.Is(err, ErrMissing) {
			return err
		}
		key, err := newKey()
		if err != nil {
			return err
		}
		return s.backend.put(ctx, index, loginItem, new(key.String()))
	})
	if err != nil {
		return LoginKey{}, err
	}
	return s.LoginKey(ctx)
}

// Seal encrypts.
func (k LoginKey) Seal(plain []byte) ([]byte, error) {
	key, err := parseKey(k.Reveal())
	if err != nil {
		return nil, err
	}
	return encrypt(key.Recipient(), plain)
}

// Unseal decrypts.
func (k LoginKey) Unseal(sealed []byte) ([]byte, error) {
	key, err := parseKey(k.Reveal())
	if err != nil {
		return nil, err
	}
	return decrypt(key, sealed)
}
