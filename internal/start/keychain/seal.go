package keychain

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"filippo.io/age"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/grants"
)

// sealItem is no valid key, so no reference can name it.
const sealItem = "sealing.key"

// Seal encrypts bytes to a key that lies in the store. The first call makes that key.
func (s *Store) Seal(ctx context.Context, plain []byte) ([]byte, error) {
	if s.sealKey.Reveal() == "" {
		err := grants.UpdateIndex(ctx, s.machine, func(index *grants.Index) error { return s.provideSealKey(ctx, index) })
		if err != nil {
			return nil, err
		}
	}
	key, err := parseKey(s.sealKey.Reveal())
	if err != nil {
		return nil, err
	}
	return encrypt(key, plain)
}

func (s *Store) provideSealKey(ctx context.Context, index *grants.Index) error {
	err := s.loadSealKey(ctx, index)
	if !errors.Is(err, ErrMissing) {
		return err
	}
	key, err := age.GenerateX25519Identity()
	if err != nil {
		return err
	}
	err = s.backend.put(ctx, index, sealItem, new(key.String()))
	if err == nil {
		s.sealKey = secret.NewValue(key.String())
	}
	return err
}

func (s *Store) loadSealKey(ctx context.Context, index *grants.Index) error {
	text, err := s.backend.get(ctx, index, sealItem)
	s.sealKey = secret.NewValue(text)
	return err
}

// Unseal gives back what Seal was given.
func (s *Store) Unseal(ctx context.Context, sealed []byte) ([]byte, error) {
	if s.sealKey.Reveal() == "" {
		index, err := grants.LoadIndex(s.machine)
		if err == nil {
			err = s.loadSealKey(ctx, index)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot get the key that sealed it: %w", err)
		}
	}
	key, err := parseKey(s.sealKey.Reveal())
	if err != nil {
		return nil, err
	}
	return decrypt(key, sealed)
}

// parseKey drops age's own error, which may quote the key.
func parseKey(text string) (*age.X25519Identity, error) {
	key, err := age.ParseX25519Identity(strings.TrimSpace(text))
	if err != nil {
		return nil, errors.New("its key is damaged")
	}
	return key, nil
}

func encrypt(key *age.X25519Identity, plain []byte) ([]byte, error) {
	var sealed bytes.Buffer
	writer, err := age.Encrypt(&sealed, key.Recipient())
	if err != nil {
		return nil, err
	}
	_, err = writer.Write(plain)
	err = errors.Join(err, writer.Close())
	return sealed.Bytes(), err
}

// decrypt drops age's own error, which may quote the file.
func decrypt(key *age.X25519Identity, sealed []byte) ([]byte, error) {
	var plain []byte
	reader, err := age.Decrypt(bytes.NewReader(sealed), key)
	if err == nil {
		plain, err = io.ReadAll(reader)
	}
	if err != nil {
		return nil, errors.New("it is damaged, or was sealed with another key")
	}
	return plain, nil
}
