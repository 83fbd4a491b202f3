package snapshot

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/store"
)

// Only an entry's text is sealed, so that a scan can miss an entry without the secret store.

// Seal seals the entries that the snapshot holds in the clear.
func Seal(ctx context.Context, m host.Machine) error {
	unlock, err := store.Lock(ctx, Path(m))
	if err != nil {
		return err
	}
	defer unlock()
	last, err := Load(m)
	if err != nil {
		return err
	}
	return last.save(m)
}

func (s *Snapshot) save(m host.Machine) error {
	store.Sweep(Path(m))
	seals := m.Seals()
	for i := range s.Entries {
		e := &s.Entries[i]
		if seals && e.Sealed == nil {
			sealed, err := m.Sealer.Seal([]byte(e.Text))
			if err != nil {
				return err
			}
			e.Text, e.Sealed, e.Runs = "", sealed, digestOfLine(e.Runs)
		}
		if e.Sealed != nil {
			s.Schema = store.Schema(kind, version)
		}
	}
	return store.Save(Path(m), s, 0o600)
}

// digestOfLine stands for a sealed entry's command line, in which masking may have missed a moved value.
func digestOfLine(line string) string {
	if line == "" {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(line)))
}

// Unseal gives the entries their text.
func Unseal(m host.Machine, entries []Entry) error {
	for i, e := range entries {
		if e.Sealed == nil {
			continue
		}
		text, err := m.Unseal(e.Sealed)
		if err != nil {
			return fmt.Errorf("cannot open the snapshot of %s: %w", e.Name, err)
		}
		entries[i].Text = string(text)
	}
	return nil
}
