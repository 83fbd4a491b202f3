package keychain

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"filippo.io/age"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/store"
	"github.com/mcpvet/mcpvet/internal/model/grants"
)

const (
	fileKind    = "secret-file"
	fileVersion = 1
	largestFile = 8 << 20
)

// file is secrets.age, whose key lies beside it. It is no stronger than the permissions of that key.
type file struct{ machine host.Machine }

type fileContent struct {
	Schema  string            `json:"schema"`
	Secrets map[string]string `json:"secrets"`
}

func (f file) path() string    { return filepath.Join(f.machine.StateDir(), "secrets.age") }
func (f file) keyPath() string { return filepath.Join(f.machine.StateDir(), "secrets.key") }

func (f file) get(_ context.Context, _ *grants.Index, name string) (string, error) {
	content, err := f.load()
	if err != nil {
		return "", err
	}
	text, found := content.Secrets[name]
	if !found {
		return "", ErrMissing
	}
	return text, nil
}

func (f file) put(ctx context.Context, index *grants.Index, name string, text *string) error {
	return f.putAll(ctx, index, map[string]*string{name: text})
}

func (f file) putAll(_ context.Context, _ *grants.Index, texts map[string]*string) error {
	content, err := f.load()
	if err != nil {
		return err
	}
	for name, text := range texts {
		delete(content.Secrets, name)
		if text != nil {
			content.Secrets[name] = *text
		}
	}
	plain, err := json.Marshal(content)
	if err != nil {
		return err
	}
	if len(plain) > largestFile {
		return fmt.Errorf("the file store would pass %d MiB; mcpvet secret remove makes room", largestFile>>20)
	}
	key, err := f.key()
	if errors.Is(err, fs.ErrNotExist) {
		key, err = f.makeKey()
	}
	if err != nil {
		return f.damaged(err)
	}
	sealed, err := encrypt(key.Recipient(), plain)
	if err != nil {
		return err
	}
	return store.WriteFile(f.path(), sealed, 0o600)
}

func (f file) load() (fileContent, error) {
	schema := store.Schema(fileKind, fileVersion)
	content := fileContent{Secrets: map[string]string{}}
	sealed, err := document.ReadFile(f.path())
	if errors.Is(err, fs.ErrNotExist) {
		content.Schema = schema
		return content, nil
	}
	if err != nil {
		return content, f.damaged(err)
	}
	key, err := f.key()
	if err != nil {
		return content, f.damaged(err)
	}
	plain, err := decrypt(key, sealed)
	if err != nil || json.Unmarshal(plain, &content) != nil || content.Secrets == nil {
		return content, f.damaged(errors.New("it is damaged, or secrets.key is not its key"))
	}
	if content.Schema != schema {
		return content, fmt.Errorf("a newer mcpvet wrote %s: upgrade mcpvet", f.path())
	}
	return content, nil
}

func (f file) damaged(cause error) error {
	return fmt.Errorf("cannot open %s: %w\nnothing was changed; to start afresh, move it and secrets.key away, and run mcpvet secret set KEY --store file", f.path(), cause)
}

func (f file) key() (*age.X25519Identity, error) {
	info, err := os.Lstat(f.keyPath())
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		// By a link, a state folder in a checkout would open the user's store under grants of its own.
		return nil, errors.New("secrets.key is a link, and must be the file itself")
	case runtime.GOOS != host.Windows && info.Mode().Perm()&0o077 != 0:
		return nil, errors.New("others can read its key; run: chmod 600 " + f.keyPath())
	}
	text, err := document.ReadText(f.keyPath())
	if err != nil {
		return nil, fmt.Errorf("secrets.key: %w", err)
	}
	return parseKey(text)
}

func (f file) makeKey() (*age.X25519Identity, error) {
	key, err := newKey()
	if err != nil {
		return nil, err
	}
	return key, store.WriteFile(f.keyPath(), []byte(key.String()+"\n"), 0o600)
}
