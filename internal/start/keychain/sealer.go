package keychain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"filippo.io/age"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/store"
	"github.com/mcpvet/mcpvet/internal/model/grants"
)

const (
	sealingKind    = "sealing"
	sealingVersion = 1
	// sealItem is no valid key, so no reference can name it.
	sealItem = "sealing.key"
)

// sealing is sealing.json in the state folder. With it a copy can be sealed while the keychain is locked.
type sealing struct {
	Schema string `json:"schema"`
	// Stores hold a key each. The first one's is in use, and Recipient is its public half.
	Stores    []string `json:"stores"`
	Recipient string   `json:"recipient"`
}

// Sealer is the host.Sealer of the two stores. It reaches them when it is first used.
type Sealer struct {
	machine   host.Machine
	recipient *age.X25519Recipient
	keys      map[string]*age.X25519Identity
}

// NewSealer does no I/O.
func NewSealer(m host.Machine) *Sealer {
	return &Sealer{machine: m, keys: map[string]*age.X25519Identity{}}
}

func (s *Sealer) path() string { return filepath.Join(s.machine.StateDir(), "sealing.json") }

// IsOn takes a file that cannot be looked at for one that is there.
func (s *Sealer) IsOn() bool {
	_, err := os.Lstat(s.path())
	return !errors.Is(err, fs.ErrNotExist)
}

func (s *Sealer) load() (record sealing, err error) {
	found, err := store.Load(s.path(), sealingKind, sealingVersion, &record)
	if err == nil && found && len(record.Stores) == 0 {
		err = errors.New(s.path() + ": it names no store")
	}
	if err != nil {
		err = fmt.Errorf("%w\nit holds no secret: restore it, or move it away, and new backups are in the clear until the next mcpvet secret move", err)
	}
	return record, err
}

// TurnOn seals from here on with the key in that store, which it makes if there is none.
func (s *Sealer) TurnOn(name string) error {
	return grants.UpdateIndex(context.Background(), s.machine, func(index *grants.Index) error {
		record, err := s.load()
		if err != nil {
			return err
		}
		key, err := s.key(index, name)
		if errors.Is(err, ErrMissing) {
			key, err = s.makeKey(index, name)
		}
		if err != nil {
			return err
		}
		s.recipient = key.Recipient()
		others := slices.DeleteFunc(record.Stores, func(other string) bool { return other == name })
		record = sealing{store.Schema(sealingKind, sealingVersion), append([]string{name}, others...), s.recipient.String()}
		return store.Save(s.path(), record, 0o600)
	})
}

func (s *Sealer) key(index *grants.Index, name string) (*age.X25519Identity, error) {
	if s.keys[name] != nil {
		return s.keys[name], nil
	}
	holder, err := Open(s.machine, name)
	if err != nil {
		return nil, err
	}
	text, err := holder.backend.get(context.Background(), index, sealItem)
	if err != nil {
		return nil, err
	}
	s.keys[name], err = parseKey(text)
	return s.keys[name], err
}

// makeKey gives the key as the store gives it back.
func (s *Sealer) makeKey(index *grants.Index, name string) (*age.X25519Identity, error) {
	holder, err := Open(s.machine, name)
	if err != nil {
		return nil, err
	}
	key, err := newKey()
	if err != nil {
		return nil, err
	}
	err = holder.backend.put(context.Background(), index, sealItem, new(key.String()))
	if err != nil {
		return nil, err
	}
	return s.key(index, name)
}

// Seal asks the store first, so that a key which is gone is replaced, and no new backup is sealed for good.
func (s *Sealer) Seal(plain []byte) ([]byte, error) {
	if s.recipient != nil {
		return encrypt(s.recipient, plain)
	}
	record, err := s.load()
	if err != nil || len(record.Stores) == 0 {
		return nil, cmp.Or(err, errors.New(s.path()+" is gone"))
	}
	if unreached := s.TurnOn(record.Stores[0]); unreached != nil {
		s.recipient, err = parseRecipient(record.Recipient)
		if err != nil {
			return nil, unreached
		}
	}
	return encrypt(s.recipient, plain)
}

// Unseal tries the key of each store that has been in use.
func (s *Sealer) Unseal(sealed []byte) ([]byte, error) {
	record, err := s.load()
	if err != nil {
		return nil, err
	}
	index, err := grants.LoadIndex(s.machine)
	if err != nil {
		return nil, err
	}
	stores := record.Stores
	if len(stores) == 0 {
		stores = []string{secret.InFile, secret.InKeychain}
	}
	var unreached error
	for _, name := range stores {
		key, err := s.key(index, name)
		if err != nil {
			if !errors.Is(err, ErrMissing) {
				unreached = cmp.Or(unreached, err)
			}
			continue
		}
		plain, err := decrypt(key, sealed)
		if err == nil {
			return plain, nil
		}
	}
	if way := wayBack(s.machine, index); way != "" {
		unreached = cmp.Or(unreached, errors.New("its key is not at hand: "+way))
	}
	return nil, cmp.Or(unreached, host.ErrSealBroken)
}
