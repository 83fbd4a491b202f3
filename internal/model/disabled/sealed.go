package disabled

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/store"
)

// Sealed stands in a parked entry for a secret, which lies sealed in a file of its own. So a scan can still read the
// entry. The file stays for as long as undo may bring the entry back.
type Sealed string

const (
	sealedLead   = "{mcpvet:sealed:"
	sealedEnding = ".age"
	idBytes      = 8
)

// NewSealed gives one that no checkout can guess.
func NewSealed() Sealed {
	id := make([]byte, idBytes)
	_, _ = rand.Read(id) // it never fails
	return Sealed(fmt.Sprintf("%x", id))
}

// SealedIn lists those in a text.
func SealedIn(text string) (found []Sealed) {
	for _, rest := range strings.Split(text, sealedLead)[1:] {
		id, _, closed := strings.Cut(rest, "}")
		if closed && len(id) == 2*idBytes && strings.Trim(id, "0123456789abcdef") == "" {
			found = append(found, Sealed(id))
		}
	}
	return found
}

func (s Sealed) String() string { return sealedLead + string(s) + "}" }

func (s Sealed) path(m host.Machine) string {
	return filepath.Join(folder(m), string(s)+sealedEnding)
}

// Keep writes the file.
func (s Sealed) Keep(m host.Machine, value secret.Value) error {
	sealed, err := m.Sealer.Seal([]byte(value.Reveal()))
	if err != nil {
		return err
	}
	return store.WriteFile(s.path(m), sealed, 0o600)
}

// Open reads the secret.
func (s Sealed) Open(m host.Machine) (secret.Value, error) {
	content, err := document.ReadFile(s.path(m))
	if err == nil {
		content, err = m.Unseal(content)
	}
	if err != nil {
		return secret.Value{}, fmt.Errorf("cannot open its secret in %s: %w", m.Display(s.path(m)), err)
	}
	return secret.NewValue(string(content)), nil
}

// FolderName is that of the folder with the parked entries and their sealed secrets.
const FolderName = "parked"

func folder(m host.Machine) string { return filepath.Join(m.StateDir(), FolderName) }

// PruneSealed deletes the secrets that no parked entry refers to. If one cannot be read, all stay.
func PruneSealed(m host.Machine) {
	files, _ := os.ReadDir(folder(m)) // absent until something is parked
	var kept, used []Sealed
	for _, file := range files {
		if id, isSealed := strings.CutSuffix(file.Name(), sealedEnding); isSealed {
			kept = append(kept, Sealed(id))
			continue
		}
		text, err := document.ReadText(filepath.Join(folder(m), file.Name()))
		if err != nil {
			return
		}
		used = append(used, SealedIn(text)...)
	}
	for _, s := range lists.Without(kept, used) {
		os.Remove(s.path(m))
	}
}
