package edit

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/change"
	"github.com/mcpvet/mcpvet/internal/model/grants"
	"github.com/mcpvet/mcpvet/internal/start/keychain"
)

// A keeper gives each value one key in one store. It only reads, until the plan is committed.
type keeper struct {
	store   *keychain.Store
	name    string
	index   *grants.Index
	granted []grants.Grant
	// values holds, by key, those that are stored and those that are meant to be.
	values map[string]secret.Value
	// used holds the keys that the plan's edits rely on.
	used map[string]bool
}

func storeInWords(name string) string {
	if name == secret.InFile {
		return "the file store"
	}
	return "the keychain"
}

// openKeeper fails where the store cannot be reached.
func openKeeper(ctx context.Context, m host.Machine, name string) (k *keeper, err error) {
	k = &keeper{name: name, values: map[string]secret.Value{}, used: map[string]bool{}}
	k.store, err = keychain.Open(m, name)
	if err != nil {
		return nil, err
	}
	k.index, err = grants.LoadIndex(m)
	if err != nil {
		return nil, err
	}
	k.granted, err = grants.Load(m)
	if err != nil {
		return nil, err
	}
	keys := []string{"MCPVET"} // An empty store must answer too.
	for _, record := range k.index.Secrets {
		if record.Store == name {
			keys = append(keys, record.Key)
		}
	}
	for _, key := range keys {
		if err := k.learn(ctx, key); err != nil {
			return nil, err
		}
	}
	return k, nil
}

func (k *keeper) learn(ctx context.Context, key string) error {
	value, err := k.store.Get(ctx, key)
	if errors.Is(err, keychain.ErrMissing) {
		return nil
	}
	if err == nil {
		k.values[key] = value
	}
	return err
}

// storedValues reads every secret of both stores.
func storedValues(ctx context.Context, m host.Machine) (values []string, err error) {
	index, err := grants.LoadIndex(m)
	if err != nil {
		return nil, err
	}
	for _, name := range []string{secret.InFile, secret.InKeychain} {
		if !slices.ContainsFunc(index.Secrets, func(r grants.Record) bool { return r.Store == name }) {
			continue
		}
		k, err := openKeeper(ctx, m, name)
		if err != nil {
			return values, err
		}
		for _, value := range k.values {
			values = append(values, value.Reveal())
		}
	}
	return values, nil
}

// keyFor gives the key that has the value already, or else the first free one of the names.
func (k *keeper) keyFor(ctx context.Context, value string, names [2]string) (string, error) {
	for _, key := range slices.Sorted(maps.Keys(k.values)) {
		if k.values[key].Reveal() == value {
			return key, nil
		}
	}
	for attempt := 0; ; attempt++ {
		key := numbered(names, attempt)
		if k.isTaken(key) {
			continue
		}
		// The index may have been lost, or a kill may have come before it was saved.
		if err := k.learn(ctx, key); err != nil {
			return "", err
		}
		if held, isHeld := k.values[key]; !isHeld || held.Reveal() == value {
			k.values[key] = secret.NewValue(value)
			return key, nil
		}
	}
}

// numbered gives the two names, and then the second with 2, 3 and so on.
func numbered(names [2]string, attempt int) string {
	if attempt < len(names) {
		return names[attempt]
	}
	return names[1] + "_" + strconv.Itoa(attempt)
}

// isTaken also counts a removed key that is still granted, as its server would get the new value.
func (k *keeper) isTaken(key string) bool {
	_, isHeld := k.values[key]
	return isHeld || len(k.index.Named(key)) > 0 || len(k.receivers(key)) > 0
}

// receivers names the servers that a key is granted to.
func (k *keeper) receivers(key string) (servers []string) {
	for _, g := range k.granted {
		if g.Names(k.store.Reference(key)) {
			servers = append(servers, g.Server)
		}
	}
	return lists.SortedSet(servers)
}

// save stores the keys in use, and reads each back. It overwrites none.
func (k *keeper) save(ctx context.Context) error {
	values := maps.Clone(k.values)
	maps.DeleteFunc(values, func(key string, _ secret.Value) bool { return !k.used[key] })
	if len(values) == 0 {
		return nil
	}
	taken, err := k.store.Add(ctx, values)
	if taken != "" {
		return &change.ChangedError{Path: "the secret " + taken}
	}
	return err
}
