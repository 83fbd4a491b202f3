// Package keychain keeps secrets in the system's keychain or in an age file, and fills them in for the one launch that
// they were granted to. Neither store ever stands in for the other.
package keychain

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/grants"
)

// LargestValue leaves room within Linux's limit on one variable or argument.
const LargestValue = 64 << 10

// ErrMissing is the cause where a store answers, and lacks the secret.
var ErrMissing = errors.New("no such secret is stored")

// A backend is one store. A nil text to put removes the item.
type backend interface {
	get(ctx context.Context, index *grants.Index, name string) (string, error)
	put(ctx context.Context, index *grants.Index, name string, text *string) error
	putAll(ctx context.Context, index *grants.Index, texts map[string]*string) error
}

// Store is one of mcpvet's own two stores. It is not for use by several goroutines.
type Store struct {
	machine host.Machine
	name    string
	backend backend
}

// Open names a store, secret.InKeychain or secret.InFile. It does not reach it yet.
func Open(m host.Machine, name string) (*Store, error) {
	switch name {
	case secret.InKeychain:
		return &Store{machine: m, name: name, backend: system{m}}, nil
	case secret.InFile:
		return &Store{machine: m, name: name, backend: file{m}}, nil
	}
	return nil, host.Mistakef("there is no store %q; the stores are %s and %s", name, secret.InKeychain, secret.InFile)
}

// Reference is what stands for the key in an entry.
func (s *Store) Reference(key string) secret.Stored { return secret.Stored{Store: s.name, Key: key} }

// Get reads a secret, and heeds no grant. Its error is ErrMissing for one that is not stored.
func (s *Store) Get(ctx context.Context, key string) (secret.Value, error) {
	index, err := grants.LoadIndex(s.machine)
	if err != nil {
		return secret.Value{}, err
	}
	return s.get(ctx, index, key)
}

func (s *Store) get(ctx context.Context, index *grants.Index, key string) (secret.Value, error) {
	text, err := s.backend.get(ctx, index, key)
	switch {
	case !errors.Is(err, ErrMissing):
	case s.name == secret.InKeychain && index.Find(s.Reference(key)) != nil && wayBack(s.machine, index) != "":
		err = fmt.Errorf("%s: %w, but %s", key, err, wayBack(s.machine, index))
	default:
		err = fmt.Errorf("%s: %w; store it with: mcpvet secret set %[1]s --store %[3]s", key, err, s.name)
	}
	return secret.NewValue(text), err
}

// Rotate stores a value that is new today. The value that is there already changes nothing, not even the date.
func (s *Store) Rotate(ctx context.Context, key string, value secret.Value) (changed bool, err error) {
	err = errors.Join(CheckKey(key), checkValue(value))
	if err != nil {
		return false, err
	}
	err = grants.UpdateIndex(ctx, s.machine, func(index *grants.Index) error {
		isListed := index.Find(s.Reference(key)) != nil
		if !isListed && len(index.Secrets) >= grants.MostSecrets {
			return fmt.Errorf("%d secrets are stored, and no more fit; mcpvet secret remove makes room", grants.MostSecrets)
		}
		old, err := s.backend.get(ctx, index, key)
		if err != nil && !errors.Is(err, ErrMissing) {
			return err
		}
		changed = old != value.Reveal()
		if !changed && isListed {
			return nil
		}
		var rotated time.Time
		if changed {
			rotated = s.now()
		}
		index.Forget(s.Reference(key))
		index.Secrets = append(index.Secrets, grants.Record{Key: key, Store: s.name, ChangedAt: s.now(), RotatedAt: rotated})
		return s.backend.put(ctx, index, key, new(value.Reveal()))
	})
	return changed, err
}

func (s *Store) now() time.Time { return s.machine.Now().UTC().Truncate(time.Second) }

// Add stores values of unknown age in one turn, and reads each back. If a key has another value already, it stores none
// and gives that key.
func (s *Store) Add(ctx context.Context, values map[string]secret.Value) (taken string, err error) {
	keys := slices.Sorted(maps.Keys(values))
	err = grants.UpdateIndex(ctx, s.machine, func(index *grants.Index) error {
		fresh := map[string]*string{}
		for _, key := range keys {
			if err := errors.Join(CheckKey(key), checkValue(values[key])); err != nil {
				return fmt.Errorf("cannot store %s: %w", key, err)
			}
			held, err := s.backend.get(ctx, index, key)
			switch {
			case errors.Is(err, ErrMissing):
				fresh[key] = new(values[key].Reveal())
				index.Forget(s.Reference(key))
			case err != nil:
				return fmt.Errorf("cannot store %s: %w", key, err)
			case held != values[key].Reveal():
				taken = key
				return errors.New(key + " has another value")
			}
			if index.Find(s.Reference(key)) == nil {
				index.Secrets = append(index.Secrets, grants.Record{Key: key, Store: s.name, ChangedAt: s.now()})
			}
		}
		if len(index.Secrets) > grants.MostSecrets {
			return fmt.Errorf("no more than %d secrets fit; mcpvet secret remove makes room", grants.MostSecrets)
		}
		return s.putChecked(ctx, index, fresh)
	})
	return taken, err
}

func (s *Store) putChecked(ctx context.Context, index *grants.Index, texts map[string]*string) error {
	if len(texts) == 0 {
		return nil
	}
	if err := s.backend.putAll(ctx, index, texts); err != nil {
		return err
	}
	for key, text := range texts {
		held, err := s.backend.get(ctx, index, key)
		if err == nil && held != *text {
			err = errors.New("the store gives back another value")
		}
		if err != nil {
			return fmt.Errorf("cannot store %s: %w", key, err)
		}
	}
	return nil
}

// Remove deletes a secret. One that is not there is no error.
func (s *Store) Remove(ctx context.Context, key string) error {
	err := CheckKey(key)
	if err != nil {
		return err
	}
	return grants.UpdateIndex(ctx, s.machine, func(index *grants.Index) error {
		index.Forget(s.Reference(key))
		return s.backend.put(ctx, index, key, nil)
	})
}

// CheckKey does not quote a wrong key, which may be the secret itself.
func CheckKey(key string) error {
	if !secret.IsKey(key) || secret.Mask(key) != key {
		return host.Mistakef("a key is a name such as GITHUB_TOKEN, of up to 100 letters, digits and _; the secret itself is never an argument")
	}
	return nil
}

// TooLarge is the error for a value over LargestValue.
func TooLarge() error {
	return host.Mistakef("the secret is larger than %d KiB, so nothing was stored", LargestValue>>10)
}

func checkValue(value secret.Value) error {
	switch text := value.Reveal(); {
	case strings.TrimSpace(text) == "":
		return host.Mistakef("the secret is empty, so nothing was stored")
	case len(text) > LargestValue:
		return TooLarge()
	case !utf8.ValidString(text) || strings.Contains(text, "\x00"):
		return host.Mistakef("the secret is not text, so no variable can hold it")
	}
	return nil
}
